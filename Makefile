.DEFAULT_GOAL := help
SHELL := bash

# A test binary with the race detector would otherwise sleep for a second before it exits.
export GORACE ?= atexit_sleep_ms=0

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-19s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build bin/seatrial
	go build -o bin/seatrial ./cmd/seatrial

.PHONY: test
test: ## Run the tests of every package, without the longest; RACE=1 looks for races, and TEST adds flags
	scripts/test.sh $(TEST)

# The long tests keep two cores busy, so their packages run one at a time.
.PHONY: test-all
test-all: ## Run every test in full; TEST adds flags
	go test -p 1 -timeout 60m $(TEST) ./...
	go -C bench test $(TEST) ./...

.PHONY: test-newest
test-newest: ## Run the quick tests on the newest controller-runtime; PACKAGES narrows them, and TEST adds flags
	scripts/test-newest.sh $(TEST) $(or $(PACKAGES),./...)

.PHONY: test-servers
test-servers: ## Compare config files with real MariaDB, PostgreSQL, Redis and PHP; TEST='-seed 7 -edits 100' adds flags
	scripts/test-servers.sh $(TEST)

.PHONY: e2e
e2e: ## Run the Ginkgo suites in parallel; E2E='--focus etcd' adds flags
	go tool ginkgo -p --randomize-all --keep-going --fail-on-empty --timeout 1h $(E2E) $$(scripts/suites.sh)

planted = go run ./suites/planted -sound $(or $(SOUND),1) $(PLANTED)

.PHONY: planted-bugs planted-in-process planted-process planted-no-sandbox
planted-bugs: planted-in-process planted-process planted-no-sandbox ## Run verify.All on the planted set, in three ways; SOUND=20 repeats the sound operators, and PLANTED adds flags

planted-in-process: ## Only with the operators in the test process
	$(planted)

planted-process: ## Only with each operator as a process, in a sandbox where there can be one
	$(planted) -process

planted-no-sandbox: ## Only with each operator as a process without a sandbox
	SEATRIAL_SANDBOX=false $(planted) -process

.PHONY: lint
lint: ## Run go vet and golangci-lint on all code
	scripts/lint.sh

.PHONY: verify
verify: lint verify-generated ## Lint, and fail if a generated file or go.mod is out of date
	go mod tidy -diff
	go -C bench mod tidy -diff

.PHONY: apidiff
apidiff: ## Fail on a change to the Go API that the last release documents; BASE=COMMIT names another
	scripts/apidiff.sh $(BASE)

.PHONY: dist
dist: ## Build the command's archives for Linux and macOS into dist/
	scripts/dist.sh

CASES ?= testdata/cases

.PHONY: cases
cases: export CASES := $(CASES)
cases: ## Run the rendering cases of a directory (CASES=DIR, default testdata/cases)
	@scripts/cases.sh "$$CASES"

.PHONY: e2e-kind
e2e-kind: ## Run all that needs real kind, on Docker or Podman; TEST adds flags
	scripts/e2e-kind.sh $(TEST)

.PHONY: conformance-kind
conformance-kind: ## Run only the quick specs of the conformance suite on real kind; RACE and TEST as for test
	SEATRIAL_BACKEND=kind go test -count=1 -timeout 30m -v $(if $(RACE),-race) $(TEST) ./suites/conformance -ginkgo.label-filter='!slow'

# On kind, each count of machines costs a cluster.
nightly = go run ./cmd/seatrial nightly --backend envtest --k8s 1.32,1.33,1.34 --shards 2 \
	--target 'kind@1.34/1 version=1.34 topology=single-node,small settings=default flow=create,create-older-workers,create-autoscaled,enable-ha' $(NIGHTLY) ./suites/tinkerbell

.PHONY: matrix nightly
matrix: ## Print the nightly jobs as JSON (use make -s)
	@$(nightly) --print github

nightly: ## Run the nightly jobs here, and merge their results into results/nightly; NIGHTLY adds flags
	$(nightly)

.PHONY: bench
bench: ## Compare with other harnesses; BENCH='-only trial/floor -rounds 1' narrows the run
	go build -o bin/seatrial ./cmd/seatrial
	go -C bench build -o ../bin/bench .
	assets=$$(go run ./framework/internal/backend/controlplane/binaries/locate) && SEATRIAL_ASSETS=$$assets bin/bench -seatrial bin/seatrial $(BENCH)

.PHONY: generate verify-generated
generate: ## Write deep copies, CRDs and generated docs
	scripts/generate.sh

verify-generated: ## Fail if a generated file is out of date
	scripts/generate.sh --verify
