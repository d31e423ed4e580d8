# A project as derivations: one for each stage, and for build and exec one for each shard.
{
  pkgs,
  rustPlatform,
  mutanchor,
}:
{
  src,
  name ? "mutanchor",
  shards ? 1,
  # As `importCargoLock` takes it, with `outputHashes` for git dependencies.
  cargoLock ? {
    lockFile = src + "/Cargo.lock";
  },
  locateFlags ? [ ],
  mutateFlags ? [ ],
  buildFlags ? [ ],
  execFlags ? [ ],
  gateFlags ? [ "--max-survivors=0" ],
  # What the project's own build needs, such as protoc.
  nativeBuildInputs ? [ ],
}:
let
  inherit (pkgs) lib;
  flags = lib.escapeShellArgs;

  # Anyone can read the Nix store.
  isSecret =
    path: builtins.match "(\\.env.*|.*\\.(env|key|pem)|.*keypair.*\\.json|id\\.json)" (baseNameOf path) != null;
  project = builtins.path {
    name = "source";
    path = src;
    filter =
      path: _:
      !isSecret path
      && !lib.elem (baseNameOf path) [
        ".git"
        "node_modules"
        "target"
      ];
  };
  vendored = rustPlatform.importCargoLock cargoLock;

  # Only the store's public part is passed on. Locating again restores the private part of the snapshot.
  stage =
    title: inputs: command:
    pkgs.runCommandCC "${name}-${title}" { nativeBuildInputs = [ mutanchor ] ++ nativeBuildInputs; } ''
      export HOME=$PWD/home MUTANCHOR_CACHE=$PWD/store CARGO_NET_OFFLINE=true
      mkdir -p $HOME/.cargo $MUTANCHOR_CACHE $out
      sed 's|directory = .*|directory = "${vendored}"|' ${vendored}/.cargo/config.toml > $HOME/.cargo/config.toml
      for input in ${toString inputs}; do
        cp -r --no-preserve=mode $input/public $MUTANCHOR_CACHE/
      done
      mutanchor-locate ${project} ${flags locateFlags} > sources.jsonl
      ${command} > $out/stream.jsonl
      cp -r $MUTANCHOR_CACHE/public $out/
    '';
  after =
    input: title: command:
    stage title [ input ] "${command} < ${input}/stream.jsonl";
  eachShard = make: map (number: make (toString number)) (lib.range 1 shards);
  plain = title: pkgs.runCommand "${name}-${title}" { nativeBuildInputs = [ mutanchor ]; };

  sources = stage "sources" [ ] "cat sources.jsonl";
  mutantsOf =
    shard:
    after sources "mutants-${shard}"
      "mutanchor-mutate --shard ${shard}/${toString shards} ${flags mutateFlags}";
  buildsOf = shard: after (mutantsOf shard) "builds-${shard}" "mutanchor-build ${flags buildFlags}";
  verdictsOf =
    shard:
    # What prove needs is in the private part of exec's store.
    stage "verdicts-${shard}" [ (buildsOf shard) ]
      "mutanchor-exec --jobs $NIX_BUILD_CORES ${flags execFlags} < ${buildsOf shard}/stream.jsonl | mutanchor-prove";
  verdicts = eachShard verdictsOf;
  score = plain "score.jsonl" "cat ${
    toString (map (shard: "${shard}/stream.jsonl") verdicts)
  } | mutanchor-score > $out";
in
{
  inherit sources verdicts score;
  mutants = eachShard mutantsOf;
  builds = eachShard buildsOf;
  report = plain "report" ''
    mkdir $out
    for file in html:report.html json:report.json markdown:report.md sarif:report.sarif; do
      mutanchor-render --cache ${sources} --format ''${file%:*} < ${score} > $out/''${file#*:}
    done
  '';
  gate = plain "gate" "mutanchor-score ${flags gateFlags} < ${score} > $out";
}
