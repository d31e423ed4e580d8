set positional-arguments

coverage := prepend("-Cllvm-args=-sanitizer-coverage-", "level=4 inline-8bit-counters pc-table trace-compares")

# List the recipes.
default:
    @just --list

# Mutate a demo. Further arguments go to `mutanchor run`.
demo name="vault" *arguments: (packages name)
    name=$1; shift; cargo run --release -- run "demo/$name" "$@"

# Run a demo's own tests, without mutation.
demo-test name="vault": (packages name)
    cargo run --release -- build "demo/$1"
    cargo test --manifest-path "demo/$1/Cargo.toml"
    cd "demo/$1" && if [ -f package.json ]; then npm test; fi

[private]
packages name:
    cd "demo/$1" && if [ -f package.json ]; then npm install --ignore-scripts --no-audit; fi

# Run the tests.
test:
    .ci/test

# Run all that CI runs.
ci:
    bash .ci/run

# Check that the switch and isolated strategies agree on every mutant of the demos.
agree:
    cargo test -p mutanchor --test end_to_end -- --ignored --nocapture agree_on_every_mutant

# Kill 50 runs of the vault at random moments, and check the verdicts after each.
kills:
    cargo test -p mutanchor --test end_to_end -- --ignored nor_do_fifty

# Fuzz a target of tools/lib/fuzz, such as `just fuzz program demo -max_total_time=300`. Directories are seeds.
fuzz target *arguments:
    mkdir -p "target/fuzz/$1"
    export FUZZ_TARGET=$1 RUSTFLAGS="-Cpasses=sancov-module -Coverflow-checks {{ coverage }}"; shift; \
    cargo run --release --target host-tuple -p mutanchor-fuzz --features fuzz --example fuzz -- \
        "target/fuzz/$FUZZ_TARGET" -artifact_prefix=target/fuzz/ -max_len=4096 -timeout=10 -close_fd_mask=2 "$@"

# Run cargo-mutants on the records, mutate and score crates: with their own tests, then the rest with the CLI's. It takes hours.
mutants *arguments:
    cargo mutants --workspace --output target "$@" -- --tests -- --skip properties || true
    cargo mutants --workspace --output target "$@" --iterate --test-package mutanchor --cargo-arg=--test=cli

# Measure the speed targets. `just bench --help` lists the benchmarks.
bench *arguments:
    cargo bench -p mutanchor --bench speed -- "$@"

# Write schemas/ from the types, and the tables of docs/operators.md from the catalogue.
generate:
    UPDATE_GENERATED=1 cargo test -p mutanchor --test cli -- the_schemas the_listing
