//! Judges a mutant that nothing has compiled: its file is rewritten for each run of the tests.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use mutanchor_languages::{CANARY_WORDS, Language};
use mutanchor_records::{Edit, Fault, secrets};

use crate::baseline::Passing;
use crate::judge::{self, Finding, Findings};
use crate::rig::Rig;
use crate::run::Run;

const RUST_REJECTION: &str = "error: could not compile";

/// A run that many mutants need: of one test, perhaps with a canary, perhaps narrowed to a title.
type Shared = (String, Option<Edit>, Option<String>);

#[derive(Default)]
pub struct Editor {
    /// Whether each passed without a word from a canary.
    quiet: Mutex<HashMap<Shared, bool>>,
}

impl Editor {
    /// No test has run on a mutant whose canary fails none.
    pub fn judge(&self, rig: &Rig, tests: &[Passing], fault: &Fault) -> Result<Findings> {
        let is_own =
            |passing: &&Passing| !rig.setup.command.is_empty() || passing.test.source == fault.file;
        let Some(passing) = tests.iter().find(is_own) else { return Ok(Findings::default()) };
        let mutated = self.with_edits(rig, fault, &fault.edits)?;
        let is_unreached = |only| match &fault.canary {
            Some(canary) => self.is_quiet(rig, passing, fault, Some(canary), only),
            None => Ok(false),
        };
        // One canary serves a whole file of client code, so it may save many runs.
        if fault.subject.is_program() && is_unreached(None)? {
            return Ok(Findings::default());
        }
        // A test may need those before it, or go by another title when it runs. Then they all run.
        for only in fault.test.last().map(String::as_str).into_iter().map(Some).chain([None]) {
            if only.is_some() && !self.is_quiet(rig, passing, fault, None, only)? {
                continue;
            }
            let rejection = |run: &Run| {
                let mut streams = [&run.stdout, &run.stderr].into_iter();
                let is_rejected = run.failed() && streams.any(|text| shows_rejection(fault, text));
                let output = || [run.stderr.as_str(), &run.stdout].join("\n");
                is_rejected.then(|| Finding::Rejected(cause(fault, &output())))
            };
            let on_mutant = || rig.run_edited(&passing.test, Some((&fault.file, &mutated)), only);
            let on_original = || rig.run_edited(&passing.test, None, only);
            let examined =
                judge::examine(&rig.setup.flaky, passing, on_mutant, on_original, rejection)?;
            if !matches!(examined.0, Finding::Passed) || !is_unreached(only)? {
                return Ok(Findings::of(vec![examined]));
            }
        }
        Ok(Findings::default())
    }

    fn with_edits(&self, rig: &Rig, fault: &Fault, edits: &[Edit]) -> Result<String> {
        ensure!(
            edits.iter().all(|edit| edit.file == fault.file),
            "the mutant at {} edits more than one file",
            fault.place()
        );
        let text = rig.setup.tree.read(&rig.setup.store, &fault.file)?;
        Edit::apply(&text, 0..text.len(), edits)
            .with_context(|| format!("a mutant's edits do not fit {}", fault.file))
    }

    fn is_quiet(
        &self,
        rig: &Rig,
        passing: &Passing,
        fault: &Fault,
        canary: Option<&Edit>,
        only: Option<&str>,
    ) -> Result<bool> {
        let key = (passing.test.to_string(), canary.cloned(), only.map(String::from));
        if let Some(is_quiet) = self.quiet.lock().unwrap().get(&key) {
            return Ok(*is_quiet);
        }
        let text = self.with_edits(rig, fault, &Vec::from_iter(canary.cloned()))?;
        let run = rig.run_edited(&passing.test, Some((&fault.file, &text)), only)?;
        // A canary that a caught error hides may still have been printed.
        let has_spoken = [&run.stdout, &run.stderr].iter().any(|text| text.contains(CANARY_WORDS));
        Ok(*self.quiet.lock().unwrap().entry(key).or_insert(run.passed() && !has_spoken))
    }
}

fn shows_rejection(fault: &Fault, output: &str) -> bool {
    match Language::of_extension(fault.file.extension().unwrap_or_default()) {
        Some(language) => language.is_rejection(output),
        None => output.contains(RUST_REJECTION),
    }
}

/// The line of a compiler's output that names the file, or else the first.
fn cause(fault: &Fault, output: &str) -> String {
    let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_cause = |line: &&str| {
        line.starts_with("error") || line.contains(fault.file.file_name().unwrap_or_default())
    };
    secrets::redact(lines().find(is_cause).or(lines().next()).unwrap_or_default())
        .chars()
        .take(300)
        .collect()
}
