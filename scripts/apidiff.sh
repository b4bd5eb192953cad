#!/usr/bin/env bash
# Fails if the work tree breaks the Go API that the docs of a commit promise: by default, the last release.
# usage: apidiff.sh [COMMIT]
set -euo pipefail
cd "$(dirname "$0")/.."

last_release=a7222826bd31e0aa86d98495117f484c02905295
base=${1:-$last_release}

if ! git rev-parse --quiet --verify "$base^{commit}" >/dev/null; then
	echo "apidiff: this clone has no commit $base. If the clone is shallow, run: git fetch --unshallow" >&2
	exit 2
fi

tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
git archive "$base" | tar -x -C "$tree"
go run ./internal/tools/apidiff "$tree" .
echo "The API keeps the promise of $(git rev-parse --short "$base")."
