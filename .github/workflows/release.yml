# Builds the downloads. For a tag it also drafts a release of them, which a person then publishes.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - os: ubuntu-latest
            targets: x86_64-unknown-linux-musl x86_64-pc-windows-gnu
          - os: macos-latest
            targets: aarch64-apple-darwin x86_64-apple-darwin
    runs-on: ${{ matrix.os }}
    env:
      RUSTUP_TOOLCHAIN: stable
      TARGETS: ${{ matrix.targets }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -qq -y musl-tools gcc-mingw-w64-x86-64 zip
      - run: |
          read -ra targets <<<"$TARGETS"
          rustup toolchain install stable --profile minimal --target "${TARGETS// /,}"
          release/build "${targets[@]}"
          "target/${targets[0]}/dist/rulekit" test hyrule srd5
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: |
            target/downloads/*.tar.gz
            target/downloads/*.zip

  gather:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - uses: actions/download-artifact@v7
        with:
          path: target/downloads
          merge-multiple: true
      - run: release/build
      - uses: actions/upload-artifact@v6
        with:
          name: downloads
          path: target/downloads
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" target/downloads/* --draft --notes-file CHANGELOG.md
