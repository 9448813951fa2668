# `make release` runs this. CONTRIBUTING.md has the steps of a release.
version: 2
project_name: belay

before:
  hooks: [make release-files]

env:
  - CGO_ENABLED=0

builds:
  - &build
    id: belay
    main: ./cmd/belay
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath]
    # With both guests inside, it runs images for either processor.
    tags: [guests]
    ldflags: ["-s -w -X github.com/belay/belay/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: belay-cluster
    main: ./cmd/belay-cluster
    binary: belay-cluster
    targets: [linux_amd64, linux_arm64]
  - <<: *build
    id: belay-pod
    main: ./cmd/belay-pod
    binary: belay-pod
    targets: [linux_amd64, linux_arm64]

archives:
  - id: belay
    ids: [belay]
    name_template: "belay_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - "*.md"
      - docs
      - {src: bin/package/belay.notices, dst: NOTICES}
      - {src: bin/package/completions, dst: completions}
      - {src: bin/package/man, dst: man}
  - id: belay-cluster
    ids: [belay-cluster, belay-pod]
    name_template: "belay-cluster_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    files:
      - LICENSE
      - {src: bin/package/belay-cluster.notices, dst: NOTICES}
      - {src: deploy/chart, dst: chart}

nfpms:
  - id: belay
    ids: [belay]
    formats: [deb]
    file_name_template: "belay_{{ .Version }}_{{ .Arch }}"
    maintainer: "{{ .Env.MAINTAINER }}"
    homepage: https://github.com/belay/belay
    license: Apache-2.0
    section: devel
    priority: optional
    mtime: "{{ .CommitDate }}"
    description: |-
      self-hosted harness for AI agents
      Give Belay a task, leave, and come back to a verified result. The agent works
      in a sandbox, on a copy of your files, which change only when you apply.
      It has a command line, a terminal interface, a web page and an HTTP API.
    dependencies: [ca-certificates]
    recommends: [git]
    suggests: [chromium, python3-venv, libreoffice-writer, libreoffice-impress, libreoffice-calc, poppler-utils, xvfb]
    deb:
      lintian_overrides: [statically-linked-binary]
    contents:
      - {src: bin/package/completions/belay.bash, dst: /usr/share/bash-completion/completions/belay}
      - {src: bin/package/completions/belay.zsh, dst: /usr/share/zsh/vendor-completions/_belay}
      - {src: bin/package/completions/belay.fish, dst: /usr/share/fish/vendor_completions.d/belay.fish}
      - {src: bin/package/man/*.gz, dst: /usr/share/man/man1/}
      - {src: bin/package/copyright, dst: /usr/share/doc/belay/copyright}
      - {src: bin/package/changelog.gz, dst: /usr/share/doc/belay/changelog.gz}
      - {src: README.md, dst: /usr/share/doc/belay/README.md}
      - {src: docs, dst: /usr/share/doc/belay/docs, type: tree}

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.g{{ .ShortCommit }}"

# The workflow publishes, once the packages have passed their test.
release:
  disable: true
changelog:
  disable: true
