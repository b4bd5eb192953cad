#!/usr/bin/env bash
# The quick run: the tests of every package under -short, several packages at a time.
# Arguments are flags for go test. With RACE set, the packages with concurrent code get the race detector.
set -euo pipefail
cd "$(dirname "$0")/.."

concurrent=(./framework/... ./internal/results/... ./suites/operator)
# These suites install the same CRDs and do their control plane no harm, so they share a warm one.
sharing=(./suites/baremetal ./suites/tinkerbell ./suites/workloads ./suites/conformance)
others=$(go list ./... | grep -vxF "$(go list "${concurrent[@]}" "${sharing[@]}")")

status=0
go test -short -timeout 20m ${RACE:+-race} "$@" "${concurrent[@]}" || status=$?
# shellcheck disable=SC2086 # one word for each package
go test -short -timeout 20m "$@" $others || status=$?
go -C bench test -short "$@" ./... || status=$?

# A cache of its own keeps this control plane apart from any that the user has left running.
SEATRIAL_ASSETS=$(go run ./framework/internal/backend/controlplane/binaries/locate)
SEATRIAL_CACHE=$(mktemp -d)
export SEATRIAL_ASSETS SEATRIAL_CACHE
trap 'go run ./cmd/seatrial down && rm -rf "$SEATRIAL_CACHE"' EXIT
SEATRIAL_WARM=true go test -short -timeout 20m "$@" "${sharing[@]}" || status=$?
exit "$status"
