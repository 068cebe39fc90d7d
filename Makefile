GO ?= go
GOOS ?= $(shell $(GO) env GOOS)
GOARCH ?= $(shell $(GO) env GOARCH)
LINT_VERSION := 2.12.2
LINT := bin/golangci-lint-$(LINT_VERSION)
APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
APIDIFF := bin/apidiff-$(APIDIFF_VERSION)/apidiff
# Where old etcd binaries go, laid out as vX.Y.Z/etcd.
BINARIES ?= $(CURDIR)/bin/binaries
SEEDS ?= 100
SOAKED ?= $(filter-out %/real/ %/fuzz/,$(sort $(dir $(wildcard scenarios/*/*.txtar))))
# What record-traces and compare-traces run, and the file that lies between them.
ETCDSIM ?= bin/etcdsim
TRACED ?= scenarios
TRACE_SEEDS ?= 3
TRACE_FLAGS ?=
TRACES ?= bin/traces.tsv
# The releases of the table in docs/hunting.md.
HUNTED ?= v3.5.1 v3.5.4 v3.5.5 v3.5.12
HUNT_TIME ?= 5m
# The examples with a module of their own. Kubernetes takes too long to compile for these checks.
EXAMPLES := $(filter-out %/kube-apiserver/,$(dir $(wildcard examples/*/go.mod)))
FUZZ_TIME ?= 20s
DIST := etcdsim-$(GOOS)-$(GOARCH)

.PHONY: build test lint vet api cross binaries test-real test-versions conformance soak bench dist
.PHONY: test-lockstep test-kubernetes fuzz-parsers hunt-releases record-traces compare-traces

build:
	$(GO) build -o bin/etcdsim ./cmd/etcdsim

test:
	$(GO) test ./...

# The packaged linter saves some minutes of compiling.
$(LINT):
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p $(CURDIR)/bin/lint --override-channels -c conda-forge golangci-lint=$(LINT_VERSION); \
	else \
		GOBIN=$(CURDIR)/bin/lint/bin $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION); \
	fi
	cp bin/lint/bin/golangci-lint $@

# Under -trimpath, a cache that checkouts share gives one the file names of another.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint: $(LINT)
	$(LINT) run ./...
	for module in $(EXAMPLES); do (cd $$module && ../../$(LINT) run ./...) || exit; done

vet:
	$(GO) vet ./...
	$(GO) run ./internal/cmd/vetworld
	for module in ./ $(EXAMPLES); do (cd $$module && $(GO) mod tidy -diff) || exit; done

$(APIDIFF):
	GOBIN=$(CURDIR)/$(@D) $(GO) install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

api: $(APIDIFF)
	.ci/api/check $(APIDIFF)

cross: build
	for platform in linux/arm64 darwin/arm64; do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO) build -o /dev/null ./cmd/etcdsim && \
		bin/etcdsim build --platform $$platform || exit; \
	done

binaries:
	internal/build/etcdbin/fetch-old.sh $(BINARIES)

test-real: binaries
	ETCDSIM_BINARIES=$(BINARIES) ETCDSIM_REAL=all $(GO) test -timeout 1h ./internal/engine/realengine ./scenarios

test-versions:
	ETCDSIM_VERSIONS=all $(GO) test ./scenarios -run TestVersions -timeout 2h -v

conformance: binaries
	ETCDSIM_BINARIES=$(BINARIES) $(GO) run ./internal/cmd/conformance $(filter-out %/real/ %/load/ %/upgrades/ %/shell/ %/kubernetes/ %/testdata/,$(wildcard scenarios/*/))

# Two passes of "etcdsim run" with these arguments, whose results may differ only in wall time. All must pass.
define twice
	for pass in 1 2; do \
		bin/etcdsim run --json $(1) >bin/$@.json; [ $$? -le 1 ] || { grep '"status":"error"' bin/$@.json; exit 1; }; \
		sed 's/"wall_seconds":[^,]*,//' bin/$@.json >bin/$@-$$pass.json; \
	done
	diff bin/$@-1.json bin/$@-2.json
	! grep '"status":"fail"' bin/$@.json
endef

soak: build
	$(call twice,--seeds $(SEEDS) $(SOAKED))

test-lockstep: build
	$(call twice,--lockstep $(SOAKED) $(wildcard scenarios/fuzz/))

test-kubernetes: build $(LINT)
	cd examples/kube-apiserver && ../../$(LINT) run ./...
	$(call twice,--seeds 3 --program kube-apiserver=examples/kube-apiserver examples/kube-apiserver)

# Record before a change that should alter no run, and compare after it. An ETCDSIM of your own is not built.
record-traces compare-traces: $(if $(filter bin/etcdsim,$(ETCDSIM)),build)
	.ci/traces $(@:-traces=) $(TRACES) $(ETCDSIM) run --json --seed 1 --seeds $(TRACE_SEEDS) $(TRACE_FLAGS) $(TRACED)

# Package harness is left out, as its target searches etcd and not a parser.
fuzz-parsers:
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' ':!harness' ':!examples' | while IFS=': ' read -r file _ target; do \
		$(GO) test ./$$(dirname $$file) -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 5x || exit; \
	done

# Findings are what is wanted here, so exit code 1 is no failure.
hunt-releases: build
	for release in $(HUNTED); do \
		bin/etcdsim hunt --etcd $$release --time $(HUNT_TIME) --shrink-runs 40 --out bin/hunts/$$release; \
		[ $$? -le 1 ] || exit 1; \
	done
	bin/etcdsim hunt --from v3.5.37 --etcd v3.7.1 --time $(HUNT_TIME) --shrink-runs 40 --out bin/hunts/upgrade; [ $$? -le 1 ]

bench: build
	$(GO) run ./internal/cmd/bench $(BENCH)

dist: build
	rm -rf dist/$(DIST)
	GOOS=$(GOOS) GOARCH=$(GOARCH) CGO_ENABLED=0 $(GO) build -trimpath -ldflags=-w -o dist/$(DIST)/etcdsim ./cmd/etcdsim
	bin/etcdsim build --platform $(GOOS)/$(GOARCH) --out dist/$(DIST)
	cp -R LICENSE README.md docs dist/$(DIST)
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
