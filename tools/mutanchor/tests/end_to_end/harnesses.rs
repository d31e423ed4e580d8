use serde_json::{Value, json};

use crate::demos::assert_strategies_agree;
use crate::suites::mutants_of;
use crate::support::{Project, files_below, lines, records, summaries};

/// The vault with its JavaScript tests alone, and the mutants of its guards and of two `has_one`s.
fn vault_under_node() -> (Project, Vec<Value>) {
    let project = Project::demo("vault");
    project.write("mutanchor.toml", "tests = ['/tests']");
    project.add_node_tests();
    let mut mutants = project.mutants();
    mutants.retain(|mutant| {
        mutant["operator"] == "guard_drop"
            || mutant["operator"] == "authority_check_drop"
                && ["set_limit", "withdraw"].contains(&mutant["instructions"][0].as_str().unwrap())
    });
    (project, mutants)
}

#[test]
fn the_registrys_typescript_suite_runs_on_an_idl_that_is_built_for_it() {
    let project = Project::demo("registry");
    project.link_packages("demo/registry");
    let before = files_below(&project.root);
    let mut mutants = project.mutants();
    mutants.retain(|mutant| mutant["file"].as_str().unwrap().ends_with("renew.rs"));
    let verdicts = assert_strategies_agree(&project, &mutants[..2]);
    assert_eq!(
        summaries(&verdicts),
        ["renew.rs:13 guard_drop killed", "renew.rs:13 comparison_flip survived"]
    );
    assert_eq!(verdicts[0]["evidence"]["killer"]["test"], "tests/renew.test.ts");
    // No test renews for exactly a year, which the trace shows without a run.
    assert_eq!(
        verdicts[1]["evidence"]["trace"],
        json!({ "reached": 1, "triggered": 0, "untraced": 0 })
    );
    assert_eq!(verdicts[1]["evidence"]["tests_run"], 0);
    assert_eq!(files_below(&project.root), before);

    project.run("mutanchor build --toolchain stock").success();
    let idl: Value = serde_json::from_str(&project.read("target/idl/registry.json")).unwrap();
    assert_eq!(
        [&idl["address"], &idl["accounts"][0]["name"], &idl["errors"][0]["name"]],
        ["Registry11111111111111111111111111111111111", "Entry", "InvalidName"]
    );
    let types = project.read("target/types/registry.ts");
    assert!(types.starts_with("export type Registry = {") && types.contains("\"setRecord\""));
    assert_eq!(project.run("mutanchor-locate").stderr, "");
}

#[test]
fn each_runner_and_vm_is_traced_and_runs_only_what_it_can_kill() {
    let (project, mutants) = vault_under_node();
    let verdicts = project.judge(&mutants, "switch");
    let described = verdicts.iter().map(|verdict| {
        let evidence = &verdict["evidence"];
        assert_eq!(evidence["trace"]["untraced"], 0, "{evidence}");
        format!("{} {} {}", verdict["verdict"], evidence["tests_run"], evidence["killer"]["test"])
    });
    assert_eq!(
        Vec::from_iter(described),
        [
            r#""killed" 1 "tests/zero.test.mjs""#,
            r#""killed" 1 "tests/owner.test.js""#,
            r#""killed" 1 "tests/stranger.test.ts""#,
            r#""survived" 0 null"#,
            r#""killed" 1 "tests/limit.test.js""#,
        ]
    );
}

#[test]
fn an_abort_of_node_is_no_kill() {
    let (project, _) = vault_under_node();
    project.write("mutanchor.toml", "tests = ['zero.test.mjs']");
    project.replace(
        "tests/zero.test.mjs",
        "assert.ok(!succeeds(\"deposit\", owner, 0n));",
        "if (succeeds(\"deposit\", owner, 0n)) process.abort();",
    );
    assert_eq!(
        project.judge(&mutants_of(&project, "guard_drop")[..1], "switch")[0]["verdict"],
        "timeout"
    );
}

#[test]
fn a_commands_exit_status_is_the_verdict_and_it_runs_alone_and_never_on_a_real_cluster() {
    let (project, mutants) = vault_under_node();
    project.replace("Anchor.toml", "cluster = \"localnet\"", "cluster = \"mainnet\"");
    // A second run at once would find the directory there, as a validator would find its port taken.
    let port = project.root.join("../port");
    project.write(
        "test.sh",
        &format!(
            "grep -q 'cluster = \"localnet\"' Anchor.toml && mkdir '{port}' || exit 9\n\
         node \"$1\"; status=$?; rmdir '{port}'; exit $status\n"
        ),
    );
    let mutants = Vec::from_iter(
        project
            .mutants()
            .into_iter()
            .filter(|mutant| mutants[..2].iter().any(|old| old["key"] == mutant["key"])),
    );
    for strategy in ["switch", "isolated"] {
        let tools = format!(
            "mutanchor-build --toolchain stock --strategy {strategy} | mutanchor-exec -j 4 -- sh test.sh tests/zero.test.mjs"
        );
        let verdicts = records(&project.pipe(&lines(&mutants), &tools));
        assert_eq!([&verdicts[0]["verdict"], &verdicts[1]["verdict"]], ["killed", "survived"]);
        assert_eq!(
            verdicts[0]["evidence"]["killer"],
            json!({ "test": "sh test.sh tests/zero.test.mjs", "exit_code": 1 })
        );
    }
}

#[test]
fn a_command_that_fails_or_ignores_the_program_ends_the_run() {
    let project = Project::demo("vault");
    let run = |command| project.run(&format!("mutanchor run --toolchain stock -- {command}"));
    run("false").refuses(4, &["1 test failed without any mutation"]);
    run("true").refuses(1, &["No test loads the program", "--skip-build"]);
    run("no-such-command").refuses(1, &["cannot run no-such-command"]);
    project.write("mutanchor.toml", "command = ['false']");
    run("").refuses(4, &["false"]);
}

#[test]
fn a_program_that_runs_on_the_host_is_mutated_there_and_its_client_is_not() {
    let project = Project::fixture("native");
    assert_eq!(
        summaries(&assert_strategies_agree(&project, &project.mutants())),
        [
            "lib.rs:12 guard_drop killed",
            "lib.rs:23 signer_check_removal killed",
            "lib.rs:28 signer_check_removal survived",
        ]
    );
}

#[test]
fn unit_tests_alone_judge_what_they_reach() {
    let project = Project::demo("registry");
    project.write("mutanchor.toml", "tests = ['src']");
    let verdicts = summaries(&project.judge(&mutants_of(&project, "guard_drop")[1..], "switch"));
    assert_eq!(
        verdicts[..3],
        [
            "register.rs:36 guard_drop killed",
            "register.rs:38 guard_drop survived",
            "renew.rs:13 guard_drop no_coverage"
        ]
    );
}

#[test]
fn a_test_helper_may_link_in_a_second_entry_point() {
    let project = Project::demo("vault");
    let tests = "programs/vault/tests/basics.rs";
    project.write(tests, &(project.read(tests) + "#[unsafe(no_mangle)] extern \"C\" fn entrypoint() {}\n\
        #[test] fn has_both() { std::hint::black_box((entrypoint as extern \"C\" fn(), vault::id())); }"));
    assert_eq!(
        project.judge(&mutants_of(&project, "guard_drop")[..1], "switch")[0]["verdict"],
        "killed"
    );
}

#[test]
fn cargo_test_of_the_whole_workspace_serves_as_a_command() {
    let project = Project::demo("vault");
    let run =
        "mutanchor run --toolchain stock --operator guard_drop --file withdraw.rs -- cargo test";
    // As in our own test build, so that the two share most compiled dependencies.
    let profile = "[profile.test]\ndebug = false\nstrip = true\nlto = false\n";
    project.write("Cargo.toml", &(project.read("Cargo.toml") + profile));
    assert!(project.run(run).success().contains("1 killed, 1 survived"));
}
