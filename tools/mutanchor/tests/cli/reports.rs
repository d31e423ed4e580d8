use serde_json::{Value, json};

use crate::support::{Project, as_judged, finish, lines, records};

/// A whole selection of the vault's first mutants, with these verdicts.
fn verdicts(project: &Project, outcomes: &[&str]) -> Vec<Value> {
    let verdict = |(record, outcome): (Value, &&str)| {
        let mut record = as_judged(record, outcome);
        record["position"]["total"] = outcomes.len().into();
        record
    };
    project.mutants().into_iter().zip(outcomes).map(verdict).collect()
}

const ONE_OF_EACH: [&str; 7] =
    ["killed", "survived", "no_coverage", "timeout", "build_failed", "equivalent", "ignored"];

fn score(project: &Project, verdicts: &[Value]) -> Value {
    records(&project.pipe(&lines(verdicts), "mutanchor-score")).pop().unwrap()
}

#[test]
fn the_score_is_caught_over_caught_and_missed() {
    let project = Project::demo("vault");
    let all = score(&project, &verdicts(&project, &ONE_OF_EACH));
    assert_eq!(
        (&all["score"], &all["total"], &all["partial"]),
        (&json!(0.25), &json!(7), &json!(false))
    );
    assert_eq!(score(&project, &verdicts(&project, &["build_failed"])).get("score"), None);
}

#[test]
fn the_gate_counts_every_missed_verdict_and_still_writes_the_score() {
    let project = Project::demo("vault");
    let input = lines(&verdicts(&project, &ONE_OF_EACH));
    let gate = |flags: &str| project.feed(&format!("mutanchor-score {flags}"), &input);
    gate("--max-survivors 3").success();
    gate("--max-survivors 2 --survivors-only").success();
    gate("--min-score 25%").success();
    let failed = gate("--max-survivors 2");
    assert_eq!(failed.status, Some(3));
    assert_eq!(records(&failed.stdout)[7]["gate"]["passed"], false);
}

#[test]
fn a_cut_stream_is_partial_and_passes_no_gate_unasked() {
    let project = Project::demo("vault");
    let cut = lines(&verdicts(&project, &["killed"; 3])[..2]);
    assert!(
        project
            .pipe(&cut, "mutanchor-score | mutanchor-render")
            .contains("PARTIAL: the input lacks 1")
    );
    assert_eq!(score(&project, &records(&cut))["partial"], true);
    assert_eq!(project.feed("mutanchor-score --max-survivors 9", &cut).status, Some(3));
    project.feed("mutanchor-score --max-survivors 0 --partial", &cut).success();
    project.feed("mutanchor-score", &cut.repeat(2)).refuses(1, &["has two verdicts"]);
    for (field, wrong) in [("index", 3), ("total", 4)] {
        let mut changed = records(&cut);
        changed[1]["position"][field] = wrong.into();
        project
            .feed("mutanchor-score", &lines(&changed))
            .refuses(1, &["does not fit its selection"]);
    }
}

#[test]
fn the_steps_of_tests_are_counted_apart_from_the_score() {
    let project = Project::demo("vault");
    let mut verdicts = verdicts(&project, &["killed", "survived"]);
    assert_eq!(score(&project, &verdicts).get("tests"), None);
    verdicts[1]["subject"] = "tests".into();
    let report = project.pipe(&lines(&verdicts), "mutanchor-score | mutanchor-render");
    assert!(
        report.ends_with("Score 100.0%: 1 killed. Tests pass without 1 of 1 steps.\n"),
        "{report}"
    );
}

#[test]
fn render_refuses_verdicts_that_are_not_those_of_the_score() {
    let project = Project::demo("vault");
    let scored = records(
        &project.pipe(&lines(&verdicts(&project, &["survived", "killed"])), "mutanchor-score"),
    );
    project.feed("mutanchor-render", &lines(&scored[..2])).refuses(1, &["ends without a score"]);
    project
        .feed("mutanchor-render", &lines(&scored[1..]))
        .refuses(1, &["counts 2 verdicts, and the input has 1"]);
}

#[test]
fn the_terminal_report_explains_each_missed_mutant() {
    let project = Project::demo("vault");
    let scored = project.pipe(&lines(&verdicts(&project, &ONE_OF_EACH)), "mutanchor-score");
    insta::assert_snapshot!(project.feed("mutanchor-render", &scored).report());
}

#[test]
fn a_report_is_made_again_from_its_json_and_keeps_text_as_text() {
    let project = Project::demo("vault");
    let mut verdicts = verdicts(&project, &["survived", "killed"]);
    verdicts[0]["original"] = "<script>alert(1)</script>\u{1b}[2J".into();
    let scored = project.pipe(&lines(&verdicts), "mutanchor-score");
    let json = finish(
        project.command("mutanchor-render --format json").env("SOURCE_DATE_EPOCH", "86400"),
        &scored,
    )
    .success();
    project.write("target/mutanchor/report.json", &json);
    let report = project.report();
    assert_eq!(
        (&report["generatedAt"], &report["mutationScore"]),
        (&json!("1970-01-02T00:00:00Z"), &json!(0.5))
    );
    assert_eq!(report["survivors"][0]["exploit"], verdicts[0]["attack"]);

    let terminal = project.run("mutanchor report --html page.html").success();
    assert_eq!(terminal, project.pipe(&scored, "mutanchor-render"));
    assert!(!terminal.contains('\u{1b}'));
    let page = project.read("page.html");
    assert!(page.contains("&lt;script&gt;alert") && !page.contains("<script>alert"));
}
