name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - run: rustup toolchain install 1.100 --profile minimal --component rustfmt,clippy
      - run: rustup default 1.100
      # One test runs in a namespace without a network.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: cargo install --locked cargo-audit
      - run: cargo audit

  nix:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: cachix/install-nix-action@v31
      - run: nix flake check --print-build-logs

  agave:
    name: Agave's toolchain gives the verdicts that the stock one does
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      matrix:
        demo: [vault, registry, lending]
    env:
      DEMO: ${{ matrix.demo }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: cachix/install-nix-action@v31
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - run: if [ -f "demo/$DEMO/package.json" ]; then npm install --prefix "demo/$DEMO" --ignore-scripts; fi
      - shell: bash
        run: |
          for toolchain in agave stock; do
            nix run . -- run "demo/$DEMO" --toolchain "$toolchain" --out "target/$toolchain"
            jq -c '.stream[] | select(.kind == "verdict") | [.file, .line, .key, .verdict]' \
              "target/$toolchain/report.json" >"target/$toolchain.txt"
          done
          diff target/agave.txt target/stock.txt
