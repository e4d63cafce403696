# NOT YET RUN: this has only been checked by actionlint. Its first run is the first on macOS and on real Windows.
name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      # Two steps, as PowerShell goes on after a line that fails.
      - run: npm ci
      - run: npm test
      - run: npm run build:executable
      - uses: actions/upload-artifact@v6
        with:
          name: harness-${{ matrix.os }}
          path: dist/harness*
