gpudeps-recipe(5)

# NAME

gpudeps-recipe - how gpudeps builds one package

# DESCRIPTION

A recipe is _NAME.yaml_, in a folder of GPUDEPS_RECIPES or in
_../share/gpudeps/recipes_ beside the program. A server never runs or supplies one.

# KEYS

*format*, *name*, *description*
	Optional. The format is 1, and the name must be the file's.

*version*, *source*
	A source is {path: _DIR_}, {git: _URL_, ref: _TAG_} or {url: _URL_, sha256: _HEX_}.
	Paths are relative to the recipe. A ref may be a tag, a branch or a full
	commit. A URL gives a tarball, whose single top folder is removed.

*versions*
	In place of those two, a list of {version, source, toolkits}. Toolkits are
	like ["11.0-12.9", "13"]. The highest version that suits the toolkit is
	built, and one that is not listed never is.

*backends*
	Some of cuda, hip and cpu.

*options*
	Names with their defaults. Every build records all of them.

*depends*
	A list of _NAME_[@_VERSION_]. They are fetched or built first, and installed
	with the package below _.deps/_.

*build*
	Runs under sh -e in a scratch copy of the source, and installs into $PREFIX.

*check*
	Runs next, in the same way, with HAVE_GPU set to 0 or 1. It exits with 77 if it
	needs a GPU and there is none, which is recorded as skipped. Any other failure
	fails the build.

*prune*
	Patterns below $PREFIX to delete, such as "lib/\*.a".

*archive_root*
	The folder that holds the files in a release's tarball, such as build/deps/nccl.

# ENVIRONMENT

*PREFIX*, *JOBS*, *VERSION*, *BACKEND*

*TOOLKIT_ROOT*, *TOOLKIT_VERSION*, *GPU_COMPILER*
	The compiler is nvcc or hipcc. All three are empty for the backend cpu.

*GPU_FLAGS*, *GPU_TARGET_FLAGS*, *GPU_ARCHS*
	The targets with position-independent code, the targets alone, and the targets
	as a CMake list.

*OPT\_*_NAME_
	Each option.

*DEP\_*_NAME_
	Each dependency's prefix. They are also on CMAKE_PREFIX_PATH, PKG_CONFIG_PATH,
	CPATH and LIBRARY_PATH.

*RUNPATH*, *LD_RUN_PATH*
	An $ORIGIN run path for files in lib/ and bin/. GNU ld reads the second by
	itself; give CMake the first as CMAKE_INSTALL_RPATH.

The token is removed from the environment. So are CFLAGS, CXXFLAGS, CPPFLAGS, FFLAGS,
LDFLAGS, MAKEFLAGS, the GPU compilers' variables for compile flags, and any -m
flag in CC and CXX, so that a builder's
choice of -march reaches no one else.

# SEE ALSO

*gpudeps*(1), *gpudeps-matrix*(5)
