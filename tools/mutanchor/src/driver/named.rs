//! The commands that take one mutant by its id.

use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8PathBuf;
use mutanchor_build::{BuildArgs, Strategy, ToolchainArgs};
use mutanchor_exec::ExecArgs;
use mutanchor_locate::{LocateArgs, locate};
use mutanchor_mutate::{MutateArgs, Set};
use mutanchor_records::{Fault, Hash, Mutant, Store, Verdict};
use mutanchor_sandbox::progress;

use super::report::{LAST_REPORT, read_report};
use crate::print;

/// One mutant, as a user names it.
#[derive(clap::Args)]
pub struct Named {
    /// The start of its `key`, which reports show, or of its `id`
    #[arg(value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    id: String,
    #[command(flatten)]
    program: LocateArgs,
    /// The report that has its verdict [default: target/mutanchor/report.json]
    #[arg(long, value_name = "FILE")]
    report: Option<Utf8PathBuf>,
}

impl Named {
    pub fn inspect(&self, store: &Store) -> Result<()> {
        match self.reported()? {
            Some(verdict) => show(&verdict, store),
            None => print(&mutanchor_render::inspection(&self.current(None, store)?, None, None)),
        }
    }

    pub fn reproduce(
        &self,
        toolchain: ToolchainArgs,
        exec: &ExecArgs,
        store: &Store,
    ) -> Result<()> {
        let fault = Fault { ignored: None, ..self.current(self.reported()?, store)? };
        let args = BuildArgs { toolchain, strategy: Strategy::Isolated };
        let builds = mutanchor_build::build(&Mutant::stamp(vec![fault]).into(), &args, store)?;
        let exec = &ExecArgs { fresh: true, ..exec.clone() };
        show(&mutanchor_exec::exec(&builds, exec, store)?.records[0], store)
    }

    fn reported(&self) -> Result<Option<Verdict>> {
        let usual = Some(Utf8PathBuf::from(LAST_REPORT)).filter(|path| path.exists());
        let Some(path) = self.report.clone().or(usual) else { return Ok(None) };
        only(&self.id, read_report(&path)?.verdicts.records, |verdict| {
            [&verdict.fault.key, &verdict.mutant]
        })
    }

    /// The mutant in the project as it is now. An `id` changes with any edit, so a report leads to its `key`.
    fn current(&self, reported: Option<Verdict>, store: &Store) -> Result<Fault> {
        let sources = locate(&self.program, &[], store)?.sources;
        let all = MutateArgs { set: Set::All, ..MutateArgs::default() };
        let mutants = mutanchor_mutate::mutate(&sources, &all, store)?.records;
        let found = match &reported {
            Some(verdict) => {
                mutants.into_iter().find(|mutant| mutant.fault.key == verdict.fault.key)
            }
            None => only(&self.id, mutants, |mutant| [&mutant.fault.key, &mutant.id])?,
        };
        match (found, reported) {
            (Some(mutant), _) => Ok(mutant.fault),
            (None, Some(verdict)) => {
                progress::say(
                    "note: no operator makes this mutant of the project as it is now, so the report's snapshot is used",
                );
                Ok(verdict.fault)
            }
            (None, None) => {
                bail!("no mutant starts with `{}`\n`mutanchor run --dry-run` lists them.", self.id)
            }
        }
    }
}

/// Which tests to write, and where.
#[derive(clap::Args)]
pub struct Suggest {
    /// The start of a mutant's `key` or `id` [default: all that have a witness]
    #[arg(value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    id: Option<String>,
    /// The report that has the witnesses
    #[arg(long, value_name = "FILE", default_value = LAST_REPORT)]
    report: Utf8PathBuf,
    /// Write them to this new file
    #[arg(short, long, value_name = "FILE")]
    output: Option<Utf8PathBuf>,
}

impl Suggest {
    pub fn run(&self, store: &Store) -> Result<()> {
        let mut verdicts = read_report(&self.report)?.verdicts.records;
        if let Some(id) = &self.id {
            let found = only(id, verdicts, |verdict| [&verdict.fault.key, &verdict.mutant])?;
            verdicts = vec![
                found
                    .with_context(|| format!("no mutant in {} starts with `{id}`", self.report))?,
            ];
        }
        let tests = mutanchor_prove::suggest(&verdicts, store)?;
        let Some(path) = &self.output else {
            progress::say(&format!("Save this as a file in {}", tests.directory));
            return print(&tests.text);
        };
        let written =
            File::create_new(path).and_then(|mut file| file.write_all(tests.text.as_bytes()));
        written.with_context(|| format!("cannot create {path}"))
    }
}

fn only<T>(id: &str, all: Vec<T>, names: impl Fn(&T) -> [&Hash; 2]) -> Result<Option<T>> {
    let is_it = |one: &T| names(one).iter().any(|hash| hash.as_str().starts_with(id));
    let mut found = Vec::from_iter(all.into_iter().filter(is_it));
    ensure!(found.len() < 2, "{} mutants start with `{id}`\nGive more of its digits.", found.len());
    Ok(found.pop())
}

fn show(verdict: &Verdict, store: &Store) -> Result<()> {
    let printed = verdict.evidence.output.as_ref().and_then(|output| store.get(&output.text).ok());
    let printed = printed.as_deref().map(String::from_utf8_lossy);
    print(&mutanchor_render::inspection(&verdict.fault, Some(verdict), printed.as_deref()))
}
