//! The flags that choose mutants, and the list of operators.

use std::collections::BTreeSet;
use std::fs;

use mutanchor_mutate::{OPERATORS, Set};
use serde_json::Value;

use crate::support::{Project, places, repository};

fn values(mutants: &[Value], field: &str) -> BTreeSet<String> {
    mutants.iter().map(|mutant| mutant[field].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_sets_split_all_mutants_and_a_named_operator_overrides_them() {
    let project = Project::demo("vault");
    let [all, security, general] =
        ["--set all", "", "--set general"].map(|flags| values(&project.select(flags), "key"));
    assert!(security.is_disjoint(&general) && !general.is_empty());
    assert_eq!(all, &security | &general);
    let named =
        project.select("--operator guard_drop,swap_integer --operator mut_drop --skip mut_drop");
    assert_eq!(Vec::from_iter(values(&named, "operator")), ["guard_drop", "swap_integer"]);
}

#[test]
fn files_and_instructions_narrow_the_selection() {
    let project = Project::demo("vault");
    let files = |flags| {
        Vec::from_iter(
            values(&project.select(flags), "file")
                .iter()
                .map(|file| file.rsplit('/').next().unwrap().to_owned()),
        )
    };
    assert_eq!(
        files("--file with*.rs --file programs/vault/src/state.rs"),
        ["withdraw.rs", "state.rs"]
    );
    assert_eq!(
        files("--file instructions/ --exclude *t.rs -e withdraw.rs"),
        ["close.rs", "open.rs"]
    );
    assert_eq!(files("--instruction deposit"), ["deposit.rs", "state.rs"]);
}

#[test]
fn a_misspelt_name_is_a_usage_error_that_suggests_the_nearest() {
    let run = |flags| Project::demo("vault").run(&format!("mutanchor ci {flags}"));
    run("--operator signer_removal")
        .refuses(2, &["no operator `signer_removal`", "`signer_check_removal`"]);
    run("--skip guard-drop").refuses(2, &["`guard_drop`"]);
    run("--instruction withdrawl").refuses(2, &["no instruction `withdrawl`", "`withdraw`"]);
    run("--file src/state.rs").refuses(2, &["src/state.rs matches no source file"]);
}

#[test]
fn one_per_line_keeps_the_most_severe() {
    let project = Project::demo("vault");
    let lines = |mutants: &[Value]| {
        Vec::from_iter(mutants.iter().map(|mutant| format!("{}{}", mutant["file"], mutant["line"])))
    };
    let (kept, mut all) = (project.select("--one-per-line"), lines(&project.mutants()));
    all.dedup();
    assert_eq!(lines(&kept), all);
    assert!(places(&kept).contains(&"withdraw.rs:24 guard_drop".into()));
    let guards = "fn f() { if a < b { require!(c, E); require!(d, E); } }";
    project.write("programs/vault/src/error.rs", guards);
    assert_eq!(project.select("--one-per-line --file error.rs")[0]["original"], "require!(c, E);");
}

#[test]
fn a_selection_is_narrowed_only_if_it_lacks_a_security_mutant() {
    let project = Project::demo("vault");
    let is_narrowed = |flags| project.select(flags)[0]["position"]["narrowed"] == true;
    assert_eq!(
        ["", "--set all --skip swap_integer", "--skip mut_drop"].map(is_narrowed),
        [false, false, true]
    );
}

#[test]
fn a_sample_is_a_whole_selection_that_only_its_seed_changes() {
    let project = Project::demo("vault");
    let sample = project.select("--sample 5 --seed 1");
    assert_eq!((sample.len(), &sample[4]["position"]["total"]), (5, &5.into()));
    assert_eq!(sample, project.select("--sample 5 --seed 1"));
    assert_ne!(places(&sample), places(&project.select("--sample 5 --seed 2")));
    assert_eq!(project.select("--sample 999"), project.mutants());
}

#[test]
fn the_listing_and_the_docs_come_from_the_table() {
    let project = Project::with_files(&[]);
    let listed: Value =
        serde_json::from_str(&project.run("mutanchor list-operators --json").success()).unwrap();
    assert_eq!(
        (&listed[0]["id"], &listed[0]["severity"]),
        (&"signer_check_removal".into(), &"critical".into())
    );
    let text = project.run("mutanchor list-operators").success();
    assert!(
        OPERATORS
            .iter()
            .all(|operator| text.contains(operator.id) && text.contains(operator.attacker))
    );

    let path = repository().join("docs/operators.md");
    let present = fs::read_to_string(&path).unwrap();
    let mut parts = Vec::from_iter(present.split("<!-- table -->\n").map(String::from));
    for (part, set) in [(1, Set::Security), (3, Set::General)] {
        parts[part] = "| Id | Severity | Bug | Fault | An attacker | A test that catches it |\n|---|---|---|---|---|---|\n".into();
        for operator in OPERATORS.iter().filter(|operator| operator.set == set) {
            let words = [operator.bug_class, operator.fault, operator.attacker, operator.test]
                .map(|cell| cell.replace('|', "\\|"));
            parts[part] +=
                &format!("| `{}` | {} | {} |\n", operator.id, operator.severity, words.join(" | "));
        }
        parts[part] += "\n";
    }
    let generated = parts.join("<!-- table -->\n");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        return fs::write(path, generated).unwrap();
    }
    assert!(present == generated, "{path} is stale: run `just generate`");
}
