//! The render stage: reports, from verdicts and their score alone.

mod github;
mod html;
mod inspection;
mod json;
mod markdown;
mod overview;
mod priority;
mod recognition;
mod sarif;
mod sarif_rules;
mod sources;
mod stryker;
mod summary;
mod survivor;
mod terminal;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::Utf8Path;
use mutanchor_records::{Batch, Build, FORMAT_VERSION, Outcome, Score, Verdict, tool};

pub use crate::inspection::inspection;
pub use crate::overview::{diagnosis, program_map};
pub use crate::sources::Sources;
use crate::summary::percent;
pub use crate::terminal::mutant_list;

/// The heading of the findings in tests.
const FINDINGS: &str = "Tests that may not test what they claim";

/// A kind of report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Plain text
    #[default]
    Terminal,
    /// report.json
    Json,
    /// One page that requests nothing
    Html,
    /// dashboard.json: report.json without its stream
    Dashboard,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Stryker's mutation-testing-report format
    Stryker,
    /// For a pull request or a job summary
    Markdown,
    /// Workflow commands that annotate lines in GitHub Actions
    Github,
}

/// All that a report is made from.
pub struct Report {
    /// The verdicts.
    pub verdicts: Batch<Verdict>,
    /// Their score.
    pub score: Score,
}

impl Report {
    /// Reads back a report in the JSON format.
    pub fn from_json(text: &str) -> Result<Self> {
        json::read(text)
    }

    /// The report's text.
    pub fn render(&self, format: Format, sources: &Sources) -> Result<String> {
        match format {
            Format::Terminal => Ok(terminal::report(self)),
            Format::Json => json::write(self, true),
            Format::Dashboard => json::write(self, false),
            Format::Html => html::page(self, sources),
            Format::Sarif => Ok(sarif::render_log(self, sources)),
            Format::Stryker => Ok(stryker::report(self, sources)),
            Format::Markdown => Ok(markdown::summary(self)),
            Format::Github => Ok(github::render_annotations(self, sources)),
        }
    }

    /// The names of the programs.
    fn title(&self) -> String {
        let programs = BTreeSet::from_iter(
            self.verdicts.records.iter().map(|verdict| verdict.fault.program.as_str()),
        );
        Vec::from_iter(programs).join(", ")
    }

    fn toolchains(&self) -> String {
        let all = BTreeSet::from_iter(
            self.verdicts.records.iter().map(|verdict| verdict.toolchain.as_str()),
        );
        Some(Vec::from_iter(all).join(", "))
            .filter(|all| !all.is_empty())
            .unwrap_or(Build::NO_TOOLCHAIN.into())
    }

    /// What made the report.
    fn provenance(&self) -> String {
        format!("Mutanchor {}, format {FORMAT_VERSION}, toolchain {}", tool(), self.toolchains())
    }

    /// The verdicts on all but tests.
    fn scored(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts.records.iter().filter(|verdict| verdict.fault.subject.is_program())
    }

    /// The steps without which a test still passes.
    fn findings(&self) -> impl Iterator<Item = &Verdict> {
        let is_finding = |verdict: &&Verdict| {
            !verdict.fault.subject.is_program() && verdict.verdict == Outcome::Survived
        };
        self.verdicts.records.iter().filter(is_finding)
    }

    /// Those with a witness first, then the most severe. Among equals, those that nothing masks come first.
    fn missed(&self) -> impl Iterator<Item = &Verdict> {
        let mut missed =
            Vec::from_iter(self.scored().filter(|verdict| verdict.verdict.is_missed()));
        missed.sort_by_key(|verdict| {
            (
                verdict.evidence.witness.is_none(),
                Reverse(verdict.fault.severity),
                verdict.is_masked(),
            )
        });
        missed.into_iter()
    }

    /// The verdicts that do not count towards the score.
    fn left_out(&self) -> impl Iterator<Item = &Verdict> {
        let kinds = [Outcome::Equivalent, Outcome::Ignored, Outcome::BuildFailed];
        kinds
            .into_iter()
            .flat_map(|kind| self.scored().filter(move |verdict| verdict.verdict == kind))
    }
}

/// The verdicts of each file.
fn by_file<'a>(
    verdicts: impl Iterator<Item = &'a Verdict>,
) -> BTreeMap<&'a Utf8Path, Vec<&'a Verdict>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    verdicts
        .for_each(|verdict| files.entry(verdict.fault.file.as_path()).or_default().push(verdict));
    files
}
