//! Each stage as a tool of its own.

use std::num::NonZeroUsize;

use anyhow::Result;
use camino::Utf8PathBuf;
use mutanchor_records::{StoreArgs, stream};
use mutanchor_render::{Format, Report, Sources};

use crate::{Common, conclude, emit, input, print};

/// Snapshots an Anchor workspace, and writes a `source` line for each program
#[derive(clap::Parser)]
#[command(name = "mutanchor-locate", version)]
pub struct Locate {
    #[command(flatten)]
    locate: mutanchor_locate::LocateArgs,
    #[command(flatten)]
    common: Common,
}

impl Locate {
    /// Runs the stage.
    pub fn run(self) -> Result<()> {
        emit(&mutanchor_locate::locate(&self.locate, &[], &self.common.open()?)?.sources.into())
    }
}

/// Reads `source` lines, and writes a `mutant` line for each fault
#[derive(clap::Parser)]
#[command(name = "mutanchor-mutate", version)]
pub struct Mutate {
    #[command(flatten)]
    mutate: mutanchor_mutate::MutateArgs,
    #[command(flatten)]
    common: Common,
}

impl Mutate {
    /// Runs the stage.
    pub fn run(self) -> Result<()> {
        let sources = stream::read(input()?)?;
        emit(&mutanchor_mutate::mutate(&sources.records, &self.mutate, &self.common.open()?)?)
    }
}

/// Reads `mutant` and `draft` lines, makes each runnable, and writes `build` lines
#[derive(clap::Parser)]
#[command(name = "mutanchor-build", version)]
pub struct Build {
    #[command(flatten)]
    build: mutanchor_build::BuildArgs,
    #[command(flatten)]
    common: Common,
}

impl Build {
    /// Runs the stage.
    pub fn run(self) -> Result<()> {
        let ((mut mutants, drafts), store) =
            (stream::read_with_drafts(input()?)?, self.common.open()?);
        mutants.records.extend(mutanchor_build::complete_drafts(drafts, &store)?);
        emit(&mutanchor_build::build(&mutants, &self.build, &store)?)
    }
}

/// Reads `build` lines, runs the project's tests on each, and writes `verdict` lines
#[derive(clap::Parser)]
#[command(name = "mutanchor-exec", version)]
pub struct Exec {
    #[command(flatten)]
    exec: mutanchor_exec::ExecArgs,
    #[command(flatten)]
    common: Common,
}

impl Exec {
    /// Runs the stage.
    pub fn run(self) -> Result<()> {
        let (builds, store) = (stream::read(input()?)?, self.common.open()?);
        emit(&mutanchor_exec::exec(&builds, &self.exec, &store)?)?;
        self.common.trim(&store)
    }
}

/// Reads `verdict` lines, and writes them with a witness for each missed mutant that it can exploit
#[derive(clap::Parser)]
#[command(name = "mutanchor-prove", version)]
pub struct Prove {
    #[command(flatten)]
    prove: mutanchor_prove::ProveArgs,
    /// How many mutants to work on at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    common: Common,
}

impl Prove {
    /// Runs the stage.
    pub fn run(self) -> Result<()> {
        let mut verdicts = stream::read_verdicts(input()?)?;
        mutanchor_prove::prove(&mut verdicts, &self.prove, self.jobs, &self.common.open()?);
        emit(&verdicts)
    }
}

/// Reads `verdict` lines, and writes them, then their `score`
#[derive(clap::Parser)]
#[command(name = "mutanchor-score", version)]
pub struct Score {
    #[command(flatten)]
    gate: mutanchor_score::GateArgs,
}

impl Score {
    /// Runs the stage.
    pub fn run(self) -> Result<()> {
        let verdicts = stream::read_verdicts(input()?)?;
        let score = mutanchor_score::score(&verdicts, &self.gate, None)?;
        emit(&verdicts)?;
        emit(&vec![score.clone()].into())?;
        conclude(&score)
    }
}

/// Which report to print.
#[derive(clap::Args)]
pub(crate) struct RenderArgs {
    /// The kind of report
    #[arg(short, long, value_enum, default_value_t)]
    pub format: Format,
    /// The Cargo workspace's place in its repository, for SARIF and annotations [default: as the store knows it]
    #[arg(long, value_name = "DIR")]
    pub path_prefix: Option<Utf8PathBuf>,
}

/// Reads what mutanchor-score writes, and prints a report
#[derive(clap::Parser)]
#[command(name = "mutanchor-render", version)]
pub struct Render {
    #[command(flatten)]
    render: RenderArgs,
    #[command(flatten)]
    store: StoreArgs,
}

impl Render {
    /// Runs the stage.
    pub fn run(self) -> Result<()> {
        let (verdicts, score) = stream::read_scored(input()?)?;
        let report = Report { verdicts, score };
        let sources = Sources::new(&report, self.store.existing(), self.render.path_prefix);
        print(&report.render(self.render.format, &sources)?)
    }
}
