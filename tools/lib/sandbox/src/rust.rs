//! The installed Rust toolchain, and Cargo commands that use it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_config2::{Config, PathAndArgs, ResolveOptions};
use mutanchor_records::{Hash, Project};

use crate::{Sandbox, process};

/// One Rust toolchain.
#[derive(Clone, Debug)]
pub struct Rust {
    /// Where it is installed.
    pub sysroot: Utf8PathBuf,
}

impl Rust {
    /// The user's default toolchain, whatever a project's `rust-toolchain.toml` names.
    pub fn installed() -> Result<Self> {
        static INSTALLED: OnceLock<Rust> = OnceLock::new();
        if let Some(rust) = INSTALLED.get() {
            return Ok(rust.clone());
        }
        let rust =
            Self::chosen_in("/".into()).context("cannot find Rust; install it with rustup")?;
        Ok(INSTALLED.get_or_init(|| rust).clone())
    }

    /// What `rustc -V` prints.
    pub fn version(&self) -> Result<String> {
        process::output(self.command("rustc").arg("-V"))
    }

    /// The toolchain that a workspace names if that is installed, or else the default.
    pub fn for_workspace(root: &Utf8Path) -> Result<Self> {
        Self::chosen_in(root).or_else(|_| Self::installed())
    }

    fn chosen_in(directory: &Utf8Path) -> Result<Self> {
        let mut rustc = Command::new("rustc");
        rustc.args(["--print", "sysroot"]).env("RUSTUP_AUTO_INSTALL", "0");
        let sysroot = process::output(rustc.current_dir(directory))?;
        Ok(Self { sysroot: sysroot.trim_end().into() })
    }

    /// A command for one of its tools.
    pub fn command(&self, tool: &str) -> Command {
        let mut command = Command::new(tool);
        command.env("RUSTUP_TOOLCHAIN", &self.sysroot).env("CARGO_TERM_COLOR", "never");
        command
    }

    /// A command, to run in a sandbox's workspace. Cargo under it writes nowhere else.
    pub fn in_sandbox(&self, program: &str, sandbox: &Sandbox) -> Command {
        let mut command = self.command(program);
        command.current_dir(sandbox.workspace());
        command
            .env("CARGO_TARGET_DIR", sandbox.target())
            .env("CARGO_BUILD_BUILD_DIR", sandbox.target());
        command
    }

    /// The compiler flags for the host, from the environment or else from Cargo's configuration.
    pub fn host_flags(&self, workspace: &Utf8Path) -> Result<Vec<String>> {
        let tool = |name| self.sysroot.join("bin").join(name);
        let options =
            ResolveOptions::default().rustc(PathAndArgs::new(tool("rustc"))).cargo(tool("cargo"));
        let config = Config::load_with_options(workspace, options)
            .context("cannot read Cargo's configuration")?;
        Ok(config.rustflags(config.host_triple()?)?.unwrap_or_default().flags)
    }
}

/// The flag that keeps the place of Cargo's downloads out of a program.
pub fn remap_cargo_home() -> Result<String> {
    Ok(format!("--remap-path-prefix={}=/cargo", home::cargo_home()?.display()))
}

/// What outside a snapshot can change a build or a test: Cargo's own settings, and the variables that its code names.
pub fn build_environment(project: &Project) -> Result<Hash> {
    let matters = |name: &str| {
        name.ends_with("RUSTFLAGS")
            || [
                "GOFLAGS",
                "PYTHON",
                "PYTEST_",
                "RUBY",
                "VIRTUAL_ENV",
                "CARGO_PROFILE_",
                "NODE_OPTIONS",
                "PROPTEST_",
                "RUSTC_BOOTSTRAP",
                "RUST_MIN_STACK",
            ]
            .iter()
            .any(|start| name.starts_with(start))
            || project.variables.contains(name)
    };
    let text = |word: OsString| word.to_string_lossy().into_owned();
    let mut variables =
        BTreeMap::from_iter(env::vars_os().map(|(name, value)| (text(name), text(value))));
    variables.retain(|name, _| matters(name));
    let home = home::cargo_home()?;
    Ok(Hash::of(&(
        variables,
        ["config.toml", "config"].map(|name| fs::read_to_string(home.join(name)).ok()),
    )))
}
