{
  description = "Mutation testing for Solana Anchor programs";

  inputs = {
    nixpkgs.url = "github:NixOS/nixpkgs/1559d3daa3ecc813a650b79375ea61b6741b8746";
    rust-overlay = {
      url = "github:oxalica/rust-overlay/292249772330735cb32b90dedf44feddec40e7d0";
      inputs.nixpkgs.follows = "nixpkgs";
    };
  };

  outputs =
    {
      self,
      nixpkgs,
      rust-overlay,
    }:
    let
      inherit (nixpkgs) lib;
      # This nixpkgs refuses x86_64-darwin.
      systems = [
        "x86_64-linux"
        "aarch64-linux"
        "aarch64-darwin"
      ];
      tools = [
        "mutanchor"
      ]
      ++ map (stage: "mutanchor-${stage}") [
        "locate"
        "mutate"
        "build"
        "exec"
        "prove"
        "score"
        "render"
      ];
      parts = lib.genAttrs systems (
        system:
        let
          pkgs = nixpkgs.legacyPackages.${system};
          rust = import ./.nix/rust.nix {
            inherit lib;
            rust-bin = rust-overlay.lib.mkRustBin { } pkgs;
          };
          nodejs = pkgs.nodejs_26;
          rustPlatform = pkgs.makeRustPlatform {
            cargo = rust;
            rustc = rust;
          };
          platform-tools = pkgs.callPackage ./.nix/platform-tools.nix { };
          cargo-build-sbf = pkgs.callPackage ./.nix/cargo-build-sbf.nix {
            inherit rustPlatform platform-tools;
          };
          mutanchor = pkgs.callPackage ./.nix/package.nix {
            inherit
              rust
              rustPlatform
              nodejs
              cargo-build-sbf
              ;
            commit = self.rev or "no commit";
          };
        in
        {
          inherit
            pkgs
            rust
            nodejs
            platform-tools
            cargo-build-sbf
            mutanchor
            ;
          stages = import ./.nix/stages.nix { inherit pkgs rustPlatform mutanchor; };
        }
      );
      perSystem = make: lib.mapAttrs (_: make) parts;
    in
    {
      packages = perSystem (
        own:
        {
          inherit (own) mutanchor cargo-build-sbf platform-tools;
          default = own.mutanchor;
        }
        // lib.optionalAttrs own.pkgs.stdenv.hostPlatform.isLinux {
          image = own.pkgs.callPackage ./.nix/image.nix { inherit (own) mutanchor; };
        }
      );

      apps = perSystem (
        own:
        let
          app = tool: {
            type = "app";
            program = "${own.mutanchor}/bin/${tool}";
            meta.description = "Runs ${tool}";
          };
        in
        lib.genAttrs tools app // { default = app "mutanchor"; }
      );

      devShells = perSystem (own: {
        default = own.pkgs.callPackage ./.nix/shell.nix { inherit (own) rust nodejs cargo-build-sbf; };
      });

      checks = perSystem (
        own:
        let
          run =
            name:
            own.stages {
              inherit name;
              src = ./demo/vault;
              shards = 2;
            };
        in
        {
          tests = own.mutanchor.unwrapped.overrideAttrs { doCheck = true; };
          # Under two names, every stage is built twice.
          demo = own.pkgs.runCommand "demo-twice" { nativeBuildInputs = [ own.pkgs.jq ]; } ''
            diff <(jq -c 'del(.evidence)' ${(run "first").score}) <(jq -c 'del(.evidence)' ${(run "second").score})
            touch $out
          '';
        }
      );

      lib.stages = { system, ... }@arguments: parts.${system}.stages (removeAttrs arguments [ "system" ]);
    };
}
