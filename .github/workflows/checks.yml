name: Checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # This is where the server programs meet bash 3.2 and the BSD tools.
  macos:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: brew install shellcheck jq
      - run: node build/install.mjs
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run test:unit
      - name: Run jobs on this computer
        run: npm test -- test/controller/hosts/job.test.ts
        env:
          # Lets the suites for BusyBox and uutils, which macOS lacks, be skipped.
          CI: "false"
