//! What is found in a project, and what its settings change.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::support::{Project, finish, records};

const VAULT_TEST: &str = "import { LiteSVM } from 'litesvm';\ndescribe('vault', () => {});";

fn files_mutated(project: &Project, arguments: &str) -> Vec<String> {
    let listed = project.run(&format!("mutanchor run --dry-run {arguments}")).success();
    let places = listed.lines().filter_map(|line| line.split_once(".rs:"));
    let mut files = Vec::from_iter(places.map(|(file, _)| file.to_owned()));
    files.dedup();
    files
}

#[test]
fn a_name_or_a_directory_selects_a_program_or_a_library() {
    let project = Project::monorepo();
    let [shop, till, rules] = ["programs/shop/src/lib", "programs/till/code/root", "rules/src/lib"];
    assert_eq!(files_mutated(&project, ""), [shop, till, rules]);
    assert_eq!(files_mutated(&project, "-p till"), [till]);
    assert_eq!(files_mutated(&project, "programs/till/code -p rules,shop"), [shop, rules]);
    assert_eq!(files_mutated(&project, "rules"), [rules]);
    project.run("mutanchor run -p checks").refuses(1, &["is named `checks`", "rules, shop, till"]);
}

#[test]
fn a_librarys_mutants_are_those_that_instructions_run() {
    let mut mutants = Project::monorepo().mutants();
    mutants.retain(|mutant| mutant["file"] == "rules/src/lib.rs");
    assert_eq!(mutants.len(), 1);
    assert_eq!([&mutants[0]["program"], &mutants[0]["instructions"][0]], ["till", "charge"]);
}

#[test]
fn settings_choose_features_guards_and_files() {
    let project = Project::monorepo();
    let has_own_guard = |settings| {
        project.write("mutanchor.toml", settings);
        project.run("mutanchor run --dry-run").success().contains("insist!")
    };
    assert!(has_own_guard("features = ['capped']\nguard-macros = ['insist!']"));
    assert!(!has_own_guard("features = ['capped']"));
    assert!(!has_own_guard("guard-macros = ['insist']"));
    project.write("mutanchor.toml", "exclude = ['programs', '!root.rs']");
    assert_eq!(files_mutated(&project, ""), ["programs/till/code/root", "rules/src/lib"]);
}

#[test]
fn a_wrong_setting_is_refused_by_name() {
    let project = Project::monorepo();
    for (settings, cause) in [
        ("exclued = []", "unknown field `exclued`"),
        ("command = 'npm test'", "command = 'npm test'"),
        ("features = ['caped']", "the feature `caped`, which no program has"),
        ("exclude = ['src/[']", "`src/[` is not a pattern"),
        ("build-args = ['--features=capped']", "set them with `features`"),
    ] {
        project.write("mutanchor.toml", settings);
        project.run("mutanchor run").refuses(1, &["mutanchor.toml", cause]);
    }
}

#[test]
fn a_file_that_is_for_tests_from_within_is_not_mutated() {
    let project = Project::monorepo();
    let shop = "programs/shop/src/lib.rs";
    project.write(shop, &(project.read(shop) + "mod probes;"));
    project
        .write("programs/shop/src/probes.rs", "#![cfg(test)]\nfn probe(n: u8) { assert!(n > 1); }");
    assert_eq!(files_mutated(&project, "-p shop"), ["programs/shop/src/lib"]);
}

#[test]
fn programs_of_one_library_name_go_by_their_packages() {
    let project = Project::monorepo();
    for program in ["shop", "till"] {
        project.replace(
            &format!("programs/{program}/Cargo.toml"),
            "[lib]",
            "[lib]\nname = 'store'",
        );
    }
    let programs = |tools| {
        BTreeSet::from_iter(
            records(&project.pipe("", tools)).iter().map(|mutant| mutant["program"].to_string()),
        )
    };
    assert_eq!(
        programs("mutanchor-locate | mutanchor-mutate"),
        ["\"shop\"".into(), "\"till\"".into()].into()
    );
    assert_eq!(
        programs("mutanchor-locate -p shop | mutanchor-mutate"),
        ["\"store\"".into()].into()
    );
}

#[test]
fn anchor_2_is_refused_by_name() {
    let project = Project::monorepo();
    project.replace("Cargo.toml", "1.2.2", "2.0.0-rc.2");
    project.run("mutanchor run").refuses(1, &["`shop` uses Anchor 2", "0.29 to 1.x"]);
}

#[test]
fn each_test_file_gets_the_runner_and_flags_of_the_projects_scripts() {
    let project = Project::demo("vault");
    project.replace(
        "Anchor.toml",
        "cargo test",
        "yarn run ts-mocha -p ./tsconfig.json -t 9 'tests/**/*.ts'",
    );
    for (path, text) in [
        (
            "package.json",
            r#"{ "scripts": { "unit": "anchor build && npx vitest run --config v.ts specs" } }"#,
        ),
        ("tests/direct.ts", VAULT_TEST),
        ("tests/helpers/index.ts", "export * from 'anchor-bankrun';"),
        (
            "tests/deep/indirect.ts",
            "import * as svm from '../helpers/index.js';\nit('works', () => {});",
        ),
        ("tests/cluster.ts", "it('works', () => AnchorProvider.env());"),
        ("specs/own.ts", "import { it } from 'vitest'; import 'litesvm';\nit('works', () => {});"),
        ("old/stale.ts", VAULT_TEST),
        ("app/button.test.tsx", "test('renders', () => {});"),
    ] {
        project.write(path, text);
    }
    let map = project.run("mutanchor init").success();
    insta::assert_snapshot!(map[map.find("suite:").unwrap()..]);
}

#[test]
fn a_package_above_the_workspace_runs_its_tests() {
    let project = Project::demo("vault");
    project.write("../package.json", r#"{ "devDependencies": { "jest": "29" } }"#);
    project.write("tests/vault.test.ts", VAULT_TEST);
    assert!(project.run("mutanchor init").success().contains("suite: jest\n  tests/vault.test.ts"));
}

#[test]
fn old_node_is_refused_only_for_tests_on_an_npm_vm() {
    let old_node = Project::with_files(&[]);
    let path = old_node.add_executable("node", "#!/bin/sh\necho v20.20.2");
    let refusal = "need Node.js 26 or later, and PATH has v20.20.2";
    let diagnose = |project: &Project| {
        finish(project.command("mutanchor doctor --toolchain stock").env("PATH", &path), "").stdout
    };
    let registry = Project::demo("registry");
    assert!(diagnose(&registry).contains(refusal));
    finish(registry.command("mutanchor run -- npm test").env("PATH", &path), "")
        .refuses(1, &[refusal]);
    registry.write("mutanchor.toml", "tests = ['programs']");
    assert!(diagnose(&registry).contains("Nothing is in the way"));
}

#[test]
fn the_doctor_names_the_pins_that_litesvm_needs_and_a_missing_lock_file_gets_them() {
    let project = Project::demo("vault");
    fs::remove_file(project.root.join("Cargo.lock")).unwrap();
    project.run("mutanchor doctor --toolchain stock").success();

    let mut cargo = Command::new("cargo");
    finish(cargo.arg("generate-lockfile").current_dir(&project.root), "").success();
    let doctor = project.run("mutanchor doctor --toolchain stock");
    let command = "cargo add --dev solana-fee@~4.3 solana-program-runtime@~4.3";
    // A later release of LiteSVM makes the pins unnecessary.
    let is_affected = project.read("Cargo.lock").contains("\"litesvm\"\nversion = \"0.18.1\"");
    assert_eq!(doctor.stdout.contains(command), is_affected, "{doctor:?}");
}

#[test]
fn the_doctor_says_what_will_be_used() {
    insta::assert_snapshot!(
        Project::monorepo()
            .run("mutanchor doctor --toolchain stock")
            .success()
            .replace(char::is_numeric, "#")
    );
}

#[test]
fn the_doctor_lists_all_that_is_in_the_way_and_a_run_stops_before_it_builds() {
    let project = Project::demo("registry");
    let doctor = finish(&mut project.command("mutanchor doctor --toolchain agave"), "");
    assert_eq!(doctor.status, Some(1));
    for words in [
        "in the way: tests/renew.test.ts needs `mocha`",
        "Run `npm install`",
        "in the way: cargo-build-sbf is not on PATH",
    ] {
        assert!(doctor.stdout.contains(words), "{}", doctor.stdout);
    }
    project.run("mutanchor run").refuses(1, &["Run `npm install`"]);

    fs::remove_dir_all(project.root.join("programs/registry/tests")).unwrap();
    project.write("tests/renew.test.ts", "it('works', () => anchor.workspace.Registry);");
    project.write("mutanchor.toml", "tests = ['tests']");
    project
        .run("mutanchor run")
        .refuses(1, &["no tests were found for `registry`", "-- anchor test --skip-build"]);
}
