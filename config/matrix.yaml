# The weekly matrix, built in containers. See what it gives with "gpudeps rebuild matrix.yaml --plan".
packages: [nccl, legion]
parallel: 2
timeout: 3h

matrix:
  os: [ubuntu-22.04, ubuntu-24.04]
  cuda_version: ["12.6.3", "12.8.1"]
  rocm_version: ["6.2"]
  gpu_backend: [cuda, hip_rocm]
  exclude:
    - {os: ubuntu-24.04, gpu_backend: hip_rocm}

# The images are yours: each needs its toolkit, and the cmake, make and python3 that the recipes call.
launcher: [docker, run, --rm, --init, -v, "{cache}:{cache}", "builder:{os}-{backend}-{toolkit}"]
