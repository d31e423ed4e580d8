//! Each operator on a real program, and what users do with one mutant.

use std::collections::BTreeSet;

use mutanchor_mutate::{OPERATORS, Set};
use serde_json::{Value, json};

use crate::demos::assert_strategies_agree;
use crate::support::{Project, lines, records, summaries};

pub fn thorough_on_every_operator() -> Project {
    let project = Project::with_every_operator();
    project.write("mutanchor.toml", "test-features = [\"thorough\"]");
    project
}

#[test]
fn each_operator_has_a_mutant_that_is_killed_and_that_survives_a_weaker_suite() {
    let [strong, weak] = [thorough_on_every_operator(), Project::with_every_operator()]
        .map(|project| project.judge(&project.select("--set all"), "switch"));
    let told_apart = strong
        .iter()
        .zip(&weak)
        .filter(|(strong, weak)| strong["verdict"] == "killed" && weak["verdict"] == "survived");
    assert_eq!(
        BTreeSet::from_iter(told_apart.map(|(verdict, _)| verdict["operator"].as_str().unwrap())),
        OPERATORS.iter().filter(|one| one.set != Set::Tests).map(|one| one.id).collect()
    );
    let described = summaries(&strong)
        .into_iter()
        .zip(&strong)
        .map(|(summary, verdict)| format!("{summary} {}", verdict["evidence"]["judged"]));
    insta::assert_snapshot!(Vec::from_iter(described).join("\n"));
}

#[test]
fn the_strategies_agree_on_a_mutant_of_each_security_operator() {
    let (project, mut operators) = (thorough_on_every_operator(), BTreeSet::new());
    let mut sample = project.mutants();
    sample.retain(|mutant| operators.insert(mutant["operator"].to_string()));
    assert_eq!(
        sample.len(),
        OPERATORS.iter().filter(|operator| operator.set == Set::Security).count()
    );
    assert_strategies_agree(&project, &sample);
}

const WITHDRAW: &str = "programs/vault/src/instructions/withdraw.rs";

fn short_key(verdict: &Value) -> &str {
    &verdict["key"].as_str().unwrap()[..10]
}

#[test]
fn a_survivor_is_inspected_and_then_reproduced_against_a_new_test() {
    let project = Project::demo("vault");
    project.run("mutanchor run --toolchain stock --operator guard_drop").success();
    let (report, stream) = (project.report(), project.report()["stream"].clone());
    let killed = project.run(&format!("mutanchor inspect {}", short_key(&stream[0]))).success();
    assert!(
        killed.contains("an_empty_deposit_is_refused exits with 101")
            && killed.contains("| the call went through"),
        "{killed}"
    );

    project
        .write("programs/vault/tests/more.rs", &project.read("programs/vault/tests/thorough.rs"));
    let id = &report["survivors"][0]["id"].as_str().unwrap()[..12];
    assert!(project.run(&format!("mutanchor inspect {id}")).success().starts_with("SURVIVED"));
    let again = project.run(&format!("mutanchor reproduce {id} --toolchain stock")).success();
    assert!(again.starts_with("KILLED") && again.contains("Build: isolated"), "{again}");
}

#[test]
fn redundant_checks_are_equivalent_or_masked_and_get_their_own_advice() {
    let project = Project::demo("vault");
    let checks = "require!(self.owner.is_signer, VaultError::Locked); require!(amount <= self.vault.balance, VaultError::InsufficientBalance);";
    project.replace(WITHDRAW, "self.vault.debit", &format!("{checks} self.vault.debit"));
    let report = project.run("mutanchor run --toolchain stock --file withdraw.rs --operator guard_drop,signer_check_removal");
    insta::assert_snapshot!(report.report());
}

#[test]
fn a_users_drafts_are_built_and_judged_beside_the_operators_mutants() {
    let project = Project::demo("vault");
    project.write(WITHDRAW, &(project.read(WITHDRAW) + "pub const UNUSED: u8 = 1;\n"));
    let mut input = project.select("--sample 1 --operator cpi_drop");
    let hash = input[0]["project"].clone();
    for (line, original, mutated) in
        [(27, "amount", "amount / 2"), (27, "amount", "\"text\""), (31, "1", "2")]
    {
        input.push(json!({
            "kind": "draft", "v": 1, "project": hash, "program": "vault", "file": WITHDRAW,
            "line": line, "original": original, "mutated": mutated,
        }));
    }
    let scored = records(&project.pipe(
        &lines(&input),
        "mutanchor-build --toolchain stock | mutanchor-exec | mutanchor-score",
    ));
    let verdicts = Vec::from_iter(scored[..4].iter().map(|verdict| &verdict["verdict"]));
    assert_eq!(verdicts, ["killed", "killed", "build_failed", "equivalent"]);
    assert_eq!(scored[4]["partial"], false);
}
