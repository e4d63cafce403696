name: conformance

on:
  push:
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  shard:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - run: npx --no-install harness run --shard ${{ matrix.shard }}/${{ strategy.job-total }} --report shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
          overwrite: true

  verdict:
    needs: shard
    if: ${{ !cancelled() && github.event_name != 'schedule' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - uses: actions/download-artifact@v6
        with:
          pattern: shard-*
          merge-multiple: true
      - run: npx --no-install harness report shard-*.json --report summary.md --report report.html
      - if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
          overwrite: true

  selftest:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - run: npx --no-install harness selftest

  changes:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      # A pull request is checked out as its merge, whose first parent is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - run: npx --no-install harness changes HEAD^1 --report changes.md
      - run: cat changes.md >> "$GITHUB_STEP_SUMMARY"
      - run: npx --no-install harness audit --engine port --changed HEAD^1 --report audit.md
      - if: ${{ !cancelled() && hashFiles('audit.md') != '' }}
        run: cat audit.md >> "$GITHUB_STEP_SUMMARY"

  fuzz:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - run: >-
          npx --no-install harness fuzz --engine reference --engine port --time 1200
          --seed ${{ github.run_number }} --shard ${{ matrix.shard }}/${{ strategy.job-total }}
          --out finds --report summary.md
      - if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: finds-${{ matrix.shard }}
          path: finds
          overwrite: true
