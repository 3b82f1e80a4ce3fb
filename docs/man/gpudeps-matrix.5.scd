gpudeps-matrix(5)

# NAME

gpudeps-matrix - what gpudeps rebuild builds

# KEYS

*packages*
	A list of _NAME_[@_VERSION_]. Each is built in every cell whose backend its
	recipe has.

*matrix*
	Axes, *exclude* and *include*, as in GitHub Actions. It may also stand under
	*strategy*, with *max-parallel* and *fail-fast*; the last is ignored. An exclude
	of a version that is not on its axis is a warning, so that dropping a version
	is a one-line change. Any other unknown name or value is an error.

*launcher*
	An argument list through which each cell's probe and builds run. Without one,
	they run here.

*launchers*
	A list of {when, run}, tried in order before *launcher*. *when* has axes'
	values. An empty *run* means here.

*parallel*, *timeout*
	Cells at once (1), and the time for each (6h; 0 for none).

*recipes*, *toolkits*
	Further folders to search, relative to this file.

*webhook_file*
	Holds the URL that a failed run posts to. GPUDEPS_WEBHOOK wins over it, and
	without either the systemd credential _webhook_ is read. *none* turns it off.

*format*
	Optional, and 1.

# AXES

*os*, *cpu* (or *arch*)
	This machine's, if they are left out.

*gpu_backend* (or *backend*)
	cuda, hip (or hip_rocm) or cpu. Else it follows from the version axes.

*cuda_version* (or *cuda*), *rocm_version* (or *rocm*, *hip_version*)
	A cell uses only its own backend's. The toolkit must agree in major and minor;
	the CUDA version as written names the file.

*gpu* (or *gpus*, *gpu_targets*)
	The targets to build for, instead of the broad set.

*package*
	Builds only that one in the cell.

_NAME_*\_version*
	A package's version.

_OPTION_, _OPTION_*\_version*
	An option of some package's recipe, such as max_dim or python_version.

Any name that a launcher uses as a placeholder, such as *image*, is an axis too.

A matrix may have 32 axes, 2,000 cells and 10,000 files.

# PLACEHOLDERS

{os}, {os_name}, {os_version}, {cpu}, {backend}, {toolkit}, {toolkit_minor}, every
axis, and:

*{name}*
	The package, or "probe".

*{cache}*, *{dir}*
	The cache, and the job's folder in it. The job must see the cache under the
	same path.

*{script}*, *{command}*
	The job's script, and a quoted shell command that runs it, for ssh. If neither
	is used, "sh" and the script are appended.

# SEE ALSO

*gpudeps*(1), *gpudeps-recipe*(5)
