//! The code that lowered operations call: our own, that of compiler-builtins, and the `libm` crate's.

use std::fs;

use anyhow::{Context, Result};
use mutanchor_records::Store;
use mutanchor_sandbox::{Bench, Rust, process};

use crate::archive::Archive;
use crate::llvm::{Llvm, Module};
use crate::{CARGO_ARGUMENTS, RUSTFLAGS, host};

const OWN: [(&str, &str); 3] = [
    ("lib.rs", include_str!("../guest/lib.rs")),
    ("arithmetic.rs", include_str!("../guest/arithmetic.rs")),
    ("heap.rs", include_str!("../guest/heap.rs")),
];

/// Agave's std takes these from the same crate. The host's takes them from C, or does them in assembly.
const MATH: [(&str, &[&str]); 4] = [
    (
        "x: T",
        &[
            "acos", "asin", "atan", "cbrt", "cos", "cosh", "exp", "exp10", "exp2", "expm1", "log",
            "log10", "log1p", "log2", "sin", "sinh", "sqrt", "tan", "tanh",
        ],
    ),
    ("x: T, y: T", &["atan2", "fdim", "hypot", "pow"]),
    ("x: T, y: T, z: T", &["fma"]),
    ("x: T, n: i32", &["ldexp"]),
];
const MATH_MANIFEST: &str = "[workspace]\n[package]\nname = 'math'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
    [dependencies]\nlibm = { version = '=0.2.16', default-features = false }\n";

/// The bitcode of our own routines. LLVM's passes would fold them back into what they replace.
pub fn own(rust: &Rust) -> Result<Vec<u8>> {
    let directory = tempfile::tempdir()?;
    OWN.iter().try_for_each(|(name, text)| fs::write(directory.path().join(name), text))?;
    let mut rustc = rust.command("rustc");
    rustc.args(["lib.rs", "--edition=2024", "--crate-type=lib", "--emit=llvm-bc"]);
    rustc.args(["-O", "-Cno-prepopulate-passes", "-Cpanic=abort", "-Ccodegen-units=1"]);
    process::output(rustc.current_dir(&directory))?;
    fs::read(directory.path().join("lib.bc")).context("rustc wrote no bitcode")
}

/// Where the routines that only some programs need come from.
pub struct Libraries<'a> {
    pub llvm: &'a Llvm,
    pub archive: &'a Archive<'a>,
    pub rust: &'a Rust,
    pub host: &'a str,
    /// Keeps the build of `libm`.
    pub store: &'a Store,
}

impl Libraries<'_> {
    /// Links the routines that the module calls. False if it needed none.
    pub fn link_needed(&self, module: &Module) -> Result<bool> {
        let is_undefined =
            |name: &str| module.function(name).is_some_and(|function| function.is_declaration());
        let used = module.functions().into_iter().filter(|function| function.is_used());
        let (math, others): (Vec<_>, Vec<_>) = used
            .map(|function| function.name())
            .filter(|name| is_undefined(name))
            .partition(|name| math_functions().any(|(function, ..)| function == *name));
        let mut linked = !math.is_empty();
        if linked {
            self.link_math(module, &math)?;
        }
        for name in others {
            if let Some(bitcode) = self.archive.builtin(&name).filter(|_| is_undefined(&name)) {
                module.link(self.llvm.parse(bitcode)?)?;
                linked = true;
            }
        }
        Ok(linked)
    }

    fn link_math(&self, module: &Module, names: &[String]) -> Result<()> {
        let library = self.build_math().context(
            "cannot build the `libm` crate, which the program's floating-point functions need",
        )?;
        let math = self.llvm.parse(Archive::parse(&library)?.program()?)?;
        // Under its C name, LLVM would turn a function's body into a call to itself.
        let exported = Vec::from_iter(names.iter().map(|name| format!("libm_{name}")));
        host::cut_out(&math, |name| exported.iter().any(|export| export == name))?;
        math.run_passes("default<O2>")?;
        for (export, name) in exported.iter().zip(names) {
            math.function(export).context("libm lacks a function")?.export_as(name);
        }
        module.link(math)
    }

    fn build_math(&self) -> Result<Vec<u8>> {
        let export = |(name, parameters, ty): (String, &str, &str)| {
            let arguments = parameters.replace(": T", "").replace(": i32", "");
            let parameters = parameters.replace('T', ty);
            format!(
                "#[unsafe(no_mangle)] fn libm_{name}({parameters}) -> {ty} {{ libm::{name}({arguments}) }}\n"
            )
        };
        let source = String::from_iter(math_functions().map(export));
        let bench = Bench::for_math(self.store)?;
        for (name, text) in [("Cargo.toml", MATH_MANIFEST), ("lib.rs", &source)] {
            // Cargo rebuilds by modification time.
            let path = bench.root().join(name);
            if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
                fs::write(path, text)?;
            }
        }
        let (mut cargo, target) = (self.rust.command("cargo"), bench.target());
        cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
        let flags =
            [&RUSTFLAGS.map(String::from)[..], &[mutanchor_sandbox::remap_cargo_home()?]].concat();
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        cargo.args(["rustc", "--target", self.host]).args(CARGO_ARGUMENTS);
        process::output(cargo.current_dir(bench.root()))?;
        Ok(fs::read(target.join(self.host).join("release/libmath.a"))?)
    }
}

/// Each function's C name, its parameters, and the type that `T` stands for.
fn math_functions() -> impl Iterator<Item = (String, &'static str, &'static str)> {
    MATH.into_iter().flat_map(|(parameters, names)| {
        names.iter().flat_map(move |name| {
            [(name.to_string(), parameters, "f64"), (format!("{name}f"), parameters, "f32")]
        })
    })
}

/// Whether LLVM's intrinsic of this name is the C function of this name.
pub fn is_math(name: &str) -> bool {
    MATH.iter().any(|(_, names)| names.contains(&name))
}
