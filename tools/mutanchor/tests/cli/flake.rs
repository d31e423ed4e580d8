//! The parts of the Nix flake that can be tested without Nix.

use std::fs;
use std::process::Command;

use crate::support::{Output, Project, finish, repository};

/// The flags that the wrapper prepends to every call.
const PINNED_ARGUMENTS: [&str; 4] =
    ["--no-rustup-override", "--skip-tools-install", "--tools-version", "v1.57"];

/// A stub for the upstream cargo-build-sbf that prints one argument per line.
const PRINT_ARGUMENTS: &str = r#"printf '%s\n' "$@""#;

/// Runs the flake's wrapper with `arguments`, in front of a stub with the shell code `stub_body`.
fn run_wrapper(stub_body: &str, arguments: &[&str]) -> Output {
    let project = Project::with_files(&[]);
    let stub_path = project.root.join("cargo-build-sbf");
    // A child process writes the stub. A descriptor opened here could leak into a concurrent
    // test's fork, and executing the stub would then fail with ETXTBSY.
    let mut writer = Command::new("sh");
    writer.args(["-c", r#"cat > "$0" && chmod +x "$0""#, stub_path.as_str()]);
    finish(&mut writer, &format!("#!/bin/sh\n{stub_body}\n")).success();

    let mut wrapper = Command::new("bash");
    wrapper.arg(repository().join(".nix/cargo-build-sbf.sh")).args(arguments);
    wrapper.env("UNWRAPPED_EXECUTABLE", &stub_path);
    wrapper.env("PINNED_TOOLS_VERSION", "v1.57").env("PINNED_TOOLS_DIRECTORY", "/pinned tools");
    wrapper.env("RUSTC", "/caller/rustc").env("SOLANA_PLATFORM_TOOLS_DIR", "/caller/tools");
    wrapper.env("HOME", "/caller/home");
    finish(&mut wrapper, "")
}

/// Asserts that upstream receives `PINNED_ARGUMENTS`, then exactly `expected_arguments`.
#[track_caller]
fn assert_forwarded(arguments: &[&str], expected_arguments: &[&str]) {
    let stdout = run_wrapper(PRINT_ARGUMENTS, arguments).success();
    assert_eq!(Vec::from_iter(stdout.lines()), [&PINNED_ARGUMENTS, expected_arguments].concat());
}

/// Asserts that the wrapper reports every one of `expected_messages` and does not run upstream.
#[track_caller]
fn assert_usage_error(arguments: &[&str], expected_messages: &[&str]) {
    let output = run_wrapper(PRINT_ARGUMENTS, arguments);
    assert_eq!((output.status, output.stdout.as_str()), (Some(2), ""), "{}", output.stderr);
    for message in expected_messages {
        assert!(output.stderr.contains(message), "{message:?} is not in:\n{}", output.stderr);
    }
}

#[test]
fn flake_rust_version_matches_workspace_rust_version() {
    let source = fs::read_to_string(repository().join(".nix/rust.nix")).unwrap();
    let flake_version = source
        .lines()
        .find_map(|line| line.trim().strip_prefix("version = \"")?.strip_suffix("\";"))
        .expect(".nix/rust.nix defines `version`");
    let workspace_version = env!("CARGO_PKG_RUST_VERSION");
    assert!(
        format!("{flake_version}.").starts_with(&format!("{workspace_version}.")),
        ".nix/rust.nix pins Rust {flake_version}, but `rust-version` is {workspace_version}"
    );
}

#[test]
fn wrapper_passes_pinned_tools_version_by_default() {
    assert_forwarded(&[], &[]);
    assert_forwarded(&["build-sbf", "--version"], &["--version"]);
    assert_forwarded(&["build-sbf", "--help"], &["--help"]);
    assert_forwarded(
        &["build-sbf", "--arch", "v0", "--manifest-path", "my project/Cargo.toml"],
        &["--arch", "v0", "--manifest-path", "my project/Cargo.toml"],
    );
}

#[test]
fn wrapper_accepts_pinned_tools_version_in_every_spelling() {
    for version in ["v1.57", "1.57", "v1.57.0", "1.57.0"] {
        let expected_arguments = ["--arch", "v3", "--offline"];
        assert_forwarded(
            &["build-sbf", "--arch", "v3", "--tools-version", version, "--offline"],
            &expected_arguments,
        );
        assert_forwarded(
            &["build-sbf", "--arch", "v3", &format!("--tools-version={version}"), "--offline"],
            &expected_arguments,
        );
    }
}

#[test]
fn wrapper_rejects_other_tools_versions() {
    for version in ["v1.52", "1.58", "v1.5", "v1.570", "v1.57.1", "*"] {
        let requested = format!("platform-tools {version} was requested");
        let expected_messages = [requested.as_str(), "only v1.57", "mutanchor.toml"];
        assert_usage_error(&["build-sbf", "--tools-version", version], &expected_messages);
        assert_usage_error(&[&format!("--tools-version={version}")], &expected_messages);
    }
}

#[test]
fn wrapper_rejects_tools_version_without_value() {
    for flag in ["--tools-version", "--tools-version="] {
        assert_usage_error(&["build-sbf", flag], &["--tools-version requires a value"]);
    }
}

#[test]
fn wrapper_rejects_installation_flags() {
    for flag in ["--force-tools-install", "--install-only"] {
        assert_usage_error(&["build-sbf", flag], &[flag, "v1.57 is already installed"]);
    }
}

#[test]
fn wrapper_does_not_repeat_its_own_flags() {
    assert_forwarded(&["build-sbf", "--skip-tools-install", "--no-rustup-override"], &[]);
}

#[test]
fn wrapper_forwards_cargo_arguments_unchanged() {
    let arguments = ["--offline", "--", "--tools-version", "v1.52", "", "--skip-tools-install"];
    assert_forwarded(&arguments, &arguments);
}

#[test]
fn wrapper_selects_pinned_compiler_and_preserves_home() {
    let stub_body = r#"printf '%s\n' "$SOLANA_PLATFORM_TOOLS_DIR" "${PATH%%:*}" "$RUSTC" "$HOME""#;
    let stdout = run_wrapper(stub_body, &["build-sbf"]).success();
    assert_eq!(
        Vec::from_iter(stdout.lines()),
        [
            "/pinned tools",
            "/pinned tools/v1.57/platform-tools/rust/bin",
            "/pinned tools/v1.57/platform-tools/rust/bin/rustc",
            "/caller/home",
        ]
    );
}

#[test]
fn wrapper_returns_upstream_exit_status() {
    assert_eq!(run_wrapper("exit 7", &["build-sbf"]).status, Some(7));
}
