name: CI

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    container:
      image: node:${{ matrix.node }}-bookworm
      # The tests make namespaces, for Argo CD's controller and for the image.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
      # The checkout is the runner's, and Git trusts only a repository of the user's own.
      - run: chown -R "$(id -u)" .
      - run: .ci/run
