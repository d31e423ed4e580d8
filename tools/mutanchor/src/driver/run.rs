//! `run` and `ci`: every stage in turn.

use std::fs;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_build::BuildArgs;
use mutanchor_exec::ExecArgs;
use mutanchor_locate::{LocateArgs, Located, locate};
use mutanchor_mutate::MutateArgs;
use mutanchor_prove::ProveArgs;
use mutanchor_render::{Format, Report, Sources};
use mutanchor_sandbox::progress;
use mutanchor_score::{GateArgs, Inventory};

use super::report::check_replaceable;
use crate::{Common, conclude, print, write};

const REPORTS: [(&str, Format); 6] = [
    ("report.json", Format::Json),
    ("dashboard.json", Format::Dashboard),
    ("report.html", Format::Html),
    ("report.md", Format::Markdown),
    ("report.sarif", Format::Sarif),
    ("stryker.json", Format::Stryker),
];

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    program: LocateArgs,
    /// Where to write the reports
    #[arg(short, long, value_name = "DIR", default_value = "target/mutanchor")]
    out: Utf8PathBuf,
    #[command(flatten)]
    mutate: MutateArgs,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    exec: ExecArgs,
    #[command(flatten)]
    prove: ProveArgs,
}

/// What earlier runs wrote, which must not change this one's snapshot.
fn earlier_outputs(args: &RunArgs, gate: &GateArgs) -> Vec<Utf8PathBuf> {
    let patches = args
        .mutate
        .output_dir
        .iter()
        .flat_map(|directory| directory.read_dir_utf8())
        .flatten()
        .flatten();
    let patches =
        patches.map(|entry| entry.into_path()).filter(|path| path.extension() == Some("patch"));
    let is_out_empty = args.out.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    let files = REPORTS
        .iter()
        .map(|(name, _)| args.out.join(name))
        .chain(is_out_empty.then(|| args.out.clone()))
        .chain(patches)
        .chain(gate.baseline.clone());
    files.filter_map(|path| path.canonicalize_utf8().ok()).collect()
}

/// So that a run that fails leaves no earlier score that looks current. A foreign file is an error.
fn remove_earlier_reports(output_directory: &Utf8Path) -> Result<()> {
    let reports = REPORTS.map(|(name, format)| (output_directory.join(name), format));
    reports.iter().try_for_each(|(path, format)| check_replaceable(path, *format, "--out"))?;
    for (path, _) in reports.iter().filter(|(path, _)| path.is_file()) {
        // A link stays, and the new report is written through it.
        path.canonicalize()
            .and_then(fs::remove_file)
            .with_context(|| format!("cannot remove {path}"))?;
    }
    Ok(())
}

pub fn run(common: &Common, args: &RunArgs, dry_run: bool, gate: &GateArgs) -> Result<()> {
    let (store, out, mut inventory) = (common.open()?, &args.out, None);
    gate.check()?;
    if !dry_run {
        remove_earlier_reports(out)?;
    }
    let Located { sources, project, .. } =
        locate(&args.program, &earlier_outputs(args, gate), &store)?;
    let mutants = mutanchor_mutate::mutate_and_list(&sources, &args.mutate, &store, |all| {
        let programs = sources.iter().map(|source| source.program.clone());
        inventory = gate.baseline.as_ref().map(|_| Inventory::of(all).with_programs(programs));
    })?;
    if dry_run {
        return print(&mutanchor_render::mutant_list(&mutants));
    }
    if !mutants.records.is_empty() {
        mutanchor_exec::require_runnable(&project, &args.exec, &store)?;
    }
    fs::create_dir_all(out).with_context(|| format!("cannot create {out}"))?;
    let builds = mutanchor_build::build(&mutants, &args.build, &store)?;
    let mut verdicts = mutanchor_exec::exec(&builds, &args.exec, &store)?;
    mutanchor_prove::prove(&mut verdicts, &args.prove, args.exec.jobs, &store);
    // The other shards are elsewhere.
    let gate = &GateArgs { partial: gate.partial || args.mutate.shard.is_some(), ..gate.clone() };
    let report =
        Report { score: mutanchor_score::score(&verdicts, gate, inventory.as_ref())?, verdicts };
    let sources = Sources::new(&report, Some(store.clone()), None);
    print(&report.render(Format::Terminal, &sources)?)?;
    for (name, format) in REPORTS {
        write(&out.join(name), report.render(format, &sources)?)?;
    }
    progress::say(&format!("Wrote {}, and other formats beside it", out.join("report.html")));
    common.trim(&store)?;
    conclude(&report.score)
}
