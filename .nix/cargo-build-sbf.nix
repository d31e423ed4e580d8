# `cargo build-sbf`, tied to its platform-tools so that it downloads nothing and leaves rustup alone.
{
  lib,
  rustPlatform,
  linkFarm,
  writeShellScriptBin,
  openssl,
  pkg-config,
  platform-tools,
}:
let
  unwrapped = rustPlatform.buildRustPackage rec {
    pname = "cargo-build-sbf";
    version = "4.5.0";
    # Fetched during evaluation, so that reading its lock file is not an import from a derivation.
    src = fetchTarball {
      url = "https://static.crates.io/crates/${pname}/${version}/download";
      sha256 = "sha256-gM4+zuA4aYco3+ft1LKzVPpElyJlwBNCZTAjIMpyw8Q=";
    };
    cargoLock.lockFile = "${src}/Cargo.lock";
    nativeBuildInputs = [ pkg-config ];
    buildInputs = [ openssl ];
    env.OPENSSL_NO_VENDOR = 1;
    # Its tests download.
    doCheck = false;
  };
  toolsVersion = "v${platform-tools.version}";
  wrapper = writeShellScriptBin "cargo-build-sbf" ''
    ${lib.toShellVars {
      UNWRAPPED_EXECUTABLE = "${unwrapped}/bin/cargo-build-sbf";
      PINNED_TOOLS_VERSION = toolsVersion;
      PINNED_TOOLS_DIRECTORY = "${linkFarm "platform-tools-by-version" {
        "${toolsVersion}/platform-tools" = platform-tools;
      }}";
    }}
    ${builtins.readFile ./cargo-build-sbf.sh}
  '';
in
wrapper // { inherit toolsVersion; }
