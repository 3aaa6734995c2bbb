# Runs .ci/run on every change, and publishes the book from main.
# To publish, set the repository's Pages source to "GitHub Actions".
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian 12 with Rust: the system that run-all.sh can install MLIR 22 on.
    container:
      image: rust:1.95-bookworm
      options: --shm-size=1g # for Chromium
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # .ci/check-released reads an earlier commit
      - name: Prepare the container
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          git config --global --add safe.directory "$GITHUB_WORKSPACE/.git"
          rustup component add clippy rustfmt
      - run: .ci/run
      - if: github.event_name == 'push'
        uses: actions/upload-pages-artifact@v3
        with:
          path: book/html

  publish:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
