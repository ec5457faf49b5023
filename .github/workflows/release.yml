# A tag such as v1.2.3 builds every part and drafts a release with them. A run by hand only builds them.
name: release
on:
  push:
    tags: ['v[0-9]*']
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        part: [command, wheel]
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
        include:
          - { part: extension, runner: ubuntu-24.04 }
          - { part: playground, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    steps:
      # The standard library is compiled in as it is checked out.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: '3.12'
      - run: rustup update --no-self-update stable && rustup default stable
      - run: .ci/package ${{ matrix.part }}
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.part }}-${{ matrix.runner }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: ${{ github.event_name == 'push' }}
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: |
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --notes '' ./*
        env:
          GH_TOKEN: ${{ github.token }}
