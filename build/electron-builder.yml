appId: com.hallvi.desktop
artifactName: hallvi-desktop-${version}-${arch}.${ext}
directories:
  output: release
  buildResources: build
publish: null

# Everything else is bundled into dist/. SQLite's addon is Node-API, so the one in its package also serves Electron.
npmRebuild: false
files:
  - dist
  - "!dist/hallvi-plugin"
  - "!node_modules/!(better-sqlite3){,/**}"
  - "!node_modules/better-sqlite3/{deps,src,binding.gyp}"
  - "!node_modules/better-sqlite3/prebuilds/!(${platform}-${arch}.node)"
# The example policies for `hallvi hapi`, where an editor can open them.
extraResources: [config]
electronLanguages: [en, en-US]

protocols:
  name: Hallvi
  schemes: [hallvi]

electronFuses:
  # The hallvi shim and agents' MCP entries run the CLI on this binary, so that they need no Node.
  # docs/security.md says what that costs.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  # Hallvi sets no cookie, and this would ask for the keyring at every start.
  enableCookieEncryption: false

mac:
  target: { target: dmg, arch: arm64 }
  category: public.app-category.developer-tools
  # Apple silicon runs nothing unsigned, so without a certificate the signature is ad hoc.
  identity: "-"
  hardenedRuntime: false
  # The oldest that this Electron runs on.
  minimumSystemVersion: "13.0"
  extendInfo:
    # Without it, macOS 15 and later refuse the local network, and may never ask the owner.
    NSLocalNetworkUsageDescription: Hallvi connects to your servers and models on this network.

linux:
  target: { target: deb, arch: x64 }
  # The package links this into /usr/bin, and `hallvi` is the CLI's name.
  executableName: hallvi-desktop
  syncDesktopName: true
  category: Development
  maintainer: Hallvi

# There is no afterInstall, because electron-builder's own installs the AppArmor profile that Ubuntu 24.04 needs.
deb:
  packageName: hallvi-desktop
  recommends: [openssh-client, git]

extraMetadata:
  desktopName: hallvi-desktop.desktop
  # A deb must name a home page, and Hallvi's only one is the page that it serves.
  homepage: http://127.0.0.1:4747
