//! SARIF 2.1.0 for GitHub code scanning, with a result for each missed mutant and each finding in a test.

use std::collections::HashMap;
use std::io::{Write, stderr};

use mutanchor_records::{Fault, Verdict};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::priority::{get_effective_severity, rank_results};
use crate::sarif_rules::{RuleTable, escape_text, get_level};
use crate::{Report, Sources, survivor};

const SCHEMA_URI: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// GitHub rejects a run with more results, or more rules. Every rule has a result, so this limits both.
const MAX_RESULTS: usize = 25_000;
/// GitHub keeps this many of a run's results, by severity.
const MAX_DISPLAYED_RESULTS: usize = 5_000;

const PATH_ESCAPE_SET: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn build_location(fault: &Fault, sources: &Sources) -> Value {
    let (end_line, end_column) = survivor::end(fault, fault.column, |text| text.chars().count());
    let uri = utf8_percent_encode(sources.path(&fault.file).as_str(), PATH_ESCAPE_SET).to_string();
    let region = json!({
        "startLine": fault.line, "startColumn": fault.column, "endLine": end_line, "endColumn": end_column,
        "snippet": { "text": fault.original },
    });
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
}

/// Computes `primaryLocationLineHash`, the only fingerprint that GitHub reads.
///
/// It has the format of CodeQL's, `HASH:OCCURRENCE`, but hashes the mutant's key instead of the line's text.
/// The key differs between the mutants of a line, and does not depend on the line number or on adjacent code.
#[derive(Default)]
struct Fingerprinter<'a> {
    occurrence_counts: HashMap<&'a str, usize>,
}

impl<'a> Fingerprinter<'a> {
    fn compute_line_hash(&mut self, fault: &'a Fault) -> String {
        let hash = &fault.key.as_str()[..16];
        let occurrence = self.occurrence_counts.entry(hash).or_default();
        *occurrence += 1;
        format!("{hash}:{occurrence}")
    }
}

fn format_message(verdict: &Verdict) -> String {
    escape_text(&format!(
        "{} {} Key: {}",
        verdict.fault.description,
        survivor::explanation(verdict),
        verdict.fault.short_key()
    ))
}

/// A warning if GitHub will not show all of `result_count` results.
fn check_result_count(result_count: usize) -> Option<String> {
    if result_count <= MAX_DISPLAYED_RESULTS {
        return None;
    }
    let mut warning = format!(
        "GitHub code scanning shows only the {MAX_DISPLAYED_RESULTS} most severe of these {result_count} SARIF results."
    );
    if result_count > MAX_RESULTS {
        let omitted_count = result_count - MAX_RESULTS;
        warning += &format!(
            " It rejects more than {MAX_RESULTS}, so the file omits the {omitted_count} with the lowest priority."
        );
    }
    Some(
        warning
            + " report.json has them all. To see them all on GitHub, upload each --shard with its own category.",
    )
}

/// The SARIF log. A warning about GitHub's limits goes both into it and to standard error.
pub fn render_log(report: &Report, sources: &Sources) -> String {
    let verdicts = rank_results(report);
    let mut rules = RuleTable::new(report);
    let mut fingerprinter = Fingerprinter::default();
    let results = Vec::from_iter(verdicts.iter().take(MAX_RESULTS).map(|verdict| {
        let fault = &verdict.fault;
        json!({
            "ruleId": rules.register_result(verdict),
            "level": get_level(get_effective_severity(verdict)),
            "message": { "text": format_message(verdict) },
            "locations": [build_location(fault, sources)],
            "partialFingerprints": {
                "primaryLocationLineHash": fingerprinter.compute_line_hash(fault),
                "mutanchorKey/v1": fault.key,
            },
            "properties": { "verdict": verdict.verdict, "instructions": fault.instructions },
        })
    }));
    let driver = json!({
        "name": "Mutanchor",
        "fullName": report.provenance(),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.to_json(),
    });
    let mut run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results });
    if let Some(warning) = check_result_count(verdicts.len()) {
        // A closed standard error must not prevent the report.
        let _ = writeln!(stderr(), "warning: {warning}");
        run["invocations"] = json!([{
            "executionSuccessful": true,
            "toolExecutionNotifications": [{ "level": "warning", "message": { "text": warning } }],
        }]);
    }
    format!("{}\n", json!({ "$schema": SCHEMA_URI, "version": "2.1.0", "runs": [run] }))
}
