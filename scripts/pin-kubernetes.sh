#!/usr/bin/env bash
# Writes the go.mod and go.sum from which seatrial builds the control plane of one Kubernetes release.
#
#   scripts/pin-kubernetes.sh 1.37.2
#
# Kubernetes points at its staging modules by paths inside its own repository, which mean nothing to a
# module that requires it. So each is replaced by its release. etcd is the one that Kubernetes tests with.
set -euo pipefail

version=${1:?usage: scripts/pin-kubernetes.sh VERSION, such as 1.37.2}
modules=$(cd "$(dirname "$0")/.." && pwd)/framework/internal/backend/controlplane/binaries/modules
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

upstream=$(go list -m -f '{{.GoMod}}' "k8s.io/kubernetes@v$version")
{
	echo "module controlplane"
	grep '^go ' "$upstream"
	echo "require k8s.io/kubernetes v$version"
	echo "require $(grep -o 'go.etcd.io/etcd/server/v3 v[^ ]*' "$upstream")"
	echo "replace ("
	awk -v release="v0.${version#1.}" '$3 ~ /^\.\/staging\// { print $1, "=>", $1, release }' "$upstream"
	echo ")"
} >go.mod
printf '%s\n' 'package controlplane' 'import (' '_ "go.etcd.io/etcd/server/v3"' \
	'_ "k8s.io/kubernetes/cmd/kube-'{apiserver,controller-manager,scheduler}'"' ')' >programs.go
go mod tidy

rm -f "$modules/${version%.*}".*
cp go.mod "$modules/$version.mod"
cp go.sum "$modules/$version.sum"
