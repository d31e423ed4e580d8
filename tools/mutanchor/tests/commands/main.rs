//! Projects that a command tests, under each language's real test runner. No program is compiled.

mod guarantees;
mod languages;
mod processes;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use support::{Output, Project, finish, summaries};

/// A function with a tested branch and an untested one, and a file that no test loads.
fn javascript() -> Project {
    let project = Project::with_files(&[
        (
            "sdk/fee.js",
            "exports.fee = (amount, waived) => {\n  if (waived) return amount - amount;\n  return amount * 2;\n};\n",
        ),
        ("sdk/unused.js", "exports.sum = (a, b) => a + b;\n"),
        ("test/fee.test.js", "require('node:assert').equal(require('../sdk/fee').fee(4), 8);\n"),
    ]);
    project.write(".gitignore", "target\n");
    project
}

const EXPECTED: [&str; 3] = [
    "fee.js:2 swap_arithmetic survived",
    "fee.js:3 swap_arithmetic killed",
    "unused.js:1 swap_arithmetic no_coverage",
];
const RUN: &str = "mutanchor run --dirs sdk --operator swap_arithmetic";

/// With a store of its own, so that no test waits for another's sandbox.
fn command(project: &Project, line: &str) -> Command {
    let mut command = project.command(line);
    command.env("MUTANCHOR_CACHE", project.root.with_file_name("store"));
    command
}

fn run(project: &Project, line: &str) -> Output {
    finish(&mut command(project, line), "")
}

/// Runs `line`, which has to succeed, and reads its report.
#[track_caller]
fn verdicts(project: &Project, line: &str) -> Vec<String> {
    run(project, line).success();
    summaries(project.report()["stream"].as_array().unwrap())
}
