//! Markdown, for a pull request or a job summary.

use mutanchor_records::Verdict;

use crate::{FINDINGS, Report, percent, survivor};

/// A comment on GitHub may have 65,536 characters. Each list gets a part of that.
const LIST_BYTES: usize = 10_000;
const SURVIVORS_BYTES: usize = 30_000;

/// Text that renders as it is, and mentions no one.
fn plain(text: &str) -> String {
    let escape = |mark: char| match mark {
        '@' | '#' => format!("\\{mark}\u{200b}"),
        '.' | ',' | '%' | '\'' => mark.into(),
        _ if mark.is_ascii_punctuation() => format!("\\{mark}"),
        _ if mark.is_control() => " ".into(),
        _ => mark.into(),
    };
    text.chars().map(escape).collect()
}

fn sentence(text: &str) -> String {
    let span = |(text, is_code): (&str, bool)| match is_code {
        true => format!("`{}`", text.replace(char::is_control, " ")),
        false => plain(text),
    };
    survivor::spans(text).map(span).collect()
}

/// As many entries as fit, and the number of the rest.
fn limited(mut entries: impl Iterator<Item = String>, bytes: usize) -> String {
    let mut text = String::new();
    while let Some(entry) = entries.next() {
        if text.len() + entry.len() > bytes {
            return text
                + &format!("\nAnd {} more, which the full report has.\n", entries.count() + 1);
        }
        text += &entry;
    }
    text
}

fn missed(verdict @ Verdict { fault, .. }: &Verdict) -> String {
    let change = survivor::change(fault)
        .join("\n")
        .replace(|mark: char| mark.is_control() && !"\n\t".contains(mark), " ");
    let fence =
        "`".repeat(change.split(|mark| mark != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let (weight, class, place) =
        (survivor::weight(verdict), plain(&fault.bug_class), plain(&fault.place()));
    let explanation = sentence(&survivor::explanation(verdict));
    format!(
        "\n**{weight}**: {class}, at {place} (`{}`)\n\n{fence}diff\n{change}\n{fence}\n\n{explanation}\n",
        fault.short_key()
    )
}

fn folded(title: &str, body: String) -> String {
    format!("\n<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

pub fn summary(report: &Report) -> String {
    let title = Some(plain(&report.title()))
        .filter(|title| !title.is_empty())
        .map(|title| format!(": {title}"));
    let mut text =
        format!("## Mutanchor{}\n\n{}\n", title.unwrap_or_default(), plain(&report.summary()));
    if let Some(gate) = &report.score.gate {
        text +=
            if gate.passed { "\n**The gate passed.**\n\n" } else { "\n**The gate failed.**\n\n" };
        text += &limited(
            gate.reasons.iter().chain(&gate.notes).map(|line| format!("- {}\n", plain(line))),
            LIST_BYTES,
        );
    }
    if !report.score.instructions.is_empty() {
        let rows = report.score.instructions.iter().map(|row| {
            let (name, totals) = (plain(&format!("{}::{}", row.program, row.name)), &row.totals);
            format!(
                "| {name} | {} | {} | {} |\n",
                totals.killed,
                totals.missed(),
                percent(totals.score)
            )
        });
        let header = "| Instruction | Killed | Missed | Score |\n|---|--:|--:|--:|\n".to_owned();
        text += &folded("Instructions", header + &limited(rows, LIST_BYTES));
    }
    if report.missed().next().is_some() {
        text += "\n### Bugs that the tests would miss\n";
        text += &limited(report.missed().map(missed), SURVIVORS_BYTES);
    }
    if report.findings().next().is_some() {
        text += &format!("\n### {FINDINGS}\n");
        text += &limited(report.findings().map(missed), LIST_BYTES);
    }
    if report.left_out().next().is_some() {
        let entries = report.left_out().map(|Verdict { fault, verdict, evidence, .. }| {
            format!(
                "- {} at {}: {}\n",
                plain(&verdict.to_string()),
                plain(&fault.place()),
                sentence(evidence.reason.as_deref().unwrap_or_default())
            )
        });
        text += &folded("Left out of the score", limited(entries, LIST_BYTES));
    }
    text + &format!("\n{}\n", plain(&report.provenance()))
}
