# A project's file. "gpudeps fetch" gets the dependencies, and "gpudeps lock" pins them for each target.
dependencies:
  - nccl@2.26
  - {name: legion, options: {max_dim: 4}}
targets:
  workstation: {os: ubuntu-24.04, cuda: "12.8", gpu: "8.9"}
  cluster: {os: ubuntu-22.04, cuda: "12.4", gpu: [80, 90]}
