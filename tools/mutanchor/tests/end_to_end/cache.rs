//! Verdicts are reused exactly when nothing that they depend on has changed.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use mutanchor_records::Hash;

use crate::support::{Output, Project, files_below, finish, lines, records, store, summaries};

pub const RUN: &str = "mutanchor run --toolchain stock --operator guard_drop -p vault";
const TESTS: &str = "programs/vault/tests/basics.rs";

/// A vault that no earlier run has seen.
pub fn new_vault() -> Project {
    let project = Project::demo("vault");
    project.write("unique.txt", project.root.as_str());
    project
}

pub fn remembering(project: &Project, line: &str) -> Command {
    let mut command = project.command(line);
    command.env_remove("MUTANCHOR_FRESH");
    command
}

#[track_caller]
fn is_reused(output: Output) -> bool {
    assert_eq!(output.status, Some(0), "{}", output.stderr);
    assert_ne!(
        output.stderr.contains("Reusing"),
        output.stderr.contains("Testing"),
        "{}",
        output.stderr
    );
    output.stderr.contains("Reusing")
}

#[test]
fn a_change_to_anything_that_a_verdict_depends_on_has_it_judged_again() {
    let (project, registry) = (new_vault(), Project::rust_registry());
    for (path, _) in
        files_below(&registry.root).iter().filter(|(path, _)| path.starts_with("programs"))
    {
        project.write(path.as_str(), &registry.read(path.as_str()));
    }
    let lock = registry.read("Cargo.lock");
    let entry = lock.split("\n\n").find(|entry| entry.contains("name = \"registry\"")).unwrap();
    let append = |path: &str, text: &str| project.write(path, &(project.read(path) + text));
    append("Cargo.lock", &format!("\n{entry}\n"));
    append(
        TESTS,
        "#[test] fn sibling() { assert!(!include_bytes!(\"../../../target/deploy/registry.so\").is_empty()); }",
    );
    append(
        TESTS,
        "#[test] fn variable() { assert_ne!(std::env::var(\"VAULT_MODE\").as_deref(), Ok(\"off\")); }",
    );
    let run =
        |flags: &str| is_reused(finish(&mut remembering(&project, &format!("{RUN} {flags}")), ""));
    assert_eq!([run(""), run(""), run("-j 1"), run("--fresh")], [false, true, true, false]);

    assert_eq!(project.report()["survived"], 1);
    append(
        TESTS,
        project.read("programs/vault/tests/thorough.rs").split_once("VaultError;").unwrap().1,
    );
    assert!(!run("") && project.report()["survived"] == 0, "the tests");
    project.replace("programs/vault/src/state.rs", "b\"vault\"", "b\"safe\"");
    assert!(!run(""), "the program");
    append("programs/registry/src/error.rs", "pub const MORE: u8 = 1;");
    assert!(!run(""), "a sibling");
    append("Cargo.lock", "# more");
    assert!(!run(""), "the lock file");
    project.write("mutanchor.toml", "tests = ['basics.rs']");
    assert!(!run("") && !run("--timeout 500") && !run("--test-features thorough"), "the settings");
    assert!(
        !is_reused(finish(remembering(&project, RUN).env("VAULT_MODE", "a"), "")),
        "a variable"
    );

    let tools = "mutanchor-locate -p vault | mutanchor-mutate --operator guard_drop | mutanchor-build --toolchain stock";
    let builds = project.pipe("", tools);
    let exec =
        |builds: &str| is_reused(finish(&mut remembering(&project, "mutanchor-exec"), builds));
    assert_eq!(
        [exec(&builds), exec(&builds.replace("stock rustc 1", "stock rustc 2"))],
        [true, false],
        "the toolchain"
    );
}

#[test]
fn a_killed_run_resumes_and_its_public_store_serves_at_another_path() {
    let (project, all) = (new_vault(), "mutanchor run --toolchain stock -j 1");
    let mut child =
        remembering(&project, all).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().starts_with("  [3/")));
    child.kill().and_then(|()| child.wait()).unwrap();
    let resumed = finish(&mut remembering(&project, all), "");
    assert!(
        resumed.stderr.contains("Reusing") && resumed.stdout.contains("5 survived"),
        "{resumed:?}"
    );

    let (elsewhere, checkout) = (Project::with_files(&[]), Project::copy_of(&project.root));
    for shelf in ["public/objects", "public/results"] {
        fs::create_dir_all(elsewhere.root.join(shelf)).unwrap();
        for entry in store().join(shelf).read_dir_utf8().unwrap().flatten() {
            // Other tests are writing there.
            let _ = fs::copy(entry.path(), elsewhere.root.join(shelf).join(entry.file_name()));
        }
    }
    let restored = finish(remembering(&checkout, all).env("MUTANCHOR_CACHE", &elsewhere.root), "");
    assert_eq!(restored.stdout, resumed.stdout);
    assert!(is_reused(restored) && !elsewhere.root.join("private/work/bench-onsbpf").exists());
}

#[test]
fn after_an_edit_the_last_killer_runs_first() {
    let project = new_vault();
    // A mutant's key has its module in it. With new keys, no other test's killers are remembered for them.
    let module = format!("state_{:.8}", Hash::of(&project.root));
    project.replace(
        "programs/vault/src/lib.rs",
        "pub mod state;",
        &format!("#[path = \"state.rs\"] pub mod {module}; pub use {module} as state;"),
    );
    let tests_run = || {
        finish(&mut remembering(&project, "mutanchor run --toolchain stock --file state.rs"), "")
            .success();
        let stream = project.report()["stream"].as_array().unwrap().clone();
        let kills = stream.iter().filter(|verdict| verdict["verdict"] == "killed");
        kills.map(|verdict| verdict["evidence"]["tests_run"].as_u64().unwrap()).max()
    };
    let decoy = "#[test] fn decoy() { let mut chain = Chain::with_vault(0); chain.send(chain.deposit(chain.owner, 1)).unwrap(); }";
    // A test whose last call reaches a mutant runs first, so the killers each get one more.
    for check in
        ["assert_eq!(chain.state().balance, SOL);", "assert_fails(outcome, VaultError::Overflow);"]
    {
        project.replace(
            TESTS,
            check,
            &format!("chain.send(chain.set_limit(chain.owner, 1)).unwrap(); {check}"),
        );
    }
    project.write(TESTS, &(project.read(TESTS) + decoy));
    assert!(tests_run() > Some(1));
    project.write("unique.txt", &format!("{} again", project.root));
    assert_eq!(tests_run(), Some(1));
}

#[test]
fn shards_score_as_one_run() {
    let project = Project::demo("vault");
    let judged = |shard: &str| {
        project.pipe("", &format!("mutanchor-locate | mutanchor-mutate {shard} | mutanchor-build --toolchain stock | mutanchor-exec"))
    };
    let whole = records(&project.pipe(&judged(""), "mutanchor-score --max-survivors 5"));
    project.run("mutanchor ci --toolchain stock --shard 2/2 --max-survivors 5").success();
    let parts = lines(project.report()["stream"].as_array().unwrap()) + &judged("--shard 1/2");
    let joined = records(&project.pipe(&parts, "mutanchor-score --max-survivors 5"));
    assert_eq!(joined.last(), whole.last());
    let [mut joined, mut whole] = [joined, whole].map(|verdicts| summaries(&verdicts));
    joined.sort();
    whole.sort();
    assert_eq!(joined, whole);
}
