//! `--in-diff` and `--since`, on what git really writes.

use std::fs;

use crate::support::{Project, files_below, places};

const WITHDRAW: &str = "programs/vault/src/instructions/withdraw.rs";
const EDITED: [&str; 2] = ["withdraw.rs:24 guard_drop", "withdraw.rs:24 comparison_flip"];

fn committed(project: Project) -> Project {
    project.git("init -q -b main && add -A && commit -qm first");
    project
}

fn edit(project: &Project) {
    project.replace(WITHDRAW, "amount <= self.vault.limit", "self.vault.limit >= amount");
}

/// The diff is saved under `target`, which is not part of the project.
fn in_diff(project: &Project, diff: &str) -> Vec<String> {
    project.write("target/change.diff", diff);
    places(&project.select("--in-diff target/change.diff"))
}

#[test]
fn a_diff_selects_its_new_lines_however_it_is_made_and_saved() {
    let project = committed(Project::demo("vault"));
    edit(&project);
    fs::write(project.root.join("logo.png"), [0, 159, 146, 150]).unwrap();
    project.write("notes \"é\".txt", "--- a/x\n+++ b/x\n");
    project.git("mv programs/vault/tests/basics.rs programs/vault/tests/simple.rs");
    project.git("add -A");
    for flags in ["", " -U0", " --binary", " --no-prefix"] {
        let diff = project.git(&format!("diff HEAD{flags}"));
        assert_eq!(in_diff(&project, &diff), EDITED, "{flags}");
        assert_eq!(
            in_diff(&project, &format!("\u{feff}{}", diff.replace('\n', "\r\n"))),
            EDITED,
            "{flags}"
        );
    }
    let diff = project.git(&format!("diff HEAD -- {WITHDRAW}"));
    assert_eq!(in_diff(&project, &diff[diff.find("--- ").unwrap()..]), EDITED);
    let listed = project.feed("mutanchor run --dry-run --in-diff -", &diff).success();
    assert!(listed.contains("Mutants: 2."), "{listed}");
    project.write(WITHDRAW, &format!("\n{}", project.read(WITHDRAW)));
    assert_eq!(in_diff(&project, &diff), EDITED.map(|place| place.replace("24", "25")));
}

#[test]
fn a_renamed_file_with_a_quoted_name_in_a_larger_repository_selects_only_its_edit() {
    let (vault, mut project) = (Project::demo("vault"), Project::with_files(&[]));
    for (path, _) in files_below(&vault.root) {
        project
            .write(&format!("on chain/{path}"), &vault.read(path.as_str()).replace('\n', "\r\n"));
    }
    project = committed(project);
    project.root.push("on chain");
    edit(&project);
    fs::rename(
        project.root.join(WITHDRAW),
        project.root.join(WITHDRAW.replace("withdraw", "retiré")),
    )
    .unwrap();
    project.replace(
        "programs/vault/src/instructions.rs",
        "pub mod withdraw;",
        "#[path = \"instructions/retiré.rs\"] pub mod withdraw;",
    );
    project.git("add -A");
    let expected = EDITED.map(|place| place.replace("withdraw", "retiré"));
    assert_eq!(places(&project.select("--since main")), expected);
    assert_eq!(in_diff(&project, &project.git("diff HEAD")), expected);
}

#[test]
fn a_wrong_diff_is_refused_and_one_without_code_is_a_clear_success() {
    let project = committed(Project::demo("vault"));
    let run = |diff: &str| {
        project.write("target/change.diff", diff);
        project.run("mutanchor ci --in-diff target/change.diff")
    };
    edit(&project);
    let diff = project.git("diff");
    project.git("checkout -q .");
    run(&diff).refuses(1, &["withdraw.rs does not have the diff's new lines"]);
    run("gh: not found\n").refuses(1, &["Give a unified diff"]);
    project.feed("mutanchor ci --in-diff -", "").refuses(1, &["no diff came"]);
    assert!(run("").success().contains("the change touches nothing that can be mutated"));
    project.write("README.md", "Words.");
    assert_eq!(project.select("--since HEAD")[0]["kind"], "empty");
}

#[test]
fn since_takes_the_branchs_commits_and_uncommitted_work_but_not_what_main_did() {
    let project = committed(Project::demo("vault"));
    project.git("branch topic");
    project.replace("programs/vault/src/instructions/deposit.rs", "amount > 0", "amount > 1");
    project.git("commit -qam other && checkout -q topic");
    edit(&project);
    project.git("commit -qam edit");
    project.replace("programs/vault/src/instructions/close.rs", "balance == 0", "balance == 1");
    let before = files_below(&project.root);
    assert_eq!(
        places(&project.select("--since main")),
        [&["close.rs:13 constraint_drop"][..], &EDITED].concat()
    );
    assert_eq!(files_below(&project.root), before);
    project.run("mutanchor run --since nowhere").refuses(1, &["cannot compare with `nowhere`"]);
    project.run("mutanchor run --since=--output=x").refuses(1, &["cannot compare"]);
}

/// The programs that are selected whole after text is added to a file, or else the file is removed.
fn widened(project: &Project, path: &str, added: Option<&str>) -> String {
    let old = fs::read_to_string(project.root.join(path)).unwrap_or_default();
    match added {
        Some(added) => project.write(path, &(old + added)),
        None => fs::remove_file(project.root.join(path)).unwrap(),
    }
    let mutants = project.select("--since main");
    let mut programs = Vec::from_iter(mutants.iter().filter_map(|one| one["program"].as_str()));
    project.git("checkout -q :/ && clean -qfd :/");
    programs.dedup();
    programs.join(" ")
}

/// Both demos' programs, and a library that nothing uses.
fn two_programs() -> Project {
    let (project, registry) = (Project::demo("vault"), Project::rust_registry());
    for (path, _) in
        files_below(&registry.root).iter().filter(|(path, _)| path.starts_with("programs"))
    {
        project.write(path.as_str(), &registry.read(path.as_str()));
    }
    project.write("programs/spare/Cargo.toml", "[package]\nname = 'spare'\nedition = '2021'\n");
    project.write("programs/spare/src/lib.rs", "");
    project
}

#[test]
fn a_change_to_tests_or_manifests_widens_since_to_the_programs_that_it_may_affect() {
    let project = committed(two_programs());
    let widened_by = |path, added| widened(&project, path, added);
    assert_eq!(widened_by("programs/vault/tests/common/mod.rs", Some("// more")), "vault");
    assert_eq!(widened_by("programs/vault/tests/new.rs", Some("#[test] fn new() {}")), "vault");
    assert_eq!(widened_by("programs/vault/tests/basics.rs", None), "vault");
    assert_eq!(
        widened_by("programs/vault/src/error.rs", Some("#[cfg(test)] mod tests {}")),
        "vault"
    );
    assert_eq!(widened_by("programs/registry/Cargo.toml", Some("# more")), "registry");
    assert_eq!(widened_by("Cargo.lock", Some("# more")), "registry vault");
    assert_eq!(widened_by("programs/vault/src/error.rs", Some("// more")), "");
    assert_eq!(widened_by("programs/vault/src/error.rs", Some("#[test] fn new() {}")), "vault");
    assert_eq!(widened_by("programs/vault/src/error.rs", Some("fn new() {}")), "");
    for (path, programs) in [
        ("programs/vault/fixtures/account.json", "vault"),
        ("programs/vault/tests/new.ts", "registry vault"),
        ("tests/account.json", "registry vault"),
        (".cargo/config.toml", "registry vault"),
        ("programs/vault/tests/notes.md", ""),
        ("programs/spare/src/lib.rs", ""),
        ("app/package.json", ""),
        ("app/page.ts", ""),
    ] {
        assert_eq!(widened_by(path, Some("\n")), programs, "{path}");
    }
}

#[test]
fn a_script_may_depend_on_what_it_imports_and_on_any_package() {
    let project = two_programs();
    project.write("package.json", "{}");
    project.write("sdk/client.js", "");
    project.write(
        "a.test.js",
        "import 'node:test'; import 'litesvm'; import './sdk/client.js';\ntest('a');",
    );
    let project = committed(project);
    let paths = ["sdk/client.js", "programs/spare/src/lib.rs", "programs/vault/Cargo.toml"];
    let programs = paths.map(|path| widened(&project, path, Some("\n")));
    assert_eq!(programs, ["registry vault", "registry vault", "vault"]);
}

#[test]
fn a_change_to_a_shared_suite_or_a_dependency_outside_widens_since() {
    let project = Project::monorepo();
    project.git("-C .. init -q -b main && add -A :/ && commit -qm first");
    let paths = ["checks/tests/amounts.rs", "../crates/fees/src/lib.rs", "../unrelated.rs"];
    let programs = paths.map(|path| widened(&project, path, Some("\n")));
    assert_eq!(programs, ["shop till", "shop till", ""]);
}

#[test]
fn a_deletion_selects_the_lines_around_it_and_a_namesake_is_not_taken_for_the_file() {
    let project = committed(Project::demo("vault"));
    let deletion = format!("--- a/{WITHDRAW}\n+++ b/{WITHDRAW}\n@@ -25 +24,0 @@\n-gone\n");
    assert_eq!(in_diff(&project, &deletion), EDITED);
    edit(&project);
    let diff = project.git("diff --relative=programs/vault");
    assert_eq!(in_diff(&project, &diff), EDITED);
    project.git("checkout -q .");
    assert!(in_diff(&project, &diff).is_empty());
}
