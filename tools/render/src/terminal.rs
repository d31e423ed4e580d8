//! Plain text, for a terminal or a log.

use mutanchor_records::{Batch, Fault, Mutant, make_printable};

use crate::{FINDINGS, Report, percent, survivor};

const WIDTH: usize = 100;

pub fn report(report: &Report) -> String {
    let mut lines = vec![report.provenance(), String::new()];
    for verdict in report.missed() {
        let (label, weight) = (survivor::label(verdict), survivor::weight(verdict));
        lines.push(format!("{label} {}  [{weight}]", heading(&verdict.fault)));
        lines.extend(change(&verdict.fault));
        lines.extend(wrapped(&verdict.fault.attack));
        lines.extend(
            survivor::proof(verdict)
                .into_iter()
                .flat_map(|proof| wrapped(&format!("Witness: {proof}"))),
        );
        lines.extend(wrapped(&format!(
            "{} {}",
            survivor::reason(verdict),
            survivor::advice(verdict)
        )));
        lines.push(String::new());
    }
    for verdict in report.left_out() {
        lines.push(format!("{} {}", survivor::label(verdict), heading(&verdict.fault)));
        lines.extend(verdict.evidence.reason.iter().flat_map(|reason| wrapped(reason)));
        lines.push(String::new());
    }
    lines.extend(report.findings().take(1).flat_map(|_| [format!("{FINDINGS}:"), String::new()]));
    for verdict in report.findings() {
        lines.push(format!("{} {}", survivor::label(verdict), heading(&verdict.fault)));
        lines.extend(change(&verdict.fault).filter(|line| line.starts_with("  -")));
        lines.extend(wrapped(&survivor::explanation(verdict)).into_iter().chain([String::new()]));
    }
    let rows = Vec::from_iter(
        report
            .score
            .instructions
            .iter()
            .map(|row| (format!("{}::{}", row.program, row.name), &row.totals)),
    );
    if let Some(width) =
        rows.iter().map(|(name, _)| name.chars().count().max("instruction".len())).max()
    {
        lines.push(format!("{:width$}  killed  missed   score", "instruction"));
        lines.extend(rows.iter().map(|(name, totals)| {
            format!(
                "{name:width$}  {:6}  {:6}  {:>6}",
                totals.killed,
                totals.missed(),
                percent(totals.score)
            )
        }));
        lines.push(String::new());
    }
    lines.push(report.summary());
    joined(lines)
}

/// What `run --dry-run` prints.
pub fn mutant_list(mutants: &Batch<Mutant>) -> String {
    let mut lines = Vec::new();
    for mutant in &mutants.records {
        lines.push(heading(&mutant.fault));
        lines.extend(change(&mutant.fault));
        lines.extend(mutant.fault.ignored.iter().map(|reason| format!("  ignored: {reason}")));
    }
    lines.push(match mutants.empty.first() {
        Some(empty) => format!("There are no mutants: {}.", empty.reason),
        None => format!("Mutants: {}. None was built or tested.", mutants.records.len()),
    });
    joined(lines)
}

pub fn heading(fault: &Fault) -> String {
    let instructions = match &fault.instructions[..] {
        [] if fault.canary.is_some() || !fault.subject.is_program() => {
            return format!("{}  {}  {}", fault.place(), fault.operator, fault.short_key());
        }
        [] => "no instruction".into(),
        [first, second, others @ ..] if others.len() > 1 => {
            format!("{first}, {second} and {} more", others.len())
        }
        few => few.join(", "),
    };
    format!("{}  {}  ({instructions})  {}", fault.place(), fault.operator, fault.short_key())
}

fn change(fault: &Fault) -> impl Iterator<Item = String> {
    let others = (fault.edits.len() > 1).then(|| format!("(one of {} edits)", fault.edits.len()));
    survivor::change(fault).into_iter().chain(others).map(|line| format!("  {line}"))
}

pub fn wrapped(text: &str) -> Vec<String> {
    let options = textwrap::Options::new(WIDTH)
        .initial_indent("  ")
        .subsequent_indent("  ")
        .break_words(false);
    textwrap::wrap(text.trim(), options)
        .into_iter()
        .filter(|line| !line.trim().is_empty())
        .map(String::from)
        .collect()
}

pub fn joined(lines: Vec<String>) -> String {
    lines.iter().map(|line| make_printable(&line.replace('\n', " ")) + "\n").collect()
}
