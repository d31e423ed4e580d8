//! The compiler flags of a program, as `cargo build-sbf` has Cargo resolve them.
//!
//! It always sets the flags of its own target, so `[build] rustflags` never reach a program.

use std::env;

use anyhow::{Context, Result};
use camino::Utf8Path;
use cargo_config2::Flags;
use cargo_config2::de::Config;
use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use mutanchor_records::Arch;
use mutanchor_sandbox::Sandbox;

/// If set, Cargo takes no flags from anywhere else.
pub const ENCODED_VARIABLE: &str = "CARGO_ENCODED_RUSTFLAGS";

/// What `rustc --print cfg` has for every sBPF target of platform-tools.
const TARGET_CFGS: [&str; 8] = [
    r#"panic="abort""#,
    r#"target_arch="sbf""#,
    r#"target_endian="little""#,
    r#"target_env="""#,
    r#"target_family="solana""#,
    r#"target_os="solana""#,
    r#"target_pointer_width="64""#,
    r#"target_vendor="solana""#,
];
const V3_CFG: &str = r#"target_feature="static-syscalls""#;
const PROCESSOR_OPTIONS: [&str; 2] = ["target-cpu=", "target-feature="];

/// The flags of `CARGO_ENCODED_RUSTFLAGS`, or else of `RUSTFLAGS`.
pub fn get_environment_flags() -> Vec<String> {
    match env::var(ENCODED_VARIABLE) {
        Ok(encoded) => encoded.split_terminator('\x1f').map(String::from).collect(),
        Err(_) => split_variable("RUSTFLAGS"),
    }
}

/// Those, and the flags of each `[target]` table that applies to `arch`, in Cargo's order.
pub fn resolve_target_flags(workspace: &Utf8Path, arch: Arch) -> Result<Vec<String>> {
    if env::var_os(ENCODED_VARIABLE).is_some() {
        return Ok(get_environment_flags());
    }
    let (triple, arch_cfg) = match arch {
        Arch::V0 => ("sbpf-solana-solana", None),
        Arch::V3 => ("sbpfv3-solana-solana", Some(V3_CFG)),
    };
    let cfgs = TARGET_CFGS.into_iter().chain(arch_cfg).map(str::parse);
    let cfgs = cfgs.collect::<Result<Vec<Cfg>, _>>()?;
    let config = Config::load_with_cwd(workspace).context("cannot read Cargo's configuration")?;
    let get_table_flags = |is_selected: &dyn Fn(&str) -> bool| {
        let tables = config.target.iter().filter(|(key, _)| is_selected(key));
        let flags = tables.flat_map(|(_, table)| &table.rustflags).flat_map(|list| &list.flags);
        Vec::from_iter(flags.map(|flag| flag.val.clone()))
    };
    let variable = format!("CARGO_TARGET_{}_RUSTFLAGS", triple.to_uppercase().replace('-', "_"));
    Ok([
        get_table_flags(&|key| key == triple),
        get_environment_flags(),
        split_variable(&variable),
        get_table_flags(&|key| CfgExpr::matches_key(key, &cfgs)),
    ]
    .concat())
}

fn split_variable(name: &str) -> Vec<String> {
    Flags::from_space_separated(&env::var(name).unwrap_or_default()).flags
}

/// `flags` less those that select a processor or its features, for a compiler whose target is the host.
pub fn remove_processor_flags(flags: Vec<String>) -> Vec<String> {
    let mut kept_flags: Vec<String> = Vec::new();
    for flag in flags {
        let option =
            flag.trim_start_matches("-C").trim_start_matches("--codegen=").replace('_', "-");
        if !PROCESSOR_OPTIONS.iter().any(|prefix| option.starts_with(prefix)) {
            kept_flags.push(flag);
        } else if !flag.starts_with('-') {
            // The `-C` or `--codegen` before it.
            kept_flags.pop();
        }
    }
    kept_flags
}

/// `flags`, and those that keep this machine's paths out of a program and lints from failing a mutant.
pub fn complete_flags(mut flags: Vec<String>, bench: &Sandbox) -> Result<Vec<String>> {
    flags.push("--cap-lints=allow".into());
    flags.push(mutanchor_sandbox::remap_cargo_home()?);
    flags.push(format!("--remap-path-prefix={}=/build", bench.root()));
    Ok(flags)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn processor_flags_are_removed_in_each_spelling() {
        let line = "-Ctarget-cpu=native --cfg a -C target-cpu=znver3 --codegen target_feature=+avx \
            --codegen=target-cpu=v3 -C opt-level=2";
        let flags = remove_processor_flags(Flags::from_space_separated(line).flags);
        assert_eq!(flags.join(" "), "--cfg a -C opt-level=2");
    }

    #[test]
    fn only_target_tables_that_apply_to_the_arch_give_flags() {
        let directory = tempfile::tempdir().unwrap();
        let workspace = Utf8Path::from_path(directory.path()).unwrap();
        let config = r#"
            build.rustflags = ["--cfg=table_build"]
            target.sbpf-solana-solana.rustflags = ["--cfg=table_v0"]
            target.sbpfv3-solana-solana.rustflags = "--cfg=table_v3"
            target.x86_64-unknown-linux-gnu.rustflags = ["--cfg=table_host"]
            target.'cfg(unix)'.rustflags = ["--cfg=table_unix"]
            target.'cfg(target_feature = "static-syscalls")'.rustflags = ["--cfg=table_static"]
            target.'cfg(target_os = "solana")'.rustflags = ["--cfg=table_solana"]"#;
        fs::create_dir(workspace.join(".cargo")).unwrap();
        fs::write(workspace.join(".cargo/config.toml"), config).unwrap();
        let list_tables = |arch| {
            let flags = resolve_target_flags(workspace, arch).unwrap();
            Vec::from_iter(flags.iter().filter_map(|flag| flag.strip_prefix("--cfg=table_")))
                .join(" ")
        };
        assert_eq!(list_tables(Arch::V0), "v0 solana");
        assert_eq!(list_tables(Arch::V3), "v3 static solana");
    }
}
