//! `doctor` and `build`: the project, unmutated.

use std::fs::File;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use mutanchor_build::ToolchainArgs;
use mutanchor_exec::ExecArgs;
use mutanchor_locate::{LocateArgs, Located, locate};
use mutanchor_sandbox::progress;
use mutanchor_toolchain::Compiler;

use crate::{Common, print, write};

pub fn doctor(common: &Common, program: &LocateArgs, args: &ToolchainArgs) -> Result<()> {
    let store = common.open()?;
    let located = locate(program, &[], &store)?;
    let mut obstacles = mutanchor_exec::obstacles(&located.project, &ExecArgs::default(), &store)?;
    let toolchain = (!located.project.programs.is_empty()).then(|| {
        let compiler = Compiler::new(&store, located.project.clone(), args.toolchain)?;
        compiler.check().map(|()| compiler.description())
    });
    let toolchain = toolchain
        .and_then(|found| found.map_err(|error| obstacles.push(format!("{error:#}"))).ok());
    print(&mutanchor_render::diagnosis(
        &located.sources,
        &located.project,
        toolchain.as_deref(),
        &obstacles,
    ))?;
    ensure!(obstacles.is_empty(), "a run would stop at what is in the way");
    Ok(())
}

pub fn build(common: &Common, program: &LocateArgs, args: &ToolchainArgs) -> Result<()> {
    let store = common.open()?;
    let Located { project, target, .. } = locate(program, &[], &store)?;
    ensure!(!project.programs.is_empty(), "--dirs has no program to build");
    let compiler = Compiler::for_deploy_directory(&store, project.clone(), args.toolchain)?;
    let task = progress::Task::start(&format!("Building for tests ({})", compiler.description()));
    let artifacts = compiler.original()?;
    drop(task);
    for (name, hash) in &artifacts.programs {
        let file_name = format!("{name}.so");
        write(&target.join("deploy").join(&file_name), store.get(hash)?)?;
        refresh_agave_outputs(&target, &file_name)?;
    }
    if project.needs_idl {
        for (path, file) in mutanchor_toolchain::idl_files(&store, &project, artifacts)? {
            write(&target.join(path.strip_prefix("target")?), store.get(&file.content)?)?;
        }
    }
    progress::say(&format!("Wrote {}", target.join("deploy")));
    Ok(())
}

/// Has the next `anchor build` replace the program `file_name` in `target/deploy`, even if no source has changed.
///
/// cargo-build-sbf copies its output there only if that is strictly newer.
fn refresh_agave_outputs(target: &Utf8Path, file_name: &str) -> Result<()> {
    // Some file systems round a modification time to two seconds.
    let modified = SystemTime::now() + Duration::from_secs(2);
    for entry in target.read_dir_utf8()?.flatten() {
        if !entry.file_name().ends_with("-solana-solana") {
            continue;
        }
        for directory in ["release", "release/deps"] {
            let output = entry.path().join(directory).join(file_name);
            if output.is_file() {
                File::open(&output)
                    .and_then(|file| file.set_modified(modified))
                    .with_context(|| format!("cannot set the modification time of {output}"))?;
            }
        }
    }
    Ok(())
}
