#!/usr/bin/env bash
# The steps of action.yml. Its inputs come in the environment, and are never run as code.
set -euo pipefail

# This would take precedence over both RUST_VERSION and the project's rust-toolchain.toml.
unset RUSTUP_TOOLCHAIN

# Installs RUST_VERSION and makes it the default of ACTION_RUSTUP_HOME, which shares the job's toolchains.
# The job's own default is unchanged, and a project's rust-toolchain.toml still selects the compiler of its tests.
install_rust() {
    local job_rustup_home
    rustup toolchain install "$RUST_VERSION" --profile minimal --no-self-update
    job_rustup_home=$(rustup show home)
    mkdir -p "$ACTION_RUSTUP_HOME"
    cp "$job_rustup_home/settings.toml" "$ACTION_RUSTUP_HOME/"
    ln -sfn "$job_rustup_home/toolchains" "$ACTION_RUSTUP_HOME/toolchains"
    RUSTUP_HOME=$ACTION_RUSTUP_HOME rustup default "$RUST_VERSION"
}

install_tools() {
    local source=(--path "$GITHUB_ACTION_PATH/tools/mutanchor")
    if [[ ${MUTANCHOR_REF-} ]]; then
        local checkout
        checkout=$(mktemp -d "$RUNNER_TEMP/mutanchor-source.XXXXXX")
        git -C "$checkout" init --quiet
        git -C "$checkout" fetch --quiet --depth=1 -- "$GITHUB_SERVER_URL/$ACTION_REPOSITORY" "$MUTANCHOR_REF"
        git -C "$checkout" checkout --quiet FETCH_HEAD
        source=(--path "$checkout/tools/mutanchor")
    fi
    install_rust
    # RUNNER_TEMP is outside the project, so the project's Cargo configuration does not apply.
    (cd "$RUNNER_TEMP" && cargo "+$RUST_VERSION" install --locked --root "$RUNNER_TEMP/mutanchor" "${source[@]}")
    echo "$RUNNER_TEMP/mutanchor/bin" >>"$GITHUB_PATH"

    if [[ ${SOLANA_VERSION-} ]]; then
        [[ $SOLANA_VERSION =~ ^v?[0-9]+(\.[0-9]+){2}$ ]] || { echo "solana-version is not such as 3.1.14" >&2; exit 2; }
        curl --fail --silent --show-error --location "https://release.anza.xyz/v${SOLANA_VERSION#v}/install" | sh
        echo "$HOME/.local/share/solana/install/active_release/bin" >>"$GITHUB_PATH"
    fi
}

run_gate() {
    local out flags=() status=0 token pair value
    out=$(mktemp -d "$RUNNER_TEMP/mutanchor-report.XXXXXX")
    for pair in max-survivors:MAX_SURVIVORS min-score:MIN_SCORE baseline:BASELINE skip:SKIP_OPERATORS \
        timeout:TIMEOUT since:SINCE shard:SHARD; do
        value=$(printenv "${pair#*:}" || true)
        [[ $pair == skip:* ]] && value=${value//[[:space:]]/}
        [[ $value ]] && flags+=("--${pair%:*}=$value")
    done
    [[ ${SURVIVORS_ONLY-} == true ]] && flags+=(--survivors-only)
    # After `--` it would be a test command, so this is what keeps it from being a flag.
    [[ $PROGRAM_DIR == /* ]] || PROGRAM_DIR=./$PROGRAM_DIR

    # The output quotes source and tests, which must not be taken for workflow commands.
    token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
    echo "::stop-commands::$token"
    mutanchor ci "$PROGRAM_DIR" --out "$out" ${flags[@]+"${flags[@]}"} 2>&1 || status=$?
    echo "::$token::"

    if [[ -f $out/report.json ]]; then
        mutanchor report "$out/report.json" --format github
        cat "$out/report.md" >>"$GITHUB_STEP_SUMMARY"
        jq -r '"mutation-score=\(.mutationScore // "")", "killed=\(.killed)", "survived=\(.survived + .noCoverage)",
            "build-failed=\(.buildFailed)", "timeout-count=\(.timeout)"' "$out/dashboard.json" >>"$GITHUB_OUTPUT"
        echo "report-path=$out" >>"$GITHUB_OUTPUT"
    fi
    return "$status"
}

case $1 in
    install) install_tools ;;
    run) run_gate ;;
    *) exit 2 ;;
esac
