//! Which programs a loader deploys: those in a sandbox, and none that `mutanchor build` leaves.

use std::fs::{self, File};
use std::time::SystemTime;

use crate::support::Project;

const RUN: &str = "mutanchor run --toolchain stock --operator guard_drop --file deposit.rs";

#[test]
fn sandbox_program_deploys_as_v3_and_exported_program_never_deploys() {
    let project = Project::demo("vault");
    project.run("mutanchor build --toolchain stock").success();
    let tests = project.root.join("programs/vault/tests");
    fs::copy(project.root.join("target/deploy/vault.so"), tests.join("exported.bin")).unwrap();
    fs::write(tests.join("deployment.rs"), include_str!("../fixtures/deployment.rs")).unwrap();

    project.write("mutanchor.toml", "tests = ['deployment.rs']");
    let report = project.run(RUN).success();
    assert!(report.contains("sBPF v3") && report.contains("1 killed"), "{report}");

    project.write("mutanchor.toml", "tests = ['deployment.rs']\narch = 'v0'");
    project.run(RUN).refuses(4, &["1 test failed", "program_deploys_and_runs_with_all_features"]);
}

#[test]
fn build_leaves_agaves_output_newer_than_its_own_so_that_anchor_build_replaces_it() {
    let project = Project::demo("vault");
    let agave_output = "target/sbpf-solana-solana/release/vault.so";
    project.write(agave_output, "deployable");
    let file = File::open(project.root.join(agave_output)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    project.run("mutanchor build --toolchain stock").success();
    let get_modified = |path| project.root.join(path).metadata().unwrap().modified().unwrap();
    assert!(get_modified(agave_output) > get_modified("target/deploy/vault.so"));
    assert_eq!(project.read(agave_output), "deployable");
}

#[test]
fn build_rustflags_do_not_reach_the_stock_program_as_they_do_not_reach_the_deployed_one() {
    let project = Project::demo("vault");
    project.write(".cargo/config.toml", "[build]\nrustflags = ['--cfg', 'audited']");
    let path = "programs/vault/src/lib.rs";
    project.write(path, &(project.read(path) + "#[cfg(audited)] compile_error!(\"audited\");"));
    project.run("mutanchor build --toolchain stock").success();
}
