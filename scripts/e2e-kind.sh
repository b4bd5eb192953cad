#!/usr/bin/env bash
# Runs the specs that are labelled "kind", and then the kind backend's own tests, on this machine's
# Docker or Podman. Arguments are flags for go test.
set -euo pipefail
cd "$(dirname "$0")/.."

export SEATRIAL_BACKEND=kind
status=0
# The packages run one at a time, because each makes clusters of its own.
suites=$(grep -rlE --include='*_test.go' 'Label\(.*"kind"' ./suites | xargs -n 1 dirname | sort -u)
# shellcheck disable=SC2086 # one word for each package
go test -p 1 -count 1 -timeout 30m -v "$@" $suites -ginkgo.label-filter=kind || status=$?
go test -count 1 -timeout 20m -run Real -v "$@" ./framework/kind || status=$?
exit "$status"
