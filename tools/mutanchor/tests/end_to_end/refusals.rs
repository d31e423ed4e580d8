use std::fs;

use crate::suites::{ONLY_EXPECTS_AN_ERROR, registry_loading};
use crate::support::Project;

const RUN: &str = "mutanchor run --toolchain stock --skip comparison_flip";

#[track_caller]
fn assert_refused(project: &Project, status: i32, words: &[&str]) {
    project.run(RUN).refuses(status, words);
    assert!(!project.root.join("target/mutanchor/report.json").exists());
}

#[test]
fn a_test_that_fails_without_mutation_ends_the_run() {
    let project = Project::demo("vault");
    project.replace("programs/vault/tests/basics.rs", "before + SOL);", "before);");
    let test = "basics.rs::a_deposit_moves_lamports_into_the_vault";
    assert_refused(&project, 4, &["1 test failed without any mutation", test, "Make it pass"]);
}

#[test]
fn a_program_that_does_not_compile_ends_the_run() {
    let project = Project::demo("vault");
    project.replace("programs/vault/src/state.rs", "VaultError::Overflow", "VaultError::Gone");
    assert_refused(&project, 4, &["`vault` does not build without any mutation", "state.rs:22"]);
}

#[test]
fn tests_that_do_not_compile_end_the_run() {
    let project = Project::demo("vault");
    project.write("programs/vault/tests/basics.rs", "#[test] fn broken() { gone() }");
    assert_refused(&project, 4, &["the tests do not compile without any mutation", "`gone`"]);
}

#[test]
fn tests_that_never_load_the_program_end_the_run() {
    let project = Project::demo("vault");
    project.write(
        "programs/vault/tests/basics.rs",
        "#[test] fn has_an_id() { assert_eq!(vault::id(), vault::ID) }",
    );
    assert_refused(
        &project,
        1,
        &[
            "pass even when `vault` is made to fail at once",
            "No test loads the program",
            "target/deploy/vault.so",
        ],
    );
}

#[test]
fn tests_that_accept_any_error_end_the_run() {
    let project = Project::demo("vault");
    project.write("programs/vault/tests/basics.rs", ONLY_EXPECTS_AN_ERROR);
    assert_refused(&project, 1, &["They accept any error", "a call has to succeed"]);
}

#[test]
fn tests_that_load_a_committed_copy_end_the_run() {
    let project = registry_loading(r#""tests/registry.so".into()"#);
    project.run("mutanchor build --toolchain stock").success();
    fs::rename(
        project.root.join("target/deploy/registry.so"),
        project.root.join("programs/registry/tests/registry.so"),
    )
    .unwrap();
    assert_refused(
        &project,
        1,
        &["another copy of the program, probably programs/registry/tests/registry.so"],
    );
}
