//! The stock toolchain: Solana programs from stable Rust alone.
//!
//! rustc compiles the program for the host, as one module of LLVM bitcode. The LLVM that ships with
//! rustc then rewrites what its BPF back end rejects and emits BPF, which is linked as sBPF v0 or v3.
//! The result is for testing, never for deployment.

mod abi;
mod alignment;
mod archive;
mod float;
mod frames;
mod host;
mod jumps;
mod link;
mod llvm;
mod lower;
mod routines;

use std::fmt;

use anyhow::{Context, Result};
use mutanchor_records::Store;
use mutanchor_sandbox::{Rust, process};

use crate::archive::Archive;
pub use crate::link::ProgramFormat;
use crate::llvm::{Emitted, Format, Llvm, Module};
use crate::routines::Libraries;

const ENTRYPOINT: &str = "entrypoint";
/// A function of fewer LLVM instructions stays within the reach of a jump.
const LONG_FUNCTION: usize = 4_000;
/// How often frames are shrunk, each time by twice as much. The VM allows 64 frames in all.
const ROUNDS: u32 = 6;

/// Flags for every crate of the program.
pub const RUSTFLAGS: [&str; 6] = [
    "--cfg",
    "target_os=\"solana\"",
    "-Aexplicit_builtin_cfgs_in_flags",
    "-Cpanic=abort",
    "-Cno-vectorize-loops",
    "-Cno-vectorize-slp",
];

/// Arguments that make `cargo rustc` write the archive that [`Stock::link`] reads. They come last.
///
/// The module is merged but not optimised, so that the parts of std to cut out still have their names.
pub const CARGO_ARGUMENTS: [&str; 10] = [
    "--release",
    "--lib",
    "--crate-type=staticlib",
    "--config=profile.release.lto='fat'",
    "--config=profile.release.codegen-units=1",
    "--config=profile.release.debug=false",
    "--config=profile.release.build-override.opt-level=0",
    "--",
    "-Clinker-plugin-lto",
    "-Cno-prepopulate-passes",
];

/// The program has code that cannot become sBPF. Any other error is a fault of the machine.
#[derive(Debug)]
pub struct Unsupported {
    /// The function that holds it.
    pub function: String,
    /// What is wrong there.
    pub reason: String,
}

impl Unsupported {
    fn new(symbol: &str, reason: impl Into<String>) -> Self {
        Self { function: demangle(symbol), reason: reason.into() }
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the stock toolchain cannot compile `{}`: {}", self.function, self.reason)
    }
}

impl std::error::Error for Unsupported {}

fn demangle(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol.trim_end_matches(frames::INNER)))
}

/// The toolchain, on top of one installation of Rust.
pub struct Stock {
    rust: Rust,
    verbose_version: String,
}

impl Stock {
    /// Asks rustc for its version.
    pub fn new(rust: Rust) -> Result<Self> {
        let verbose_version = process::output(rust.command("rustc").arg("-vV"))?;
        Ok(Self { rust, verbose_version })
    }

    /// A field of `rustc -vV`, such as `host` or `release`.
    pub fn rustc_field(&self, name: &str) -> &str {
        let mut lines = self.verbose_version.lines();
        lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or("unknown")
    }

    /// Fails unless this Rust has an LLVM that will do.
    pub fn check(&self) -> Result<()> {
        Llvm::load(&self.rust.sysroot).map(drop)
    }

    /// Turns the static library that Cargo wrote into an sBPF shared object.
    ///
    /// What is built for some programs only is kept in `store`.
    pub fn link(
        &self,
        static_library: &[u8],
        format: ProgramFormat,
        store: &Store,
    ) -> Result<Vec<u8>> {
        let archive = &Archive::parse(static_library)?;
        let llvm = &Llvm::load(&self.rust.sysroot)?;
        let module = llvm.parse(archive.program()?)?;
        if module.function(ENTRYPOINT).is_none() {
            let reason = "the program has none; is `no-entrypoint` a default feature?";
            return Err(Unsupported::new(ENTRYPOINT, reason).into());
        }
        let is_root = |name: &str| name == ENTRYPOINT || name.starts_with("__sbf_");
        host::export_allocator(&module);
        host::cut_out(&module, is_root)?;
        alignment::relax(&module);
        module.run_passes("default<O2>")?;
        module.link(llvm.parse(&routines::own(&self.rust)?)?)?;
        let libraries =
            Libraries { llvm, archive, rust: &self.rust, host: self.rustc_field("host"), store };
        // A floating-point routine can need lowering itself, and so further routines.
        loop {
            host::keep_only(&module, is_root)?;
            // The optimiser makes vectors and reductions of scalar code, and BPF has neither.
            module.run_passes(
                "function(lower-invoke,sroa,early-cse,simplifycfg,expand-reductions,scalarizer<load-store>)",
            )?;
            lower::operations(&module)?;
            if !libraries.link_needed(&module)? {
                break;
            }
        }
        host::keep_only(&module, |name| name == ENTRYPOINT || frames::HEAP.contains(&name))?;
        link::link_program(&emit(llvm, &module)?, format)
    }
}

/// A BPF object. Only the back end knows a frame's size, so it runs again if one is too large.
fn emit(llvm: &Llvm, module: &Module) -> Result<Vec<u8>> {
    let mut round = 0;
    loop {
        abi::lower_signatures(module);
        let copy = module.duplicate();
        host::keep_only(&copy, |name| name == ENTRYPOINT)?;
        let is_long =
            copy.functions().iter().any(|function| function.instructions().len() > LONG_FUNCTION);
        let oversized = match copy.emit(if is_long { Format::Assembly } else { Format::Object })? {
            Emitted::Code(assembly) if is_long => {
                return llvm.assemble(&jumps::shorten(str::from_utf8(&assembly)?));
            }
            Emitted::Code(object) => return Ok(object),
            Emitted::OversizedFrames(functions) => functions,
        };
        for name in oversized {
            if round == ROUNDS {
                return Err(
                    Unsupported::new(&name, "its locals take more stack than the VM has").into()
                );
            }
            let function = module.function(&name).context("LLVM named an unknown function")?;
            frames::shrink(module, function, 1 << round.saturating_sub(1))?;
        }
        round += 1;
    }
}
