//! The totals, in words.

use std::collections::BTreeSet;

use crate::Report;

impl Report {
    /// The totals in a sentence or two.
    pub(crate) fn summary(&self) -> String {
        let Some(tests) = &self.score.tests else {
            return self.score_summary() + &self.shortfall();
        };
        let tried = tests.killed + tests.survived + tests.timeout;
        let untried = Some(tests.total - tried).filter(|count| *count > 0);
        let untried = untried.map(|count| format!(" Not run, not compiling or ignored: {count}."));
        let score = (self.score.totals.total > 0).then(|| self.score_summary() + " ");
        let [score, untried] = [score, untried].map(Option::unwrap_or_default);
        format!(
            "{score}Tests pass without {} of {tried} steps.{untried}{}",
            tests.survived,
            self.shortfall()
        )
    }

    fn shortfall(&self) -> String {
        match self.score.missing {
            0 => String::new(),
            missing => format!(" PARTIAL: the input lacks {missing} of the selected mutants."),
        }
    }

    fn score_summary(&self) -> String {
        let totals = &self.score.totals;
        if totals.total == 0 {
            let reasons =
                BTreeSet::from_iter(self.verdicts.empty.iter().map(|empty| empty.reason.as_str()));
            return format!(
                "There are no mutants, and so no score: {}.",
                Vec::from_iter(reasons).join("; ")
            );
        }
        let counts = [
            (totals.killed, "killed"),
            (totals.survived, "survived"),
            (totals.no_coverage, "without coverage"),
            (totals.timeout, "timed out"),
            (totals.build_failed, "failed to build"),
            (totals.equivalent, "equivalent"),
            (totals.ignored, "ignored"),
        ];
        let counts = Vec::from_iter(
            counts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, name)| format!("{count} {name}")),
        )
        .join(", ");
        let score =
            totals.score.map_or("No score".into(), |_| format!("Score {}", percent(totals.score)));
        format!("{score}: {counts}.")
    }
}

/// Rounded down, so that only a perfect score reads 100%.
pub fn percent(score: Option<f64>) -> String {
    score.map_or("-".into(), |score| format!("{:.1}%", (score * 1000.0 + 1e-9).floor() / 10.0))
}
