//! `--format sarif`, against the SARIF schema and the requirements of GitHub code scanning.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use crate::fixture::{Fixture, repeat_severity};
use crate::support::{Project, as_judged, lines, records, repository};
use crate::{HOSTILE, node, scored};

fn get_array(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn get_required_text<'a>(object: &'a Value, pointer: &str) -> &'a str {
    let text = object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    assert!(!text.is_empty(), "{pointer} is missing or empty in {object}");
    text
}

/// Checks `sarif` against the schema and GitHub's required properties and limits. Returns its only run.
fn validate_log(sarif: &str) -> Value {
    let validator = Project::with_files(&[]);
    let directory = "tools/mutanchor/tests/formats/node";
    validator.add_files_of(&repository().join(directory));
    validator.link_packages(directory);
    let schema = "@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json";
    node(&validator, &["validate.cjs", schema], sarif);
    let print_gzip_size = "String(zlib.gzipSync(fs.readFileSync(0)).length)";
    let gzip_size: usize =
        node(&validator, &["-p", print_gzip_size], sarif).trim().parse().unwrap();
    assert!(gzip_size <= 10_000_000, "the compressed log has {gzip_size} bytes");

    let mut log: Value = serde_json::from_str(sarif).unwrap();
    assert_eq!(log["$schema"], "https://json.schemastore.org/sarif-2.1.0.json");
    assert_eq!(get_array(&log["runs"]).len(), 1);
    let run = log["runs"][0].take();
    get_required_text(&run, "/tool/driver/name");

    let mut rule_levels = HashMap::new();
    for rule in get_array(&run["tool"]["driver"]["rules"]) {
        for pointer in ["/shortDescription/text", "/fullDescription/text"] {
            assert!(get_required_text(rule, pointer).chars().count() <= 1024, "{rule}");
        }
        get_required_text(rule, "/help/text");
        let tags = get_array(&rule["properties"]["tags"]);
        assert!(tags.len() <= 10);
        assert_eq!(
            tags.contains(&json!("security")),
            rule["properties"]["security-severity"].is_string()
        );
        let id = get_required_text(rule, "/id");
        let previous = rule_levels.insert(id, &rule["defaultConfiguration"]["level"]);
        assert!(previous.is_none(), "duplicate rule {id}");
    }

    let results = get_array(&run["results"]);
    assert!(results.len() <= 25_000 && rule_levels.len() <= 25_000);
    let mut line_hashes = BTreeSet::new();
    for result in results {
        assert_eq!(&result["level"], rule_levels[get_required_text(result, "/ruleId")]);
        get_required_text(result, "/message/text");
        get_required_text(result, "/partialFingerprints/mutanchorKey~1v1");
        let line_hash = get_required_text(result, "/partialFingerprints/primaryLocationLineHash");
        assert!(line_hashes.insert(line_hash), "duplicate fingerprint {line_hash}");
        let location = &result["locations"][0]["physicalLocation"];
        get_required_text(location, "/artifactLocation/uri");
        for name in ["startLine", "startColumn", "endLine", "endColumn"] {
            assert!(location["region"][name].as_u64() >= Some(1), "{name} in {location}");
        }
    }
    run
}

fn get_start_line(result: &Value) -> u64 {
    result["locations"][0]["physicalLocation"]["region"]["startLine"].as_u64().unwrap()
}

/// The id and severity of each result's rule, in order of line.
fn describe_rules(run: &Value) -> Vec<String> {
    let rules = get_array(&run["tool"]["driver"]["rules"]);
    let mut results = Vec::from_iter(get_array(&run["results"]));
    results.sort_by_key(|result| get_start_line(result));
    Vec::from_iter(results.into_iter().map(|result| {
        let rule = rules.iter().find(|rule| rule["id"] == result["ruleId"]).unwrap();
        let properties = &rule["properties"];
        let severity =
            properties.get("security-severity").unwrap_or(&properties["problem.severity"]);
        format!("{} {}", get_required_text(rule, "/id"), severity.as_str().unwrap())
    }))
}

/// The run in which every mutant that `locate_command` finds in `project` survives.
fn render_all_as_survived(project: &Project, locate_command: &str) -> Value {
    let mutants = project.pipe("", &format!("{locate_command} | mutanchor-mutate"));
    let verdicts = records(&mutants).into_iter().map(|mutant| as_judged(mutant, "survived"));
    let stream = lines(&Vec::from_iter(verdicts));
    validate_log(&project.pipe(&stream, "mutanchor-score | mutanchor-render --format sarif"))
}

#[test]
fn log_is_valid_and_paths_are_relative_to_the_repository_root() {
    let (project, stream) = scored(40);
    let run = validate_log(
        &project.pipe(&stream, "mutanchor-render --format sarif --path-prefix chaîne"),
    );
    let location = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        location["artifactLocation"]["uri"],
        "cha%C3%AEne/programs/vault/src/instructions/close.rs"
    );
    assert_eq!(location["region"]["snippet"]["text"], HOSTILE);
}

#[test]
fn log_without_missed_mutants_is_valid() {
    let output = Fixture::new().render("sarif", &[json!({ "verdict": "killed" })]);
    assert_eq!(validate_log(&output.success())["results"], json!([]));
}

#[test]
fn each_result_has_a_rule_with_its_own_severity_in_any_input_order() {
    let mut cases = [
        (json!({ "severity": "high" }), "guard_drop 8.0"),
        (json!({ "severity": "critical" }), "guard_drop/critical 9.5"),
        (json!({ "severity": "high", "verdict": "no_coverage" }), "guard_drop 8.0"),
        (json!({ "severity": "medium" }), "guard_drop/medium 5.5"),
        (json!({ "severity": "high", "masked_by": "Another check." }), "guard_drop/masked 2.0"),
        (json!({ "severity": "high", "program": "client" }), "guard_drop 8.0"),
        (
            json!({ "severity": "high", "program": "client", "instructions": [] }),
            "guard_drop/client error",
        ),
        (json!({ "severity": "low" }), "guard_drop/low 2.0"),
    ];
    let fixture = Fixture::new();
    for _ in 0..2 {
        let (overrides, expected): (Vec<_>, Vec<_>) = cases.iter().cloned().unzip();
        let run = validate_log(&fixture.render("sarif", &overrides).success());
        assert_eq!(describe_rules(&run), expected);
        cases.reverse();
    }
}

#[test]
fn killing_mutants_does_not_rename_the_remaining_results_rule() {
    let killed = json!({ "severity": "high", "verdict": "killed" });
    let overrides = [killed.clone(), killed, json!({ "severity": "critical" })];
    let run = validate_log(&Fixture::new().render("sarif", &overrides).success());
    assert_eq!(describe_rules(&run), ["guard_drop/critical 9.5"]);
}

#[test]
fn results_in_tests_and_client_code_have_no_security_severity() {
    let project = Project::with_files(&[
        ("sdk/fee.js", "function isFree(fee) {\n  return fee === 0;\n}\n"),
        ("sdk/fee.test.js", "it('pays', () => {\n  pay();\n  assert(paid);\n});\n"),
    ]);
    let client_run = render_all_as_survived(&project, "mutanchor-locate --dirs sdk");
    let client_rules = describe_rules(&client_run);
    assert!(!client_rules.is_empty());
    assert!(
        client_rules.iter().all(|rule| rule.ends_with("/client recommendation")),
        "{client_rules:?}"
    );
    let test_run = render_all_as_survived(&project, "mutanchor-locate --dirs sdk --subject tests");
    assert_eq!(describe_rules(&test_run), ["remove_test_statement recommendation"]);
}

#[test]
fn fingerprints_differ_within_a_line_and_are_stable_when_code_moves() {
    let project = Project::demo("vault");
    let collect_lines_by_fingerprint = || -> HashMap<String, u64> {
        let run = render_all_as_survived(&project, "mutanchor-locate");
        let results = get_array(&run["results"]).iter().filter(|result| {
            get_required_text(result, "/locations/0/physicalLocation/artifactLocation/uri")
                .ends_with("withdraw.rs")
        });
        results
            .map(|result| (result["partialFingerprints"].to_string(), get_start_line(result)))
            .collect()
    };
    let before = collect_lines_by_fingerprint();
    let distinct_lines = BTreeSet::from_iter(before.values());
    assert!(distinct_lines.len() < before.len(), "no line has two mutants");

    let path = "programs/vault/src/instructions/withdraw.rs";
    project.write(path, &project.read(path).replace('\n', "\n\n    "));
    let expected = before.into_iter().map(|(fingerprint, line)| (fingerprint, 2 * line - 1));
    assert_eq!(collect_lines_by_fingerprint(), HashMap::from_iter(expected));
}

#[test]
fn long_descriptions_are_truncated_and_equal_keys_get_distinct_fingerprints() {
    let fields = json!({ "bug_class": "é[".repeat(1_000), "key": "ab".repeat(32) });
    let run = validate_log(&Fixture::new().render("sarif", &[fields.clone(), fields]).success());
    assert!(get_required_text(&run, "/tool/driver/rules/0/shortDescription/text").ends_with('…'));
    assert_eq!(
        run["results"][1]["partialFingerprints"]["primaryLocationLineHash"],
        "abababababababab:2"
    );
}

#[test]
fn results_over_the_display_limit_are_kept_with_a_warning() {
    let fixture = Fixture::new();
    for (count, expects_warning) in [(5_000, false), (5_001, true)] {
        let output = fixture.render("sarif", &repeat_severity("high", count));
        assert_eq!(output.stderr.contains("only the 5000 most severe"), expects_warning);
        let run = validate_log(&output.success());
        assert_eq!(get_array(&run["results"]).len(), count);
        assert_eq!(run.get("invocations").is_some(), expects_warning);
    }
}

#[test]
fn results_over_the_upload_limit_are_omitted_by_priority_with_a_warning() {
    let overrides = [repeat_severity("low", 2), repeat_severity("high", 25_000)];
    let output = Fixture::new().render("sarif", &overrides.concat());
    let expected = "omits the 2 with the lowest priority";
    assert!(output.stderr.contains(expected), "{}", output.stderr);
    let run = validate_log(&output.success());
    let results = get_array(&run["results"]);
    assert_eq!(results.len(), 25_000);
    assert!(results.iter().all(|result| result["level"] == "error"));
    let notification =
        get_required_text(&run, "/invocations/0/toolExecutionNotifications/0/message/text");
    assert!(notification.contains(expected), "{notification}");
}
