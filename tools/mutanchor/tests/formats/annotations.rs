//! `--format github`, under the runner's limit of 10 annotations per level and step.

use std::collections::HashMap;

use serde_json::json;

use crate::fixture::{Fixture, repeat_severity};
use crate::scored;

/// The commands that the runner turns into annotations.
fn select_shown_commands(output: &str) -> Vec<&str> {
    let mut level_counts: HashMap<&str, usize> = HashMap::new();
    let commands = output.lines().filter(|line| !line.starts_with("::debug::"));
    Vec::from_iter(commands.filter(|command| {
        let count = level_counts.entry(command.split_once(' ').unwrap().0).or_default();
        *count += 1;
        *count <= 10
    }))
}

/// The `line` property of each command that has one.
fn parse_line_numbers<'a>(commands: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    let parse = |command: &str| command.split_once(",line=")?.1.split_once(',')?.0.parse().ok();
    commands.into_iter().filter_map(parse).collect()
}

#[test]
fn special_characters_are_escaped_so_each_annotation_is_one_line() {
    let (project, stream) = scored(7);
    let output = project.pipe(&stream, "mutanchor-render --format github");
    assert!(
        output.starts_with("::warning file=programs/vault/src/instructions/close.rs,line=9,"),
        "{output}"
    );
    assert_eq!(output.lines().count(), 4, "{output}");
    assert!(output.contains("100%25%0A::error::é"), "{output}");
}

#[test]
fn over_the_limit_the_worst_results_are_shown_and_the_rest_are_counted_and_logged() {
    let overrides = [
        vec![json!({ "severity": "critical", "masked_by": "Another check." }); 5],
        repeat_severity("medium", 10),
        repeat_severity("high", 15),
        repeat_severity("critical", 12),
    ];
    let output = Fixture::new().render("github", &overrides.concat()).success();
    let shown = select_shown_commands(&output);
    let critical_lines = 31..=42;
    assert_eq!(parse_line_numbers(shown.clone()), Vec::from_iter(critical_lines.chain(16..=22)));
    for expected in ["23 more results", "worst 19 of 42", "step's log", "report.html"] {
        assert!(shown[0].contains(expected), "{expected:?} is not in {}", shown[0]);
    }
    assert!(shown[11].starts_with("::notice ") && shown[11].contains("title=SURVIVED (critical)"));

    let mut logged_lines = parse_line_numbers(output.lines());
    assert_eq!(logged_lines[37..], [1, 2, 3, 4, 5], "masked mutants must be last");
    logged_lines.sort_unstable();
    assert_eq!(logged_lines, Vec::from_iter(1..=42));
    assert!(output.contains("::programs/vault/src/instructions/close.rs:5: "), "{output}");
}

#[test]
fn the_overflow_notice_appears_only_if_a_result_is_not_shown() {
    let fixture = Fixture::new();
    for (high_count, low_count, expected_hidden_count) in
        [(20, 0, 0), (21, 0, 2), (0, 10, 0), (0, 11, 2), (3, 10, 0), (3, 11, 2), (12, 8, 0)]
    {
        let overrides = [repeat_severity("low", low_count), repeat_severity("high", high_count)];
        let output = fixture.render("github", &overrides.concat()).success();
        let shown = select_shown_commands(&output);
        let hidden_count = high_count + low_count - parse_line_numbers(shown.clone()).len();
        assert_eq!(hidden_count, expected_hidden_count, "{output}");
        assert_eq!(output.contains("not annotated"), hidden_count > 0, "{output}");
        assert_eq!(shown[0].contains(" 2 more results"), hidden_count > 0, "{output}");
        assert!(
            !output.lines().any(|line| line.starts_with("::warning") && line.contains("(low)"))
        );
    }
}
