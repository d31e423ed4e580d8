//! Agave's toolchain: `cargo build-sbf`.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use mutanchor_records::{Arch, Program, Settings, Store, Tree};
use mutanchor_sandbox::{Bench, Rust, process};

use crate::rustflags::{self, ENCODED_VARIABLE};
use crate::target::Target;
use crate::{Binary, Compiled, Rejection, Toolchain};

/// How its LLVM words a frame over 4 KiB, from newer versions to older. It still exits with 0.
const FRAME_OVERFLOWS: [&str; 3] = [
    "overflows the maximum allowed frame space",
    "exceeded max offset of",
    "overwrites values in the frame",
];

/// The `--arch` for sBPF v0 in Agave 2.1 and older, which have no v3.
const LEGACY_ARCH: &str = "sbfv1";

pub struct Agave {
    rust: Rust,
    /// The lines of `--version`: its own, then its default platform-tools and their Rust.
    version_lines: Vec<String>,
    /// The value of `--arch`.
    arch: String,
    tools_versions: BTreeMap<String, String>,
}

impl Agave {
    pub fn new(rust: Rust, target: Target) -> Result<Self> {
        let query = |flag| process::output(rust.command("cargo").args(["build-sbf", flag]));
        let version_lines = Vec::from_iter(query("--version")?.lines().map(String::from));
        let Target { arch, tools_versions } = target;
        let arch = match (query("--help")?.contains(LEGACY_ARCH), arch) {
            (false, _) => arch.to_string(),
            (true, Arch::V0) => LEGACY_ARCH.into(),
            (true, Arch::V3) => bail!(
                "this cargo-build-sbf cannot build sBPF v3, which the project's Anchor or `arch` selects\n\
                 Install a newer one, use --toolchain stock, or set `arch = \"v0\"` and a `tools-version` in mutanchor.toml."
            ),
        };
        Ok(Self { rust, version_lines, arch, tools_versions })
    }
}

impl Toolchain for Agave {
    fn describe_version(&self) -> String {
        format!("agave {}", self.version_lines.join(", "))
    }

    fn describe_build(&self) -> String {
        let requested = BTreeSet::from_iter(self.tools_versions.values());
        let tools = requested.iter().map(|version| format!("platform-tools {version}"));
        // The default platform-tools are named only if they are used.
        let line_count = if requested.is_empty() { self.version_lines.len() } else { 1 };
        let parts = self.version_lines.iter().take(line_count).cloned().chain(tools);
        format!("agave {}, sBPF {}", Vec::from_iter(parts).join(", "), self.arch)
    }

    fn compile(
        &self,
        mut bench: Bench,
        store: &Store,
        tree: &Tree,
        program: &Program,
        settings: &Settings,
    ) -> Result<Compiled<Binary>> {
        bench.check_out(store, tree)?;
        // It leaves an old program in place when the build fails, or is no newer than that.
        let output = bench.program(&program.name);
        if output.exists() {
            fs::remove_file(&output)?;
        }
        // Cargo adds the flags of the configuration's `[target]` tables.
        let mut flags = rustflags::complete_flags(rustflags::get_environment_flags(), &bench)?;
        let mut cargo = self.rust.in_sandbox("cargo", &bench);
        if env::var_os(ENCODED_VARIABLE).is_some() {
            cargo.env(ENCODED_VARIABLE, flags.join("\x1f"));
        } else {
            // RUSTFLAGS cannot hold a space.
            flags.retain(|flag| !flag.contains(' '));
            cargo.env("RUSTFLAGS", flags.join(" "));
        }
        cargo.args(["build-sbf", "--arch", &self.arch]);
        if let Some(version) = self.tools_versions.get(&program.package) {
            cargo.args(["--tools-version", version]);
        }
        cargo.arg("--manifest-path").arg(bench.path(&program.manifest));
        cargo.arg("--sbf-out-dir").arg(bench.deploy()).args(program.feature_arguments(settings));
        if !settings.build_args.is_empty() {
            cargo.arg("--").args(&settings.build_args);
        }
        let build = process::run(&mut cargo, None)?;
        if !build.succeeded() {
            return Rejection::of_failed(&build).map(Err);
        }
        let bytes = fs::read(&output).with_context(|| {
            format!("cargo build-sbf succeeded, but wrote no {}.so", program.name)
        })?;
        Ok(Ok(Binary { bytes, overflowing: overflowing_functions(&build.stderr) }))
    }
}

fn overflowing_functions(stderr: &str) -> BTreeSet<String> {
    let complaints =
        stderr.lines().filter(|line| FRAME_OVERFLOWS.iter().any(|words| line.contains(words)));
    let function = |line: &str| {
        let mut words = line.split(' ').skip_while(|word| !matches!(*word, "Function" | "method"));
        format!("{:#}", rustc_demangle::demangle(words.nth(1).unwrap_or("?")))
    };
    complaints.map(function).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_wording_of_a_frame_overflow_names_its_function() {
        let stderr = "   Compiling vault v0.1.0\n\
            Error: Function _ZN5vault3old17h0123456789abcdefE Stack offset of 4104 exceeded max offset of 4096 by 8 bytes\n\
            Error: Function _ZN5vault3new17h0123456789abcdefE overflows the maximum allowed frame space by accessing an offset\n\
            Error: A function call in method entrypoint overwrites values in the frame. Please, decrease stack usage";
        assert_eq!(
            Vec::from_iter(super::overflowing_functions(stderr)),
            ["entrypoint", "vault::new", "vault::old"]
        );
    }
}
