//! What follows from a line's fields.

use mutanchor_records::{Hash, Keys, Probe, Project, Subject, Verdict, set_tool, tool};
use serde_json::{Value, json};

/// A survivor that drops a check, with these fields changed.
fn verdict(changes: Value) -> Verdict {
    let hash = Hash::of_bytes(b"");
    let mut line = json!({
        "id": hash, "mutant": hash, "build": hash, "key": hash, "project": hash,
        "operator": "", "bug_class": "", "program": "", "file": "a.rs", "line": 1, "column": 1, "end_line": 1,
        "original": "", "mutated": "", "diff": "", "description": "", "attack": "", "missing_test": "", "instructions": [],
        "edits": [edit("fails")], "toolchain": "", "verdict": "survived", "evidence": { "tests_run": 0 },
        "position": { "selection": hash, "index": 0, "total": 1 },
    });
    line.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    serde_json::from_value(line).unwrap()
}

fn edit(probe: &str) -> Value {
    json!({ "file": "a.rs", "start": 0, "end": 0, "replacement": "", "probe": probe })
}

#[test]
fn a_survivor_is_masked_by_its_trace_its_source_or_a_refusal_unless_it_has_a_witness() {
    let fired = json!({ "tests_run": 2, "trace": { "reached": 3, "triggered": 2, "untraced": 0 } });
    let witness = json!({ "summary": "", "starts_from": "", "steps": [], "test": Hash::of(&0) });
    for (changes, passing, is_masked) in [
        (json!({}), 0, false),
        (json!({ "evidence": fired }), 2, true),
        (json!({ "evidence": fired, "verdict": "killed" }), 0, false),
        (json!({ "evidence": fired, "edits": [edit("fails"), edit("reached")] }), 0, false),
        (json!({ "masked_by": "" }), 0, true),
        (json!({ "masked_by": "", "verdict": "no_coverage" }), 0, false),
        (json!({ "evidence": { "tests_run": 0, "refusal": "" } }), 0, true),
        (json!({ "masked_by": "", "evidence": { "tests_run": 0, "witness": witness } }), 0, false),
    ] {
        let verdict = verdict(changes.clone());
        assert_eq!(
            (verdict.passes_after_failing(), verdict.is_masked()),
            (passing, is_masked),
            "{changes}"
        );
    }
}

#[test]
fn build_compiles_a_programs_faults_and_those_of_its_rust_tests() {
    let plain = Project::plain(Hash::of(&0), Subject::Program, Default::default());
    let program =
        json!({ "name": "a", "package": "a", "manifest": "", "includes": [], "selected": true });
    let anchor =
        Project { programs: vec![serde_json::from_value(program).unwrap()], ..plain.clone() };
    let faults = [("program", "a.rs"), ("tests", "a.rs"), ("tests", "a.ts")]
        .map(|(subject, file)| verdict(json!({ "subject": subject, "file": file })).fault);
    assert_eq!(faults.each_ref().map(|fault| anchor.compiles(fault)), [true, true, false]);
    assert!(!faults.iter().any(|fault| plain.compiles(fault)));
}

#[test]
fn only_some_probes_have_a_condition() {
    let probes = [Probe::When("a".into()), Probe::FailsWhen("b".into()), Probe::Fails];
    assert_eq!(probes.each_ref().map(Probe::condition), [Some("a"), Some("b"), None]);
}

#[test]
fn only_64_hexadecimal_digits_are_a_hash() {
    let texts = ["a".repeat(64), "a".repeat(63), "../".repeat(21) + "a"];
    assert_eq!(texts.map(|text| Hash::try_from(text).is_ok()), [true, false, false]);
}

/// Baselines hold keys, so the way in which they are made cannot change.
#[test]
fn a_key_is_the_hash_of_an_identity_and_how_often_that_came_before() {
    let (mut keys, identity) = (Keys::default(), Hash::of(&"fault"));
    for before in 0..3 {
        assert_eq!(keys.next(identity.clone()), Hash::of(&(&identity, before)));
    }
}

#[test]
fn the_tool_is_named_as_it_was_set() {
    set_tool("1.2.3 (abc)");
    assert_eq!(tool(), "1.2.3 (abc)");
}
