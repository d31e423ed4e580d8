//! `--dirs`: each language with a kill and a survivor, and selection, caching and shards.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Project, finish, lines, places, records, summaries};
use crate::{EXPECTED, RUN, command, javascript, run, verdicts};

#[track_caller]
fn assert_judged(project: &Project, test: &str, expected: &[&str]) {
    let judged = verdicts(project, &format!("{RUN} -- {test}"));
    assert_eq!(
        Vec::from_iter(judged.iter().map(|line| line.replace(" swap_arithmetic", ""))),
        expected
    );
}

#[test]
fn javascript_is_judged_by_node_and_a_file_that_no_test_loads_has_no_coverage() {
    let project = javascript();
    assert_eq!(verdicts(&project, &format!("{RUN} -- node --test")), EXPECTED);
    assert_eq!(verdicts(&project, &format!("{RUN} -j 2 -- node --test")), EXPECTED);
    assert!(project.read("target/mutanchor/stryker.json").contains(r#""language":"javascript""#));
    run(&project, RUN).refuses(1, &["--dirs needs a command"]);
    run(&project, &format!("{RUN} -- node missing.js"))
        .refuses(4, &["failed without any mutation"]);
}

#[test]
fn typescript_is_judged_by_vitest_and_so_are_the_steps_of_its_tests() {
    let project = Project::with_files(&[
        ("package.json", "{}"),
        (
            "sdk/fee.ts",
            "export function fee(amount: number, waived = false): number {\n  if (waived) return amount - amount;\n  return amount * 2;\n}\n",
        ),
        (
            "sdk/fee.test.ts",
            "import { expect, it } from 'vitest';\nimport { fee } from './fee';\n\
             it('sums (twice)', () => {\n  const all = [1];\n  all.push(fee(4));\n  all.sort();\n  if (all.length > 9) { all.pop(); }\n  expect(all).toEqual([1, 8]);\n});\n",
        ),
    ]);
    project.link_packages("tools/mutanchor/tests/node");
    let vitest = "node_modules/.bin/vitest run";
    assert_judged(&project, vitest, &["fee.ts:2 survived", "fee.ts:3 killed"]);
    let steps =
        verdicts(&project, &format!("mutanchor run --subject tests --dirs sdk -- {vitest}"));
    let outcomes =
        Vec::from_iter(steps.iter().map(|step| step.replace(" remove_test_statement", "")));
    assert_eq!(
        outcomes,
        ["fee.test.ts:5 killed", "fee.test.ts:6 survived", "fee.test.ts:7 ignored"]
    );
}

#[test]
fn a_missed_coverage_threshold_is_no_kill() {
    let project = Project::with_files(&[
        (
            "package.json",
            r#"{ "jest": { "collectCoverage": true, "coverageThreshold": { "global": { "lines": 100 } } } }"#,
        ),
        (
            "sdk/fee.js",
            "exports.fee = (amount) => {\n  if (amount - 4 < 1) {\n    exports.waived = true;\n  }\n  return amount * 2;\n};\n",
        ),
        ("sdk/fee.test.js", "test('doubles', () => expect(require('./fee').fee(4)).toBe(8));"),
    ]);
    project.link_packages("tools/mutanchor/tests/node");
    let expected = ["fee.js:2 survived", "fee.js:5 killed"];
    assert_judged(&project, "node_modules/.bin/jest", &expected);
    // A negative threshold limits the number of uncovered lines.
    project.replace("package.json", "100", "-0.5");
    assert_judged(&project, "node_modules/.bin/jest", &expected);
}

#[test]
fn python_is_judged_by_pytest_and_a_step_by_its_own_test_alone() {
    let project = Project::with_files(&[
        (
            "sdk/fees/__init__.py",
            "def fee(amount, waived=False):\r\n    if waived:\r\n        return amount - amount\r\n    return amount * 2\r\n",
        ),
        (
            "tests/test_fee.py",
            "from fees import fee\nSEEN = []\n\ndef test_doubles():\n    SEEN.append(1)\n    fees = []\n    fees.append(fee(4))\n    assert fees == [8]\n\n\
             def test_relies_on_it():\n    SEEN.append(2)\n    assert SEEN == [1, 2]\n",
        ),
    ]);
    assert_judged(&project, "pytest", &["__init__.py:3 survived", "__init__.py:4 killed"]);
    let steps = verdicts(&project, "mutanchor run --subject tests --dirs tests -- pytest");
    let outcomes =
        Vec::from_iter(steps.iter().map(|step| step.replace(" remove_test_statement", "")));
    assert_eq!(
        outcomes,
        ["test_fee.py:5 survived", "test_fee.py:7 killed", "test_fee.py:11 killed"]
    );
}

#[test]
fn go_is_judged_by_go_test_and_a_mutant_that_does_not_compile_is_no_kill() {
    let project = Project::with_files(&[
        ("go.mod", "module sdk\n\ngo 1.19\n"),
        (
            "sdk/fee.go",
            "package sdk\n\nfunc Fee(amount int, waived bool) int {\n\tif waived {\n\t\treturn amount - amount\n\t}\n\treturn amount * 2\n}\n\n\
             type Name string\n\nfunc Join(a, b Name) Name { return a + b }\n",
        ),
        (
            "sdk/fee_test.go",
            "package sdk\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n\tif Fee(4, false) != 8 {\n\t\tt.Fail()\n\t}\n}\n",
        ),
    ]);
    assert_judged(
        &project,
        "go test ./...",
        &["fee.go:5 survived", "fee.go:7 killed", "fee.go:12 build_failed"],
    );
}

#[test]
fn ruby_is_judged_by_minitest() {
    let project = Project::with_files(&[
        (
            "sdk/fee.rb",
            "def fee(amount, waived = false)\n  return amount - amount if waived\n  amount * 2\nend\n",
        ),
        (
            "test/fee_test.rb",
            "require 'minitest/autorun'\nrequire_relative '../sdk/fee'\nclass FeeTest < Minitest::Test\n  def test_doubles\n    assert_equal 8, fee(4)\n  end\nend\n",
        ),
    ]);
    assert_judged(&project, "ruby test/fee_test.rb", &["fee.rb:2 survived", "fee.rb:3 killed"]);
}

#[test]
fn a_plain_rust_crate_is_judged_by_cargo_test() {
    let project = Project::with_files(&[
        (
            "Cargo.toml",
            "[package]\nname = \"sdk\"\nedition = \"2021\"\n[lib]\npath = \"sdk/lib.rs\"\ndoctest = false\n",
        ),
        (
            "sdk/lib.rs",
            "pub fn fee(amount: u32, waived: bool) -> u32 {\n    if waived { return amount - amount; }\n    amount * 2\n}\n\
             pub fn join(a: String, b: &str) -> String { let _ = 1; a + b }\npub fn unused(a: u8) -> u8 { a + a }\n\
             #[test] fn doubles() { assert_eq!(fee(2 + 2, false), 8); join(String::new(), \"\"); }\n",
        ),
    ]);
    assert_judged(
        &project,
        "cargo test",
        &["lib.rs:2 survived", "lib.rs:3 killed", "lib.rs:5 build_failed", "lib.rs:6 no_coverage"],
    );
}

#[test]
fn a_package_of_an_npm_workspace_is_loaded_from_the_sandbox() {
    let project = javascript();
    project.write("sdk/package.json", r#"{ "name": "@team/sdk", "main": "fee.js" }"#);
    project.replace("test/fee.test.js", "../sdk/fee", "@team/sdk");
    fs::create_dir_all(project.root.join("node_modules/@team")).unwrap();
    symlink("../../sdk", project.root.join("node_modules/@team/sdk")).unwrap();
    assert_eq!(verdicts(&project, &format!("{RUN} -- node --test")), EXPECTED);
}

#[test]
fn languages_files_changes_and_comments_select() {
    let project = javascript();
    project.write("sdk/rate.py", "def rate(a):\n    return a * 3\n");
    project.write(
        "sdk/build.star",
        "def size(a):\n    # mutanchor: ignore -- generated\n    return a + 3\n",
    );
    project.write("sdk/broken.rb", "def (\n");
    project.write("sdk/dist/fee.js", &project.read("sdk/fee.js"));
    project.write(".gitignore", "dist\n");
    let select = |locate: &str, mutate: &str| {
        records(&project.pipe("", &format!("mutanchor-locate --dirs sdk {locate} | mutanchor-mutate --operator swap_arithmetic {mutate}")))
    };
    let files =
        |locate, mutate| places(&select(locate, mutate)).join(" ").replace(" swap_arithmetic", "");
    assert_eq!(files("", ""), "fee.js:2 fee.js:3 rate.py:2 unused.js:1");
    assert_eq!(
        [files("--lang python", ""), files("--extensions .py", ""), files("", "--file *.py")],
        ["rate.py:2"; 3]
    );
    assert_eq!(select("--lang python --extensions star", "")[0]["ignored"], "generated");
    project.git("init -q && add -A && commit -qm all");
    project.replace("sdk/fee.js", "* 2", "* 3");
    assert_eq!(files("", "--since HEAD"), "fee.js:3");
    project.write("test/more.test.js", "");
    assert_eq!(files("", "--since HEAD"), files("", ""));

    assert!(
        project
            .run("mutanchor run --dirs sdk --dry-run")
            .stderr
            .contains("sdk/broken.rb:1 does not parse as ruby")
    );
    project
        .run("mutanchor-locate --dirs sdk --extensions star")
        .refuses(1, &["the extension `star`"]);
    project.run("mutanchor-locate --dirs test").refuses(1, &["no code other than tests"]);
    project.run("mutanchor-locate --dirs ..").refuses(2, &["outside"]);
    assert_eq!(project.run("mutanchor list-languages").success().lines().count(), 6);
}

#[test]
fn verdicts_are_reused_sharded_and_handed_to_a_tool() {
    let project = javascript();
    let remembering = |flags: &str| {
        let mut run = command(&project, &format!("{RUN} {flags} -- node --test"));
        finish(run.env_remove("MUTANCHOR_FRESH"), "")
    };
    let mut shards = String::new();
    for shard in ["1/2", "2/2"] {
        assert!(!remembering(&format!("--shard {shard}")).stderr.contains("Reusing"));
        shards += &lines(project.report()["stream"].as_array().unwrap());
    }
    let mut joined = summaries(&records(&project.pipe(&shards, "mutanchor-score")));
    joined.sort();
    assert_eq!(joined, EXPECTED);
    assert!(remembering("").stderr.contains("Reusing 3 verdicts"));
    let mut teeing = command(&project, &format!("{RUN} --tool"));
    finish(teeing.args(["tee -a target/arrived", "--", "node", "--test"]), "").success();
    assert_eq!(summaries(&records(&project.read("target/arrived"))), EXPECTED);
    project.write(
        "test/waived.test.js",
        "require('node:assert').equal(require('../sdk/fee').fee(4, true), 0);",
    );
    assert!(remembering("").stdout.contains("2 killed"));
}

#[test]
fn the_copy_has_yarns_release_and_empty_directories_and_neither_is_mutated() {
    let project = javascript();
    project.write(".yarn/releases/yarn.cjs", "exports.version = 1 + 3;");
    project.write(".yarn/cache/package.zip", "");
    fs::create_dir_all(project.root.join("output/logs")).unwrap();
    let script =
        "node .yarn/releases/yarn.cjs; test ! -e .yarn/cache; touch output/logs/a; node --test";
    project.write("test.sh", script);
    let line = "mutanchor run --dirs . --operator swap_arithmetic -- sh -e test.sh";
    assert_eq!(verdicts(&project, line), EXPECTED);
}
