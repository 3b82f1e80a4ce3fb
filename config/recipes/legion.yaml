# This recipe follows upstream's build documentation. It has not been run against the real source.
# The builder needs make, g++ 8 and CMake 3.16, or newer; 25.06.0 needs CMake 3.22. HIP needs AMD's layout of ROCm.
name: legion
description: The Legion task-based parallel runtime, with Realm
backends: [cuda, hip, cpu]
archive_root: build/export/legion

options:
  # 1 to 9.
  max_dim: "5"
  # none, or a version such as "3.10". The builder needs that pythonX.Y with its headers, pip, setuptools and cffi.
  python: none
  # none, gasnetex, ucx or mpi. All three need MPI. gasnetex downloads GASNet and builds it for InfiniBand.
  network: none

versions:
  - version: "22.12.0"
    source: {git: "https://github.com/StanfordLegion/legion.git", ref: legion-22.12.0}
    toolkits: ["10.1-11.8"]
  - version: "24.12.0"
    source: {git: "https://github.com/StanfordLegion/legion.git", ref: legion-24.12.0}
    toolkits: ["11.7-12.8", "5.1-6"]
  # 25.03.0 does not compile with CUDA 12.9; this is the first release made after that toolkit.
  - version: "25.06.0"
    source: {git: "https://github.com/StanfordLegion/legion.git", ref: legion-25.06.0}
    toolkits: ["12.9"]

build: |
  fail() { echo "legion: $*" >&2; exit 1; }

  case $OPT_MAX_DIM in
    [1-9]) ;;
    *) fail "max_dim must be from 1 to 9, not '$OPT_MAX_DIM'" ;;
  esac
  case $OPT_PYTHON in
    none | 3.[0-9] | 3.[1-9][0-9]) ;;
    *) fail "python must be none or a version such as 3.10, not '$OPT_PYTHON'" ;;
  esac
  case $OPT_NETWORK in
    none | gasnetex | ucx | mpi) ;;
    *) fail "network must be none, gasnetex, ucx or mpi, not '$OPT_NETWORK'" ;;
  esac

  # An empty BUILD_MARCH turns off both -march=native and -mcpu=native; left undefined, it turns them on.
  # zlib is named so that the result does not depend on what the builder happens to have installed.
  set -- -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON -DBUILD_MARCH:STRING= \
    -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_INSTALL_RPATH="$(printf %s "$RUNPATH" | tr : ';');\$ORIGIN/../lib" \
    -DLegion_MAX_DIM="$OPT_MAX_DIM" -DLegion_USE_ZLIB=OFF

  # With the hijack on, Realm would stand in for the vendor's runtime in every program that links to it.
  case $BACKEND in
    cuda)
      set -- "$@" -DLegion_USE_CUDA=ON -DLegion_HIJACK_CUDART=OFF -DLegion_CUDA_DYNAMIC_LOAD=ON \
        -DCMAKE_CUDA_COMPILER="$GPU_COMPILER" -DCUDAToolkit_ROOT="$TOOLKIT_ROOT" \
        -DCMAKE_CUDA_ARCHITECTURES="$GPU_ARCHS" -DCMAKE_LIBRARY_PATH="$TOOLKIT_ROOT/lib64/stubs"
      # Releases that use CMake's FindCUDA read these two instead, and take plain numbers.
      set -- "$@" -DCUDA_TOOLKIT_ROOT_DIR="$TOOLKIT_ROOT" \
        -DLegion_CUDA_ARCH="$(printf %s "$GPU_ARCHS" | sed 's/-real//g; s/-virtual//g; s/;/,/g')"
      ;;
    hip)
      # ROCm 6 dropped the hip/ subfolder.
      hip_path=$TOOLKIT_ROOT
      if [ -f "$TOOLKIT_ROOT/hip/cmake/FindHIP.cmake" ]; then hip_path=$TOOLKIT_ROOT/hip; fi
      set -- "$@" -DLegion_USE_HIP=ON -DLegion_HIP_TARGET=ROCM -DLegion_HIJACK_HIP=OFF -DLegion_GPU_REDUCTIONS=ON \
        -DROCM_PATH="$TOOLKIT_ROOT" -DHIP_PATH="$hip_path" -DHIP_THRUST_ROOT_DIR="$TOOLKIT_ROOT/include" \
        -DLegion_HIP_ARCH="$(printf %s "$GPU_ARCHS" | tr ';' ,)"
      ;;
  esac

  if [ "$OPT_NETWORK" != none ]; then
    # Legion ignores a network that it does not know.
    grep -qi "$OPT_NETWORK" CMakeLists.txt || fail "this version of Legion has no $OPT_NETWORK network"
    set -- "$@" -DLegion_NETWORKS="$OPT_NETWORK"
  fi
  if [ "$OPT_NETWORK" = gasnetex ]; then
    set -- "$@" -DLegion_EMBED_GASNet=ON -DGASNet_CONDUIT=ibv
  fi

  if [ "$OPT_PYTHON" != none ]; then
    python=$(command -v "python$OPT_PYTHON") || fail "python=$OPT_PYTHON needs python$OPT_PYTHON on PATH"
    "$python" -c 'import cffi, pip, setuptools' || fail "$python needs cffi, pip and setuptools"
    export PIP_NO_DEPS=1
    # Without --prefix, the bindings would be installed into the builder's own Python.
    set -- "$@" -DLegion_USE_Python=ON -DLegion_BUILD_BINDINGS=ON -DLegion_Python_Version="$OPT_PYTHON" \
      -DPython3_EXECUTABLE="$python" -DPYTHON_EXECUTABLE="$python" \
      -DLegion_PYTHON_EXTRA_INSTALL_ARGS="--root / --prefix \"\${CMAKE_INSTALL_PREFIX}\""
  fi

  out=$(mktemp -d "$PWD/build.XXXXXX")
  cmake -S . -B "$out" --no-warn-unused-cli "$@"
  cmake --build "$out" --parallel "$JOBS"
  cmake --install "$out"

  mkdir -p "$PREFIX/share/licenses/legion"
  find . -maxdepth 1 -type f -name 'LICENSE*' -exec cp {} "$PREFIX/share/licenses/legion/" \;

  if [ "$OPT_PYTHON" != none ]; then
    # Legion's install step succeeds even when the Python step inside it fails.
    module=$(find "$PREFIX" -name legion_cffi.py | head -n 1)
    [ -n "$module" ] || fail "the Python bindings were not installed; see the output above"

    # The generated module loads its library by an absolute path. Make it relative, so that the prefix can move.
    generated=${module%/*}/legion_canonical_cffi.py
    if [ -f "$generated" ]; then
      library=$(realpath -ms --relative-to="${module%/*}" "$PREFIX/lib/liblegion_canonical_python.so")
      sed -i "s|^libname = .*|import os\nlibname = os.path.join(os.path.dirname(__file__), '$library')|" "$generated"
    fi
    find "$PREFIX" -name __pycache__ -prune -exec rm -r {} +
  fi

check: |
  work=$(mktemp -d "$PWD/check.XXXXXX")
  cat >"$work/check.cc" <<'END'
  #include <cstdio>
  #include <cstring>
  #include <legion.h>

  using namespace Legion;

  static_assert(LEGION_MAX_DIM == WANTED_MAX_DIM, "the headers have another max_dim");

  static bool passed;

  static void count_gpus(const Task *, const std::vector<PhysicalRegion> &, Context, Runtime *)
  {
      Machine::ProcessorQuery query(Machine::get_machine());
      passed = query.only_kind(Processor::TOC_PROC).count() == WANTED_GPUS;
  }

  int main(int argc, char **argv)
  {
      if (std::strcmp(Runtime::get_library_version(), LEGION_VERSION) != 0) {
          std::fprintf(stderr, "legion: the library is %s, the headers %s\n", Runtime::get_library_version(), LEGION_VERSION);
          return 1;
      }
      if (argc == 1)
          return 0;

      const TaskID id = 1;
      TaskVariantRegistrar variant(id, "count_gpus");
      variant.add_constraint(ProcessorConstraint(Processor::LOC_PROC));
      Runtime::preregister_task_variant<count_gpus>(variant, "count_gpus");
      Runtime::set_top_level_task_id(id);
      if (Runtime::start(argc, argv) != 0 || !passed) {
          std::fprintf(stderr, "legion: the runtime did not run a task with %d GPU(s)\n", WANTED_GPUS);
          return 1;
      }
      return 0;
  }
  END

  export LD_LIBRARY_PATH="$PREFIX/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  if [ "$BACKEND" = cpu ]; then
    set -- -DWANTED_GPUS=0
  else
    set -- -DWANTED_GPUS=1 -I"$TOOLKIT_ROOT/include"
    LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$TOOLKIT_ROOT/lib64:$TOOLKIT_ROOT/lib
  fi
  if [ "$BACKEND" = hip ]; then set -- "$@" -D__HIP_PLATFORM_AMD__; fi

  # Some releases link to the CUDA driver; the toolkit's stub lets them load where there is none.
  stub=$TOOLKIT_ROOT/lib64/stubs/libcuda.so
  if [ "$BACKEND" = cuda ] && [ "$HAVE_GPU" != 1 ] && [ -f "$stub" ]; then
    ln -s "$stub" "$work/libcuda.so.1"
    LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$work
  fi

  ${CXX:-c++} -std=c++17 -pthread -DWANTED_MAX_DIM="$OPT_MAX_DIM" -I"$PREFIX/include" "$@" "$work/check.cc" \
    -L"$PREFIX/lib" -llegion -lrealm -o "$work/check"
  "$work/check"
  if [ "$OPT_PYTHON" != none ]; then ls "$PREFIX/bin/legion_python" >/dev/null; fi

  set -- -ll:cpu 1 -ll:csize 64
  if [ "$OPT_NETWORK" != none ]; then set -- "$@" -ll:networks none; fi
  if [ "$BACKEND" != cpu ]; then
    [ "$HAVE_GPU" = 1 ] || exit 77
    set -- "$@" -ll:gpu 1 -ll:fsize 64
  fi
  "$work/check" "$@"

prune: ["bin/serializer_examples"]
