name: Pull request

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [verify, apidiff, test, conformance-kind]
    env:
      SEATRIAL_ARTIFACTS: ${{ github.workspace }}/artifacts
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # make apidiff compares with an earlier commit
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - if: matrix.target == 'test'
        uses: ./.github/actions/binaries
      - name: Allow the sandbox
        if: matrix.target == 'test'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make ${{ matrix.target }} RACE=1
      - name: Upload what the failed trials saved
        if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: artifacts-${{ matrix.target }}
          path: artifacts
          if-no-files-found: ignore
          overwrite: true
