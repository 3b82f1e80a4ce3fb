# AMD's port of NCCL. The builder needs CMake, rocm-cmake and ROCm SMI's headers; on Debian 12 those are
# cmake, rocm-cmake, librocm-smi-dev, liboam-dev and libamdhip64-dev.
name: rccl
description: AMD's library of collective operations across GPUs
backends: [hip]
archive_root: build/deps/rccl

versions:
  - version: "2.13.4"
    source: {git: "https://github.com/ROCm/rccl.git", ref: rocm-5.4.3}
    toolkits: ["5.2-5.7"]

build: |
  # Debian's hipcc takes the first lld on PATH, which may be too old to link its code.
  clang=$("$GPU_COMPILER" --version 2>/dev/null | sed -n 's/^.*clang version \([0-9]*\).*/\1/p')
  if [ -x "/usr/lib/llvm-$clang/bin/lld" ]; then
    export HIPCC_LINK_FLAGS_APPEND="-B/usr/lib/llvm-$clang/bin"
  fi
  cmake -S . -B .gpudeps-build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER="$GPU_COMPILER" \
    -DROCM_PATH="$TOOLKIT_ROOT" -DCMAKE_PREFIX_PATH="$TOOLKIT_ROOT" \
    -DAMDGPU_TARGETS="$GPU_ARCHS" -DGPU_TARGETS="$GPU_ARCHS" -DBUILD_TESTS=OFF \
    -DBUILD_FILE_REORG_BACKWARD_COMPATIBILITY=OFF \
    -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_RPATH="$RUNPATH"
  cmake --build .gpudeps-build --parallel "$JOBS"
  cmake --install .gpudeps-build

check: |
  ls "$PREFIX/lib/librccl.so" "$PREFIX/include/rccl/rccl.h"
  cat >version.cc <<'END'
  #include <rccl/rccl.h>
  int main(int argc, char **) {
      int version = 0, device = 0;
      ncclComm_t comm;
      if (ncclGetVersion(&version) != ncclSuccess || version != NCCL_VERSION_CODE)
          return 1;
      return argc > 1 && (ncclCommInitAll(&comm, 1, &device) != ncclSuccess || ncclCommDestroy(comm) != ncclSuccess);
  }
  END
  c++ -D__HIP_PLATFORM_AMD__ -I"$PREFIX/include" -I"$TOOLKIT_ROOT/include" version.cc -L"$PREFIX/lib" -lrccl -o version
  export LD_LIBRARY_PATH="$PREFIX/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  ./version
  [ "$HAVE_GPU" = 1 ] || exit 77
  ./version gpu
