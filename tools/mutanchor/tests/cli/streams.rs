use std::fs;

use mutanchor_records::{Mutant, stream};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::support::{Project, finish, lines, repository};

#[test]
fn the_schemas_are_those_of_the_types() {
    for (kind, schema) in mutanchor_records::schemas() {
        let path = repository().join(format!("schemas/{kind}.schema.json"));
        let generated = format!("{:#}\n", schema.to_value());
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            fs::write(&path, &generated).unwrap();
        }
        assert!(
            fs::read_to_string(&path).unwrap() == generated,
            "{path} is stale: run `just generate`"
        );
    }
}

#[test]
fn a_bad_line_is_refused_with_its_number_and_a_fix() {
    let project = Project::demo("vault");
    let mutants = project.mutants();
    let (good, second) = (lines(&mutants[..1]), lines(&mutants[1..2]));
    let build = |rest: &str| project.feed("mutanchor-build", &(good.clone() + rest));
    build(&second[..90]).refuses(1, &["line 2 is cut short", "Run mutanchor-mutate again"]);
    build(&format!("{}\n{good}", &second[..90])).refuses(1, &["line 2 is cut or is not JSON"]);
    build("\nwarning: oops\n").refuses(1, &["line 3 is cut or is not JSON"]);
    build("[1]").refuses(1, &["line 2 has no `kind`"]);
    build(&second.replace("\"v\":1", "\"v\":9")).refuses(1, &["line 2 has format version 9"]);
    build(&second.replace("\"edits\"", "\"edit\""))
        .refuses(1, &["line 2", "missing field `edits`", "mutant.schema.json"]);
    build(&second.replace("\"project\":\"", "\"project\":\"../"))
        .refuses(1, &["line 2", "not a SHA-256 digest"]);
    build(&second.replace("\"start\":", "\"start\":9")).refuses(1, &["do not fit the file"]);
    project
        .feed("mutanchor-exec", &good)
        .refuses(1, &["a `mutant` record, not a `build`", "mutanchor-build"]);
    project
        .feed("mutanchor-build --cache other-store", &good)
        .refuses(1, &["has no object", "the same --cache"]);
}

#[test]
fn no_input_is_an_error_for_every_tool() {
    for tool in ["mutate", "build", "exec", "prove", "score", "render"] {
        Project::with_files(&[])
            .feed(&format!("mutanchor-{tool}"), "\n")
            .refuses(1, &["there is no input"]);
    }
}

#[test]
fn an_empty_selection_passes_through_every_tool_and_the_gate() {
    let all = mutanchor_mutate::OPERATORS.map(|operator| operator.id).join(",");
    let tools = format!(
        "mutanchor-locate | mutanchor-mutate --skip {all} | mutanchor-build | mutanchor-exec | mutanchor-score --max-survivors 0 | mutanchor-render"
    );
    assert_eq!(
        Project::demo("vault").pipe("", &tools).split_once("\n\n").unwrap().1,
        "There are no mutants, and so no score: --skip left out every mutant.\n"
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_exit_for_every_tool() {
    let project = Project::demo("vault");
    let sources = project.run("mutanchor-locate").success();
    let empty = project.pipe(&sources, "mutanchor-mutate --operator reload_drop");
    let scored = project.pipe(&empty, "mutanchor-score");
    let fed = [
        ("mutanchor-mutate", &sources),
        ("mutanchor-build", &empty),
        ("mutanchor-exec", &empty),
        ("mutanchor-prove", &empty),
        ("mutanchor-score", &empty),
        ("mutanchor-render", &scored),
    ];
    let unfed = [
        "mutanchor-locate",
        "mutanchor list-operators",
        "mutanchor completions zsh",
        "mutanchor --help",
    ];
    for (tool, input) in fed.into_iter().chain(unfed.map(|tool| (tool, &empty))) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = finish(project.command(tool).stdout(writer), input);
        assert_eq!((output.status, output.stderr.as_str()), (Some(0), ""), "{tool}");
    }
}

#[test]
fn every_tool_has_completions_and_a_man_page() {
    let project = Project::with_files(&[]);
    project.run("mutanchor man pages").success();
    for (tool, page, flag) in [
        ("mutanchor", "mutanchor.ci", "baseline"),
        ("mutanchor-build", "mutanchor-build", "strategy"),
    ] {
        assert!(project.read(&format!("pages/{page}.1")).contains(flag));
        assert!(
            project.run(&format!("mutanchor completions fish {tool}")).success().contains(flag)
        );
    }
}

#[test]
fn a_stream_reads_the_same_however_it_is_saved_and_never_whole_when_cut() {
    let mutants = &Project::demo("vault").mutants()[..3];
    let clean = lines(mutants);
    let expected = stream::read::<Mutant>(clean.as_bytes()).unwrap();
    let runner = || {
        TestRunner::new(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(64)
        })
    };

    let saved = runner().run(&any::<[bool; 5]>(), |[pretty, crlf, mark, blank, extra]| {
        let mut text = String::from(if mark { "\u{feff}" } else { "" });
        for mut mutant in mutants.iter().cloned() {
            if extra {
                mutant["note"] = "mine".into();
            }
            text += &if pretty { format!("{mutant:#}\n") } else { format!("{mutant}\n") };
            text += if blank { " \n" } else { "" };
        }
        let text = if crlf { text.replace('\n', "\r\n") } else { text };
        prop_assert_eq!(&stream::read::<Mutant>(text.as_bytes()).unwrap(), &expected);
        Ok(())
    });
    saved.unwrap();

    let cut = runner().run(&(0..clean.len() - 1), |length| {
        if let Ok(read) = stream::read::<Mutant>(&clean.as_bytes()[..length]) {
            prop_assert!(read.records.len() < 3 && expected.records.starts_with(&read.records));
        }
        Ok(())
    });
    cut.unwrap();
}

#[test]
fn verify_reads_every_kind_of_line() {
    let project = Project::with_files(&[("sdk/fee.js", "exports.fee = a + b;")]);
    let sources = project.run("mutanchor-locate --dirs sdk").success();
    let empty = project.pipe(&sources, "mutanchor-mutate --operator swap_boolean");
    let mutants = project.pipe(&sources, "mutanchor-mutate --operator swap_arithmetic");
    let builds = project.pipe(&mutants, "mutanchor-build");
    let stream = [sources, mutants, builds, project.pipe(&empty, "mutanchor-score")].concat();
    assert!(project.pipe(&stream, "mutanchor verify").starts_with("Records: 4."));
}
