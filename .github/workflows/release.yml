name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          # Not go.mod's, which is the oldest that will do: a release needs the standard library's latest fixes.
          go-version: 1.26.x
          check-latest: true
          cache: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          install-only: true
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make vulncheck test
      - run: make release
      - run: make test-release DIST=dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          if-no-files-found: error
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*.deb
            dist/checksums.txt

  # A job of its own, so that no dependency of the build runs with the right to publish.
  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release create "$GITHUB_REF_NAME" ./* --draft --verify-tag --title "Belay $GITHUB_REF_NAME" \
            --notes "See [the changelog]($GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md)."
