//! The kinds of test, and how each is started.

pub mod cargo;
pub mod command;
pub mod node;

use std::fmt;
use std::process::Command;

use camino::Utf8PathBuf;
use mutanchor_records::{Project, Script, Suite};
use mutanchor_sandbox::Sandbox;

/// A file of tests, or the user's command.
#[derive(Clone, Debug)]
pub struct Target {
    /// What names it in every build.
    pub source: Utf8PathBuf,
    pub harness: Harness,
}

#[derive(Clone, Debug)]
pub enum Harness {
    /// The executable is relative to the sandbox.
    Cargo {
        suite: Suite,
        executable: Utf8PathBuf,
    },
    Node(Script),
    Command(Vec<String>),
}

impl Target {
    /// Whether one trace shows all that its tests can do. A command may be a fuzzer, or use a validator.
    pub fn is_repeatable(&self) -> bool {
        match &self.harness {
            Harness::Cargo { suite, .. } => {
                !suite.randomized || suite.steady.contains(&self.source)
            }
            Harness::Node(script) => !script.randomized,
            Harness::Command(_) => false,
        }
    }

    pub fn is_cargo(&self) -> bool {
        matches!(self.harness, Harness::Cargo { .. })
    }

    /// Whether it may run a program on the host.
    pub fn is_native(&self) -> bool {
        matches!(&self.harness, Harness::Cargo { suite, .. } if suite.native)
    }
}

/// What one process runs: a test, or all of a target whose tests cannot run apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    pub source: Utf8PathBuf,
    pub name: Option<String>,
    /// As under `cargo test`, not `cargo test-sbf`: solana-program-test then takes `processor!` over a `.so`.
    pub on_host: bool,
    /// Whether its VM is to interpret programs, which is faster unless they compute a lot.
    pub interprets: bool,
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{}::{name}", self.source),
            None => write!(f, "{}", self.source),
        }
    }
}

/// The variables that name the directory of all programs.
pub const OUT_DIR_VARIABLES: [&str; 2] = ["SBF_OUT_DIR", "BPF_OUT_DIR"];

/// Tells tests where the programs are, in each way that they may ask.
pub fn name_programs(
    command: &mut Command,
    sandbox: &Sandbox,
    project: &Project,
    package: Option<&str>,
) {
    command.envs(OUT_DIR_VARIABLES.map(|name| (name, sandbox.deploy())));
    let own = project.programs.iter().find(|program| Some(program.package.as_str()) == package);
    if let Some(program) = own.or(project.selected().next()) {
        command.env("MUTANCHOR_PROGRAM_SO", sandbox.program(&program.name));
    }
}
