//! The versions that the GitHub action, the workflows and their examples use, and the action's Rust setup.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::{Project, files_below, finish, repository};

const RUST_VERSION: &str = env!("CARGO_PKG_RUST_VERSION");
const NODE_VERSION: &str = "26";

/// The current major version of each action's repository.
const ACTION_VERSIONS: [(&str, &str); 10] = [
    ("actions/cache", "v6"),
    ("actions/checkout", "v7"),
    ("actions/deploy-pages", "v5"),
    ("actions/download-artifact", "v8"),
    ("actions/setup-node", "v7"),
    ("actions/upload-artifact", "v7"),
    ("actions/upload-pages-artifact", "v5"),
    ("cachix/install-nix-action", "v31"),
    ("github/codeql-action", "v4"),
    ("OWNER/mutanchor", "REF"),
];

/// Runner images for which GitHub has announced no retirement.
const SUPPORTED_IMAGES: [&str; 4] =
    ["ubuntu-latest", "ubuntu-24.04", "ubuntu-24.04-arm", "macos-latest"];

struct TextFile {
    path: String,
    text: String,
}

/// The files with `extension` at or below `path`, which is relative to the repository.
fn read_files(path: &str, extension: &str) -> Vec<TextFile> {
    let files = files_below(&repository().join(path)).into_iter().filter_map(|(name, bytes)| {
        let path = format!("{path}/{name}").trim_end_matches('/').to_owned();
        path.ends_with(extension)
            .then(|| TextFile { path, text: String::from_utf8(bytes).unwrap() })
    });
    let files = Vec::from_iter(files);
    assert!(!files.is_empty(), "no {extension} file in {path}");
    files
}

fn read_workflows() -> Vec<TextFile> {
    // `.yml` or `.yaml`.
    read_files(".github/workflows", "ml")
}

/// The workflows, the action, and the pages that can have examples.
fn read_all_files() -> Vec<TextFile> {
    [
        read_workflows(),
        read_files("action.yml", ".yml"),
        read_files("docs", ".md"),
        read_files("README.md", ".md"),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The word after each occurrence of `prefix` in `text`.
fn find_values<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    text.split(prefix).skip(1).filter_map(|rest| rest.split_whitespace().next()).collect()
}

/// The text of each job in `workflow`. A job starts at a key that is indented by two spaces.
fn split_jobs(workflow: &str) -> Vec<String> {
    let mut jobs: Vec<String> = Vec::new();
    for line in workflow.split_once("\njobs:\n").unwrap().1.split_inclusive('\n') {
        match jobs.last_mut() {
            Some(job) if line.starts_with("   ") || line.trim().is_empty() => job.push_str(line),
            _ => jobs.push(line.to_owned()),
        }
    }
    jobs
}

#[test]
fn every_action_is_at_its_current_major_version() {
    for TextFile { path, text } in read_all_files() {
        for reference in find_values(&text, " uses: ") {
            let (action, version) = reference.split_once('@').unwrap_or((reference, ""));
            let action_repository = Vec::from_iter(action.split('/').take(2)).join("/");
            let expected = ACTION_VERSIONS.iter().find(|(name, _)| *name == action_repository);
            let (_, expected) = expected
                .unwrap_or_else(|| panic!("{path}: add {action_repository} to ACTION_VERSIONS"));
            assert_eq!(version, *expected, "{path}: {action}");
        }
    }
}

#[test]
fn every_runner_image_is_supported() {
    for TextFile { path, text } in read_workflows() {
        for word in text
            .split(|character: char| character.is_whitespace() || ",[]{}\"'".contains(character))
        {
            if ["ubuntu-", "macos-", "windows-"].iter().any(|prefix| word.starts_with(prefix)) {
                assert!(
                    SUPPORTED_IMAGES.contains(&word),
                    "{path}: {word} is not in SUPPORTED_IMAGES"
                );
            }
        }
    }
}

#[test]
fn every_job_that_runs_rust_or_node_first_installs_the_projects_version() {
    for TextFile { path, text } in read_workflows() {
        for (prefix, expected) in [
            ("rustup toolchain install ", RUST_VERSION),
            ("rustup default ", RUST_VERSION),
            ("cargo +", RUST_VERSION),
            ("node-version: ", NODE_VERSION),
        ] {
            for version in find_values(&text, prefix) {
                assert_eq!(version, expected, "{path}: {prefix}");
            }
        }
        for job in split_jobs(&text) {
            for (setup, commands) in [
                ("rustup default ", ["cargo ", "rustc ", ".ci/run"]),
                ("node-version: ", ["npm ", "mutanchor-exec", ".ci/run"]),
            ] {
                if let Some(offset) = commands.iter().filter_map(|command| job.find(command)).min()
                {
                    assert!(job[..offset].contains(setup), "{path}: no {setup:?} step in\n{job}");
                }
            }
        }
    }
}

#[test]
fn the_action_defaults_to_the_projects_rust_and_node_versions() {
    let action = fs::read_to_string(repository().join("action.yml")).unwrap();
    // Without quotes, YAML parses 1.100 as the number 1.1.
    assert_eq!(find_values(&action, " RUST_VERSION: "), [format!("\"{RUST_VERSION}\"")]);
    let node_input = action.split_once("\n  node-version:\n").unwrap().1;
    assert_eq!(find_values(node_input, "default: ")[0], format!("\"{NODE_VERSION}\""));
    assert!(action.contains("node-version: ${{ inputs.node-version }}"));
    let rustup_home = "${{ runner.temp }}/mutanchor-rustup\n";
    for name in ["ACTION_RUSTUP_HOME", "RUSTUP_HOME"] {
        assert!(action.contains(&format!(" {name}: {rustup_home}")), "{name}");
    }
}

fn write_script(runner: &Project, path: &str, body: &str) {
    runner.write(path, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(runner.root.join(path), Permissions::from_mode(0o755)).unwrap();
}

/// Uses the real rustup on a temporary home with stub toolchains. Only `rustup toolchain install` is mocked.
#[test]
fn the_action_uses_its_own_rust_but_keeps_the_jobs_default_and_the_projects_toolchain_file() {
    let runner = Project::with_files(&[
        ("job-rustup/settings.toml", "version = \"12\"\ndefault_toolchain = \"job-rust\"\n"),
        ("project/rust-toolchain.toml", "[toolchain]\nchannel = \"project-rust\"\n"),
        ("temp/path", ""),
    ]);
    for toolchain in ["job-rust", "project-rust", "action-rust"] {
        for tool in ["rustc", "cargo"] {
            let path = format!("job-rustup/toolchains/{toolchain}/bin/{tool}");
            write_script(&runner, &path, &format!("echo {toolchain} {tool} $1"));
        }
    }
    let mock_rustup = r#"[ "$1 $2" = "toolchain install" ] && exec echo "installed $3"; exec "$REAL_RUSTUP" "$@""#;
    write_script(&runner, "bin/rustup", mock_rustup);
    write_script(&runner, "bin/mutanchor", "(cd / && rustc stock) && rustc tests");

    let create_command = |program: &str, rustup_home: &str| {
        let mut command = Command::new(program);
        command
            .current_dir(runner.root.join("project"))
            .env("PATH", format!("{}/bin:{}", runner.root, std::env::var("PATH").unwrap()))
            .env("REAL_RUSTUP", which::which("rustup").unwrap())
            .env("RUSTUP_HOME", runner.root.join(rustup_home))
            .env("RUSTUP_AUTO_INSTALL", "0")
            .env_remove("RUSTUP_TOOLCHAIN");
        command
    };
    let run_step = |step: &str, rustup_home: &str| {
        let mut command = create_command("bash", rustup_home);
        command
            .args([repository().join(".github/action.sh").as_str(), step])
            .env("RUSTUP_TOOLCHAIN", "job-rust")
            .env("RUST_VERSION", "action-rust")
            .env("ACTION_RUSTUP_HOME", runner.root.join("temp/rustup"))
            .env("RUNNER_TEMP", runner.root.join("temp"))
            .env("GITHUB_PATH", runner.root.join("temp/path"))
            .env("GITHUB_ACTION_PATH", repository())
            .env("PROGRAM_DIR", ".")
            .env_remove("MUTANCHOR_REF")
            .env_remove("SOLANA_VERSION");
        finish(&mut command, "").success()
    };

    // A job can use the action more than once.
    for _ in 0..2 {
        let output = run_step("install", "job-rustup");
        assert!(output.starts_with("installed action-rust\n"), "{output}");
        assert!(output.ends_with("action-rust cargo install\n"), "{output}");
        let output = run_step("run", "temp/rustup");
        assert!(
            output.contains("\naction-rust rustc stock\nproject-rust rustc tests\n"),
            "{output}"
        );
    }
    let later_step = finish(create_command("rustc", "job-rustup").current_dir("/"), "");
    assert_eq!(later_step.success(), "job-rust rustc\n");
}
