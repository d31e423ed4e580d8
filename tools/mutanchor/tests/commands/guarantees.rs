//! What a run never writes, starts or gives away, as .github/SECURITY.md describes it.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Project, files_below, finish, lines, records, summaries};
use crate::{EXPECTED, RUN, command, javascript, run, verdicts};

#[test]
fn a_run_that_succeeds_or_fails_leaves_the_tree_and_what_its_links_lead_to() {
    let (project, outside) = (javascript(), Project::with_files(&[("kept.txt", "kept")]));
    symlink(&outside.root, project.root.join("linked")).unwrap();
    let spoil = format!(
        "rm -r linked; ln -s '{}' linked; echo x > made.txt; node test/fee.test.js",
        outside.root
    );
    project.write("test.sh", &spoil);
    let before = files_below(&project.root);
    assert_eq!(verdicts(&project, &format!("{RUN} -- sh test.sh")), EXPECTED);
    run(&project, &format!("{RUN} -- false")).refuses(4, &["failed without any mutation"]);
    run(&project, "mutanchor clean").success();
    assert_eq!((files_below(&project.root), outside.read("kept.txt")), (before, "kept".into()));
    let written =
        fs::read_dir(project.root.join("target")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(Vec::from_iter(written), ["mutanchor"]);
}

#[test]
fn leftovers_of_a_test_break_neither_a_later_run_nor_clean() {
    let project = javascript();
    let script = r#"mkdir out && touch out/file "$(printf 'f\377')" && chmod 500 out && chmod 400 sdk/*
        node test/fee.test.js"#;
    project.write("test.sh", script);
    for jobs in [1, 2] {
        assert_eq!(verdicts(&project, &format!("{RUN} -j {jobs} -- sh -e test.sh")), EXPECTED);
    }
    run(&project, "mutanchor clean").success();
    let work_directory = project.root.with_file_name("store/private/work");
    assert!(files_below(&work_directory).iter().all(|(path, _)| path.ends_with("lock")));
}

#[test]
fn a_report_replaces_an_earlier_report_and_never_a_users_file() {
    let project = javascript();
    let line = format!("{RUN} -o docs -- node test/fee.test.js");
    run(&project, &line).success();
    let reports = files_below(&project.root.join("docs"));
    assert_eq!(reports.len(), 6);
    for (name, bytes) in &reports {
        let path = format!("docs/{name}");
        for notes in ["## Mutanchor\nAudit notes", r#"{ "tool": "Mutanchor", "runs": [] }"#] {
            project.write(&path, notes);
            run(&project, &line).refuses(1, &[&path, "is not a report"]);
            assert_eq!(project.read(&path), notes);
        }
        fs::write(project.root.join(path), bytes).unwrap();
    }
    let get_project_hash = || {
        serde_json::from_str::<serde_json::Value>(&project.read("docs/report.json")).unwrap()["stream"][0]["project"].clone()
    };
    let first_project = get_project_hash();
    run(&project, &line).success();
    assert_eq!(get_project_hash(), first_project);

    project.write("docs/report.html", "<!doctype html>");
    let shown = run(&project, "mutanchor report docs/report.json");
    assert!(shown.status == Some(1) && shown.stderr.contains("is not a report"), "{shown:?}");
}

#[test]
fn a_failed_run_leaves_no_earlier_report_and_a_dry_run_leaves_it() {
    let project = javascript();
    run(&project, &format!("{RUN} -- node --test")).success();
    run(&project, &format!("{RUN} --dry-run")).success();
    run(&project, "mutanchor report").success();
    run(&project, &format!("{RUN} -- false")).refuses(4, &["failed without any mutation"]);
    run(&project, "mutanchor report").refuses(1, &["only if it finishes"]);
    assert_eq!(files_below(&project.root.join("target/mutanchor")), []);
}

#[test]
fn a_name_with_a_shells_syntax_is_only_a_name() {
    let project = javascript();
    let mark = project.root.with_file_name("mark");
    let name = "x; touch $MARK `touch $MARK`";
    fs::rename(project.root.join("sdk"), project.root.join(name)).unwrap();
    project.replace("test/fee.test.js", "../sdk", &format!("../{name}"));
    let mut run = command(&project, "mutanchor run --operator swap_arithmetic --dirs");
    finish(
        run.args([name, "--test-features", name, "--", "node", "test/fee.test.js", name])
            .env("MARK", &mark),
        "",
    )
    .success();
    assert_eq!(summaries(project.report()["stream"].as_array().unwrap()), EXPECTED);
    assert!(!mark.exists());
}

#[test]
fn file_names_and_source_cannot_drive_a_terminal_or_a_ci_log() {
    let project = javascript();
    project.write("sdk/a\n::error::name.js", "exports.sum = 1 + 1;");
    project.write("sdk/\x1b[31m.js", "exports.sum = '\x1b[2J' + 1 - 1;");
    let output = run(&project, &format!("{RUN} -- node --test"));
    assert!(output.stderr.contains("::error::name.js"), "{}", output.stderr);
    for line in output.stderr.lines().chain(output.stdout.lines()) {
        assert!(!line.trim_start().starts_with("::") && !line.contains('\x1b'), "{line:?}");
    }
    let annotations = run(&project, "mutanchor report --format github").success();
    assert!(annotations.contains("[31m.js") && !annotations.contains('\x1b'), "{annotations}");
}

#[test]
fn no_secret_reaches_a_log_a_report_or_the_public_store() {
    let project = javascript();
    let keypair = format!("{:?}", Vec::from_iter(100..164)).replace(' ', "");
    let secrets = [
        "from-the-env-file",
        "from-a-variable",
        "0f0f0f0f-in-source",
        "0f0f0f0f-in-the-command",
        &keypair[1..40],
    ];
    project.write(".env", &format!("\u{feff}# Keys\r\nexport PHRASE=\"{}\"\r\n", secrets[0]));
    project.write("id.json", &keypair);
    project.write(
        "sdk/rpc.js",
        &format!(
            "const url = 'https://rpc.invalid/?api-key={}';\nexports.two = 1 + 1;\n",
            secrets[2]
        ),
    );
    project.write("test.sh", "cat .env id.json sdk/rpc.js; echo $DEPLOY_TOKEN $1; node test/fee.test.js && test ! -f broken");
    let said = |line: &str| {
        let output = finish(command(&project, line).env("DEPLOY_TOKEN", secrets[1]), "");
        output.stdout + &output.stderr
    };
    let line = format!("{RUN} -v -- sh test.sh https://rpc.invalid/?token={}", secrets[3]);
    let mut all = said(&line);
    assert_eq!(summaries(project.report()["stream"].as_array().unwrap()), EXPECTED);
    all += &said(&format!(
        "mutanchor inspect {}",
        project.report()["survivors"][0]["key"].as_str().unwrap()
    ));
    let reports = files_below(&project.root.join("target/mutanchor"));
    project.write("broken", "");
    all += &said(&line);
    assert!(
        all.contains("failed without any mutation")
            && all.contains("| export PHRASE=\"[redacted]\""),
        "{all}"
    );
    let public_files = files_below(&project.root.with_file_name("store/public"));
    all.extend(
        reports.iter().chain(&public_files).map(|(_, bytes)| String::from_utf8_lossy(bytes)),
    );
    secrets.iter().for_each(|secret| assert!(!all.contains(secret), "{secret}"));
}

#[test]
fn a_secret_that_source_quotes_is_redacted_and_its_mutants_are_still_judged() {
    let project = javascript();
    let secrets = ["quoted-from-env-f1le", "quoted-from-variable"];
    project.replace("sdk/fee.js", "amount * 2;", &format!("amount * 2; // {}", secrets.join(" ")));
    let line = format!("{RUN} -- node --test");
    // This run knows neither, and stores the file as public.
    run(&project, &line).success();
    project.write("z.env", &format!("RPC={}", secrets[0]));
    let output = finish(command(&project, &line).env("PGPASSWORD", secrets[1]), "");
    assert_eq!(summaries(project.report()["stream"].as_array().unwrap()), EXPECTED);
    let mut published = output.stdout + &output.stderr;
    for directory in
        [project.root.join("target/mutanchor"), project.root.with_file_name("store/public")]
    {
        published.extend(
            files_below(&directory).iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)),
        );
    }
    assert!(published.contains("amount * 2; // [redacted] [redacted]"));
    secrets.iter().for_each(|secret| assert!(!published.contains(secret), "{secret}"));
}

#[test]
fn ordinary_values_of_an_env_file_change_no_mutant() {
    let project = javascript();
    project.write(
        "sdk/mode.js",
        "exports.level = (mode) => (mode === 'production' ? 'your-api-key' : 2);",
    );
    let list_diffs = || {
        let mutants = project.pipe("", "mutanchor-locate --dirs sdk | mutanchor-mutate");
        Vec::from_iter(records(&mutants).iter().map(|mutant| mutant["diff"].to_string()))
    };
    let expected = list_diffs();
    project.write(".env", "NODE_ENV=production");
    project.write(".env.example", "API_KEY=your-api-key");
    assert_eq!(list_diffs(), expected);
}

#[test]
fn the_version_each_line_and_each_report_name_what_made_them() {
    let project = javascript();
    let version = project.run("mutanchor-score --version").success();
    let (tool, toolchain) = version
        .strip_prefix("mutanchor-score ")
        .unwrap()
        .split_once(", format 1, toolchain ")
        .unwrap();
    assert!(
        tool.starts_with(concat!(env!("CARGO_PKG_VERSION"), " (")) && toolchain.contains('.'),
        "{version}"
    );
    let printed = run(&project, &format!("{RUN} -- node --test")).success();
    assert!(printed.starts_with(&format!("Mutanchor {tool}, format 1, toolchain none\n")));
    assert!(project.report()["stream"].as_array().unwrap().iter().all(|line| line["tool"] == tool));
    for (name, bytes) in files_below(&project.root.join("target/mutanchor")) {
        assert!(String::from_utf8(bytes).unwrap().replace('\\', "").contains(tool), "{name}");
    }
}

#[test]
fn verify_finds_a_changed_line_and_a_damaged_object() {
    let project = javascript();
    let mut stream = String::new();
    let stages = [
        "locate --dirs sdk",
        "mutate --operator swap_arithmetic",
        "build",
        "exec -- node --test",
        "prove",
        "score",
    ];
    stages.iter().fold(String::new(), |input, stage| {
        let output =
            finish(&mut command(&project, &format!("mutanchor-{stage}")), &input).success();
        stream += if *stage == "exec -- node --test" || *stage == "prove" { "" } else { &output };
        output
    });
    let verify = |stream: &str| finish(&mut command(&project, "mutanchor verify"), stream);
    assert!(verify(&stream).success().starts_with("Records: 11."));
    verify(&stream.replace("\"verdict\":\"survived\"", "\"verdict\":\"killed\""))
        .refuses(1, &["line 8: `id`", "line 11: `id`"]);
    verify(&stream.replace("\"line\":3", "\"line\":4"))
        .refuses(1, &["line 3: `id`", "line 6: `mutant`"]);
    let object = mutanchor_records::Hash::of_bytes(project.read("sdk/fee.js").as_bytes());
    fs::write(project.root.with_file_name("store/public/objects").join(object.as_str()), "")
        .unwrap();
    verify(&stream).refuses(1, &["is damaged"]);
}

#[test]
fn input_that_is_nested_too_deeply_is_refused() {
    let nested = lines(&[serde_json::json!({ "kind": "verdict" })])
        .replace('}', &format!(",\"a\":{}", "[".repeat(1 << 20)));
    Project::with_files(&[])
        .feed("mutanchor-score", &nested)
        .refuses(1, &["line 1", "recursion limit"]);
}
