# The tools, with all that they start on their PATH.
{
  lib,
  stdenv,
  runCommand,
  installShellFiles,
  makeWrapper,
  git,
  jq,
  nodejs,
  rust,
  rustPlatform,
  cargo-build-sbf,
  commit,
}:
let
  inherit ((lib.importTOML ../Cargo.toml).workspace.package) version;
  unwrapped = rustPlatform.buildRustPackage {
    pname = "mutanchor-unwrapped";
    inherit version;
    src = lib.fileset.toSource {
      root = ../.;
      fileset = lib.fileset.unions [
        # Read by tools/mutanchor/tests/cli/flake.rs.
        ./cargo-build-sbf.sh
        ./rust.nix
        ../Cargo.lock
        ../Cargo.toml
        ../demo
        ../docs/operators.md
        ../schemas
        ../tools
      ];
    };
    env.MUTANCHOR_COMMIT = commit;
    cargoLock.lockFile = ../Cargo.lock;
    nativeBuildInputs = [ installShellFiles ];

    # The flake's `tests` check turns this on. The tests that are left out need the network.
    doCheck = false;
    nativeCheckInputs = [
      git
      jq
      nodejs
    ];
    cargoTestFlags = [
      "--workspace"
      "--lib"
      "--test=cli"
      "--test=faults"
    ];
    checkFlags = [
      "--skip=the_doctor"
      "--skip=old_node_is_refused"
      "--skip=an_ignored_mutant_is_not_built"
      "--skip=a_bad_line_is_refused"
    ];

    postInstall = ''
      $out/bin/mutanchor man pages
      installManPage pages/*
      for tool in $(ls $out/bin); do
        installShellCompletion --cmd $tool \
          --bash <($out/bin/mutanchor completions bash $tool) \
          --fish <($out/bin/mutanchor completions fish $tool) \
          --zsh <($out/bin/mutanchor completions zsh $tool)
      done
    '';
  };
  pinned = lib.makeBinPath [
    rust
    cargo-build-sbf
  ];
  fallbacks = lib.makeBinPath [
    stdenv.cc
    git
    nodejs
  ];
in
runCommand "mutanchor-${version}"
  {
    inherit version;
    nativeBuildInputs = [ makeWrapper ];
    passthru = { inherit unwrapped; };
    meta = {
      description = "Mutation testing for Solana Anchor programs";
      license = lib.licenses.mit;
      mainProgram = "mutanchor";
    };
  }
  ''
    for tool in ${unwrapped}/bin/*; do
      makeWrapper $tool $out/bin/$(basename $tool) \
        --prefix PATH : ${pinned} \
        --suffix PATH : ${fallbacks} \
        --set-default MUTANCHOR_DEFAULT_TOOLS_VERSION ${cargo-build-sbf.toolsVersion}
    done
    ln -s ${unwrapped}/share $out/share
  ''
