version: "2"

run:
  build-tags: [endure, github, harbor, actions, browser, cluster, collections, computer, keyring, realmodel, toolchains, realcode, realmcp, docker, office, realoidc, release, tmux, views]

formatters:
  enable: [gofmt]

linters:
  enable: [depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, usestdlibvars]
  settings:
    errcheck:
      # A bufio.Writer keeps its first error for Flush.
      exclude-functions: [(*bufio.Writer).Write, (*bufio.Writer).WriteByte, (*bufio.Writer).WriteString, fmt.Fprintf(*bufio.Writer)]
    misspell:
      ignore-rules: [cancelled]
    # The layers of docs/architecture.md. Tests may reach across them.
    depguard:
      rules:
        task-is-pure:
          files: ["**/internal/task/*.go", "!$test"]
          allow: [bytes, cmp, crypto/sha256, encoding, fmt, iter, maps, reflect, slices, strconv, strings, time, unicode]
        leaves:
          files: ["**/internal/{blob,filelock,store,ignore,near,patch,policy,saved,secure,wait,detach}/*.go", "!$test"]
          deny: [{pkg: github.com/belay/belay, desc: a leaf imports nothing of ours}]
        guest-knows-no-host:
          files: ["**/internal/guest/**", "**/internal/sandbox/**", "!$test"]
          deny:
            - {pkg: github.com/belay/belay/internal/task, desc: a sandbox knows nothing of tasks}
            - {pkg: github.com/belay/belay/internal/journal, desc: the journal stays outside}
            - {pkg: github.com/belay/belay/internal/model, desc: keys stay outside}
            - {pkg: github.com/belay/belay/internal/secret, desc: secrets stay outside}
        models-only-talk:
          files: ["**/internal/{model,prompt}/**", "!$test"]
          deny:
            - {pkg: github.com/belay/belay/internal/journal, desc: the engine records}
            - {pkg: github.com/belay/belay/internal/guest, desc: the engine acts}
            - {pkg: github.com/belay/belay/internal/sandbox, desc: the engine acts}
        only-the-api-drives:
          # remote is the API's other half, and delivers as the engine does.
          files: ["**/internal/**", "!**/internal/remote/*", "!$test"]
          deny: [{pkg: github.com/belay/belay/internal/engine, desc: only the root package drives the engine}]
        one-front-door:
          files: ["**/internal/surface/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/belay/belay/internal/, desc: a surface is a view of belay.Client}]
          allow:
            - github.com/belay/belay/internal/config
            - github.com/belay/belay/internal/demo
            - github.com/belay/belay/internal/detach
            - github.com/belay/belay/internal/ghapi
            - github.com/belay/belay/internal/near
            - github.com/belay/belay/internal/saved
            - github.com/belay/belay/internal/secure
            - github.com/belay/belay/internal/model/modeltest
            - github.com/belay/belay/internal/store
            - github.com/belay/belay/internal/surface
            - github.com/belay/belay/internal/task
            - github.com/belay/belay/internal/wait
            - github.com/belay/belay/internal/version

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
