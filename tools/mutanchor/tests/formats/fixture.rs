//! Verdict records with chosen severities and categories, for the SARIF and annotation tests.

use mutanchor_records::Hash;
use serde_json::{Value, json};

use crate::support::{Output, Project, as_judged, lines};

/// The vault demo, and a verdict on one of its mutants.
pub struct Fixture {
    pub project: Project,
    template: Value,
}

impl Fixture {
    pub fn new() -> Self {
        let project = Project::demo("vault");
        let template = as_judged(project.mutants().swap_remove(0), "survived");
        Self { project, template }
    }

    /// Renders one surviving mutant for each of `overrides`, an object of fields to replace.
    /// Its line is its index plus 1, and its operator is `guard_drop` by default.
    pub fn render(&self, format: &str, overrides: &[Value]) -> Output {
        let verdicts = Vec::from_iter(overrides.iter().enumerate().map(|(index, fields)| {
            let mut verdict = self.template.clone();
            verdict["operator"] = json!("guard_drop");
            verdict["key"] = json!(Hash::of(&index));
            verdict["mutant"] = json!(Hash::of(&index));
            verdict["line"] = json!(index + 1);
            verdict["end_line"] = json!(index + 1);
            verdict["position"]["index"] = json!(index);
            verdict["position"]["total"] = json!(overrides.len());
            verdict.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
            verdict
        }));
        let stream = self.project.pipe(&lines(&verdicts), "mutanchor-score");
        self.project.feed(&format!("mutanchor-render --format {format}"), &stream)
    }
}

/// `count` overrides that set `severity`.
pub fn repeat_severity(severity: &str, count: usize) -> Vec<Value> {
    vec![json!({ "severity": severity }); count]
}
