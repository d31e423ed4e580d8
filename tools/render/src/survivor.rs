//! The words for a mutant that the tests miss.

use mutanchor_records::{Fault, Outcome, Subject, Trace, Verdict};

fn tests(count: usize, one: &str, many: &str) -> String {
    if count == 1 { format!("1 test {one}") } else { format!("{count} tests {many}") }
}

/// What the tests do at the mutant's place.
pub fn reason(verdict: &Verdict) -> String {
    let (fault, evidence) = (&verdict.fault, &verdict.evidence);
    let observed = match (verdict.verdict, evidence.trace, verdict.passes_after_failing()) {
        (Outcome::Survived, ..) if !fault.subject.is_program() => return String::new(),
        (Outcome::NoCoverage, ..) => return "No test runs this code.".into(),
        (Outcome::Timeout, ..) => {
            return format!("{}.", evidence.reason.as_deref().unwrap_or("A test did not finish"));
        }
        (_, _, fired @ 1..) => {
            let example =
                evidence.output.as_ref().map(|output| format!(", such as {}", output.test));
            format!(
                "This check fails in {}{}. Another check masks it, or the test accepts any error.",
                tests(fired, "that passes without it", "that pass without it"),
                example.unwrap_or_default()
            )
        }
        (_, Some(Trace { reached, triggered: Some(0), untraced }), _) if reached > 0 => {
            let (place, event) = if fault.is_check() {
                ("check", "makes it fail")
            } else {
                ("code", "hits its limit")
            };
            let others = match untraced {
                0 => String::new(),
                _ => format!(
                    " {} too.",
                    tests(untraced, "that has no trace passes", "that have no trace pass")
                ),
            };
            format!(
                "{} this {place}, and none {event}.{others}",
                tests(reached, "reaches", "reach")
            )
        }
        (_, Some(Trace { reached: reached @ 1.., .. }), _) => {
            format!(
                "{} with the fault.",
                tests(reached, "runs this code, and passes", "run this code, and pass")
            )
        }
        _ => "Every test passes with the fault.".into(),
    };
    let words = [
        Some(&observed),
        fault.masked_by.as_ref().filter(|_| evidence.witness.is_none()),
        evidence.refusal.as_ref(),
        evidence.reason.as_ref(),
    ];
    Vec::from_iter(words.into_iter().flatten().map(String::as_str)).join(" ")
}

/// The transactions that exploit it, if any were found.
pub fn proof(verdict: &Verdict) -> Option<&str> {
    Some(&verdict.evidence.witness.as_ref()?.summary)
}

/// What to do about it.
pub fn advice(verdict: &Verdict) -> String {
    let missing_test = &verdict.fault.missing_test;
    if verdict.evidence.witness.is_some() {
        format!("{missing_test} `mutanchor suggest {}` writes one.", verdict.fault.short_key())
    } else if verdict.passes_after_failing() > 0 {
        "Have that test expect this check's own error. If another check gives the same one, break this check alone, or remove one of the two.".into()
    } else if verdict.is_masked() && verdict.fault.is_check() {
        format!("Only a test of the exact error is likely to tell them apart. {missing_test}")
    } else {
        missing_test.clone()
    }
}

/// The first edit, as lines that start with `-` or `+`.
pub fn change(fault: &Fault) -> Vec<String> {
    let lines = |sign: char, text: &str| {
        Vec::from_iter(text.trim().lines().map(|line| format!("{sign} {}", line.trim())))
    };
    [lines('-', &fault.original), lines('+', &fault.mutated)].concat()
}

/// What follows a severity or a verdict.
pub fn standing(verdict: &Verdict) -> &'static str {
    match verdict.evidence.witness {
        Some(_) => ", proven",
        None if verdict.is_masked() => ", masked",
        None => "",
    }
}

/// Such as `critical` or `high, masked`.
pub fn weight(verdict: &Verdict) -> String {
    format!("{}{}", verdict.fault.severity, standing(verdict))
}

/// Such as `SURVIVED` or `NO COVERAGE`.
pub fn label(verdict: &Verdict) -> String {
    match (verdict.fault.subject, verdict.verdict) {
        (Subject::Tests, Outcome::Survived) => "STILL PASSES".into(),
        (_, outcome) => outcome.to_string().to_uppercase().replace('_', " "),
    }
}

/// A sentence in parts, each with whether it is code.
pub fn spans(sentence: &str) -> impl Iterator<Item = (&str, bool)> {
    sentence.split('`').zip([false, true].into_iter().cycle()).filter(|(text, _)| !text.is_empty())
}

/// Why it matters, what the tests do, and what to do.
pub fn explanation(verdict: &Verdict) -> String {
    let proof = proof(verdict).map(|proof| format!(" Witness: {proof}")).unwrap_or_default();
    let parts = [verdict.fault.attack.clone() + &proof, reason(verdict), advice(verdict)];
    Vec::from_iter(parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty())).join(" ")
}

/// The line and column, from 1, just past the replaced text. `units` measures text as a format counts columns.
pub fn end(fault: &Fault, start: usize, units: fn(&str) -> usize) -> (usize, usize) {
    match fault.original.rsplit_once('\n') {
        Some((_, last)) => (fault.end_line, units(last) + 1),
        None => (fault.line, start + units(&fault.original)),
    }
}
