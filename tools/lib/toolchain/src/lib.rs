//! Turns a source tree into programs. Nothing that uses this crate knows which toolchain did.

mod agave;
mod compiler;
mod host;
mod idl;
mod lockfile;
mod native;
mod patches;
#[path = "../guest/switch/protocol.rs"]
pub mod protocol;
mod rejection;
mod rustflags;
mod scaffold;
mod stock;
mod target;
mod trace;
mod vm_pins;
#[path = "../guest/replay/wire.rs"]
pub mod wire;

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use mutanchor_records::{Build, Program, Settings, Store, Tree};
use mutanchor_sandbox::{Bench, Rust};

pub use crate::compiler::Compiler;
pub use crate::host::{cargo_test, host_command};
pub use crate::idl::idl_files;
pub use crate::rejection::{CompileError, Compiled, Rejection};
use crate::target::Target;
pub use crate::trace::{Trace, shows_exhaustion};
pub use crate::vm_pins::require_compatible_versions;

/// Which toolchain to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Choice {
    /// Agave's if `cargo-build-sbf` is on PATH, or else the stock one
    #[default]
    Auto,
    /// `cargo build-sbf`
    Agave,
    /// Built in, and needs only stable Rust. Its programs are for testing, never for deployment
    Stock,
}

/// Where the programs go.
#[derive(Clone, Copy, PartialEq)]
enum Destination {
    /// A sandbox, in which tests may deploy them to a VM of their own.
    Sandbox,
    /// The user's `target/deploy`, where `anchor deploy` looks.
    DeployDirectory,
}

/// A program that compiled.
struct Binary {
    bytes: Vec<u8>,
    /// Functions whose stack frame is too large, which Agave's compiler only warns of.
    overflowing: BTreeSet<String>,
}

trait Toolchain {
    /// `stock` or `agave`, then the version.
    fn describe_version(&self) -> String;

    /// That, and every option that the `Target` and the `Destination` select.
    fn describe_build(&self) -> String;

    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Checks out `tree` on the bench, and compiles one program of it.
    fn compile(
        &self,
        bench: Bench,
        store: &Store,
        tree: &Tree,
        program: &Program,
        settings: &Settings,
    ) -> Result<Compiled<Binary>>;
}

impl Choice {
    /// The toolchain that a `build` line names.
    pub fn described_as(description: &str) -> Result<Self> {
        match description.split(' ').next() {
            Some("agave") => Ok(Self::Agave),
            Some("stock") => Ok(Self::Stock),
            Some(Build::NO_TOOLCHAIN) => Ok(Self::Auto),
            _ => bail!(
                "the input names the unknown toolchain {description:?}\nRun mutanchor-build again."
            ),
        }
    }

    /// `stock` or `agave`, then the version.
    pub fn description(self) -> Result<String> {
        Ok(self.open(Target::default(), Destination::Sandbox)?.describe_version())
    }

    fn open(self, target: Target, destination: Destination) -> Result<Box<dyn Toolchain>> {
        let rust = Rust::installed()?;
        Ok(match (self, which::which("cargo-build-sbf").is_ok()) {
            (Self::Stock, _) | (Self::Auto, false) => {
                Box::new(stock::Stock::new(rust, target.arch, destination)?)
            }
            (_, true) => Box::new(agave::Agave::new(rust, target)?),
            (Self::Agave, false) => bail!(
                "cargo-build-sbf is not on PATH\nInstall Agave's tools, or use --toolchain stock."
            ),
        })
    }
}
