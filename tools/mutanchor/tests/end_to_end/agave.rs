//! Agave's compiler cannot be assumed here, so a script keeps its side of the contract.

use std::fs;

use serde_json::Value;

use crate::suites::mutants_of;
use crate::support::{Output, Project, finish, lines, records};

/// It refuses other arguments and an old output, and warns of frames as Agave does: without failing.
const STAND_IN: &str = r#"#!/bin/sh
set -eu
if [ "$*" = "build-sbf --version" ]; then printf 'cargo-build-sbf 4.5.0\nDefault platform-tools: v1.56\n'; exit; fi
if [ "$*" = "build-sbf --help" ]; then exit; fi
[ "$1 $2 $3" = "build-sbf --arch v3" ]
shift 2
[ "$#: $2 $3 $4 $6" = "7: --tools-version v1.57 --manifest-path --sbf-out-dir" ]
grep -q cdylib "$5"
[ -n "$CARGO_TARGET_DIR" ] && [ ! -e "$7/vault.so" ]
echo "Error: Function _ZN6unused4code17h0000000000000000E Stack offset of 4104 exceeded max offset of 4096" >&2
if grep -q mutanchor_switch programs/vault/src/state.rs; then
    echo "Error: Function _ZN5vault5debit17h0000000000000000E overflows the maximum allowed frame space" >&2
fi
mkdir -p "$7" && cp "$PREBUILT" "$7/vault.so"
"#;

fn with_stand_in(project: &Project, line: &str, input: &str) -> Output {
    let tools = Project::with_files(&[]);
    let path = tools.add_executable("cargo-build-sbf", STAND_IN);
    finish(
        project
            .command(line)
            .env("PATH", path)
            .env("PREBUILT", project.root.join("target/prebuilt")),
        input,
    )
}

#[test]
fn auto_takes_agave_and_a_frame_that_the_switches_overflow_is_built_alone() {
    let project = Project::demo("vault");
    project.write("target/prebuilt", "a program");
    let mutants =
        [&mutants_of(&project, "guard_drop")[..1], &mutants_of(&project, "unchecked_math")[1..]]
            .concat();
    let builds = records(&with_stand_in(&project, "mutanchor-build", &lines(&mutants)).success());
    assert_eq!(
        builds[0]["toolchain"],
        "agave cargo-build-sbf 4.5.0, platform-tools v1.57, sBPF v3"
    );
    let kinds = |build: &Value| [build["switch"].is_object(), build["isolated"].is_object()];
    assert_eq!([kinds(&builds[0]), kinds(&builds[1])], [[true, false], [false, true]]);
    let program = mutanchor_records::Hash::of_bytes(b"a program");
    assert_eq!(builds[0]["switch"]["programs"]["vault"], program.as_str());
}

#[test]
fn a_broken_toolchain_is_an_error_and_no_mutants_fault() {
    let project = Project::demo("vault");
    with_stand_in(&project, "mutanchor run", "")
        .refuses(4, &["does not build here, whatever the mutant", "target/prebuilt"]);
}

/// The `--arch` line of `--help`, since Agave 2.2 and before it.
const HELP: &str = "[default: v3] [possible values: v0, v1, v2, v3, v4]";
const LEGACY_HELP: &str = "[default: sbfv1] [possible values: sbfv1, sbfv2]";

/// Runs `mutanchor build` with a cargo-build-sbf that prints `help`, or else prints its flags and arguments and fails.
fn capture_invocation(project: &Project, help: &str, variables: &[(&str, &str)]) -> Output {
    let script = format!(
        "#!/bin/sh\ncase $2 in --version) exit;; --help) echo '{help}'; exit;; esac\n\
         echo \"RUSTFLAGS=$RUSTFLAGS\nENCODED=$CARGO_ENCODED_RUSTFLAGS\n$*\" >&2; exit 1"
    );
    let tools = Project::with_files(&[]);
    let mut command = project.command("mutanchor build");
    command.env("PATH", tools.add_executable("cargo-build-sbf", &script));
    command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
    finish(command.envs(variables.iter().copied()), "")
}

#[test]
fn settings_and_environment_flags_reach_the_compiler_and_build_rustflags_do_not() {
    let project = Project::demo("vault");
    project.write("../.cargo/config.toml", "[build]\nrustflags = ['--cfg', 'audited']");
    project.write("mutanchor.toml", "features = ['anchor-debug']\nbuild-args = ['--offline']");
    capture_invocation(&project, HELP, &[])
        .refuses(4, &["RUSTFLAGS=--cap-lints", "--features=anchor-debug -- --offline"]);
    capture_invocation(&project, HELP, &[("RUSTFLAGS", "--cfg own -C target-feature=+alu32")])
        .refuses(4, &["RUSTFLAGS=--cfg own -C target-feature=+alu32 --cap-lints"]);
    capture_invocation(&project, HELP, &[("CARGO_ENCODED_RUSTFLAGS", "--cfg=encoded")])
        .refuses(4, &["ENCODED=--cfg=encoded"]);
}

#[test]
fn arch_and_tools_version_follow_anchor_unless_the_project_sets_them() {
    let anchor = |version| ("Anchor.toml", format!("[toolchain]\nanchor_version = '{version}'"));
    let setting = |line: &str| ("mutanchor.toml", line.to_owned());
    let metadata =
        |path, table| (path, format!("[{table}.metadata.solana]\ntools-version = 'v1.54'"));
    let flake = ("MUTANCHOR_DEFAULT_TOOLS_VERSION", "v1.58");
    for ((path, addition), variable, expected) in [
        (setting(""), None, "v3 --tools-version v1.57"),
        (anchor("1.1.2"), None, "v0 --tools-version v1.52"),
        (anchor("0.32.1"), None, "v0"),
        (setting("arch = 'v0'"), None, "v0 --tools-version v1.57"),
        (setting(""), Some(("ANCHOR_BUILD_SBF_ARCH", "v0")), "v0 --tools-version v1.57"),
        (setting("tools-version = '1.51'"), Some(flake), "v0 --tools-version v1.51"),
        (metadata("Cargo.toml", "workspace"), None, "v3 --tools-version v1.57"),
        (metadata("Cargo.toml", "workspace"), Some(flake), "v3 --tools-version v1.58"),
        (
            ("package.json", r#"{ "devDependencies": { "solana-bankrun": "0.4" } }"#.into()),
            None,
            "v0 --tools-version v1.57",
        ),
    ] {
        let project = Project::demo("vault");
        let text = fs::read_to_string(project.root.join(path)).unwrap_or_default();
        project.write(path, &(text + &addition));
        capture_invocation(&project, HELP, variable.as_slice())
            .refuses(4, &[&format!("build-sbf --arch {expected} --manifest-path")]);
    }
}

#[test]
fn a_manifests_tools_version_applies_before_anchor_1_and_the_packages_comes_first() {
    let project = Project::demo("vault");
    let append = |path, text: &str| project.write(path, &(project.read(path) + text));
    append("Anchor.toml", "[toolchain]\nanchor_version = '0.32.1'");
    for (path, table, version) in
        [("Cargo.toml", "workspace", "v1.48"), ("programs/vault/Cargo.toml", "package", "v1.51")]
    {
        append(path, &format!("[{table}.metadata.solana]\ntools-version = '{version}'"));
        capture_invocation(&project, HELP, &[])
            .refuses(4, &[&format!("--arch v0 --tools-version {version} ")]);
    }
}

#[test]
fn agave_before_2_2_gets_its_own_name_for_v0_and_an_error_for_v3() {
    let project = Project::demo("vault");
    capture_invocation(&project, LEGACY_HELP, &[]).refuses(1, &["cannot build sBPF v3"]);
    project.replace(
        "Anchor.toml",
        "[features]",
        "[toolchain]\nanchor_version = '0.31.1'\n[features]",
    );
    capture_invocation(&project, LEGACY_HELP, &[])
        .refuses(4, &["build-sbf --arch sbfv1 --manifest-path"]);
}
