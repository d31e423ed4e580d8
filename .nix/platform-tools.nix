# Agave's Rust and LLVM for sBPF, as Anza builds them.
{
  lib,
  stdenv,
  fetchurl,
  autoPatchelfHook,
  libffi,
  ncurses,
  openssl,
  xz,
  zlib,
}:
let
  version = "1.57";
  archives = {
    x86_64-linux = {
      host = "linux-x86_64";
      hash = "sha256-sPevEErfcm//KmoJ6i6y8tKWXJIpX01ziMCNFA4MKwA=";
    };
    aarch64-linux = {
      host = "linux-aarch64";
      hash = "sha256-8vMckyXLLQAkTfI7ShoJBOUYGc7EnTkjWj7T7iMgN10=";
    };
    aarch64-darwin = {
      host = "osx-aarch64";
      hash = "sha256-SMMsLsOsNym1yvH91sQUVJYSXt8EOyZisFhr+8kys0o=";
    };
  };
  archive = archives.${stdenv.hostPlatform.system};
in
stdenv.mkDerivation {
  pname = "platform-tools";
  inherit version;
  src = fetchurl {
    url = "https://github.com/anza-xyz/platform-tools/releases/download/v${version}/platform-tools-${archive.host}.tar.bz2";
    inherit (archive) hash;
  };
  sourceRoot = ".";
  # Stripping can damage the rlibs.
  dontStrip = true;
  nativeBuildInputs = lib.optional stdenv.hostPlatform.isLinux autoPatchelfHook;
  buildInputs = lib.optionals stdenv.hostPlatform.isLinux [
    stdenv.cc.cc.lib
    libffi
    ncurses
    openssl
    xz
    zlib
  ];
  installPhase = ''
    # The debugger needs an old Python.
    rm -rf llvm/bin/lldb* llvm/lib/liblldb* llvm/lib/python*
    mkdir $out
    cp -r llvm rust $out/
  '';
}
