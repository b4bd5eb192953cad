# Runs the module's matrices every night, and compares the results with those of the night before.
# The step "List the jobs" says where they run.
name: seatrial nightly

on:
  schedule:
    - cron: "41 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  MODULE: "."

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    outputs:
      jobs: ${{ steps.list.outputs.jobs }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: ${{ env.MODULE }}/go.mod
          cache-dependency-path: ${{ env.MODULE }}/go.sum
      # The command needs more modules than the tests do, so it is built with a copy of go.mod.
      - name: Build the version of seatrial that the module uses
        working-directory: ${{ env.MODULE }}
        run: |
          mkdir -p "$RUNNER_TEMP/plan/previous"
          cp go.mod go.sum "$RUNNER_TEMP"
          GOWORK=off go build -mod=mod -modfile="$RUNNER_TEMP/go.mod" -o "$RUNNER_TEMP/plan/seatrial" github.com/seatrial/seatrial/cmd/seatrial
      # To run on more, add flags such as: --backend envtest --k8s 1.33,1.34 --shards 4
      - name: List the jobs
        id: list
        working-directory: ${{ env.MODULE }}
        run: |
          "$RUNNER_TEMP/plan/seatrial" nightly --print github ./... >"$RUNNER_TEMP/plan/jobs.json"
          echo "jobs=$(cat "$RUNNER_TEMP/plan/jobs.json")" >>"$GITHUB_OUTPUT"
      - name: Restore the previous results
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/plan/previous
          key: seatrial-results-${{ env.MODULE }}-run-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: seatrial-results-${{ env.MODULE }}-run-
      - uses: actions/upload-artifact@v6
        with:
          name: plan
          path: ${{ runner.temp }}/plan
          overwrite: true
          retention-days: 7

  test:
    name: ${{ matrix.name }}
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.jobs) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: ${{ env.MODULE }}/go.mod
          cache-dependency-path: ${{ env.MODULE }}/go.sum
      - name: Restore the control plane's binaries
        uses: actions/cache@v5
        with:
          path: ~/.cache/seatrial/k8s
          key: seatrial-k8s-${{ runner.os }}-${{ runner.arch }}-${{ matrix.k8s }}-${{ hashFiles('**/go.sum') }}
      - uses: actions/download-artifact@v7
        with:
          name: plan
          path: ${{ runner.temp }}/plan
      # The job's variables narrow the run to this one job. The step ends
      # before the job does, so that what it has recorded is still uploaded.
      - name: Run the job
        working-directory: ${{ env.MODULE }}
        env: ${{ matrix.env }}
        timeout-minutes: 110
        run: |
          chmod +x "$RUNNER_TEMP/plan/seatrial"
          mkdir -p "$RUNNER_TEMP/plan/previous"
          "$RUNNER_TEMP/plan/seatrial" nightly --previous "$RUNNER_TEMP/plan/previous" --out "$RUNNER_TEMP/results" ./...
      - name: Upload the results and the artefacts
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: results-${{ matrix.name }}
          path: ${{ runner.temp }}/results/${{ matrix.name }}
          overwrite: true

  report:
    needs: [plan, test]
    if: always() && needs.plan.result == 'success'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: plan
          path: ${{ runner.temp }}/plan
      - uses: actions/download-artifact@v7
        with:
          pattern: results-*
          path: report/jobs
      - name: Merge the results
        run: |
          chmod +x "$RUNNER_TEMP/plan/seatrial"
          mkdir -p report "$RUNNER_TEMP/plan/previous"
          "$RUNNER_TEMP/plan/seatrial" report report --jobs "$RUNNER_TEMP/plan/jobs.json" --previous "$RUNNER_TEMP/plan/previous"
      - name: Show the summary
        id: summary
        if: always()
        run: |
          cat report/summary.md >>"$GITHUB_STEP_SUMMARY"
          cp report/results.json "$RUNNER_TEMP/plan/previous"
      - name: Keep the results for the next night
        if: always() && steps.summary.outcome == 'success'
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/plan/previous
          key: seatrial-results-${{ env.MODULE }}-run-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Upload the report, whose page links to the artefacts
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: report
          overwrite: true
