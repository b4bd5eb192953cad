#!/usr/bin/env bash
# Vets and lints both modules, tests included, and the workflows.
set -euo pipefail
cd "$(dirname "$0")/.."

# golangci-lint caches findings by content, with the paths of the checkout that it first saw. In another
# checkout it would look for nolint comments and generated-code headers at those paths, so each has its own cache.
checkout=$(pwd -P | cksum | cut -d' ' -f1)
export GOLANGCI_LINT_CACHE=${GOLANGCI_LINT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/seatrial-lint}/$checkout

golangci=$(scripts/tool.sh github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2)
for module in . bench; do
	(cd "$module" && go vet ./... && "$golangci" run ./...)
done
"$(scripts/tool.sh github.com/rhysd/actionlint/cmd/actionlint@v1.7.12)" .github/workflows/*.yml cmd/seatrial/starter/nightly.yml
