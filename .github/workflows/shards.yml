# Mutates the lending demo on four machines, and scores the shards as one run.
name: Shards

on:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  mutate:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: cargo install --locked --path tools/mutanchor
      - uses: actions/cache@v6
        with:
          path: ~/.cache/mutanchor/public
          key: mutanchor-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: mutanchor-${{ matrix.shard }}-
      - shell: bash
        run: |
          mutanchor-locate demo/lending | mutanchor-mutate --shard "$SHARD/4" |
            mutanchor-build | mutanchor-exec | mutanchor-prove >"$RUNNER_TEMP/$SHARD.jsonl"
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/${{ matrix.shard }}.jsonl

  score:
    needs: mutate
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: cargo install --locked --path tools/mutanchor
      - uses: actions/download-artifact@v8
        with:
          path: ${{ runner.temp }}/shards
          merge-multiple: true
      - shell: bash
        run: cat "$RUNNER_TEMP"/shards/*.jsonl | mutanchor-score | mutanchor-render
