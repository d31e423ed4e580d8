//! The prove stage, and the tests that `mutanchor suggest` writes.

use serde_json::Value;

use crate::support::{Project, finish, lines, records};

const SUGGESTED: &str = "programs/vault/tests/suggested.rs";

fn proven(verdicts: &[Value]) -> Vec<&Value> {
    verdicts.iter().filter(|verdict| verdict["evidence"]["witness"].is_object()).collect()
}

/// At least so many of these verdicts get a witness, and each of those dies once the tests are added.
pub fn assert_suggested_tests_kill(
    project: &Project,
    verdicts: &[Value],
    file: &str,
    least: usize,
) {
    let proved = project.pipe(&lines(verdicts), "mutanchor-prove");
    project.write(
        "target/report.json",
        &project.pipe(&proved, "mutanchor-score | mutanchor-render --format json"),
    );
    project
        .run(&format!("mutanchor suggest --report target/report.json --output {file}"))
        .success();
    project.write("mutanchor.toml", &format!("tests = [{file:?}]"));
    let (proved, mut mutants) = (records(&proved), project.mutants());
    mutants.retain(|mutant| proven(&proved).iter().any(|verdict| verdict["key"] == mutant["key"]));
    assert!(mutants.len() >= least, "only {} have a witness", mutants.len());
    let mut missed = project.judge(&mutants, "switch");
    missed.retain(|verdict| verdict["verdict"] != "killed");
    assert_eq!(lines(&missed), "");
}

#[test]
fn each_gap_of_the_vault_gets_a_witness_whose_test_kills_it_in_isolation() {
    let project = Project::demo("vault");
    project.run("mutanchor run --toolchain stock").success();
    let stream = project.report()["stream"].as_array().unwrap().clone();
    let gaps = proven(&stream);
    assert_eq!(gaps.len(), 5);
    let theft = gaps.iter().find(|gap| gap["original"] == "has_one = owner,").unwrap();
    let (witness, key) = (&theft["evidence"]["witness"], theft["key"].as_str().unwrap());
    assert_eq!(
        (&witness["steps"][0]["signers"][0], &witness["original_error"]),
        (&"stranger".into(), &"ConstraintHasOne".into())
    );
    assert!(project.run(&format!("mutanchor inspect {key}")).success().contains("from stranger:"));
    assert_eq!(
        project.run(&format!("mutanchor suggest {key}")).success().matches("#[test]").count(),
        1
    );

    let suggest = || project.run(&format!("mutanchor suggest --output {SUGGESTED}"));
    suggest().success();
    suggest().refuses(1, &["cannot create", "exists"]);
    let mut mutants = project.mutants();
    mutants.retain(|mutant| gaps.iter().any(|gap| gap["key"] == mutant["key"]));
    for verdict in project.judge(&mutants, "isolated") {
        let killer = verdict["evidence"]["killer"]["test"].as_str().unwrap_or_default();
        assert!(killer.ends_with(&verdict["key"].as_str().unwrap()[..10]), "{verdict}");
    }
}

#[test]
fn the_search_is_the_same_with_any_jobs_and_order_and_is_reused() {
    let project = Project::demo("vault");
    let verdicts = project.judge(&project.select("--set all"), "switch");
    let prove = |verdicts: &[Value], flags: &str| {
        project.feed(&format!("mutanchor-prove {flags}"), &lines(verdicts))
    };
    let first = prove(&verdicts, "-j 2");
    // Another budget keeps the first results from being reused.
    let reversed = Vec::from_iter(verdicts.iter().rev().cloned());
    let mut second = records(&prove(&reversed, "-j 1 --prove-budget 899").success());
    second.reverse();
    assert_eq!(proven(&records(&first.stdout)), proven(&second));
    let again = prove(&verdicts, "");
    assert!(
        first.stderr.contains("Proving")
            && !again.stderr.contains("Proving")
            && again.stdout == first.stdout
    );
    assert_eq!(records(&prove(&verdicts, "--prove-budget 0").success()), verdicts);

    let elsewhere = finish(
        project.command("mutanchor-prove").env("MUTANCHOR_CACHE", "target/other"),
        &lines(&verdicts),
    );
    assert!(
        elsewhere.stderr.contains("no longer has the tests' transactions"),
        "{}",
        elsewhere.stderr
    );
    assert_eq!(records(&elsewhere.success()), verdicts);
}

#[test]
fn a_guard_that_a_later_step_stands_in_for_is_seen_to_be_masked() {
    let (project, file) = (Project::demo("vault"), "programs/vault/src/instructions/withdraw.rs");
    project.replace(
        file,
        "self.vault.debit",
        "require!(amount < 4 << 40, VaultError::Overflow); self.vault.debit",
    );
    project.replace(file, "amount <= self.vault.limit", "true");
    project
        .run("mutanchor run --toolchain stock --file withdraw.rs --operator guard_drop")
        .success();
    let survivors = project.report()["survivors"].as_array().unwrap().clone();
    let guard = survivors
        .iter()
        .find(|survivor| survivor["original"].as_str().unwrap().contains("40"))
        .unwrap();
    assert!(
        guard["masked"] == true
            && guard["reason"].as_str().unwrap().ends_with("with InsufficientBalance."),
        "{guard}"
    );
}

#[test]
fn an_account_that_a_test_forged_gives_no_witness() {
    let project = Project::demo("vault");
    let forge = "let mut forged = chain.svm.get_account(&chain.vault).unwrap();
        forged.data[55] = 1;
        chain.svm.set_account(chain.vault, forged).unwrap();
        if balance > 0 {";
    project.replace("programs/vault/tests/common/mod.rs", "if balance > 0 {", forge);
    project.write(
        "programs/vault/tests/basics.rs",
        "mod common; #[test] fn withdraws() {
            let mut chain = common::Chain::with_vault(9);
            chain.send(chain.withdraw(chain.owner, 9)).unwrap();
        }",
    );
    let verdicts = project
        .judge(&project.select("--instruction withdraw --operator authority_check_drop"), "switch");
    let proved = records(&project.pipe(&lines(&verdicts), "mutanchor-prove"));
    assert!(proved[0]["verdict"] == "survived" && proved[0]["evidence"]["capture"].is_object());
    assert_eq!(proved, verdicts);
}
