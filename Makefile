GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

.PHONY: build install test test-long sqllogictest fuzz lint generate

build:
	CGO_ENABLED=0 go build -o bin/troupe ./cmd/node
	CGO_ENABLED=0 go build -o bin/troupe-bench ./cmd/bench

install:
	CGO_ENABLED=0 go build -o "$(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)/troupe" ./cmd/node

# The seed is fixed, so that a change and not chance fails the run. test-long draws a new one.
SEED ?= 1
SPEC_FLAGS := -ginkgo.seed=$(SEED) -ginkgo.no-color -ginkgo.silence-skips
test:
	go test -race -p 1 -timeout 20m ./... $(SPEC_FLAGS) -ginkgo.label-filter='!long && !norace'
	go test -p 1 -timeout 20m ./... $(SPEC_FLAGS) -ginkgo.label-filter='norace && !long'

test-long:
	go test -p 1 -timeout 3h ./... -ginkgo.label-filter=long -ginkgo.timeout=3h

sqllogictest:
	go test -v -timeout 3h ./specs -ginkgo.v -ginkgo.label-filter='sqllogictest && long' -ginkgo.timeout=3h

FUZZTIME ?= 1m
fuzz:
	set -e; for file in $$(git grep -l '^func Fuzz' -- '*_test.go'); do \
		for target in $$(grep -o '^func Fuzz\w*' $$file | cut -c6-); do \
			go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME); \
		done; \
	done

lint:
	test -z "$$(gofmt -l . | tee /dev/stderr)"
	go vet ./...
	mvn --batch-mode --quiet --file cmd/bench/ignite compile
	mvn --batch-mode --quiet --file specs/testdata/jdbc compile
	pyflakes3 specs/testdata/python
	mypy --strict --ignore-missing-imports specs/testdata/python
	cd remote/web && npm ci --no-audit --no-fund && npm run lint
	$(GOLANGCI_LINT) run

generate:
	go generate ./messages
