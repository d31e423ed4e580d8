//! The guarantees of .github/SECURITY.md that take a real program.

use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use mutanchor_records::Hash;

use crate::cache::{RUN, new_vault, remembering};
use crate::support::{files_below, finish, store, summaries};

const STATE: &str = "programs/vault/src/state.rs";

#[cfg(target_os = "linux")]
#[test]
fn a_warm_run_needs_no_network_and_leaves_no_program_behind() {
    let project = new_vault();
    project.run(RUN).success();
    project.replace(STATE, "b\"vault\"", "b\"offline\"");
    let ours = project.command(RUN);
    let mut isolated = Command::new("unshare");
    isolated.args(["--map-root-user", "--net"]).arg(ours.get_program()).args(ours.get_args());
    isolated.env("MUTANCHOR_CACHE", store()).current_dir(&project.root);
    assert!(finish(&mut isolated, "").success().contains("2 killed, 1 survived"));
    assert!(!project.root.join("target/deploy").exists());
}

#[test]
fn a_secret_that_is_compiled_into_a_program_stays_out_of_the_public_store() {
    let project = new_vault();
    let secret = format!("{:.20}", Hash::of(&project.root));
    project.replace(STATE, "b\"vault\"", "env!(\"SEED_SECRET\").as_bytes()");
    finish(project.command("mutanchor build --toolchain stock").env("SEED_SECRET", &secret), "")
        .success();
    let program = std::fs::read(project.root.join("target/deploy/vault.so")).unwrap();
    assert!(String::from_utf8_lossy(&program).contains(&secret));
    let name = Hash::of_bytes(&program);
    let parts =
        ["public", "private"].map(|part| store().join(format!("{part}/objects/{name}")).exists());
    assert_eq!(parts, [false, true]);
}

#[test]
fn a_test_that_is_flaky_under_the_canary_is_set_aside() {
    let project = new_vault();
    let runs = project.root.with_file_name("runs");
    // It is the quickest to call the program, so the canary asks it first.
    let flaky = format!(
        "mod common; #[test] fn flaky() {{
            common::Chain::with_vault(0);
            let runs = std::fs::read({runs:?}).unwrap_or_default().len();
            std::fs::write({runs:?}, vec![0; runs + 1]).unwrap();
            assert_eq!(runs, 0);
        }}"
    );
    project.write("programs/vault/tests/flaky.rs", &flaky);
    let slow = "#[test] fn slow() { common::Chain::with_vault(0); std::thread::sleep(std::time::Duration::from_secs(1)); }";
    project.write("programs/vault/tests/basics.rs", &format!("mod common; {slow}"));
    let run = project.run(&format!("{RUN} -j 2"));
    assert!(run.stderr.contains("::flaky is flaky"), "{}", run.stderr);
    assert_eq!((run.status, &project.report()["killed"]), (Some(0), &0.into()));
}

#[test]
fn a_test_is_vetted_again_after_an_edit_to_the_tests_but_not_to_the_program() {
    let project = new_vault();
    let (runs, tests) = (project.root.with_file_name("runs"), "programs/vault/tests/basics.rs");
    let counted = format!(
        "mod common; #[test] fn counted() {{
            std::fs::write({runs:?}, std::fs::read_to_string({runs:?}).unwrap() + \"x\").unwrap();
            common::Chain::with_vault(1);
        }}"
    );
    project.write(tests, &counted);
    let runs_after_editing = |path: &str| {
        project.write(path, &(project.read(path) + "\n"));
        std::fs::write(&runs, "").unwrap();
        project.run("mutanchor run --toolchain stock --operator pda_seed_swap -j 1").success();
        assert_eq!(project.report()["killed"], 1);
        std::fs::read(&runs).unwrap().len()
    };
    let [first, after_program, after_tests] = [tests, STATE, tests].map(runs_after_editing);
    assert!(first.min(after_tests) > after_program, "{first} {after_program} {after_tests}");
}

/// Each round changes which mutant dies, so a stale program or test executable would show.
fn kill_while_compiling(rounds: u32) {
    let project = new_vault();
    let (basics, state) = ("programs/vault/tests/basics.rs", project.read(STATE));
    let thorough = project.read("programs/vault/tests/thorough.rs");
    let suites = [
        project.read(basics),
        project.read(basics) + thorough.split_once("VaultError;").unwrap().1,
    ];
    let edit = |round: u32| {
        let seed = format!("b\"{:.8}\"", Hash::of(&(&project.root, round)));
        project.write(STATE, &state.replace("b\"vault\"", &seed));
        project.write(basics, &suites[round as usize % 2]);
    };
    let verdicts = || {
        finish(&mut remembering(&project, RUN), "").success();
        summaries(project.report()["stream"].as_array().unwrap())
    };
    let mut whole = Vec::new();
    let expected = [0, 1].map(|round| {
        let start = Instant::now();
        edit(round);
        let verdicts = verdicts();
        whole.push(start.elapsed());
        verdicts
    });
    assert_ne!(expected[0], expected[1]);
    for round in 2..2 + rounds {
        edit(round);
        let (before, mut run) = (files_below(&project.root), remembering(&project, RUN));
        let mut child = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let drawn = u8::from_str_radix(&Hash::of(&round).as_str()[..2], 16).unwrap();
        thread::sleep(whole[0].min(whole[1]) * u32::from(drawn) / 256);
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(verdicts(), expected[round as usize % 2], "round {round}");
        assert!(
            files_below(&project.root) == before && !project.root.join("target/deploy").exists()
        );
    }
}

#[test]
fn a_run_that_is_killed_as_it_compiles_leaves_nothing_stale() {
    kill_while_compiling(2);
}

#[test]
#[ignore = "it takes minutes; `just kills` runs it"]
fn nor_do_fifty() {
    kill_while_compiling(50);
}
