name: Nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:
    inputs:
      os:
        description: Values of the os axis, separated by commas (default all)
      version:
        description: Kubernetes versions of the described cluster, new ones too

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    outputs:
      jobs: ${{ steps.matrix.outputs.jobs }}
      previous: ${{ steps.previous.outputs.cache-matched-key }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - id: matrix
        name: List the jobs
        env:
          SEATRIAL_AXIS_OS: ${{ inputs.os }}
          SEATRIAL_AXIS_VERSION: ${{ inputs.version }}
        run: |
          jobs=$(make -s matrix)
          echo "jobs=$jobs" >>"$GITHUB_OUTPUT"
      # All jobs must balance their shards by the same results, so this one chooses them.
      - id: previous
        uses: actions/cache/restore@v5
        with:
          path: previous
          key: nightly-results-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-results-
          lookup-only: true

  test:
    name: ${{ matrix.name }}
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.jobs) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - if: matrix.env.SEATRIAL_BACKEND == 'envtest'
        uses: ./.github/actions/binaries
        with:
          version: ${{ matrix.env.SEATRIAL_K8S_VERSION }}
      - if: needs.plan.outputs.previous != ''
        uses: actions/cache/restore@v5
        with:
          path: previous
          key: ${{ needs.plan.outputs.previous }}
      # The job's variables narrow the run to this one job. The step ends
      # before the job does, so that what it recorded is still uploaded.
      - run: mkdir -p previous && make nightly NIGHTLY='--previous previous'
        env: ${{ matrix.env }}
        timeout-minutes: 80
      - name: Upload the results, with what the failed trials saved
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: results-${{ matrix.name }}
          path: results/nightly/${{ matrix.name }}
          overwrite: true

  # Everything that a pull request runs only in part. The tests run with and without the
  # race detector, because it changes their timing and leaves out the test of the memory limit.
  full:
    name: make ${{ matrix.make }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: test-all, make: test-all TEST=-count=1, sandbox: true}
          - {name: test-all-race, make: test-all TEST='-race -count=1', sandbox: true}
          - {name: test-newest, make: test-newest TEST='-count=1 -p 2', sandbox: true}
          - {name: e2e-kind, make: e2e-kind TEST=-race}
    env:
      SEATRIAL_ARTIFACTS: ${{ github.workspace }}/artifacts
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: ./.github/actions/binaries
      - name: Allow the sandbox
        if: matrix.sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make ${{ matrix.make }}
      - name: Upload what the failed trials saved
        if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: artifacts-${{ matrix.name }}
          path: artifacts
          if-no-files-found: ignore
          overwrite: true

  # Each night has other edits. A rerun keeps the run's number, and so its seed.
  servers:
    name: make test-servers
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make test-servers TEST="-seed $GITHUB_RUN_NUMBER"

  # Each part has two of the sound operators, which take most of its time, and a share of the bugs.
  planted:
    name: make planted-${{ matrix.runner }}, part ${{ matrix.part }}
    runs-on: ubuntu-latest
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        runner: [in-process, process, no-sandbox]
        part: [1, 2, 3, 4, 5, 6, 7]
    env:
      SEATRIAL_ARTIFACTS: ${{ github.workspace }}/artifacts
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: ./.github/actions/binaries
      - name: Allow the sandbox
        if: matrix.runner == 'process'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make planted-${{ matrix.runner }} SOUND=20 PLANTED='-part ${{ matrix.part }}/7'
      - name: Upload what the failed trials saved
        if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: artifacts-planted-${{ matrix.runner }}-${{ matrix.part }}
          path: artifacts
          if-no-files-found: ignore
          overwrite: true

  # On macOS the controller manager and the scheduler are built from Go modules. These jobs
  # leave the runner as it is, so seatrial must find out by itself that there can be no sandbox.
  e2e:
    name: make e2e on ${{ matrix.version }}, ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest]
        version: ["1.32", "1.33", "1.34", "1.35", "1.36", "1.37"]
        include:
          - {os: macos-latest, version: "1.34"}
    env:
      SEATRIAL_K8S_VERSION: ${{ matrix.version }}
      SEATRIAL_ARTIFACTS: ${{ github.workspace }}/artifacts
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: ./.github/actions/binaries
        with:
          version: ${{ matrix.version }}
      - run: make e2e
      - name: Upload what the failed trials saved
        if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: artifacts-e2e-${{ matrix.version }}-${{ matrix.os }}
          path: artifacts
          if-no-files-found: ignore
          overwrite: true

  report:
    needs: [plan, test]
    if: always() && needs.plan.result == 'success'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - if: needs.plan.outputs.previous != ''
        uses: actions/cache/restore@v5
        with:
          path: previous
          key: ${{ needs.plan.outputs.previous }}
      - uses: actions/download-artifact@v7
        with:
          pattern: results-*
          path: report/jobs
      - name: Merge the results
        env:
          JOBS: ${{ needs.plan.outputs.jobs }}
        run: |
          mkdir -p report previous
          printf '%s\n' "$JOBS" >jobs.json
          go run ./cmd/seatrial report report --jobs jobs.json --previous previous
      - name: Show the summary
        id: summary
        if: always()
        run: |
          cat report/summary.md >>"$GITHUB_STEP_SUMMARY"
          cp report/results.json previous
      # A run by hand may be narrowed, and the next night would then know too few cases.
      - name: Keep the results for the next night
        if: always() && steps.summary.outcome == 'success' && github.event_name == 'schedule'
        uses: actions/cache/save@v5
        with:
          path: previous
          key: nightly-results-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Upload the report
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: report
          overwrite: true
