# The host's Rust toolchain, from the official archives. Its sysroot has the libLLVM that the stock
# toolchain loads.
#
# The pinned rust-overlay predates this release, so the release manifest is written out here.
{ lib, rust-bin }:
let
  version = "1.100.1";
  date = "2026-11-27";
  # `xz_hash` by component and host, as in
  # https://static.rust-lang.org/dist/channel-rust-<version>.toml
  archiveHashes = {
    cargo = {
      aarch64-apple-darwin = "cac3f5071773bce283547d7077c6503762d416f30eaf6cfdb0fca7664bd1887f";
      aarch64-unknown-linux-gnu = "c1996df187de68a3b637a211424ad17988c78eed483199067333081f38989ee9";
      x86_64-unknown-linux-gnu = "f0a81f7ea2e3238e85fadb3b9f5bc03111ed368697a04dd350567f6ed836d638";
    };
    clippy-preview = {
      aarch64-apple-darwin = "0eb73a6b5b7c6cbf44da39f0da017b23442a500b4ba565ea880af48df10bde82";
      aarch64-unknown-linux-gnu = "36a39a923464d01444ec50b61704abbeefff2f226ad1b0b12e3081f6852aad9c";
      x86_64-unknown-linux-gnu = "b52b5e99cefde12a46f861c39f335a4fc441e5c56bddf1f4884536ebf29a6fd7";
    };
    rust-std = {
      aarch64-apple-darwin = "8095a1b29a4ea8cc9233515a47aacc7708c2ff79a5b9b914242ce4dff1627b84";
      aarch64-unknown-linux-gnu = "0d3133492cb063e54073458f05dc59d7ec05a944f6942f47854b6aef74b6ec26";
      x86_64-unknown-linux-gnu = "27c6ff8ce7d6a968dc98c74e0c214a92a1e7b61d7c2b027189040bc649a4bdc1";
    };
    rustc = {
      aarch64-apple-darwin = "48a4996564c1abca4cc127fb6c4a074fa3f30a5a4e28541352410507dd994201";
      aarch64-unknown-linux-gnu = "1c195c642704e29d908f784e4df6b3fd90bc792f8ac8a1b222b1dfa36c8f9e40";
      x86_64-unknown-linux-gnu = "e8e8f0a79da23a7526aea34f2da59e96ea8f51e4ef5e5a3831f71f41e63a495e";
    };
    rustfmt-preview = {
      aarch64-apple-darwin = "714c9d5f41eaaaf4b436b0880eec137a19daf98966514eeba435fdb040ea18e1";
      aarch64-unknown-linux-gnu = "c6a64e6b7fd254fb1aa30c64dc41df583f55a3366f42831b1a2d3103701eeea4";
      x86_64-unknown-linux-gnu = "26c96dbf9253c9be9c340233d91ca9e385095335fd8a97a2698373e188620461";
    };
  };

  describeArchive = component: host: hash: {
    xz_url = "https://static.rust-lang.org/dist/${date}/${lib.removeSuffix "-preview" component}-${version}-${host}.tar.xz";
    xz_hash = hash;
  };
  manifest = {
    inherit version date;
    pkg = lib.mapAttrs (component: hashes: {
      target = lib.mapAttrs (describeArchive component) hashes;
    }) archiveHashes;
    profiles.default = lib.attrNames archiveHashes;
    renames = { };
    targetComponentsList = [ "rust-std" ];
  };
in
(rust-bin._internal.toolchainFromManifest manifest).default
