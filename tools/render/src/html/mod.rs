//! One self-contained page.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, HtmlEscape, Value, context};
use mutanchor_records::{Area, Outcome, Verdict};
use serde::Serialize;

use crate::{FINDINGS, Report, Sources, by_file, percent, survivor};

/// The mutants of one instruction and one kind of check.
#[derive(Clone, Copy, Default, Serialize)]
struct Cell {
    killed: usize,
    total: usize,
}

/// A sentence with its code marked up, and all of its text escaped.
fn sentence(text: &str) -> Value {
    let span = |(text, is_code)| match is_code {
        true => format!("<code>{}</code>", HtmlEscape(text)),
        false => HtmlEscape(text).to_string(),
    };
    Value::from_safe_string(survivor::spans(text).map(span).collect())
}

fn instructions(verdict: &Verdict) -> impl Iterator<Item = String> {
    verdict.fault.instructions.iter().map(|name| format!("{}::{name}", verdict.fault.program))
}

fn mutant(verdict @ Verdict { fault, evidence, .. }: &Verdict, file: usize) -> Value {
    let outcome = match (&evidence.killer, verdict.verdict.is_missed()) {
        (Some(killer), _) => format!("Killed by {}.", killer.test),
        (_, true) => survivor::reason(verdict),
        _ => evidence.reason.clone().unwrap_or_default(),
    };
    let missed = verdict.verdict.is_missed().then(|| context! { attack => sentence(&fault.attack), witness => survivor::proof(verdict).map(sentence), advice => sentence(&survivor::advice(verdict)) });
    context! {
        key => fault.short_key(), verdict => Serde(verdict.verdict), label => survivor::label(verdict).to_lowercase(),
        severity => Serde(fault.severity), standing => survivor::standing(verdict), area => Serde(fault.area), operator => &fault.operator,
        bug_class => &fault.bug_class, place => fault.place(), file, line => fault.line, edits => fault.edits.len(),
        instructions => Vec::from_iter(instructions(verdict)).join(" "), change => survivor::change(fault),
        outcome => sentence(&outcome), missed,
    }
}

fn grid(report: &Report, areas: &BTreeSet<Area>) -> Vec<Value> {
    let mut cells: BTreeMap<_, Cell> = BTreeMap::new();
    for verdict in report
        .verdicts
        .records
        .iter()
        .filter(|verdict| verdict.verdict == Outcome::Killed || verdict.verdict.is_missed())
    {
        for name in instructions(verdict) {
            let cell = cells.entry((name, verdict.fault.area)).or_default();
            cell.total += 1;
            cell.killed += usize::from(verdict.verdict == Outcome::Killed);
        }
    }
    let is_one_program =
        report.score.instructions.windows(2).all(|pair| pair[0].program == pair[1].program);
    let row = |row: &mutanchor_records::InstructionScore| {
        let id = format!("{}::{}", row.program, row.name);
        let cells = Vec::from_iter(
            areas.iter().map(|area| cells.get(&(id.clone(), *area)).copied().unwrap_or_default()),
        );
        context! { name => if is_one_program { &row.name } else { &id }, id, cells => Serde(cells), score => percent(row.totals.score) }
    };
    report.score.instructions.iter().map(row).collect()
}

/// Source has far too many lines for a template to take one at a time.
fn annotated(number: usize, verdicts: &[&Verdict], sources: &Sources) -> Value {
    let mut on_line: BTreeMap<_, Vec<_>> = BTreeMap::new();
    verdicts
        .iter()
        .for_each(|verdict| on_line.entry(verdict.fault.line).or_default().push(verdict));
    let mut html = String::new();
    for (line, text) in
        (1..).zip(sources.lines(verdicts)).filter_map(|(line, text)| Some((line, text?)))
    {
        let own = on_line.remove(&line).unwrap_or_default();
        let class = if own.iter().any(|verdict| verdict.verdict.is_missed()) {
            " class=missed"
        } else {
            ""
        };
        html += &format!("<div id=f{number}-{line} data-n={line}{class}>{}", HtmlEscape(&text));
        for Verdict { fault, verdict, .. } in own {
            html += &format!(
                " <a class=\"tag {verdict}\" href=#m-{}>{} {verdict}</a>",
                fault.short_key(),
                HtmlEscape(&fault.operator)
            );
        }
        html += "</div>";
    }
    Value::from_safe_string(html)
}

pub fn page(report: &Report, sources: &Sources) -> Result<String> {
    let (verdicts, by_file) =
        (Vec::from_iter(report.scored()), by_file(report.scored().chain(report.findings())));
    let numbers = BTreeMap::from_iter(by_file.keys().copied().zip(0..));
    let killed = report.scored().filter(|verdict| verdict.verdict == Outcome::Killed);
    let mutants = report
        .missed()
        .chain(report.left_out())
        .chain(killed)
        .map(|verdict| mutant(verdict, numbers[verdict.fault.file.as_path()]));
    let findings =
        report.findings().map(|verdict| mutant(verdict, numbers[verdict.fault.file.as_path()]));
    let files = by_file.iter().enumerate().map(|(number, (path, verdicts))| {
        let missed = verdicts.iter().filter(|verdict| verdict.verdict.is_missed()).count();
        context! { path => path.as_str(), missed, total => verdicts.len(), lines => annotated(number, verdicts, sources) }
    });
    let areas = BTreeSet::from_iter(verdicts.iter().map(|verdict| verdict.fault.area));
    let values = context! {
        title => report.title(), summary => report.summary(), score => percent(report.score.totals.score), gate => Serde(&report.score.gate),
        rows => grid(report, &areas), areas => Serde(&areas), mutants => Vec::from_iter(mutants), files => Vec::from_iter(files),
        findings => Vec::from_iter(findings), findings_title => FINDINGS, provenance => report.provenance(),
        style => Value::from_safe_string(include_str!("page.css").into()),
        script => Value::from_safe_string(include_str!("page.js").into()),
    };
    // The name's extension is what turns escaping on.
    Ok(Environment::new().render_named_str("page.html", include_str!("page.html"), values)? + "\n")
}
