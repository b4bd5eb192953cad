#!/usr/bin/env bash
# Runs every file of cases in a directory, and prints one line for each case. See docs/guides/cases.md.
set -euo pipefail

dir=${1:?usage: scripts/cases.sh DIR}
[[ $dir == /* ]] || dir=$PWD/$dir # the test runs in its package's directory
cd "$(dirname "$0")/.."
go test -count=1 -timeout=30m -v -run '^TestCases$' ./clusters/internal/rendercases -cases "$dir" | grep -v '^=== '
