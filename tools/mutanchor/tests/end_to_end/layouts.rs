use std::fs;
use std::os::unix::fs::symlink;

use crate::demos::assert_strategies_agree;
use crate::suites::{mutants_of, registry_loading};
use crate::support::{Project, files_below, finish, summaries};

const SHOP: &str = "programs/shop/src/lib.rs";

fn killers(verdicts: &[serde_json::Value]) -> Vec<&str> {
    verdicts
        .iter()
        .map(|verdict| verdict["evidence"]["killer"]["test"].as_str().unwrap_or(""))
        .collect()
}

#[test]
fn programs_and_a_library_in_a_larger_repository_get_their_verdicts() {
    let project = Project::monorepo();
    let guards = mutants_of(&project, "guard_drop");
    let verdicts = assert_strategies_agree(&project, &guards);
    assert_eq!(
        summaries(&verdicts),
        [
            "lib.rs:10 guard_drop killed",
            "root.rs:17 guard_drop killed",
            "lib.rs:4 guard_drop killed"
        ]
    );
    let amounts = "checks/tests/amounts.rs::the_shop_sells_unless_the_amount_is_zero_or_unlucky";
    assert_eq!(killers(&verdicts), [amounts, "checks/tests/own_main.rs", amounts]);

    // The shop, which calls the till through its client, goes on signing.
    let signers = project.judge(&mutants_of(&project, "signer_check_removal")[1..], "isolated");
    assert_eq!(summaries(&signers), ["root.rs:30 signer_check_removal survived"]);
}

#[test]
fn a_checkout_as_people_have_it_gives_the_same_verdicts_and_is_left_alone() {
    let project = Project::monorepo();
    let code = project
        .read(SHOP)
        .replace("require!", "let _ = \"café ☕\"; require!")
        .replace("    ", "\t");
    let code = code + "const _: &str = include_str!(\"../generated.txt\");\n";
    project.write(SHOP, &format!("\u{feff}{}", code.replace('\n', "\r\n")));
    project.write(
        "mutanchor.toml",
        &format!("\u{feff}{}", project.read("mutanchor.toml").replace('\n', "\r\n")),
    );
    project.write(".gitignore", "generated.txt\n");
    project.write("programs/shop/generated.txt", "not in git");
    project.write("../.cargo/config.toml", "[build]\ntarget-dir = \"elsewhere\"\n");
    project.write("../rust-toolchain.toml", "[toolchain]\nchannel = \"1.0.0\"\n");
    let before = files_below(&project.root.join(".."));
    let links =
        [("dangling", "nowhere"), ("loop", "loop"), ("rules/around", ".."), ("above", "..")];
    links.iter().for_each(|(link, to)| symlink(to, project.root.join(link)).unwrap());

    let mut run = project.command(
        "mutanchor run --toolchain stock --operator guard_drop -o ../../../target/mutanchor",
    );
    run.current_dir(project.root.join("programs/shop/src"))
        .env("CARGO_TARGET_DIR", project.root.join("../my target"));
    finish(&mut run, "").success();
    let stream = project.report()["stream"].as_array().unwrap().clone();
    assert_eq!(summaries(&stream), ["lib.rs:10 guard_drop killed"]);
    assert_eq!(
        (&stream[0]["column"], &stream[0]["evidence"]["judged"]),
        (&21.into(), &"switch".into())
    );
    links.iter().for_each(|(link, _)| fs::remove_file(project.root.join(link)).unwrap());
    assert_eq!(files_below(&project.root.join("..")), before);
}

#[test]
fn a_program_from_elsewhere_is_taken_from_target_deploy() {
    let project = registry_loading(
        r#"{
        assert!(std::fs::read("../../target/deploy/oracle.so").unwrap().starts_with(b"dumped"));
        "../../target/deploy/registry.so".into()
    }"#,
    );
    project.write("target/deploy/oracle.so", "dumped from a cluster");
    project.write("target/deploy/registry.so", "stale");
    assert_eq!(
        project.judge(&mutants_of(&project, "authority_check_drop")[3..], "switch")[0]["verdict"],
        "killed"
    );
}

#[test]
fn a_copy_that_the_settings_name_is_replaced() {
    let project = registry_loading(r#""tests/fixtures/registry.so".into()"#);
    project.write("programs/registry/tests/fixtures/registry.so", "stale");
    project.write(
        "mutanchor.toml",
        "program-copies = ['programs/registry/tests/fixtures/registry.so']",
    );
    assert_eq!(
        project.judge(&mutants_of(&project, "authority_check_drop")[3..], "switch")[0]["verdict"],
        "killed"
    );
}
