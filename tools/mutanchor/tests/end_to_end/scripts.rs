//! What other programs do with a run: `--tool`, the cookbook, and the GitHub action's script.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::{env, fs, thread};

use crate::support::{Output, Project, finish, records, repository, store, summaries};

fn guards_with_tool(project: &Project, tool: &str) -> Output {
    finish(
        project
            .command(
                "mutanchor run --toolchain stock --operator guard_drop --prove-budget 0 --tool",
            )
            .arg(tool),
        "",
    )
}

#[test]
fn a_tool_gets_each_verdict_without_a_shell_and_its_failure_loses_none() {
    let project = Project::demo("vault");
    guards_with_tool(&project, "tee -a 'target/$HOME; x'").success();
    let mut arrived = records(&project.read("target/$HOME; x"));
    arrived.sort_by_key(|verdict| verdict["position"]["index"].as_u64());
    assert_eq!(arrived, project.report()["stream"].as_array().unwrap()[..3]);
    assert_eq!(arrived[0]["evidence"]["killer"]["exit_code"], 101);

    let failing = guards_with_tool(&project, "false");
    assert!(failing.stderr.contains("--tool failed on 3 verdicts"), "{}", failing.stderr);
    assert!(failing.success().contains("2 killed, 1 survived"));
    guards_with_tool(&project, "no-such-program").refuses(2, &["no program `no-such-program`"]);
}

#[test]
fn curl_posts_each_verdict_to_a_webhook() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let tool = format!(
        "curl --fail --silent --noproxy * --data-binary @- http://{}",
        server.local_addr().unwrap()
    );
    let receive = move |_| {
        let mut request = BufReader::new(server.accept().unwrap().0);
        let headers =
            request.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let length =
            headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last();
        let mut body = String::new();
        request.by_ref().take(length.unwrap()).read_to_string(&mut body).unwrap();
        request.get_mut().write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        body
    };
    let bodies = thread::spawn(|| String::from_iter((0..3).map(receive)));
    let run = guards_with_tool(&Project::demo("vault"), &tool);
    assert!(run.status == Some(0) && !run.stderr.contains("warning"), "{}", run.stderr);
    let mut received = summaries(&records(&bodies.join().unwrap()));
    received.sort();
    assert_eq!(
        received,
        [
            "deposit.rs:19 guard_drop killed",
            "withdraw.rs:21 guard_drop killed",
            "withdraw.rs:24 guard_drop survived"
        ]
    );
}

/// Bash in a project, with the tools on its PATH.
fn bash(project: &Project) -> Command {
    let tools = std::path::Path::new(env!("CARGO_BIN_EXE_mutanchor")).with_file_name("");
    let mut bash = Command::new("bash");
    bash.env("PATH", format!("{}:{}", tools.display(), env::var("PATH").unwrap()))
        .env("MUTANCHOR_CACHE", store());
    bash.current_dir(&project.root);
    bash
}

#[test]
fn each_recipe_of_the_cookbook_runs() {
    let (project, page) = (
        Project::demo("vault"),
        fs::read_to_string(repository().join("docs/cookbook.md")).unwrap(),
    );
    let recipes = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let printed = Vec::from_iter(recipes.map(|recipe| {
        finish(bash(&project).args(["-eo", "pipefail", "-c", recipe]), "").success()
    }));
    let expected = [
        "",
        "withdraw.rs:12 Anyone can",
        "basics.rs::",
        "5 killed",
        "2 survived",
        "## Mutanchor: vault",
        "5 survived",
    ];
    assert_eq!(printed.len(), expected.len());
    printed
        .iter()
        .zip(expected)
        .for_each(|(printed, words)| assert!(printed.contains(words), "{printed}"));
    assert_eq!(
        project.read("target/arrived.jsonl").lines().count(),
        project.read("target/verdicts.jsonl").lines().count()
    );
}

#[test]
fn the_actions_script_gates_annotates_and_reports() {
    let (project, vault) = (Project::with_files(&[]), Project::demo("vault"));
    fs::rename(&vault.root, project.root.join("-on chain; $(touch x)")).unwrap();
    project.git("init -q");
    let act = |inputs: &[(&str, &str)]| {
        let runner = Project::with_files(&[("output", ""), ("summary", "")]);
        let mut script = bash(&project);
        script
            .arg(repository().join(".github/action.sh"))
            .arg("run")
            .env("RUNNER_TEMP", &runner.root);
        script
            .env("GITHUB_OUTPUT", runner.root.join("output"))
            .env("GITHUB_STEP_SUMMARY", runner.root.join("summary"));
        let output = finish(
            script.env("PROGRAM_DIR", "-on chain; $(touch x)").envs(inputs.iter().copied()),
            "",
        );
        (output, runner.read("output"), runner.read("summary"))
    };
    let (failed, outputs, summary) = act(&[]);
    assert_eq!(failed.status, Some(3), "{failed:?}");
    assert!(failed.stdout.contains("\n::warning file=-on chain; $(touch x)/programs/vault/src/instructions/withdraw.rs,line=12,"), "{}", failed.stdout);
    assert!(
        outputs.contains("\nsurvived=5\nbuild-failed=0\ntimeout-count=0\nreport-path=")
            && summary.contains("The gate failed"),
        "{outputs}"
    );
    let (passed, outputs, _) = act(&[
        ("MAX_SURVIVORS", "3"),
        ("SKIP_OPERATORS", "guard_drop, constraint_drop"),
        ("SURVIVORS_ONLY", "true"),
    ]);
    assert!(passed.status == Some(0) && outputs.contains("survived=3"), "{passed:?}");
    assert_eq!(act(&[("TIMEOUT", "1; touch x")]).0.status, Some(2));
    assert!(!project.root.join("x").exists());
}
