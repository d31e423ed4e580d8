//! The stock toolchain: Cargo for the host, then the built-in back end.

use std::fs;

use anyhow::{Context, Result};
use cargo_metadata::Message;
use mutanchor_records::{Arch, Hash, Program, Settings, Store, Tree, Visibility};
use mutanchor_sandbox::{Bench, Rust, process};
use mutanchor_stock::{CARGO_ARGUMENTS, ProgramFormat, RUSTFLAGS, Unsupported};

use crate::{Binary, Compiled, Destination, Rejection, Toolchain, rustflags, scaffold};

pub struct Stock {
    rust: Rust,
    back_end: mutanchor_stock::Stock,
    /// Selects the compiler flags, whatever the `format`.
    arch: Arch,
    format: ProgramFormat,
}

impl Stock {
    pub fn new(rust: Rust, arch: Arch, destination: Destination) -> Result<Self> {
        let format = match (destination, arch) {
            // Only in sBPF v0 does a loader resolve syscalls at deployment.
            (Destination::DeployDirectory, _) => ProgramFormat::UndeployableV0,
            (Destination::Sandbox, Arch::V0) => ProgramFormat::V0,
            (Destination::Sandbox, Arch::V3) => ProgramFormat::V3,
        };
        Ok(Self { back_end: mutanchor_stock::Stock::new(rust.clone())?, rust, arch, format })
    }

    /// Cargo knows when its output is fresh; this does the same for the back end.
    fn link(&self, store: &Store, library: &[u8]) -> Result<Vec<u8>> {
        let key = ("linked", self.format.to_string(), Hash::of_bytes(library));
        if let Some(bytes) = store.recall(&key).and_then(|program| store.get(&program).ok()) {
            return Ok(bytes);
        }
        let bytes = self.back_end.link(library, self.format, store)?;
        store.remember(&key, &store.put(&bytes, Visibility::Public)?, Visibility::Public)?;
        Ok(bytes)
    }
}

impl Toolchain for Stock {
    fn describe_version(&self) -> String {
        format!("stock rustc {}", self.back_end.rustc_field("release"))
    }

    fn describe_build(&self) -> String {
        format!("{}, {}", self.describe_version(), self.format)
    }

    fn check(&self) -> Result<()> {
        self.back_end.check()
    }

    fn compile(
        &self,
        mut bench: Bench,
        store: &Store,
        tree: &Tree,
        program: &Program,
        settings: &Settings,
    ) -> Result<Compiled<Binary>> {
        bench.check_out(store, &scaffold::without_cdylibs(store, tree)?)?;
        let user_flags = rustflags::resolve_target_flags(&bench.workspace(), self.arch)?;
        let mut flags =
            rustflags::complete_flags(rustflags::remove_processor_flags(user_flags), &bench)?;
        flags.extend(RUSTFLAGS.map(String::from));
        // With the rust-src component, rustc names std's files by their place on this machine.
        let commit = self.back_end.rustc_field("commit-hash");
        flags.push(format!(
            "--remap-path-prefix={}/lib/rustlib/src/rust=/rustc/{commit}",
            self.rust.sysroot
        ));
        let mut cargo = self.rust.in_sandbox("cargo", &bench);
        cargo.args([
            "rustc",
            "--message-format=json-render-diagnostics",
            "--manifest-path",
            &format!("./{}", program.manifest),
        ]);
        cargo.args(program.feature_arguments(settings)).args(&settings.build_args);
        // Naming the target keeps the flags from build scripts and macros.
        cargo.args(["--target", self.back_end.rustc_field("host")]).args(CARGO_ARGUMENTS);
        let build = process::run(cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")), None)?;
        if !build.succeeded() {
            return Rejection::of_failed(&build).map(Err);
        }
        let files =
            Message::parse_stream(build.stdout.as_bytes()).flat_map(|message| match message {
                Ok(Message::CompilerArtifact(artifact)) => artifact.filenames,
                _ => Vec::new(),
            });
        let library = files
            .filter(|file| file.extension() == Some("a"))
            .last()
            .context("Cargo wrote no static library")?;
        let library = fs::read(library)?;
        // The back end takes most of the time, and another run can compile meanwhile.
        drop(bench);
        match self.link(store, &library) {
            Ok(bytes) => Ok(Ok(Binary { bytes, overflowing: Default::default() })),
            Err(error) => {
                let unsupported = error.downcast::<Unsupported>()?;
                Ok(Err(Rejection::of_functions([(
                    unsupported.function.clone(),
                    unsupported.to_string(),
                )])))
            }
        }
    }
}
