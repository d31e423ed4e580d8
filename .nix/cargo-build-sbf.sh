# shellcheck shell=bash
# Runs cargo-build-sbf with the flake's platform-tools, without downloads or rustup.
#
# cargo-build-sbf.nix defines:
#   UNWRAPPED_EXECUTABLE    The upstream cargo-build-sbf, 4.5.0 or later.
#   PINNED_TOOLS_VERSION    The platform-tools version, with its `v` prefix.
#   PINNED_TOOLS_DIRECTORY  The directory that contains $PINNED_TOOLS_VERSION/platform-tools.
set -eu

# Prints the message in $1, then each further argument as an indented line. Exits with upstream's
# status for a usage error.
exit_with_error() {
    printf 'error: %s\n' "$1" >&2
    shift
    printf '  %s\n' "$@" >&2
    exit 2
}

# Exits unless $1 is the pinned version. As upstream, treats v1.57, 1.57 and v1.57.0 as equal.
check_tools_version() {
    case v${1#v} in
    "$PINNED_TOOLS_VERSION" | "$PINNED_TOOLS_VERSION.0") ;;
    v) exit_with_error "--tools-version requires a value" "Pass $PINNED_TOOLS_VERSION, or omit the flag." ;;
    *)
        exit_with_error \
            "platform-tools $1 was requested, but Mutanchor's Nix flake provides only $PINNED_TOOLS_VERSION" \
            "Remove \`tools-version\` from mutanchor.toml, or set it to \"$PINNED_TOOLS_VERSION\"." \
            "The same applies to MUTANCHOR_DEFAULT_TOOLS_VERSION and --tools-version." \
            "To build with $1, install Mutanchor and cargo-build-sbf without the flake."
        ;;
    esac
}

# Cargo passes the subcommand name, which upstream accepts only as the first argument.
if [[ ${1-} == build-sbf ]]; then shift; fi

# --tools-version overrides `tools-version` in [package.metadata.solana] and
# [workspace.metadata.solana]. Upstream rejects a repeated flag, so the caller's copies are dropped.
arguments=(--no-rustup-override --skip-tools-install --tools-version "$PINNED_TOOLS_VERSION")
while (($#)) && [[ $1 != -- ]]; do
    case $1 in
    --tools-version)
        check_tools_version "${2-}"
        shift
        ;;
    --tools-version=*) check_tools_version "${1#*=}" ;;
    --no-rustup-override | --skip-tools-install) ;;
    --force-tools-install | --install-only)
        exit_with_error "$1 is not supported by the cargo-build-sbf of Mutanchor's Nix flake" \
            "platform-tools $PINNED_TOOLS_VERSION is already installed in the Nix store. Omit the flag."
        ;;
    *) arguments+=("$1") ;;
    esac
    shift
done

rust_bin_directory=$PINNED_TOOLS_DIRECTORY/$PINNED_TOOLS_VERSION/platform-tools/rust/bin
export PATH=$rust_bin_directory:$PATH
export RUSTC=$rust_bin_directory/rustc
export SOLANA_PLATFORM_TOOLS_DIR=$PINNED_TOOLS_DIRECTORY

# "$@" is empty, or `--` and the arguments for Cargo.
exec "$UNWRAPPED_EXECUTABLE" "${arguments[@]}" "$@"
