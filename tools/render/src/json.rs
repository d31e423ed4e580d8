//! report.json: a summary for dashboards, and the stream from which any report can be made again.

use std::env;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use mutanchor_records::{FORMAT_VERSION, Line, Verdict, stream, tool};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Report, survivor};

pub fn write(report: &Report, with_stream: bool) -> Result<String> {
    let (score, totals) = (&report.score, &report.score.totals);
    let instructions = score.instructions.iter().map(|row| {
        let totals = &row.totals;
        json!({ "program": row.program, "name": row.name, "killed": totals.killed, "survived": totals.missed(), "total": totals.total, "score": totals.score })
    });
    let survivors = report.missed().map(|verdict| {
        let fault = &verdict.fault;
        json!({
            "id": verdict.mutant,
            "key": fault.key,
            "verdict": verdict.verdict,
            "severity": fault.severity,
            "masked": verdict.is_masked(),
            "operator": fault.operator,
            "bug_class": fault.bug_class,
            "file": fault.file,
            "line": fault.line,
            "instructions": fault.instructions,
            "original": fault.original,
            "mutated": fault.mutated,
            "diff": fault.diff,
            "exploit": fault.attack,
            "witness": survivor::proof(verdict),
            "reason": survivor::reason(verdict),
            "missing_test": survivor::advice(verdict),
        })
    });
    let mut document = json!({
        "program": report.title(),
        "generatedAt": humantime::format_rfc3339_seconds(generated_at()?).to_string(),
        "tool": tool(),
        "formatVersion": FORMAT_VERSION,
        "toolchain": report.toolchains(),
        "totalMutants": totals.total,
        "killed": totals.killed,
        "survived": totals.survived,
        "noCoverage": totals.no_coverage,
        "timeout": totals.timeout,
        "buildFailed": totals.build_failed,
        "equivalent": totals.equivalent,
        "ignored": totals.ignored,
        "mutationScore": totals.score,
        "partial": score.partial,
        "gate": score.gate,
    });
    document["instructions"] = instructions.collect();
    document["survivors"] = survivors.collect();
    if report.score.tests.is_some() {
        let findings = report.findings().map(|Verdict { mutant, fault, .. }| {
            json!({ "id": mutant, "key": fault.key, "operator": fault.operator, "file": fault.file, "line": fault.line, "test": fault.test, "removed": fault.original })
        });
        document["testFindings"] = findings.collect();
    }
    let summary = format!("{document:#}");
    if !with_stream {
        return Ok(summary + "\n");
    }
    // One line for each record, as in a stream. They are most of the report, so they are not made a `Value` first.
    let empty = report.verdicts.empty.iter().map(|empty| serde_json::to_string(&Line::from(empty)));
    let verdicts =
        report.verdicts.records.iter().map(|verdict| serde_json::to_string(&Line::from(verdict)));
    let lines: Vec<_> = empty
        .chain(verdicts)
        .chain([serde_json::to_string(&Line::from(score))])
        .collect::<Result<_, _>>()?;
    Ok(format!(
        "{},\n  \"stream\": [\n    {}\n  ]\n}}\n",
        summary.strip_suffix("\n}").unwrap_or(&summary),
        lines.join(",\n    ")
    ))
}

pub fn read(text: &str) -> Result<Report> {
    #[derive(Deserialize)]
    struct Document {
        stream: Vec<Value>,
    }
    let document: Document = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let lines: String = document.stream.iter().map(|line| format!("{line}\n")).collect();
    let (verdicts, score) = stream::read_scored(lines.as_bytes()).context("in its `stream`")?;
    Ok(Report { verdicts, score })
}

fn generated_at() -> Result<SystemTime> {
    let Ok(seconds) = env::var("SOURCE_DATE_EPOCH") else { return Ok(SystemTime::now()) };
    let seconds: u32 = seconds.parse().context("SOURCE_DATE_EPOCH is not a number of seconds")?;
    Ok(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into()))
}
