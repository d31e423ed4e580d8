//! Tests that misbehave, and runs that are ended or disturbed, as .github/SECURITY.md describes them.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use mutanchor_records::Hash;

use crate::support::{Project, files_below, finish, summaries};
use crate::{EXPECTED, RUN, command, javascript, run, verdicts};

/// The usual tests, and then this script on the mutant that they miss. `$NOTES` is a directory outside the project.
fn misbehaving(script: &str) -> Project {
    let project = javascript();
    let notes = project.root.with_file_name("");
    project.write("test.sh", &format!("NOTES='{notes}'\nnode test/fee.test.js || exit 1\nif grep -q 'amount + amount' sdk/fee.js; then\n{script}\nfi\n"));
    project
}

fn gap(project: &Project, flags: &str) -> String {
    verdicts(project, &format!("{RUN} {flags} -- sh test.sh"))[0].rsplit(' ').next().unwrap().into()
}

fn note(project: &Project, name: &str) -> String {
    fs::read_to_string(project.root.with_file_name(name)).unwrap_or_default()
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came to hold");
        thread::sleep(Duration::from_millis(20));
    }
}

fn has_ended(process: &str) -> bool {
    let state = finish(Command::new("ps").args(["-o", "stat=", "-p", process]), "").stdout;
    state.trim().is_empty() || state.trim().starts_with('Z')
}

fn start(command: &mut Command) -> Child {
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

const HANGS: &str = "sleep 600 & echo $! >> \"$NOTES/children\"; wait";

#[test]
fn a_hung_test_is_tried_again_and_ended_with_its_children() {
    let project = misbehaving(HANGS);
    assert_eq!(gap(&project, ""), "timeout");
    let children = note(&project, "children");
    assert_eq!(children.lines().count(), 2);
    wait_until(|| children.lines().all(has_ended));
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_that_leaves_its_group_is_ended_with_its_test_or_its_run() {
    let detaches = "setsid sh -c 'echo $$ > \"$0/daemon\"; exec sleep 600' \"$NOTES\" & sleep 1";
    let project = misbehaving(&format!("{detaches}; test -f \"$NOTES/hang\" && sleep 600; true"));
    project.replace(
        "test.sh",
        "node test",
        "ps -o stat= -p \"$(cat \"$NOTES/daemon\")\" | grep -v Z >> \"$NOTES/met\"\nnode test",
    );
    assert_eq!((gap(&project, ""), note(&project, "met")), ("survived".into(), String::new()));

    let first = note(&project, "daemon");
    fs::write(project.root.with_file_name("hang"), "").unwrap();
    let mut child = start(&mut command(&project, &format!("{RUN} --timeout 500 -- sh test.sh")));
    wait_until(|| ![&first, ""].contains(&note(&project, "daemon").as_str()));
    child.kill().and_then(|()| child.wait()).unwrap();
    wait_until(|| has_ended(note(&project, "daemon").trim()));
}

#[test]
fn a_test_that_was_slow_only_once_is_no_timeout() {
    assert_eq!(gap(&misbehaving("mkdir \"$NOTES/once\" && sleep 600; true"), ""), "survived");
}

#[test]
fn a_test_that_floods_its_output_or_allocates_without_end_is_stopped() {
    assert_eq!(gap(&misbehaving("yes"), "--timeout 100000"), "timeout");
    let allocates =
        "node -e 'const all = []; setInterval(() => all.push(Buffer.alloc(1 << 24, 1)), 20)'";
    assert_eq!(gap(&misbehaving(allocates), "--timeout 100000 --memory-limit 300"), "timeout");
}

#[test]
fn a_test_that_is_killed_from_outside_or_lacks_disk_kills_nothing() {
    for (script, words) in [
        ("kill -9 $$", "keeps ending a test"),
        ("sh -c 'kill -9 $$'; exit $?", "keeps ending a test"),
        ("head -c 9 /dev/zero > /dev/full; exit $?", "run out of disk space"),
    ] {
        run(&misbehaving(script), &format!("{RUN} -- sh test.sh")).refuses(1, &[words]);
    }
}

#[test]
fn a_test_that_fails_now_and_then_is_named_and_kills_nothing() {
    // The numbers of the runs that fail: from the start, or twice on one mutant.
    for failing in ["*[13579]", "1|2", "3|6|7"] {
        let project = javascript();
        let runs = project.root.with_file_name("runs");
        let script = format!(
            "echo >> '{runs}'\ncase $(($(wc -l < '{runs}'))) in {failing}) exit 1;; esac\ncat sdk/fee.js"
        );
        project.write("test.sh", &script);
        let output = run(&project, &format!("{RUN} --file fee.js -- sh test.sh"));
        assert!(output.stderr.contains("sh test.sh is flaky"), "{failing}: {}", output.stderr);
        assert_eq!(project.report()["killed"], 0);
    }
}

#[test]
fn no_process_outlives_a_run_that_is_ended_and_the_tree_is_unchanged() {
    for signal in ["-INT", "-KILL"] {
        let project = misbehaving(&format!("echo spoilt > sdk/unused.js; {HANGS}"));
        let before = files_below(&project.root);
        let mut child =
            start(&mut command(&project, &format!("{RUN} --timeout 500 -- sh test.sh")));
        wait_until(|| note(&project, "children").ends_with('\n'));
        finish(Command::new("kill").args([signal, &child.id().to_string()]), "").success();
        assert!(!child.wait().unwrap().success());
        wait_until(|| has_ended(note(&project, "children").trim()));
        assert_eq!(files_below(&project.root), before);
    }
}

#[test]
fn runs_that_are_killed_at_random_moments_or_share_a_damaged_store_end_in_the_right_verdicts() {
    let project = javascript();
    let line = format!("{RUN} -- node test/fee.test.js");
    let remembering = || {
        let mut run = command(&project, &line);
        run.env_remove("MUTANCHOR_FRESH");
        run
    };
    let assert_right = || {
        finish(&mut remembering(), "").success();
        assert_eq!(summaries(project.report()["stream"].as_array().unwrap()), EXPECTED);
    };
    let start_time = Instant::now();
    assert_right();
    let whole = start_time.elapsed();
    for round in 0..50 {
        project.write("round.txt", &(round / 5).to_string());
        let mut child = start(&mut remembering());
        let drawn = u8::from_str_radix(&Hash::of(&round).as_str()[..2], 16).unwrap();
        thread::sleep(whole * u32::from(drawn) / 512);
        child.kill().and_then(|()| child.wait()).unwrap();
        if round % 5 == 4 {
            assert_right();
        }
    }

    project.write("round.txt", "together");
    let mut other = start(&mut command(&project, &line.replace(" -- ", " --out target/other -- ")));
    assert_right();
    assert!(other.wait().unwrap().success());
    assert!(project.read("target/other/report.md").contains("1 killed, 1 survived"));

    let store = project.root.with_file_name("store");
    for (path, bytes) in
        files_below(&store).into_iter().filter(|(path, _)| !path.starts_with("private/work"))
    {
        fs::write(
            store.join(path),
            String::from_utf8_lossy(&bytes).replace("survived", "killed") + " ",
        )
        .unwrap();
    }
    assert_right();
}
