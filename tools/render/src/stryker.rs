//! Stryker's mutation-testing-report format, which its viewer and dashboard read.

use std::collections::{BTreeMap, BTreeSet};

use mutanchor_languages::Language;
use mutanchor_records::{Outcome, Source, Verdict};
use serde_json::{Value, json};

use crate::{Report, Sources, by_file, survivor};

/// Stryker counts a timeout as caught, and has no word for an equivalent mutant. These keep our score.
fn status(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Killed => "Killed",
        Outcome::Survived | Outcome::Timeout => "Survived",
        Outcome::NoCoverage => "NoCoverage",
        Outcome::BuildFailed => "CompileError",
        Outcome::Equivalent | Outcome::Ignored => "Ignored",
    }
}

fn mutant(verdict @ Verdict { fault, evidence, .. }: &Verdict, lines: &[String]) -> Value {
    // Its viewer counts columns as JavaScript does.
    let line = lines.get(fault.line.saturating_sub(1)).map_or("", String::as_str);
    let column =
        line.chars().take(fault.column.saturating_sub(1)).map(char::len_utf16).sum::<usize>() + 1;
    let (end_line, end_column) = survivor::end(fault, column, |text| text.encode_utf16().count());
    let reason = match verdict.verdict.is_missed() {
        true => survivor::explanation(verdict),
        false => evidence.reason.clone().unwrap_or_default(),
    };
    json!({
        "id": verdict.mutant,
        "mutatorName": fault.operator,
        "description": fault.description,
        "replacement": fault.mutated,
        "location": { "start": { "line": fault.line, "column": column }, "end": { "line": end_line, "column": end_column } },
        "status": status(verdict.verdict),
        "statusReason": reason,
        "killedBy": Vec::from_iter(evidence.killer.iter().map(|killer| &killer.test)),
        "testsCompleted": evidence.tests_run,
    })
}

pub fn report(report: &Report, sources: &Sources) -> String {
    let files = by_file(report.scored()).into_iter().map(|(path, verdicts)| {
        let lines =
            Vec::from_iter(sources.lines(&verdicts).into_iter().map(Option::unwrap_or_default));
        let mutants = Vec::from_iter(verdicts.iter().map(|verdict| mutant(verdict, &lines)));
        let language = path
            .extension()
            .and_then(Language::of_extension)
            .map_or(Source::RUST, |known| known.name);
        (
            path,
            json!({ "language": language, "source": lines.join("\n") + "\n", "mutants": mutants }),
        )
    });
    let killers = report
        .verdicts
        .records
        .iter()
        .filter_map(|verdict| Some(&verdict.evidence.killer.as_ref()?.test));
    let tests =
        BTreeSet::from_iter(killers).into_iter().map(|test| json!({ "id": test, "name": test }));
    let document = json!({
        "schemaVersion": "2",
        "thresholds": { "high": 80, "low": 60 },
        "framework": { "name": "Mutanchor", "version": env!("CARGO_PKG_VERSION") },
        "config": { "madeBy": report.provenance() },
        "files": BTreeMap::from_iter(files),
        "testFiles": { "": { "tests": Vec::from_iter(tests) } },
    });
    format!("{document}\n")
}
