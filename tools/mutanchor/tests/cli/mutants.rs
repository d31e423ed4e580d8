//! Mutants as patches, as things to look at, and as users write them.

use std::fs;

use mutanchor_records::Edit;
use serde_json::json;

use crate::support::{Project, records};

#[test]
fn git_applies_each_patch_with_the_result_of_its_edits() {
    let project = Project::demo("vault");
    let (old, new) = ("programs/vault/src/state.rs", "programs/vault/src/my staté.rs");
    project.write(new, project.read(old).replace('\n', "\r\n").trim_end());
    project.replace(
        "programs/vault/src/lib.rs",
        "pub mod state;",
        "#[path = \"my staté.rs\"] pub mod state;",
    );
    project.git("init -q && add -A && commit -qm first");
    let mutants = project.select("--set all --output-dir target/patches");
    assert_eq!(fs::read_dir(project.root.join("target/patches")).unwrap().count(), mutants.len());
    for mutant in mutants {
        let text = |field: &str| mutant[field].as_str().unwrap();
        let edits: Vec<Edit> = serde_json::from_value(mutant["edits"].clone()).unwrap();
        let before = project.read(text("file"));
        project.git(&format!(
            "apply target/patches/{}-{}.patch",
            text("operator"),
            &text("key")[..10]
        ));
        let own = edits.iter().filter(|edit| edit.file == text("file"));
        assert_eq!(Some(project.read(text("file"))), Edit::apply(&before, 0..before.len(), own));
        project.git("checkout -q .");
    }
}

#[test]
fn a_mutant_can_be_inspected_before_any_run() {
    let project = Project::demo("vault");
    let mutant = &project.mutants()[0];
    for name in [&mutant["key"], &mutant["id"]] {
        let shown =
            project.run(&format!("mutanchor inspect {}", &name.as_str().unwrap()[..8])).success();
        assert!(
            shown.starts_with("NOT TESTED") && shown.contains(mutant["diff"].as_str().unwrap()),
            "{shown}"
        );
    }
    project.run("mutanchor inspect xyz").refuses(1, &["no mutant starts with `xyz`"]);
    project.run("mutanchor inspect a").refuses(1, &["Give more of its digits"]);
}

#[test]
fn a_draft_that_does_not_fit_is_refused_with_its_place() {
    let project = Project::demo("vault");
    let source = &records(&project.run("mutanchor-locate").success())[0];
    let build = |line: usize, original: &str| {
        let draft = json!({
            "kind": "draft", "v": 1, "project": source["project"], "program": "vault",
            "file": "programs/vault/src/instructions/withdraw.rs", "line": line, "original": original, "mutated": "0",
        });
        project.feed("mutanchor-build", &draft.to_string())
    };
    build(24, "nothing").refuses(1, &["withdraw.rs:24", "does not start there"]);
    build(24, "t").refuses(1, &["more than once", "`column`"]);
    build(999, "amount").refuses(1, &["withdraw.rs:999", "has lines 1 to"]);
}

#[test]
fn code_is_mutated_however_deep_it_is_up_to_the_limit() {
    let project = Project::demo("vault");
    let (path, state) =
        ("programs/vault/src/state.rs", project.read("programs/vault/src/state.rs"));
    let run = |open: &str, close: &str, depth: usize| {
        let value = format!("{}a{}", open.repeat(depth), close.repeat(depth));
        project.write(path, &format!("{state}fn deep() {{ let b = {value}; }}"));
        project.run("mutanchor run --dry-run")
    };
    for (open, close) in [("(", ")"), ("&", ""), ("", "?"), ("if a {} else {", "}")] {
        run(open, close, 800).success();
        run(open, close, 100_000)
            .refuses(1, &["too deeply nested at programs/vault/src/state.rs:"]);
    }
}
