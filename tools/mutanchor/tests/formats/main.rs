//! Each report, read by what will really read it: a schema, a Markdown renderer, a browser.

mod annotations;
mod fixture;
mod sarif;
#[path = "../support/mod.rs"]
mod support;
mod workflows;

use std::process::Command;

use mutanchor_records::Hash;
use serde_json::{Value, json};
use support::{Project, as_judged, finish, lines, repository};

const HOSTILE: &str = "``` <img src=x onerror=alert(1)> </script> [a](b) @team 100%\n::error::é";
const OUTCOMES: [&str; 7] =
    ["survived", "killed", "no_coverage", "timeout", "build_failed", "equivalent", "ignored"];

/// The vault with the checking scripts, and a scored stream of this many of its mutants, over and over.
fn scored(count: usize) -> (Project, String) {
    let (project, directory) = (Project::demo("vault"), "tools/mutanchor/tests/formats/node");
    let mutants = project.mutants();
    project.add_files_of(&repository().join(directory));
    project.link_packages(directory);
    let verdict = |index: usize| {
        let mut verdict = as_judged(
            mutants[index % mutants.len()].clone(),
            OUTCOMES.get(index).unwrap_or(&OUTCOMES[index % 5 % 2]),
        );
        (verdict["key"], verdict["mutant"]) = (json!(Hash::of(&index)), json!(Hash::of(&index)));
        (verdict["position"]["index"], verdict["position"]["total"]) = (index.into(), count.into());
        verdict
    };
    let mut verdicts = Vec::from_iter((0..count).map(verdict));
    for field in ["original", "attack", "description", "bug_class"] {
        verdicts[0][field] = HOSTILE.into();
    }
    verdicts[1]["evidence"]["killer"] = json!({ "test": HOSTILE, "exit_code": 101 });
    verdicts[5]["evidence"]["reason"] = HOSTILE.into();
    let stream = project.pipe(&lines(&verdicts), "mutanchor-score");
    (project, stream)
}

fn node(project: &Project, arguments: &[&str], input: &str) -> String {
    finish(Command::new("node").args(arguments).current_dir(&project.root), input).success()
}

#[test]
fn strykers_format_fits_its_schema_and_points_at_the_code_with_or_without_a_store() {
    let (project, stream) = scored(40);
    for flags in ["", "--cache nowhere"] {
        let text =
            project.pipe(&stream, format!("mutanchor-render --format stryker {flags}").trim());
        node(
            &project,
            &[
                "validate.cjs",
                "mutation-testing-report-schema/src/mutation-testing-report-schema.json",
            ],
            &text,
        );
        let path = "programs/vault/src/instructions/set_limit.rs";
        let file = &serde_json::from_str::<Value>(&text).unwrap()["files"][path];
        let (source, location) =
            (file["source"].as_str().unwrap(), &file["mutants"][0]["location"]);
        let [line, start, end] =
            [&location["start"]["line"], &location["start"]["column"], &location["end"]["column"]]
                .map(|number| number.as_u64().unwrap() as usize - 1);
        assert_eq!(&source.lines().nth(line).unwrap()[start..end], "Signer<'info>");
        assert_eq!(source == project.read(path), flags.is_empty());
    }
    assert!(!project.root.join("nowhere").exists());
}

#[test]
fn markdown_keeps_text_as_text_and_fits_a_comment() {
    let (project, stream) = scored(2_000);
    let markdown = project.pipe(&stream, "mutanchor-render --format markdown");
    assert!(markdown.len() < 65_536 && markdown.contains("more, which the full report has"));
    let html = node(&project, &["markdown.cjs"], &markdown);
    assert!(
        html.contains("&lt;img src=x onerror=alert(1)&gt;") && html.contains("<table>"),
        "{html}"
    );
    assert!(!["<img", "<a ", "</script>"].iter().any(|markup| html.contains(markup)), "{html}");
}

#[test]
fn the_page_works_in_a_browser() {
    let (project, stream) = scored(5_000);
    project.write("report.html", &project.pipe(&stream, "mutanchor-render --format html"));
    let browser = ["chromium", "chromium-browser", "google-chrome"]
        .into_iter()
        .find_map(|name| which::which(name).ok());
    node(&project, &["page.cjs", browser.expect("Chromium is not on PATH").to_str().unwrap()], "");
}
