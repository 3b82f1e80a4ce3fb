# shellcheck shell=bash
# Slim libraries on a real NVIDIA GPU. Until these have passed, --slim is experimental.

needs_gpu() {
    unset LD_LIBRARY_PATH
    gpudeps host --json | jq -e '.driver and (.gpus | length > 0)' >/dev/null || skip "there is no NVIDIA GPU"
}

test_a_kernel_runs_from_a_slim_library() {
    needs_gpu
    serve
    ok gpudeps build saxpy --backend cuda
    ok gpudeps fetch saxpy --backend cuda --slim --json
    is '.slim | length > 0' true
    prefix=$(field .prefix)
    cc "$SOURCE/config/recipes/saxpy/check.c" "-L$prefix/lib" -lsaxpy "-Wl,-rpath,$prefix/lib"
    CUDA_DISABLE_PTX_JIT=1 ok ./a.out
    prints "y = 12 24 36"
}

test_one_rank_all_reduces_from_slim_nccl() {
    needs_gpu
    [ -f "$TOOLS/nccl-2.26.2.1.tar.gz" ] || skip "the real NCCL is not here"
    serve
    ok gpudeps publish "$TOOLS/nccl-2.26.2.1.tar.gz"
    ok gpudeps fetch nccl --cuda 12.8 --slim
    prefix=$(printed)
    "$TOOLS/cuda-12.8/bin/nvcc" "$SOURCE/tests/helpers/all_reduce.cu" "-I$prefix/include" "-L$prefix/lib" "-L$TOOLS/cuda-12.8/lib" -lnccl -Xlinker "-rpath=$prefix/lib"
    CUDA_DISABLE_PTX_JIT=1 ok ./a.out
    same "$(printed)" 42
}
