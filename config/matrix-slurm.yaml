# Each cell's steps are Slurm jobs. GPUDEPS_CACHE must be on a file system that the nodes share.
packages: [saxpy]
parallel: 2
timeout: 2h # counts the time in the queue too

matrix:
  gpu_backend: [cuda, hip]
  cuda_version: ["13.0"]
  rocm_version: ["5.2"]

launcher: [srun, --ntasks=1, --cpus-per-task=1, "--job-name=gpudeps-{name}-{backend}"]
