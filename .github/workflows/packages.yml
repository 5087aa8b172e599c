name: Packages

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
  package:
    strategy:
      fail-fast: false
      matrix:
        # macos-15 is Apple silicon.
        system: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          # The oldest that Hallvi supports. Its scripts bring their own Node.
          node-version: 20
      - run: npm run package
        env:
          # Without this, electron-builder leaves a pull request's app unsigned. The signature is ad hoc and needs no secret.
          CSC_FOR_PULL_REQUEST: "true"

      - name: Install the deb
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb ./release/hallvi-desktop-*.deb
          test -f /etc/apparmor.d/hallvi-desktop
          grep -q x-scheme-handler/hallvi /usr/share/applications/hallvi-desktop.desktop
          echo "HALLVI_APP=/usr/bin/hallvi-desktop" >>"$GITHUB_ENV"
      - name: Install the dmg
        if: runner.os == 'macOS'
        run: |
          hdiutil attach release/hallvi-desktop-*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/dmg"
          ditto "$RUNNER_TEMP/dmg/Hallvi.app" /Applications/Hallvi.app
          hdiutil detach "$RUNNER_TEMP/dmg"
          codesign --verify --deep --strict /Applications/Hallvi.app
          plutil -extract NSLocalNetworkUsageDescription raw /Applications/Hallvi.app/Contents/Info.plist
          echo "HALLVI_APP=/Applications/Hallvi.app/Contents/MacOS/Hallvi" >>"$GITHUB_ENV"

      - run: npm run smoke
      - run: npm test -- test/build/installer.test.ts
      - uses: actions/upload-artifact@v4
        with:
          name: hallvi-${{ matrix.system }}
          if-no-files-found: error
          path: |
            release/hallvi-*
            release/install-hallvi.sh
