use serde_json::Value;

use crate::operators::thorough_on_every_operator;
use crate::support::{Project, files_below, finish, lines, records, store, summaries};
use crate::witnesses::assert_suggested_tests_kill;

#[test]
fn the_vaults_gaps_survive_its_basic_tests_and_die_to_its_thorough_ones() {
    let project = Project::demo("vault");
    let before = files_below(&project.root);
    let basic = project.run("mutanchor ci --toolchain stock");
    assert_eq!(basic.status, Some(3), "{}", basic.stderr);
    insta::assert_snapshot!(basic.report());
    assert_eq!(project.report()["survived"], 5);

    project.run("mutanchor ci --toolchain stock --test-features thorough").success();
    assert_eq!(project.report()["mutationScore"], 1.0);
    assert_eq!(files_below(&project.root), before);
}

fn without_evidence(mut records: Vec<Value>) -> Vec<Value> {
    records.iter_mut().for_each(|record| drop(record.as_object_mut().unwrap().remove("evidence")));
    records
}

#[test]
fn the_pipe_and_the_driver_agree_whatever_the_directory_and_jobs() {
    let (first, second) = (Project::demo("vault"), Project::demo("vault"));
    first.run("mutanchor run --toolchain stock -j 3").success();
    let driven = without_evidence(first.report()["stream"].as_array().unwrap().clone());
    let tools = "mutanchor-locate | mutanchor-mutate | mutanchor-build --toolchain stock | mutanchor-exec -j 1 | mutanchor-prove | mutanchor-score";
    // A verdict's id covers its build's, and so the hash of the program.
    assert_eq!(without_evidence(records(&second.pipe("", tools))), driven);

    let some = Vec::from_iter(second.mutants().into_iter().rev().take(6));
    let expected = Vec::from_iter(summaries(&driven).into_iter().rev().take(6));
    assert_eq!(summaries(&second.judge(&some, "switch")), expected);
}

#[test]
fn another_store_builds_the_same_program() {
    let project = Project::demo("vault");
    let build_in = |store: &str| {
        let tools = ["mutanchor-locate", "mutanchor-mutate", "mutanchor-build --toolchain stock"];
        tools.iter().fold(String::new(), |input, tool| {
            finish(project.command(tool).env("MUTANCHOR_CACHE", store), &input).success()
        })
    };
    assert_eq!(build_in(&format!("{}-elsewhere", store())), build_in(store().as_str()));
}

/// Judges mutants both ways, and returns the verdicts of the switch.
pub fn assert_strategies_agree(project: &Project, mutants: &[Value]) -> Vec<Value> {
    let (switched, isolated) =
        (project.judge(mutants, "switch"), project.judge(mutants, "isolated"));
    assert_eq!(summaries(&switched), summaries(&isolated));
    assert!(
        isolated.iter().all(|verdict| verdict["evidence"]["judged"] != "switch"),
        "{}",
        lines(&isolated)
    );
    switched
}

#[test]
#[ignore = "builds every mutant alone: `just agree`"]
fn the_strategies_agree_on_every_mutant() {
    let registry = Project::demo("registry");
    registry.link_packages("demo/registry");
    for project in
        [Project::demo("vault"), registry, Project::fixture("shapes"), thorough_on_every_operator()]
    {
        let verdicts = assert_strategies_agree(&project, &project.select("--set all"));
        println!("{} mutants agree", verdicts.len());
    }
}

#[test]
fn build_writes_a_fresh_projects_program_without_switches_to_target_deploy() {
    let project = Project::demo("vault");
    // As from `anchor init`: a lock file that is behind the manifest, and a Rust that is not installed.
    let locked = "name = \"anchor-syn\"\nversion = \"1.2.2\"";
    project.replace("Cargo.lock", locked, &locked.replace("1.2.2", "1.2.0"));
    project.write("rust-toolchain.toml", "[toolchain]\nchannel = \"1.0.0\"\n");
    project.run("mutanchor build --toolchain stock").success();
    let program = std::fs::read(project.root.join("target/deploy/vault.so")).unwrap();
    let switch = mutanchor_toolchain::protocol::SWITCH_WHEN_OFF;
    assert!(
        program.starts_with(b"\x7fELF")
            && !program.windows(switch.len()).any(|bytes| bytes == switch)
    );
}

#[test]
fn the_lending_demo_is_of_realistic_size_and_switches_whole() {
    let project = Project::demo("lending");
    let verdicts = project.judge(&project.mutants(), "switch");
    assert_suggested_tests_kill(&project, &verdicts, "programs/lending/tests/suggested.rs", 50);
    assert!(
        verdicts.len() >= 300
            && verdicts.iter().all(|verdict| verdict["evidence"]["judged"] == "switch")
    );
    insta::assert_snapshot!(summaries(&verdicts).join("\n"));
}
