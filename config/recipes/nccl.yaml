# This recipe follows upstream's build documentation. It has not been run against the real source.
# The builder needs make and g++, and python3 for the releases that generate their kernels.
name: nccl
description: NVIDIA's library of collective operations across GPUs
backends: [cuda]
archive_root: build/deps/nccl

versions:
  - version: "2.7.8"
    source: {git: "https://github.com/NVIDIA/nccl.git", ref: v2.7.8-1}
    toolkits: ["10.1-11.1"]
  - version: "2.14.3"
    source: {git: "https://github.com/NVIDIA/nccl.git", ref: v2.14.3-1}
    toolkits: ["10.2-11.8"]
  - version: "2.21.5"
    source: {git: "https://github.com/NVIDIA/nccl.git", ref: v2.21.5-1}
    toolkits: ["11.0-12.6"]
  - version: "2.26.2"
    source: {git: "https://github.com/NVIDIA/nccl.git", ref: v2.26.2-1}
    toolkits: ["12"]
  - version: "2.28.9"
    source: {git: "https://github.com/NVIDIA/nccl.git", ref: v2.28.9-1}
    toolkits: ["12.8-13"]

build: |
  # Not every toolkit has the lib64/ and include/ that NCCL's makefiles assume.
  cuda_lib=$TOOLKIT_ROOT/lib64
  for dir in "$TOOLKIT_ROOT/lib64" "$TOOLKIT_ROOT/lib" "$TOOLKIT_ROOT"/targets/*/lib; do
    if [ -f "$dir/libcudart_static.a" ]; then cuda_lib=$dir; break; fi
  done
  cuda_inc=$TOOLKIT_ROOT/include
  for dir in "$TOOLKIT_ROOT/include" "$TOOLKIT_ROOT"/targets/*/include; do
    if [ -f "$dir/cuda_runtime.h" ]; then cuda_inc=$dir; break; fi
  done

  # A new folder, since a checkout's own build/ may hold objects for other GPUs.
  out=$(mktemp -d "$PWD/build.XXXXXX")

  # "lib" leaves out the static archive, which would tie the artifact to one minor version of CUDA.
  make -C src -j "$JOBS" lib BUILDDIR="$out" NVCC="$GPU_COMPILER" NVCC_GENCODE="$GPU_TARGET_FLAGS" \
    CUDA_HOME="$TOOLKIT_ROOT" CUDA_LIB="$cuda_lib" CUDA_INC="$cuda_inc"

  mkdir -p "$PREFIX/share/licenses/nccl"
  cp -RP "$out/include" "$out/lib" "$PREFIX/"
  find . -maxdepth 1 -type f -name 'LICENSE*' -exec cp {} "$PREFIX/share/licenses/nccl/" \;

  # NCCL compiles host code with -g even in a release build.
  find "$PREFIX/lib" -type f -name 'libnccl.so*' -exec strip --strip-debug {} +

  if [ -f "$PREFIX/lib/pkgconfig/nccl.pc" ]; then
    sed -i "s|^prefix=.*|prefix=\${pcfiledir}/../..|" "$PREFIX/lib/pkgconfig/nccl.pc"
  fi

check: |
  work=$(mktemp -d "$PWD/check.XXXXXX")
  cat >"$work/check.cc" <<'END'
  #include <cuda_runtime.h>
  #include <nccl.h>
  #include <stdio.h>
  #include <stdlib.h>

  #define EXPECT(condition) \
      do { if (!(condition)) { fprintf(stderr, "nccl: failed: %s\n", #condition); exit(1); } } while (0)

  static void all_reduce_on_one_gpu()
  {
      const int device = 0;
      const float sent = 42;
      float received = 0;
      float *buffer;
      ncclComm_t comm;

      EXPECT(cudaSetDevice(device) == cudaSuccess);
      EXPECT(ncclCommInitAll(&comm, 1, &device) == ncclSuccess);
      EXPECT(cudaMalloc(&buffer, 2 * sizeof sent) == cudaSuccess);
      EXPECT(cudaMemcpy(buffer, &sent, sizeof sent, cudaMemcpyHostToDevice) == cudaSuccess);
      EXPECT(ncclAllReduce(buffer, buffer + 1, 1, ncclFloat, ncclSum, comm, 0) == ncclSuccess);
      EXPECT(cudaMemcpy(&received, buffer + 1, sizeof received, cudaMemcpyDeviceToHost) == cudaSuccess);
      EXPECT(received == sent);
      EXPECT(ncclCommDestroy(comm) == ncclSuccess);
  }

  int main(int argc, char **)
  {
      int version = 0;

      EXPECT(ncclGetVersion(&version) == ncclSuccess);
      EXPECT(version == NCCL_VERSION_CODE);
      if (argc > 1)
          all_reduce_on_one_gpu();
      return 0;
  }
  END

  # Some toolkits bring their own NCCL, which must not stand in for a missing file.
  ls "$PREFIX/include/nccl.h" "$PREFIX/lib/libnccl.so" >/dev/null
  "$GPU_COMPILER" -I"$PREFIX/include" "$work/check.cc" -L"$PREFIX/lib" -lnccl -o "$work/check"

  export LD_LIBRARY_PATH="$PREFIX/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  "$work/check"
  [ "$HAVE_GPU" = 1 ] || exit 77
  NCCL_DEBUG=WARN "$work/check" gpu

prune: ["lib/*.a"]
