//! Marks the mutants that the user has suppressed, in comments or in the configuration.

mod comments;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use mutanchor_records::{Fault, Hash, Ignore, Patterns, Settings, Source};
use mutanchor_sandbox::progress;
use mutanchor_syntax::Module;

use crate::Loaded;
use crate::fault::squeezed;
use crate::spelling::require_operator;

/// Which mutants a suppression is for, whatever their operator.
enum Reach {
    /// Those that start or end on this line, and those in these bytes.
    Code {
        file: Utf8PathBuf,
        line: Option<usize>,
        bytes: Option<Range<usize>>,
    },
    Files(Vec<Utf8PathBuf>),
    Configured(Ignore, Patterns),
}

struct Suppression {
    /// Where it is written.
    origin: String,
    reach: Reach,
    operators: Vec<String>,
    reason: String,
}

pub struct Suppressions<'a> {
    /// Each with its project, and whether it has matched.
    all: Vec<(&'a Hash, Suppression, bool)>,
    /// Their places by file. Those of the configuration may be for any.
    by_file: HashMap<Option<Utf8PathBuf>, Vec<usize>>,
}

impl Reach {
    fn files(&self) -> Vec<Option<Utf8PathBuf>> {
        match self {
            Self::Code { file, .. } => vec![Some(file.clone())],
            Self::Files(files) => files.iter().cloned().map(Some).collect(),
            Self::Configured(..) => vec![None],
        }
    }

    /// The fault is in one of its files.
    fn includes(&self, fault: &Fault) -> bool {
        match self {
            Self::Code { line, bytes, .. } => {
                line.is_some_and(|line| line == fault.line || line == fault.end_line)
                    || bytes.as_ref().is_some_and(|bytes| bytes.contains(&fault.edits[0].start))
            }
            Self::Files(_) => true,
            Self::Configured(Ignore { files, instructions, code, .. }, patterns) => {
                // Code that other instructions run too still matters to those.
                let is_only_theirs = !fault.instructions.is_empty()
                    && fault.instructions.iter().all(|name| instructions.contains(name));
                (files.is_empty() || patterns.take(&fault.file))
                    && (instructions.is_empty() || is_only_theirs)
                    && squeezed(&fault.original).contains(&squeezed(code))
            }
        }
    }
}

impl<'a> Suppressions<'a> {
    pub fn of(programs: &'a [Loaded]) -> Result<Self> {
        let (mut all, mut read) = (Vec::new(), HashSet::new());
        for Loaded { source, project, crates, texts, .. } in programs {
            let mut own = Vec::new();
            for code in crates {
                let is_new =
                    |module: &&'a Module| read.insert((&source.project, module.file.path.as_str()));
                for module in code.modules.iter().filter(is_new) {
                    own.extend(comments::in_file(module, code)?);
                }
            }
            for (file, language) in texts {
                own.extend(comments::in_other_language(file, language)?);
            }
            if read.insert((&source.project, Settings::FILE)) {
                for (number, ignore) in (1..).zip(&project.settings.ignore) {
                    own.push(Suppression {
                        origin: format!("[[ignore]] number {number} of {}", Settings::FILE),
                        reach: Reach::Configured(ignore.clone(), Patterns::new(&ignore.files)?),
                        operators: ignore.operators.clone(),
                        reason: ignore.reason.clone(),
                    });
                }
            }
            all.extend(own.into_iter().map(|suppression| (&source.project, suppression, false)));
        }
        let mut by_file: HashMap<_, Vec<_>> = HashMap::new();
        for (place, (_, Suppression { origin, operators, reach, .. }, _)) in all.iter().enumerate()
        {
            reach.files().into_iter().for_each(|file| by_file.entry(file).or_default().push(place));
            for id in operators {
                require_operator(id).with_context(|| format!("cannot use {origin}"))?;
            }
        }
        Ok(Self { all, by_file })
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn apply(&mut self, fault: &mut Fault) {
        let files = [Some(fault.file.clone()), None];
        for place in files.iter().filter_map(|file| self.by_file.get(file)).flatten() {
            let (project, Suppression { reach, operators, reason, .. }, is_used) =
                &mut self.all[*place];
            if **project == fault.project
                && (operators.is_empty() || operators.contains(&fault.operator))
                && reach.includes(fault)
            {
                fault.ignored.get_or_insert_with(|| reason.clone());
                *is_used = true;
            }
        }
    }

    pub fn warn_of_unused(&self, sources: &[Source]) {
        let programs =
            Vec::from_iter(sources.iter().map(|source| format!("`{}`", source.program))).join(", ");
        for (_, Suppression { origin, .. }, _) in self.all.iter().filter(|(_, _, is_used)| !is_used)
        {
            progress::say(&format!("warning: {origin} matches no mutant of {programs}"));
        }
    }
}
