//! `mutanchor.toml`, and what Cargo is told of it.

use mutanchor_records::{Hash, Program, Project, Settings, Subject};
use serde_json::json;

#[test]
fn only_features_are_refused_among_the_build_arguments() {
    let is_taken = |argument| Settings::parse(&format!("build-args = ['{argument}']")).is_ok();
    assert_eq!(["--locked", "my-features"].map(is_taken), [true; 2]);
    assert_eq!(["-Fa", "--features=a", "--all-features"].map(is_taken), [false; 3]);
}

#[test]
fn a_program_is_built_with_its_features_and_perhaps_no_others() {
    let program = json!({ "name": "a", "package": "a", "manifest": "", "includes": [], "selected": true, "features": ["x"] });
    let program: Program = serde_json::from_value(program).unwrap();
    let arguments = |text| program.feature_arguments(&Settings::parse(text).unwrap());
    assert_eq!(arguments(""), ["--features=x"]);
    assert_eq!(arguments("no-default-features = true"), ["--features=x", "--no-default-features"]);
}

#[test]
fn a_target_is_said_to_be_left_out_only_while_it_lacks_a_feature() {
    let suite = json!({ "package": "a", "manifest": "", "version": "", "targets": [], "randomized": false, "needs": { "slow.rs": ["x", "y"] } });
    let settings = Settings::parse("test-features = ['x']").unwrap();
    let project = Project {
        suites: vec![serde_json::from_value(suite).unwrap()],
        ..Project::plain(Hash::of(&0), Subject::Program, settings)
    };
    assert_eq!(project.left_out(Some("z")), ["slow.rs runs only with the test features x,y"]);
    assert!(project.left_out(Some("z,a/y")).is_empty());
}

#[test]
fn arch_and_tools_version_accept_only_values_that_cargo_build_sbf_takes() {
    for text in ["arch = 'v3'", "tools-version = 'v1.57'", "tools-version = '1.52.1'"] {
        Settings::parse(text).unwrap();
    }
    for (text, expected) in [
        ("arch = 'sbfv2'", "expected `v0` or `v3`"),
        ("tools-version = 'latest'", "`tools-version` is \"latest\""),
        ("tools-version = 'v1'", "`tools-version` is \"v1\""),
    ] {
        let error = Settings::parse(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
