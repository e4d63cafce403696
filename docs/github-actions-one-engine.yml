name: determinism

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  guard:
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
      - run: npx --no-install harness run --report run.md --report report.html
      - run: npx --no-install harness selftest
      - if: github.event_name == 'pull_request'
        run: |
          npx --no-install harness changes HEAD^1 --report changes.md
          npx --no-install harness audit --changed HEAD^1 --mutants --time 600 --report audit.md
      - if: ${{ !cancelled() }}
        run: for page in run.md changes.md audit.md; do [ ! -f "$page" ] || cat "$page"; done >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: report
          path: report.html
