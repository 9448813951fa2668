export CGO_ENABLED = 0
# So that all targets, and all clones, share one build cache.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
KILLS ?= 1000
PACKAGES ?= ./...
SYSTEMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
ON_ENGINE = Setup|Anew|Volume|Rewind|Fork|Waiting|Host|Forward|Limits
REMOTE_FILES = UsersWork|ConflictChanges|Commit|Branch|GoOn|VerifiesAgain|EveryKind|Subfolder|Worktree|WithoutGit|HostRuns|NoSymlink|NeedAYes|OwnEnv|UntrackedEnv|KilledApply|ShellChanges
REMOTE_RUNS = WrongUsage|JSONHas|ATerminalGets|CtrlC|AQuestionStops|InitSaves|AttemptsKeep|AScriptRuns|RunDiffApply|IsHeldForSomeone|ABranchIs
GUESTS = internal/sandbox/docker/guests
but-cluster = $$(go list -find $(1) | grep -v cluster)
NPM ?= $(shell command -v npm)

.PHONY: build guests test test-docker on-engine on-podman bench-docker test-race test-code test-toolchains test-keyring test-collections test-model test-skills test-mcp test-oidc soak bench lint cross
.PHONY: workbench workbench-types lint-workbench test-workbench bench-workbench test-remote test-views test-tui test-acp
.PHONY: test-actions test-actions-docker
.PHONY: test-browser bench-browser

# A program for Linux is its own guest. Any other carries Linux guests along, and so does one with TAGS=guests.
build: $(if $(filter linux,$(shell go env GOOS)),$(filter guests,$(TAGS)),guests) $(if $(NPM),workbench)
	$(if $(NPM),,@echo 'Without npm, the workbench is not built. All else works.')
	go build -tags '$(TAGS)' -o bin/ ./cmd/belay

.PHONY: build-cluster
build-cluster: $(if $(NPM),workbench)
	go build -o bin/ ./cmd/belay-cluster ./cmd/belay-pod

guests:
	for arch in amd64 arm64; do \
		GOOS=linux GOARCH=$$arch go build -ldflags '-s -w' -o $(GUESTS)/$$arch ./cmd/belay-guest && gzip -nf $(GUESTS)/$$arch || exit; \
	done

workbench/node_modules/.package-lock.json: workbench/package-lock.json
	cd workbench && npm ci

workbench-types: workbench/node_modules/.package-lock.json
	GOOS= GOARCH= go run ./cmd/belay serve --openapi > workbench/src/api/openapi.json
	cd workbench && npm run -s types

workbench: workbench-types
	cd workbench && npm run -s build

lint-workbench: workbench-types
	cd workbench && npm run -s lint

# Needs npm, and chromium on the PATH.
test-workbench: build
	cd workbench && npm test

bench-workbench: build
	cd workbench && npm run -s bench

# The linter runs vet. A cluster's packages take minutes to compile, and have only tests that need its engines.
test:
	go test -vet=off $(call but-cluster,$(PACKAGES))

# Needs root. It starts Docker and then Podman for itself, and installs them from Debian if need be.
test-docker: guests
	test/docker/with-engine docker $(MAKE) on-engine
	test/docker/with-engine podman $(MAKE) on-podman

# One package at a time, since some tests stop the engine.
on-engine:
	go test -vet=off -count=1 -p 1 -parallel 4 -tags docker,guests ./internal/sandbox/docker ./test/docker ./test/crash
	go test -vet=off -count=1 -parallel 4 ./test/run -run '$(ON_ENGINE)'
	go test -vet=off -count=1 -parallel 2 ./test/agents -run 'ChildrenWork|AChildsOutputs'

# Podman is not restarted, and cannot give one container a runtime of its own.
on-podman:
	go test -vet=off -count=1 -p 1 -parallel 4 -tags docker,guests ./internal/sandbox/docker ./test/docker -skip 'GVisor|Restarts|BuildsItsGuest'

bench-docker:
	test/docker/with-engine docker go test -tags docker ./internal/sandbox/docker -run '^$$' -bench . -benchtime 15x
	test/docker/with-engine docker go test -tags docker ./test/docker -run '^$$' -bench . -benchtime 1x

# The program that the tests start is built with the race detector too. The detector's own
# memory would spoil the two cases that weigh several processes, which make test runs.
test-race:
	CGO_ENABLED=1 BELAY_TEST_RACE=1 go test -vet=off -race -timeout 30m -skip 'TestConformance/(honest_memory|steady_workers)' $(call but-cluster,$(PACKAGES))

# The command line's own tests, against a server.
test-remote:
	BELAY_TEST_REMOTE=1 go test -vet=off -count=1 ./test/workspace -run '$(REMOTE_FILES)'
	BELAY_TEST_REMOTE=1 go test -vet=off -count=1 ./test/run -run '$(REMOTE_RUNS)'

# Belay mends a bug in an open-source module, and one in itself.
test-code:
	go test -vet=off -count=1 -tags realcode ./test/realcode

# Needs npm, pip, uv, cargo and wget.
test-toolchains:
	go test -vet=off -count=1 -tags toolchains -run Toolchains ./internal/egress ./test/run ./test/agents

# Needs npm and Node.js 22 or later: the skills tool, and public collections of skills.
test-collections:
	go test -vet=off -count=1 -tags collections -run 'Npm|Collection' ./test/skills

# Needs gnome-keyring and dbus-daemon.
test-keyring:
	internal/secret/testdata/with-keyring go test -vet=off -count=1 -tags keyring ./internal/secret

# Needs python3, and llama-server or micromamba.
test-model:
	test/realmodel/run

# Needs Python 3.11, LibreOffice, poppler, Chromium and a Chinese font.
test-skills:
	skills/tests/run
	go test -vet=off -count=1 -tags office ./test/office

# Needs npm, dbus-daemon, and chromium on the PATH.
test-views: workbench/node_modules/.package-lock.json
	go test -vet=off -count=1 -tags views -run 'Chromium|Desktop' ./test/views

# Needs npm and curl. The Agent Client Protocol's own client drives the built program.
test-acp: workbench/node_modules/.package-lock.json
	go build -o bin/ ./cmd/belay
	cd workbench && npm run -s test-acp

# Needs tmux and curl.
test-tui:
	go test -vet=off -count=1 -parallel 4 -tags tmux ./test/tui
# Needs chromium and busybox, and what test-computer does.
test-actions:
	go test -vet=off -count=1 -parallel 2 -tags actions ./test/actions
	go test -vet=off -count=1 -tags actions ./test/accounts -run Actions

# Needs root too, and Debian.
test-actions-docker:
	test/docker/with-engine docker test/actions/with-chromium go test -vet=off -count=1 -parallel 2 -tags actions ./test/actions -run 'FindsItsPage|OfItsOwn'

# Needs Debian's xvfb, dbus-daemon, at-spi2-core, python3-gi, gir1.2-gtk-3.0, gir1.2-gtk-4.0 and openbox.
.PHONY: test-computer test-computer-docker
test-computer:
	go test -vet=off -count=1 -parallel 4 -tags computer ./internal/computer ./test/computer

# Needs those, and root.
test-computer-docker:
	test/docker/with-engine docker test/computer/with-image go test -vet=off -count=1 -tags computer ./test/computer -run 'Resolution/.*1280'

# Needs chromium on the PATH, and python3.
test-browser:
	go test -vet=off -count=1 -p 1 -parallel 2 -tags browser ./internal/browser ./test/browser

# Needs npm too.
bench-browser:
	test/browser/bench

# Needs node and npm.
test-mcp:
	test/mcp/reference

# Needs Node 22 and npm.
test-oidc:
	test/accounts/oidc

soak:
	go test -vet=off -count=1 -timeout 2h ./test/crash -run Soak -v -kills $(KILLS) -seed $$(date +%s)

# One server at work among kills, whose memory, descriptors, goroutines and disk have to stay flat.
.PHONY: endure
FOR ?= 1h
endure:
	go test -vet=off -count=1 -timeout 0 -tags endure ./test/crash -run StaysFlat -v -for $(FOR) -seed $$(date +%s)

# Needs ripgrep and GNU time, and 10 GB of disk.
bench:
	go test ./test/bench -run '^$$' -bench Overhead -benchtime 5x
	go test ./test/bench -run '^$$' -bench LongTask -benchtime 1x
	go test ./test/bench -run '^$$' -bench Travel -benchtime 5x
	go test ./test/server -run '^$$' -bench Open -benchtime 200x -timeout 1h
	go test ./test/server -run '^$$' -bench Crowd -benchtime 1x -timeout 1h
	go test ./internal/history -run '^$$' -bench Search -benchtime 100x
	go test ./test/skills -run '^$$' -bench . -benchtime 40x
	go test ./test/agents -run '^$$' -bench Children -benchtime 3x
	go test ./test/agents -run '^$$' -bench Workflow -benchtime 1x
	go test ./test/workspace -run '^$$' -bench Scale -benchtime 1x
	go test ./internal/guest/files -run '^$$' -bench Search -benchtime 15x
	go test ./test/bench -run '^$$' -bench Everything -benchtime 1x -timeout 1h

lint:
	golangci-lint run
	ruff check --no-cache .

cross:
	for system in $(SYSTEMS); do GOOS=$${system%/*} GOARCH=$${system#*/} go build ./... || exit; done

# Needs root, Debian, uv and micromamba.
.PHONY: test-harbor
test-harbor:
	test/harbor/run

.PHONY: test-github
test-github:
	go test -vet=off -count=1 -tags github ./test/github

# These need root, Debian and micromamba. They install their engines under /opt, and start them for themselves.
.PHONY: test-cluster on-kubernetes bench-cluster
TASKS ?= 20
ENGINES = PATH=$$PATH:/opt/belay-cluster/bin:/opt/belay-kube/bin
ON_POSTGRES = $(sort $(dir $(shell grep -rl --include='*_test.go' store/storetest ./internal)))
test-cluster:
	test/cluster/install
	$(ENGINES) go run -tags cluster ./test/cluster/with-engines postgres,s3 go test -count=1 -vet=off -p 2 -tags cluster $(ON_POSTGRES) ./test/server ./test/accounts ./test/schedule
	$(ENGINES) test/cluster/with-kubernetes $(MAKE) on-kubernetes

# One after the other, since the second restarts Kubernetes' API server.
on-kubernetes:
	go test -count=1 -vet=off -timeout 1h -tags cluster ./test/cluster -tasks $(TASKS)
	go test -count=1 -vet=off -parallel 4 -tags cluster ./internal/cluster/kubernetes/...

bench-cluster:
	test/cluster/install langgraph
	$(ENGINES) BELAY_TEST_LANGGRAPH=/opt/belay-langgraph/bin/python go test -vet=off -timeout 30m -tags cluster ./test/cluster -run '^$$' -bench . -benchtime 1x

.PHONY: docs release release-files test-release
docs:
	go run ./tools/manual

# Debian asks who has made a package.
release test-release: export MAINTAINER ?= $(shell git log -1 --format='%an <%ae>')
PACKED = bin/package

# Needs goreleaser and npm. It fills dist/, and publishes nothing. A commit with no tag makes a snapshot.
release:
	goreleaser release --clean --timeout 2h $(if $(shell git tag --points-at HEAD 'v*'),,--snapshot)

release-files: guests workbench
	rm -rf $(PACKED)
	SOURCE_DATE_EPOCH=$$(git log -1 --format=%ct) go run ./tools/manual -package $(PACKED)
	tools/notices ./cmd/belay > $(PACKED)/belay.notices
	tools/notices ./cmd/belay-cluster ./cmd/belay-pod > $(PACKED)/belay-cluster.notices
	cat tools/copyright $(PACKED)/belay.notices > $(PACKED)/copyright
	gzip -9n < CHANGELOG.md > $(PACKED)/changelog.gz

# Needs dpkg too. It builds this machine's packages alone, unless DIST names the folder of a whole release.
test-release: $(if $(DIST),,release-files)
	go test -vet=off -count=1 -tags release ./test/release -dist '$(abspath $(DIST))'

# Fuzzes each target in turn. An input that fails is left in its package's testdata, where make test then finds it.
.PHONY: fuzz vulncheck
FUZZTIME ?= 10s
FUZZ ?= Fuzz
# The default would spend up to a minute on shortening each new input.
FUZZFLAGS ?= -fuzzminimizetime 20x
fuzz:
	@failed=; for target in $$(git grep --untracked -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | sed 's|[^/]*:func ||' | grep -E '$(FUZZ)'); do \
		echo "$$target"; \
		go test -vet=off ./$$(dirname $$target) -run '^$$' -fuzz "^$$(basename $$target)$$" -fuzztime $(FUZZTIME) $(FUZZFLAGS) || failed="$$failed $$target"; \
	done; test -z "$$failed" || { echo "failed:$$failed"; exit 1; }

# With VULNDB=proxy the database comes as a Go module, for a machine that reaches only a module proxy.
VULNDB ?= https://vuln.go.dev
vulndb-module = file://$$(go mod download -json golang.org/x/vulndb@latest | sed -n 's/.*"Dir": "\(.*\)".*/\1/p')/data/osv
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 -db $(if $(filter proxy,$(VULNDB)),$(vulndb-module),$(VULNDB)) ./cmd/...
