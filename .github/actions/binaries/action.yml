name: Control plane binaries
description: Fetches the binaries of the envtest backend, or restores them from an earlier run.

inputs:
  version:
    description: The version of Kubernetes. The default is seatrial's own.
    required: false

runs:
  using: composite
  steps:
    - shell: bash
      run: echo "SEATRIAL_CACHE=$RUNNER_TEMP/seatrial" >>"$GITHUB_ENV"
    - id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/seatrial/k8s
        key: seatrial-${{ runner.os }}-${{ runner.arch }}-${{ inputs.version || 'default' }}-${{ hashFiles('framework/internal/backend/controlplane/binaries/modules/*') }}
    # A build can take longer than a test may, so it is a step of its own.
    - shell: bash
      env:
        SEATRIAL_K8S_VERSION: ${{ inputs.version }}
      run: go run ./framework/internal/backend/controlplane/binaries/locate
    # Saving at once keeps them for the next run even if a test fails.
    - if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/seatrial/k8s
        key: ${{ steps.restore.outputs.cache-primary-key }}
