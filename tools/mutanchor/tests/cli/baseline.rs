//! The gate against a baseline, and against a least score.

use serde_json::Value;

use crate::support::{Output, Project, as_judged, lines, records};

const WITHDRAW: &str = "programs/vault/src/instructions/withdraw.rs";
const FILE: &str = "target/baseline.jsonl";

/// Gates a run in which the mutants of this operator survive, and the others die.
fn gate(project: &Project, surviving: &str, flags: &str) -> Output {
    let outcome =
        |mutant: &Value| match (mutant["ignored"].is_string(), mutant["operator"] == surviving) {
            (true, _) => "ignored",
            (_, true) => "survived",
            _ => "killed",
        };
    let verdicts = Vec::from_iter(
        project.mutants().iter().map(|mutant| as_judged(mutant.clone(), outcome(mutant))),
    );
    project.feed(&format!("mutanchor-score {flags}"), &lines(&verdicts))
}

fn with_baseline() -> Project {
    let project = Project::demo("vault");
    gate(&project, "guard_drop", &format!("--baseline {FILE} --update-baseline")).success();
    project
}

#[track_caller]
fn assert_fails_until_updated(project: &Project, surviving: &str, words: &str) {
    let run = |flags: &str| gate(project, surviving, &format!("--baseline {FILE} {flags}"));
    for failed in [run(""), run("")] {
        assert!(failed.status == Some(3) && failed.stderr.contains(words), "{}", failed.stderr);
    }
    run("--update-baseline").success();
    run("").success();
}

#[test]
fn moved_and_reformatted_code_passes_whichever_way_the_file_is_saved() {
    let project = with_baseline();
    let before = project.read(FILE);
    project.replace(
        WITHDRAW,
        "require!(amount <= self.vault.limit, VaultError::OverLimit);",
        "\n\nrequire!(\n amount<=self.vault.limit,\n VaultError::OverLimit,\n);",
    );
    project.replace(
        "programs/vault/src/instructions.rs",
        "pub mod deposit;",
        "#[path = \"instructions/deposit.rs\"] pub mod paying; pub use paying as deposit;",
    );
    project.write(FILE, &format!("\u{feff}{}", before.replace('\n', "\r\n")));
    assert_eq!(gate(&project, "guard_drop", &format!("--baseline {FILE}")).stderr, "");
    gate(&project, "nothing", &format!("--baseline {FILE}")).success();
}

#[test]
fn a_new_survivor_a_lost_kill_and_a_vanished_check_each_fail() {
    let project = with_baseline();
    project.replace(
        WITHDRAW,
        "self.vault.debit",
        "require!(amount != 13, VaultError::Locked); self.vault.debit",
    );
    assert_fails_until_updated(
        &project,
        "guard_drop",
        "Newly missed (survived): programs/vault/src/instructions/withdraw.rs:25",
    );
    assert_fails_until_updated(&project, "mut_drop", "Killed before, and now survived");
    project.replace(WITHDRAW, "has_one = owner,", "");
    assert_fails_until_updated(
        &project,
        "mut_drop",
        "vanished from programs/vault/src/instructions/withdraw.rs (withdraw): has_one = owner,",
    );
}

#[test]
fn a_deleted_check_fails_the_driver_even_when_the_change_selects_no_mutant() {
    let project = with_baseline();
    project.write(".gitignore", "target");
    project.replace(
        "programs/vault/src/instructions/close.rs",
        "        close = owner,\n",
        "\n\nclose = owner,\n",
    );
    project.replace(
        "programs/vault/src/instructions/close.rs",
        "        constraint = vault.balance == 0 @ VaultError::NotEmpty,\n",
        "",
    );
    let failed = project.run(&format!("mutanchor ci --operator reload_drop --baseline {FILE}"));
    assert!(
        failed.status == Some(3) && failed.stderr.contains("vault.balance == 0"),
        "{}",
        failed.stderr
    );
    assert!(project.read("target/mutanchor/report.md").contains("The gate failed"));
    // The mutants that were not selected keep their lines.
    let count = || project.read(FILE).lines().count();
    let before = count();
    project
        .run(&format!("mutanchor ci --operator reload_drop --baseline {FILE} --update-baseline"))
        .success();
    assert_eq!(count(), before - 1);
}

#[test]
fn a_run_forgets_only_the_mutants_that_it_looked_for() {
    let project = Project::demo("vault");
    let update = |flags: &str, baseline: &str| {
        let verdicts =
            Vec::from_iter(project.select(flags).into_iter().map(|one| as_judged(one, "killed")));
        project
            .feed(&format!("mutanchor-score --baseline {FILE} {baseline}"), &lines(&verdicts))
            .success();
        project.read(FILE).lines().count()
    };
    let all = update("--set all", "--update-baseline");
    for part in ["", "--file state.rs", "--operator reload_drop"] {
        assert_eq!(update(part, "--update-baseline"), all, "{part}");
    }
    // Its mutants are gone, and none of them is of a security check.
    project.replace(WITHDRAW, "self.vault.debit(amount)?;", "");
    update("--set all", "");
    assert!(
        update("--set all", "--update-baseline") < all
            && !project.read(FILE).contains("vault.debit")
    );
}

#[test]
fn a_mutant_that_stays_missed_passes_and_one_that_has_moved_is_written_anew() {
    let project = with_baseline();
    project.replace(FILE, "\"survived\"", "\"timeout\"");
    let (path, old) = ("programs/vault/src/instructions.rs", project.read(FILE));
    project.replace(
        path,
        "pub mod close;",
        "#[path = \"instructions/close.rs\"] pub mod end; pub use end as close;",
    );
    gate(&project, "guard_drop", &format!("--baseline {FILE}")).success();
    project
        .run(&format!("mutanchor ci --operator reload_drop --baseline {FILE} --update-baseline"))
        .success();
    let keys =
        Vec::from_iter(records(&project.read(FILE)).into_iter().map(|line| line["key"].clone()));
    assert!(
        project.read(FILE) != old
            && project.mutants().iter().all(|mutant| keys.contains(&mutant["key"]))
    );
}

#[test]
fn a_new_suppression_is_listed() {
    let project = with_baseline();
    project.replace(
        WITHDRAW,
        "has_one = owner,",
        "has_one = owner, // mutanchor: ignore -- trust me",
    );
    let passed = gate(&project, "guard_drop", &format!("--baseline {FILE}"));
    assert!(
        passed.status == Some(0)
            && passed.stderr.contains("Newly suppressed")
            && passed.stderr.contains("trust me"),
        "{}",
        passed.stderr
    );
}

#[test]
fn a_baseline_that_cannot_be_read_is_refused_before_the_run_and_left_alone() {
    let project = Project::demo("vault");
    project
        .run("mutanchor ci --baseline none.jsonl")
        .refuses(1, &["none.jsonl", "--update-baseline"]);
    project.write(FILE, "<<<<<<< HEAD\n");
    project
        .run(&format!("mutanchor ci --baseline {FILE} --update-baseline"))
        .refuses(1, &["is not a baseline", "line 1"]);
    assert_eq!(project.read(FILE), "<<<<<<< HEAD\n");
    assert!(!project.root.join("target/mutanchor").exists());
}

#[test]
fn a_least_score_is_a_share_or_a_percentage() {
    let project = Project::demo("vault");
    let status = |score: &str| gate(&project, "guard_drop", &format!("--min-score {score}")).status;
    assert_eq!(["0.9", "90", "90%", "95%", "1", "101"].map(status), [0, 0, 0, 3, 3, 2].map(Some));
}
