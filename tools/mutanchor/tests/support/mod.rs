//! Runs the real binaries on copies of projects.

// Each test target uses its own part of this module.
#![allow(dead_code)]

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::Hash;
use serde_json::Value;
use tempfile::TempDir;

pub fn repository() -> &'static Utf8Path {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Every test shares this, and so one build of the Solana dependencies.
pub fn store() -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_TARGET_TMPDIR")).join("store")
}

/// A directory with a project in it.
pub struct Project {
    pub root: Utf8PathBuf,
    _directory: TempDir,
}

impl Project {
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(directory.path()).unwrap().join("my projéct");
        fs::create_dir(&root).unwrap();
        let project = Self { root, _directory: directory };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn demo(name: &str) -> Self {
        Self::copy_of(&repository().join("demo").join(name))
    }

    pub fn copy_of(directory: &Utf8Path) -> Self {
        let project = Self::with_files(&[]);
        project.add_files_of(directory);
        project
    }

    pub fn add_files_of(&self, directory: &Utf8Path) {
        for (path, bytes) in files_below(directory) {
            self.write(path.as_str(), "");
            fs::write(self.root.join(path), bytes).unwrap();
        }
    }

    /// The registry without its TypeScript suite, which takes longer.
    pub fn rust_registry() -> Self {
        let project = Self::demo("registry");
        fs::remove_dir_all(project.root.join("tests")).unwrap();
        project
    }

    /// The Anchor workspace in a copy of tests/monorepo, with the demos' lock file.
    pub fn monorepo() -> Self {
        let mut project = Self::copy_of(&repository().join("tools/mutanchor/tests/monorepo"));
        project.root.push("anchor");
        fs::copy(repository().join("demo/vault/Cargo.lock"), project.root.join("Cargo.lock"))
            .unwrap();
        project
    }

    /// Adds tests/node, whose tests are for the vault.
    pub fn add_node_tests(&self) {
        let directory = "tools/mutanchor/tests/node";
        self.add_files_of(&repository().join(directory));
        self.link_packages(directory);
    }

    /// Links in the npm packages of a directory of this repository, which are installed once for each lock file.
    pub fn link_packages(&self, directory: &str) {
        static INSTALLING: Mutex<()> = Mutex::new(());
        let _alone = INSTALLING.lock().unwrap_or_else(PoisonError::into_inner);
        let original = repository().join(directory);
        let lock = Hash::of_bytes(&fs::read(original.join("package-lock.json")).unwrap());
        let installed = Utf8Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("npm-{lock:.12}"));
        if !installed.join("node_modules/.package-lock.json").exists() {
            fs::create_dir_all(&installed).unwrap();
            for file in ["package.json", "package-lock.json"] {
                fs::copy(original.join(file), installed.join(file)).unwrap();
            }
            finish(
                Command::new("npm")
                    .args(["install", "--ignore-scripts", "--no-audit"])
                    .current_dir(&installed),
                "",
            )
            .success();
        }
        symlink(installed.join("node_modules"), self.root.join("node_modules")).unwrap();
    }

    /// A program and a test file from tests/fixtures, with the vault demo's manifests and so its dependencies.
    pub fn fixture(name: &str) -> Self {
        let project = Self::demo("vault");
        let fixture = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        let read = |path: String| fs::read_to_string(fixture.join(path)).unwrap();
        fs::remove_dir_all(project.root.join("programs/vault/src")).unwrap();
        project.write("programs/vault/src/lib.rs", &read(format!("{name}/program.rs")));
        project.write("programs/vault/tests/basics.rs", &read(format!("{name}/tests.rs")));
        project.write("programs/vault/tests/common/mod.rs", &read("chain.rs".into()));
        project
    }

    /// The fixture that has a site for each operator. It needs anchor-spl, as the lending demo locks it.
    pub fn with_every_operator() -> Self {
        let (project, lending) = (Self::fixture("operators"), Self::demo("lending"));
        let manifest =
            lending.read("programs/lending/Cargo.toml").replace("\"lending\"", "\"vault\"");
        project.write(
            "programs/vault/Cargo.toml",
            &manifest.replace("[features]", "[features]\nthorough = []"),
        );
        project
            .write("Cargo.lock", &lending.read("Cargo.lock").replace("\"lending\"", "\"vault\""));
        fs::remove_file(project.root.join("programs/vault/tests/thorough.rs")).unwrap();
        project
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Writes the executable `name`, and returns a PATH on which it comes first.
    pub fn add_executable(&self, name: &str, script: &str) -> String {
        self.write(name, script);
        fs::set_permissions(self.root.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        format!("{}:{}", self.root, std::env::var("PATH").unwrap())
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}");
        self.write(path, &text.replace(old, new));
    }

    /// A command such as `mutanchor run -j 1`, to run in the project.
    pub fn command(&self, line: &str) -> Command {
        let (tool, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let mut command =
            Command::new(Utf8Path::new(env!("CARGO_BIN_EXE_mutanchor")).with_file_name(tool));
        command.args(arguments.split_whitespace()).current_dir(&self.root);
        command.env("MUTANCHOR_CACHE", store()).env_remove("CARGO_TARGET_DIR");
        // Otherwise a test would be given the verdicts of another.
        command.env("MUTANCHOR_FRESH", "1");
        // Cargo sets this for its tests, and it would hide a project's rust-toolchain.toml.
        command.env_remove("RUSTUP_TOOLCHAIN");
        command.env_remove("MUTANCHOR_DEFAULT_TOOLS_VERSION").env_remove("ANCHOR_BUILD_SBF_ARCH");
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.feed(line, "")
    }

    pub fn feed(&self, line: &str, input: &str) -> Output {
        finish(&mut self.command(line), input)
    }

    /// Runs tools that are joined by `|`. Each has to succeed.
    pub fn pipe(&self, input: &str, tools: &str) -> String {
        tools.split(" | ").fold(input.to_owned(), |input, line| self.feed(line, &input).success())
    }

    pub fn mutants(&self) -> Vec<Value> {
        self.select("")
    }

    /// The mutants under these flags.
    pub fn select(&self, flags: &str) -> Vec<Value> {
        records(&self.pipe("", &format!("mutanchor-locate | mutanchor-mutate {flags}")))
    }

    /// The verdicts on these mutants.
    pub fn judge(&self, mutants: &[Value], strategy: &str) -> Vec<Value> {
        records(&self.pipe(
            &lines(mutants),
            &format!("mutanchor-build --toolchain stock --strategy {strategy} | mutanchor-exec"),
        ))
    }

    /// Runs git commands that are joined by `&&`, whatever the machine's own settings.
    pub fn git(&self, lines: &str) -> String {
        let run = |line: &str| {
            let mut git = Command::new("git");
            git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
            git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]);
            finish(git.args(line.split(' ')).current_dir(&self.root), "").success()
        };
        lines.split(" && ").map(run).collect()
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("target/mutanchor/report.json")).unwrap()
    }
}

/// Every file outside `target` and `node_modules`, by relative path.
pub fn files_below(root: &Utf8Path) -> Vec<(Utf8PathBuf, Vec<u8>)> {
    let (mut files, mut pending) = (Vec::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        if path.is_file() {
            files.push((path.strip_prefix(root).unwrap().to_owned(), fs::read(&path).unwrap()));
        } else if !matches!(path.file_name(), Some("target" | "node_modules")) {
            pending.extend(path.read_dir_utf8().unwrap().map(|entry| entry.unwrap().into_path()));
        }
    }
    files.sort();
    files
}

#[derive(Debug)]
pub struct Output {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn finish(command: &mut Command, input: &str) -> Output {
    let mut stdin: File = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    let output = command.stdin(stdin).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        status: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

impl Output {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// A report, less its first line, which names the commit.
    #[track_caller]
    pub fn report(&self) -> &str {
        let (first, rest) = self.stdout.split_once("\n\n").unwrap_or_else(|| panic!("{self:?}"));
        assert!(first.starts_with("Mutanchor "), "{first}");
        rest
    }

    /// It ends with this status, says all of this, and writes no result.
    #[track_caller]
    pub fn refuses(self, status: i32, words: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{}", self.stderr);
        for words in words {
            assert!(self.stderr.contains(words), "{words:?} is not in:\n{}", self.stderr);
        }
    }
}

pub fn records(stream: &str) -> Vec<Value> {
    stream.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// `file:line operator verdict` for each verdict.
pub fn summaries(verdicts: &[Value]) -> Vec<String> {
    let summary = |verdict: &Value| {
        let text = |field: &str| verdict[field].as_str().unwrap();
        format!(
            "{}:{} {} {}",
            text("file").rsplit('/').next().unwrap(),
            verdict["line"],
            text("operator"),
            text("verdict")
        )
    };
    verdicts.iter().filter(|record| record["kind"] == "verdict").map(summary).collect()
}

/// `file:line operator` for each mutant. An `empty` line has none.
pub fn places(mutants: &[Value]) -> Vec<String> {
    let place = |mutant: &Value| {
        let file = mutant["file"].as_str()?.rsplit('/').next()?;
        Some(format!("{file}:{} {}", mutant["line"], mutant["operator"].as_str()?))
    };
    mutants.iter().filter_map(place).collect()
}

/// A `mutant` line as the `verdict` line that exec would make of it.
pub fn as_judged(mut record: Value, outcome: &str) -> Value {
    if record["kind"] == "mutant" {
        (record["mutant"], record["build"]) = (record["id"].clone(), record["id"].clone());
        (record["kind"], record["verdict"], record["toolchain"]) =
            ("verdict".into(), outcome.into(), "stock".into());
        record["evidence"] = serde_json::json!({ "tests_run": 0, "trace": { "reached": 2, "triggered": 0, "untraced": 0 } });
    }
    record
}
