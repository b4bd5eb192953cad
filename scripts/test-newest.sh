#!/usr/bin/env bash
# Runs go test -short, with these arguments, on the newest controller-runtime and the k8s.io modules
# that go with it. CONTROLLER_RUNTIME names another version. It raises them in a copy of go.mod.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp go.mod go.sum "$scratch"
# This is a flag and not GOFLAGS, because some tests run go in other modules.
modfile=-modfile=$scratch/go.mod

minor_of_client_go() { go list "$modfile" -m -f '{{.Version}}' k8s.io/client-go | cut -d. -f1,2; }

# The modules of Kubernetes share their version, and work only with each other's minor.
modules=$(awk -v minor="$(minor_of_client_go)." '$1 ~ /^k8s\.io\// && index($2, minor) == 1 { print $1 }' go.mod)
go get "$modfile" "sigs.k8s.io/controller-runtime@${CONTROLLER_RUNTIME:-latest}"
minor=$(minor_of_client_go)
raised=()
for module in $modules; do
	raised+=("$module@$minor")
done
go get "$modfile" "${raised[@]}"
go mod tidy "$modfile"

go list "$modfile" -m sigs.k8s.io/controller-runtime k8s.io/client-go
go test "$modfile" -short -timeout 30m "$@"
