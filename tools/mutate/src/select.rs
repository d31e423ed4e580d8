//! Which of all faults a run takes.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use mutanchor_records::{Exit, Fault, Hash, Patterns, Shard, Store};

use crate::changes::{self, Touched};
use crate::spelling::{require_known, require_operator};
use crate::{Loaded, OPERATORS, Set};

/// Which mutants to make. Each flag that takes a list may be repeated.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct MutateArgs {
    /// Which set of operators to use
    #[arg(long, value_enum, default_value_t)]
    pub set: Set,
    /// Use only these operators, of either set; separate ids with commas
    #[arg(long, value_name = "OPERATOR", value_delimiter = ',', value_parser = require_operator)]
    pub operator: Vec<String>,
    /// Leave out these operators
    #[arg(long, value_name = "OPERATOR", value_delimiter = ',', value_parser = require_operator)]
    pub skip: Vec<String>,
    /// Mutate only files that match, as in .gitignore
    #[arg(short, long, value_name = "GLOB")]
    pub file: Vec<String>,
    /// Do not mutate files that match
    #[arg(short, long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Mutate only code that these instructions run
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub instruction: Vec<String>,
    /// Mutate only lines that this unified diff touches
    #[arg(long, value_name = "FILE", conflicts_with = "since")]
    pub in_diff: Option<Utf8PathBuf>,
    /// Mutate only what has changed since the branch left this git commit, uncommitted changes included
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// Keep only the most severe mutant of each line
    #[arg(long)]
    pub one_per_line: bool,
    /// Keep only this many mutants, drawn at random
    #[arg(long, value_name = "N")]
    pub sample: Option<NonZeroUsize>,
    /// Which sample to draw
    #[arg(long, value_name = "S", default_value_t, requires = "sample")]
    pub seed: u64,
    /// Keep only the Kth of N equal parts; mutanchor-score joins them
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Also write each mutant here, as a patch for `git apply`
    #[arg(long, value_name = "DIR")]
    pub output_dir: Option<Utf8PathBuf>,
}

pub enum Selection {
    Faults(Vec<Fault>),
    /// Why there are none.
    Empty(String),
}

impl Selection {
    fn keep(&mut self, reason: &str, is_kept: impl FnMut(&Fault) -> bool) {
        if let Self::Faults(faults) = self {
            faults.retain(is_kept);
            if faults.is_empty() {
                *self = Self::Empty(reason.into());
            }
        }
    }
}

impl MutateArgs {
    fn operators(&self) -> impl Iterator<Item = crate::Operator> {
        OPERATORS.into_iter().filter(|operator| match self.operator.is_empty() {
            true => self.set == Set::All || self.set == operator.set,
            false => self.operator.iter().any(|id| id == operator.id),
        })
    }

    pub(crate) fn wants_general(&self) -> bool {
        self.operators().any(|operator| operator.set == Set::General)
    }

    pub(crate) fn select(
        &self,
        all: Vec<Fault>,
        programs: &[Loaded],
        store: &Store,
    ) -> Result<Selection> {
        self.check_names(programs).map_err(|error| Exit::Usage.because(format!("{error:#}")))?;
        let touched = match (&self.in_diff, &self.since) {
            (Some(diff), _) => Some(changes::in_diff(diff, programs, store)?),
            (_, Some(commit)) => Some(changes::since(commit, programs, store)?),
            _ => None::<Touched>,
        };
        let (files, excluded) = (Patterns::new(&self.file)?, Patterns::new(&self.exclude)?);
        let edits_any = |fault: &Fault, patterns: &Patterns| {
            fault.edits.iter().any(|edit| patterns.take(&edit.file))
        };
        let operators = HashSet::<_>::from_iter(self.operators().map(|operator| operator.id));

        let mut selection = Selection::Faults(all);
        // Tests and client code have only one set each.
        let outside =
            programs.iter().map(|program| program.source).filter(|source| !source.is_anchor());
        let takes_all = |fault: &Fault| {
            self.operator.is_empty()
                && outside.clone().any(|source| source.project == fault.project)
        };
        selection.keep("no operator applies to the code that is not excluded", |fault| {
            takes_all(fault) || operators.contains(fault.operator.as_str())
        });
        selection
            .keep("--skip left out every mutant", |fault| !self.skip.contains(&fault.operator));
        selection.keep("--exclude left out every mutant", |fault| !edits_any(fault, &excluded));
        selection.keep("the files of --file have no mutant", |fault| {
            self.file.is_empty() || files.take(&fault.file)
        });
        selection.keep("the instructions of --instruction have no mutant", |fault| {
            self.instruction.is_empty()
                || fault.instructions.iter().any(|name| self.instruction.contains(name))
        });
        selection.keep("the change touches nothing that can be mutated", |fault| {
            touched.as_ref().is_none_or(|touched| touched.includes(fault))
        });
        if let Selection::Faults(faults) = &mut selection {
            self.thin(faults);
        }
        Ok(selection)
    }

    /// A misspelt name would select nothing, and so pass a gate.
    fn check_names(&self, programs: &[Loaded]) -> Result<()> {
        let instructions = || programs.iter().flat_map(|program| &program.source.instructions);
        for name in &self.instruction {
            require_known(
                "instruction",
                name,
                instructions().map(|instruction| instruction.name.as_str()),
            )?;
        }
        Patterns::new(&self.exclude)?;
        for pattern in self.file.iter().filter(|pattern| !pattern.starts_with('!')) {
            let matcher = Patterns::new(std::slice::from_ref(pattern))?;
            let mut files = programs.iter().flat_map(Loaded::files).map(|file| &file.path);
            ensure!(
                files.any(|file| matcher.take(file)),
                "--file {pattern} matches no source file that is mutated\nPaths start at the Cargo workspace root."
            );
        }
        Ok(())
    }

    fn thin(&self, faults: &mut Vec<Fault>) {
        if self.one_per_line {
            let worth = |fault: &Fault| {
                (
                    fault.ignored.is_none(),
                    fault.equivalent.is_none(),
                    fault.masked_by.is_none(),
                    fault.severity,
                )
            };
            let mut best: BTreeMap<_, &Fault> = BTreeMap::new();
            for fault in faults.iter() {
                let known = best.entry((&fault.project, &fault.file, fault.line)).or_insert(fault);
                if worth(fault) > worth(known) {
                    *known = fault;
                }
            }
            let kept = HashSet::<_>::from_iter(best.into_values().map(|fault| fault.key.clone()));
            faults.retain(|fault| kept.contains(&fault.key));
        }
        if let Some(size) = self.sample {
            // By key, so that an edit elsewhere leaves the sample much as it was.
            let draws = faults.iter().map(|fault| Hash::of(&(self.seed, &fault.key)));
            let mut order = Vec::from_iter(draws.zip(0_usize..));
            order.sort();
            let drawn = HashSet::<_>::from_iter(order.iter().take(size.get()).map(|(_, at)| at));
            let mut places = 0..;
            faults.retain(|_| places.next().is_some_and(|place| drawn.contains(&place)));
        }
    }
}
