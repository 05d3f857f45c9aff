name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      image: debian:bookworm
      # The cluster test starts a private SLURM in namespaces of its own.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
