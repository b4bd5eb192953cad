#!/usr/bin/env bash
# Writes the generated files: deep copies, CRDs, the sample operator's manifests, and whatever
# go:generate lines make. With --verify it works on a copy and fails if anything would change.
set -euo pipefail
cd "$(dirname "$0")/.."

controller_gen=$(scripts/tool.sh sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0)

generate() {
	"$controller_gen" object paths=./clusters/...
	for api in clusters/api/*/; do
		"$controller_gen" crd:maxDescLen=0,generateEmbeddedObjectMeta=true "paths=./$api" "output:crd:dir=${api}crds"
	done
	local config=suites/operator/config
	"$controller_gen" object crd rbac:roleName=manager-role webhook paths=./suites/operator/... \
		output:crd:dir=$config/crd/bases output:rbac:dir=$config/rbac output:webhook:dir=$config/webhook
	scripts/installer.sh >suites/operator/dist/install.yaml
	"$controller_gen" object crd:maxDescLen=0 rbac:roleName=app-operator paths=./suites/planted/... \
		output:crd:dir=suites/planted/config output:rbac:dir=suites/planted/config
	go generate ./...
}

if [[ ${1:-} != --verify ]]; then
	generate
	exit
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/before"
tar -c --exclude=./.git --exclude=./bin --exclude=./dist --exclude=./artifacts --exclude=./results . | tar -x -C "$scratch/before"
cp -R "$scratch/before" "$scratch/after"
(cd "$scratch/after" && generate)
if ! (cd "$scratch" && diff -ru before after); then
	echo "generated files are out of date: run make generate" >&2
	exit 1
fi
