# The development shell: the compilers, and the programs that the tests run.
{
  lib,
  stdenv,
  mkShell,
  chromium,
  git,
  go,
  jq,
  just,
  python3,
  ruby,
  unixtools,
  util-linux,
  rust,
  nodejs,
  cargo-build-sbf,
}:
mkShell {
  packages = [
    rust
    nodejs
    cargo-build-sbf
    git
    go
    jq
    just
    (python3.withPackages (packages: [ packages.pytest ]))
    (ruby.withPackages (gems: [ gems.minitest ]))
    unixtools.ps
  ]
  # nixpkgs has Chromium and `unshare` for Linux only.
  ++ lib.optionals stdenv.hostPlatform.isLinux [
    chromium
    util-linux
  ];
  env.MUTANCHOR_DEFAULT_TOOLS_VERSION = cargo-build-sbf.toolsVersion;
}
