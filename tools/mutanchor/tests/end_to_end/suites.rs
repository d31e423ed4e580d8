use serde_json::Value;

use crate::support::{Project, files_below, lines, records, summaries};

const REGISTRY_TESTS: &str = "programs/registry/tests/names.rs";
const VAULT_TESTS: &str = "programs/vault/tests/basics.rs";

/// The registry, with tests that load the program from this path.
pub fn registry_loading(path: &str) -> Project {
    let project = Project::rust_registry();
    project.replace(
        REGISTRY_TESTS,
        r#"concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/deploy/registry.so").to_owned()"#,
        path,
    );
    project
}

pub fn mutants_of(project: &Project, operator: &str) -> Vec<Value> {
    project.mutants().into_iter().filter(|mutant| mutant["operator"] == operator).collect()
}

#[test]
fn the_program_is_found_through_either_variable() {
    for path in [
        r#"std::env::var("SBF_OUT_DIR").unwrap() + "/registry.so""#,
        r#"std::env::var("MUTANCHOR_PROGRAM_SO").unwrap()"#,
    ] {
        let project = registry_loading(path);
        project.write("rust-toolchain.toml", "[toolchain]\nchannel = \"1.0.0\"\n");
        let verdicts = project.judge(&mutants_of(&project, "authority_check_drop"), "switch");
        assert_eq!(
            Vec::from_iter(verdicts.iter().map(|verdict| &verdict["verdict"])),
            ["survived", "survived", "killed", "killed"]
        );
    }
}

#[test]
fn a_mutant_that_cannot_be_switched_is_built_alone_and_a_unit_test_can_kill() {
    let project = Project::rust_registry();
    let verdicts = project.judge(&mutants_of(&project, "comparison_flip"), "switch");
    let on_line = |line: u32| verdicts.iter().find(|verdict| verdict["line"] == line).unwrap();
    let (in_const_fn, in_helper) = (on_line(32), on_line(36));
    assert_eq!(
        [&in_const_fn["verdict"], &in_const_fn["evidence"]["judged"]],
        ["killed", "isolated"]
    );
    assert_eq!(
        in_helper["evidence"]["killer"]["test"],
        "programs/registry/src/lib.rs::instructions::register::tests::a_name_has_three_letters_at_least"
    );
}

pub const ONLY_EXPECTS_AN_ERROR: &str = "mod common; #[test] fn refuses() {
    let mut chain = common::Chain::empty();
    assert!(chain.send(common::unsigned(chain.open())).is_err());
}";

#[test]
fn beside_a_tested_program_one_that_is_barely_tested_or_not_at_all_gets_verdicts() {
    let (project, vault) = (Project::rust_registry(), Project::demo("vault"));
    for (path, _) in
        files_below(&vault.root).iter().filter(|(path, _)| path.starts_with("programs"))
    {
        project.write(path.as_str(), &vault.read(path.as_str()));
    }
    let lock = vault.read("Cargo.lock");
    let entry = lock.split("\n\n").find(|entry| entry.contains("name = \"vault\"")).unwrap();
    project.write("Cargo.lock", &format!("{}\n{entry}\n", project.read("Cargo.lock")));
    for (tests, expected) in [(ONLY_EXPECTS_AN_ERROR, "survived"), ("", "no_coverage")] {
        project.write(VAULT_TESTS, tests);
        let mut mutants = mutants_of(&project, "signer_check_removal");
        mutants.retain(|mutant| mutant["instructions"][0] == "open");
        assert_eq!(project.judge(&mutants, "switch")[0]["verdict"], expected);
    }
}

#[test]
fn each_shape_of_code_gets_its_verdict() {
    let project = Project::fixture("shapes");
    let verdicts = project.judge(&project.mutants(), "switch");
    let described = summaries(&verdicts)
        .into_iter()
        .zip(&verdicts)
        .map(|(summary, verdict)| format!("{summary} {}", verdict["evidence"]["judged"]));
    insta::assert_snapshot!(Vec::from_iter(described).join("\n"));
}

#[test]
fn the_stock_toolchain_computes_what_the_host_does() {
    let project = Project::fixture("stock");
    // Its tests compare the two, and have to pass before any verdict.
    for arch in ["v0", "v3"] {
        project.write("mutanchor.toml", &format!("arch = '{arch}'"));
        let verdict = &project.judge(&mutants_of(&project, "guard_drop"), "switch")[0];
        assert_eq!(verdict["verdict"], "killed");
        assert!(verdict["toolchain"].as_str().unwrap().ends_with(arch), "{verdict}");
    }
}

/// The vault's three guards, with more tests in its suite. Only the third is a gap.
fn judge_guards_with(tests: &str, exec: &str) -> Vec<Value> {
    let project = Project::demo("vault");
    project.write(VAULT_TESTS, &(project.read(VAULT_TESTS) + tests));
    let mutants = lines(&mutants_of(&project, "guard_drop"));
    records(&project.pipe(&mutants, &format!("mutanchor-build --toolchain stock | {exec}")))
}

const OVER_THE_LIMIT: &str = "{ let mut chain = Chain::with_vault(8 * SOL); chain.send(chain.withdraw(chain.owner, LIMIT + 1)) }";

#[test]
fn a_failure_that_does_not_repeat_is_no_kill() {
    let tests = format!(
        "#[test] fn fails_once() {{ if {OVER_THE_LIMIT}.is_ok() {{
            assert!(std::fs::File::create_new(\"failed-once\").is_err());
        }} }}"
    );
    let gap = &judge_guards_with(&tests, "mutanchor-exec")[2];
    assert_eq!((&gap["verdict"], &gap["evidence"]["tests_run"]), (&"survived".into(), &1.into()));
}

#[test]
fn a_kill_is_taken_back_when_its_test_turns_out_to_be_flaky() {
    let project = Project::demo("vault");
    // After the baseline it fails as if it killed the first gap, then on the original.
    let flaky = "#[test] fn flaky() {
        let mut chain = Chain::with_vault(8 * SOL);
        let _ = chain.send(chain.withdraw(chain.owner, LIMIT + 1));
        let _ = chain.send(chain.withdraw(chain.stranger, 1));
        let runs = std::fs::read(\"runs\").unwrap_or_default().len();
        std::fs::write(\"runs\", vec![0; runs + 1]).unwrap();
        // The canary asks the quickest test first.
        std::thread::sleep(std::time::Duration::from_secs(2));
        assert!(matches!(runs, 0 | 2..=5));
    }";
    project.write(VAULT_TESTS, &(project.read(VAULT_TESTS) + flaky));
    let is_gap = |mutant: &Value| {
        mutant["original"].as_str().unwrap().contains("OverLimit")
            || (mutant["original"] == "has_one = owner," && mutant["instructions"][0] == "withdraw")
    };
    let gaps = Vec::from_iter(project.mutants().into_iter().filter(is_gap));
    let builds = project.pipe(&lines(&gaps), "mutanchor-build --toolchain stock");
    let exec = project.feed("mutanchor-exec -j 1", &builds);
    assert!(
        exec.stderr.contains("[1/2] killed") && exec.stderr.contains("::flaky is flaky"),
        "{}",
        exec.stderr
    );
    let verdicts = records(&exec.success());
    assert_eq!([&verdicts[0]["verdict"], &verdicts[1]["verdict"]], ["survived", "survived"]);
}

#[test]
fn a_test_that_hangs_is_a_timeout() {
    let tests = format!(
        "#[test] fn hangs() {{ if {OVER_THE_LIMIT}.is_ok() {{ loop {{ std::thread::park() }} }} }}"
    );
    assert_eq!(judge_guards_with(&tests, "mutanchor-exec --timeout 10")[2]["verdict"], "timeout");
}

#[test]
fn a_test_whose_trace_is_lost_counts_as_reaching_everything() {
    // The child runs the program where the parent's logger cannot hear it.
    let tests = format!(
        "#[test] #[ignore] fn child() {{ assert_fails({OVER_THE_LIMIT}, VaultError::OverLimit) }}
        #[test] fn parent() {{
            let mut child = std::process::Command::new(std::env::current_exe().unwrap());
            assert!(child.args([\"--ignored\", \"child\"]).env_clear().status().unwrap().success());
        }}"
    );
    let gap = &judge_guards_with(&tests, "mutanchor-exec")[2];
    assert_eq!(
        (&gap["verdict"], &gap["evidence"]["trace"]["untraced"]),
        (&"killed".into(), &1.into())
    );
}

#[test]
fn tests_that_need_each_other_run_together() {
    let tests = format!(
        "static READY: std::sync::OnceLock<()> = std::sync::OnceLock::new();
        #[test] fn aa_prepares() {{ READY.set(()).unwrap() }}
        #[test] fn zz_relies_on_it() {{ assert!(READY.get().is_some()); assert!({OVER_THE_LIMIT}.is_err()) }}"
    );
    assert_eq!(
        judge_guards_with(&tests, "mutanchor-exec")[2]["evidence"]["killer"]["test"],
        VAULT_TESTS
    );
}

#[test]
fn a_test_that_the_switches_upset_sends_survivors_to_a_build_alone() {
    let tests = "#[test] fn the_program_has_no_switch() {
        let program = std::fs::read(std::env::var(\"MUTANCHOR_PROGRAM_SO\").unwrap()).unwrap();
        assert!(!String::from_utf8_lossy(&program).contains(\"mutanchor\"));
    }";
    let verdicts = judge_guards_with(tests, "mutanchor-exec");
    let judged = Vec::from_iter(
        verdicts
            .iter()
            .map(|verdict| format!("{} {}", verdict["verdict"], verdict["evidence"]["judged"])),
    );
    assert_eq!(
        judged,
        [r#""killed" "switch""#, r#""killed" "switch""#, r#""survived" "isolated""#]
    );
}
