//! `--subject tests` in an Anchor workspace.

use crate::demos::assert_strategies_agree;
use crate::support::{Project, lines, records, summaries};

#[test]
fn the_vaults_weak_test_is_found_and_stays_out_of_the_score() {
    let project = Project::demo("vault");
    let run = project.run("mutanchor ci --toolchain stock --subject tests");
    assert_eq!(run.status, Some(3), "{}", run.stderr);
    insta::assert_snapshot!(run.report());
    let report = project.report();
    assert_eq!(report["testFindings"][0]["test"][0], "a_locked_vault_pays_nothing");
    assert!(report["mutationScore"].is_null() && report["survivors"][0].is_null());
    let steps = report["stream"].as_array().unwrap();
    let is_alone = |step: &&serde_json::Value| {
        step["evidence"]["judged"] == "switch" && step["evidence"]["tests_run"] == 1
    };
    assert!(
        steps
            .iter()
            .filter(|step| step["verdict"] == "killed" || step["verdict"] == "survived")
            .all(|step| is_alone(&step))
    );
    for file in ["report.html", "report.md", "report.sarif"] {
        assert!(
            project
                .read(&format!("target/mutanchor/{file}"))
                .contains("Tests that may not test what they claim"),
            "{file}"
        );
    }

    let guards = project.judge(&project.select("--operator guard_drop"), "switch");
    let both =
        project.pipe(&(lines(&guards) + &lines(steps)), "mutanchor-score | mutanchor-render");
    assert!(both.contains("Score 66.6%: 2 killed, 1 survived. Tests pass without 1 of"), "{both}");
}

#[test]
fn the_strategies_agree_on_steps_of_rust_and_typescript_tests() {
    let project = Project::demo("registry");
    project.link_packages("demo/registry");
    project.write(
        "tests/renew.test.ts",
        r#"import assert from "node:assert/strict";
        import { Chain } from "./chain";
        it("refuses (a stranger)", async () => {
          const chain = await Chain.withName();
          await chain.renew(1);
          assert.ok(await chain.renew(1, chain.fundedKey()));
        });
        it("renews", async () => {
          const chain = await Chain.withName();
          const before = chain.expiry();
          await chain.renew(2);
          assert.ok(chain.expiry() > before);
        });"#,
    );
    let steps = records(&project.pipe("", "mutanchor-locate --subject tests | mutanchor-mutate"));
    let (rust, scripts): (Vec<_>, Vec<_>) =
        steps.into_iter().partition(|step| step["file"].as_str().unwrap().ends_with(".rs"));
    let verdicts = summaries(&assert_strategies_agree(&project, &[&scripts, &rust[..1]].concat()));
    assert_eq!(
        verdicts[..2],
        [
            "renew.test.ts:5 remove_test_statement survived",
            "renew.test.ts:11 remove_test_statement killed"
        ]
    );
}
