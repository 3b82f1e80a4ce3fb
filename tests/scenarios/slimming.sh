# shellcheck shell=bash
# Packs, and fetching only one GPU's code.

cubins() { "$TOOLS/cuda-12.8/bin/cuobjdump" -lelf "$1" | grep -o 'sm_[0-9]*' | grep -v sm_52 | sort -u | xargs; }

test_a_pack_is_an_ordinary_tar_zst_and_always_the_same() {
    serve
    NOISE=9000000 publish_text thing 1
    pack=$(blob_of "$ID" pack)
    mkdir unpacked
    tar --zstd -xf "$(blob_file "$pack")" -C unpacked
    diff -r tree-thing unpacked
    touch -d 2001-01-01 tree-thing/lib/noise
    tar -czf again.tar.gz tree-thing
    ok gpudeps publish again.tar.gz --name again --json
    is .pack.sha256 "$pack"
}

test_a_slim_cuda_library_keeps_only_its_gpus() {
    needs_cuda
    serve
    publish_library cuda-12.8-wide.so thing 1
    FAKE_DRIVER=570.26 FAKE_GPUS="75 86" CUDA_VISIBLE_DEVICES=0 ok gpudeps fetch thing --cuda 12.8 --slim
    slim=$(printed)
    same "$(cubins "$slim/lib/libthing.so")" "sm_75 sm_80"
    same "$(stat -c %s "$slim/lib/libthing.so")" "$(stat -c %s tree-thing/lib/libthing.so)"
    same "$(objdump -sj .text "$slim/lib/libthing.so" | tail -n +4)" "$(objdump -sj .text tree-thing/lib/libthing.so | tail -n +4)"
    ok env LD_PRELOAD="$slim/lib/libthing.so" true
    same "$(cat err)" ""
    ok gpudeps verify "$slim"
    exits 3 gpudeps fetch thing --cuda 12.8 --gpu 90 --slim --offline
    exits 3 gpudeps fetch thing --cuda 12.8 --gpu 75,86 --offline
    ok gpudeps fetch thing --cuda 12.8 --gpu 75,86 --slim --dest copy
    ok gpudeps verify copy
    flip_bit copy/lib/libthing.so 5000
    exits 5 gpudeps verify copy
}

test_what_cannot_be_slimmed_stays_whole() {
    needs_cuda
    serve
    publish_library cuda-12.8-wide.so thing 1
    publish_library cuda-12.8.a archive 1
    ok gpudeps fetch thing --cuda 12.8 --slim --gpu 80,120
    diff -r "$(printed)" tree-thing
    ok gpudeps fetch archive --cuda 12.8 --slim --gpu 80
    diff -r "$(printed)" tree-archive
    ok gpudeps fetch thing --cuda 12.8 --slim
    says "no GPU is known"
    diff -r "$(printed)" tree-thing
}

test_a_slim_hip_library_keeps_only_its_gpus() {
    needs_hip
    serve
    publish_library hip.so thing 1
    ok gpudeps fetch thing --gpu gfx908 --slim
    slim=$(printed)
    objcopy -O binary -j .hip_fatbin "$slim/lib/libthing.so" bundle
    ok "$(compgen -G '/usr/lib/llvm-*/bin/clang-offload-bundler' | tail -n 1)" --list --type=o --input=bundle
    same "$(grep -o 'gfx.*' out)" gfx908
    ok gpudeps verify "$slim"
}
