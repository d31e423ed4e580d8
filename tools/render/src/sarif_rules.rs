//! SARIF rules. GitHub reads an alert's security severity from its rule, so results share a rule
//! only if they have the same operator, category and severity.

use std::collections::{BTreeMap, BTreeSet};

use mutanchor_records::{Severity, Verdict};
use serde_json::{Value, json};

use crate::priority::{Category, get_effective_severity};
use crate::{FINDINGS, Report};

/// GitHub allows 1,024 characters in `shortDescription` and `fullDescription`.
const MAX_DESCRIPTION_BYTES: usize = 1024;

const COMMAND_HELP: &str = "The alert's message ends with the mutant's key. `mutanchor inspect KEY` \
    shows the diff and the evidence, and `mutanchor reproduce KEY` runs the current tests against the mutant.";

/// Escapes square brackets, which form a link in a SARIF message.
pub fn escape_text(text: &str) -> String {
    text.replace('[', "\\[").replace(']', "\\]")
}

/// The SARIF `level` for `severity`.
pub fn get_level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    }
}

/// A score in the range that GitHub displays as `severity`.
fn get_security_score(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low => "2.0",
    }
}

/// GitHub's `problem.severity`, which ranks the alerts of a rule that is not about security.
fn get_problem_severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Low => "recommendation",
        _ => get_level(severity),
    }
}

/// `text`, escaped and truncated to `MAX_DESCRIPTION_BYTES`.
fn format_description(text: &str) -> Value {
    let mut text = escape_text(text);
    if text.len() > MAX_DESCRIPTION_BYTES {
        text.truncate(text.floor_char_boundary(MAX_DESCRIPTION_BYTES - '…'.len_utf8()));
        text.push('…');
    }
    json!({ "text": text })
}

/// The fixed text of a category's rules.
struct RuleText {
    title: &'static str,
    description: &'static str,
    advice: &'static str,
}

impl RuleText {
    fn from_category(category: Category) -> Self {
        match category {
            Category::Program => Self {
                title: "The tests would miss this bug",
                description: "Mutanchor made a mutant, a copy of the program with one deliberate bug, \
                    and no test failed. This is a gap in the tests: the program itself does not have the bug.",
                advice: "Add the test that the alert's message describes. A witness is a sequence of \
                    transactions that exploits the mutant; if the message has one, `mutanchor suggest KEY` writes the test.",
            },
            Category::Masked => Self {
                title: "The tests would miss this bug, but another check probably masks it",
                description: "Mutanchor made a mutant, a copy of the program with one deliberate bug, \
                    and no test failed. It is masked: another check probably rejects the same calls, \
                    or a test accepts any error. Its severity is therefore low.",
                advice: "Add a test that expects this check's exact error, or remove one of the two checks.",
            },
            Category::Client => Self {
                title: "The tests would miss this bug in client code",
                description: "Mutanchor made a mutant, a copy of the client code with one deliberate bug, \
                    and no test failed. This is a gap in the tests: the code itself does not have the bug.",
                advice: "Add the test that the alert's message describes.",
            },
            Category::Test => Self {
                title: FINDINGS,
                description: "Mutanchor made a mutant, a copy of a test with one step removed, \
                    and the test still passed. It may pass for a reason other than the one it claims.",
                advice: "Make the test expect the exact error or result that the step leads to, \
                    or remove the step if nothing needs it.",
            },
        }
    }
}

struct Rule<'a> {
    operator: &'a str,
    category: Category,
    severity: Severity,
    bug_classes: BTreeSet<&'a str>,
}

impl Rule<'_> {
    fn to_json(&self, id: &str) -> Value {
        let RuleText { title, description, advice } = RuleText::from_category(self.category);
        let bug_classes = Vec::from_iter(self.bug_classes.iter().copied()).join(", ");
        let help = format!("{description}\n\n{advice}\n\n{COMMAND_HELP}");
        let properties = match self.category {
            Category::Program | Category::Masked => json!({
                "security-severity": get_security_score(self.severity),
                "tags": ["security", "mutation-testing"],
            }),
            Category::Client | Category::Test => json!({
                "problem.severity": get_problem_severity(self.severity),
                "tags": ["mutation-testing"],
            }),
        };
        json!({
            "id": id,
            "shortDescription": format_description(&format!("{title}: {bug_classes}")),
            "fullDescription":
                format_description(&format!("{description} Operator: {} ({bug_classes}).", self.operator)),
            "help": { "text": help, "markdown": help },
            "defaultConfiguration": { "level": get_level(self.severity) },
            "properties": properties,
        })
    }
}

/// The rules that a run's results refer to.
pub struct RuleTable<'a> {
    /// Each operator's most frequent severity, whose rule id has no severity suffix.
    default_severities: BTreeMap<&'a str, Severity>,
    rules: BTreeMap<String, Rule<'a>>,
}

impl<'a> RuleTable<'a> {
    pub fn new(report: &'a Report) -> Self {
        // Killed mutants count too, so that a new test does not rename the rules of other results.
        let mut severity_counts: BTreeMap<&str, BTreeMap<Severity, usize>> = BTreeMap::new();
        for Verdict { fault, .. } in &report.verdicts.records {
            *severity_counts
                .entry(&fault.operator)
                .or_default()
                .entry(fault.severity)
                .or_default() += 1;
        }
        let default_severities = severity_counts.into_iter().filter_map(|(operator, counts)| {
            let (severity, _) =
                counts.into_iter().max_by_key(|&(severity, count)| (count, severity))?;
            Some((operator, severity))
        });
        Self { default_severities: default_severities.collect(), rules: BTreeMap::new() }
    }

    /// Adds the rule for `verdict`, which must be in the report given to `new`, and returns its id.
    pub fn register_result(&mut self, verdict: &'a Verdict) -> String {
        let operator = verdict.fault.operator.as_str();
        let category = Category::from_verdict(verdict);
        let severity = get_effective_severity(verdict);
        let mut id = match category {
            // Tests have operators of their own.
            Category::Program | Category::Test => operator.to_owned(),
            Category::Masked => format!("{operator}/masked"),
            Category::Client => format!("{operator}/client"),
        };
        if category != Category::Masked && severity != self.default_severities[operator] {
            id = format!("{id}/{severity}");
        }
        let rule = self.rules.entry(id.clone()).or_insert_with(|| Rule {
            operator,
            category,
            severity,
            bug_classes: BTreeSet::new(),
        });
        rule.bug_classes.insert(&verdict.fault.bug_class);
        id
    }

    /// The `reportingDescriptor` objects, sorted by id.
    pub fn to_json(&self) -> Value {
        self.rules.iter().map(|(id, rule)| rule.to_json(id)).collect()
    }
}
