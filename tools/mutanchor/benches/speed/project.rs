//! Whole runs on one project, beside the plain build and test that its team runs anyway.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use camino::Utf8PathBuf;

use crate::support::{Project, finish, records};
use crate::timing::{Timed, at_least, at_most, median, time};

const ROUNDS: usize = 3;

struct Subject<'a> {
    project: Project,
    package: &'a str,
    /// Holds a store for each side, so that both start with nothing.
    stores: Project,
}

/// Changes what the program computes, on a line that has mutants.
pub fn edit(project: &Project, (file, line): &(String, usize)) {
    static EDITS: AtomicU32 = AtomicU32::new(0);
    let mut lines = Vec::from_iter(project.read(file).lines().map(String::from));
    let code = lines[line - 1].rsplit("/**/").next().unwrap().to_owned();
    let unique = u64::from(std::process::id()) << 16 | u64::from(EDITS.fetch_add(1, Relaxed));
    lines[line - 1] = format!("std::hint::black_box({unique}_u64); /**/{code}");
    project.write(file, &(lines.join("\n") + "\n"));
}

/// The file and line of a project's first `require!`.
pub fn first_guard(project: &Project, selection: &str) -> (String, usize) {
    let mutants =
        records(&project.pipe("", &format!("mutanchor-locate {selection} | mutanchor-mutate")));
    let guard = mutants
        .iter()
        .find(|mutant| mutant["original"].as_str().unwrap().starts_with("require!"))
        .unwrap();
    (guard["file"].as_str().unwrap().into(), guard["line"].as_u64().unwrap() as usize)
}

impl Subject<'_> {
    fn tool(&self, store: &str, line: &str) -> Command {
        let mut command = self.project.command(line);
        command
            .env("MUTANCHOR_CACHE", self.stores.root.join(store))
            .env_remove("MUTANCHOR_FRESH")
            .stdout(Stdio::null());
        command
    }

    fn ours(&self, flags: &str) -> Timed {
        time(
            &mut self.tool(
                "ours",
                &format!("mutanchor run --toolchain stock -p {} {flags}", self.package),
            ),
        )
    }

    /// The seconds to build the programs with the same compiler, to build the tests, and to run them.
    fn plain(&self) -> [f64; 3] {
        let cargo = |flag: &str| {
            let mut cargo = Command::new("cargo");
            cargo
                .args(["test", flag, "--tests", "-p", self.package])
                .current_dir(&self.project.root);
            time(cargo.env_remove("CARGO_TARGET_DIR").stdout(Stdio::null())).seconds
        };
        let build = format!("mutanchor build --toolchain stock -p {}", self.package);
        [time(&mut self.tool("plain", &build)).seconds, cargo("--no-run"), cargo("--quiet")]
    }

    fn compare(&self, measure: &str, plain: [f64; 3], ours: &Timed, target: f64) {
        let ([programs, tests, running], total) = (plain, plain.iter().sum::<f64>());
        at_most(measure, ours.seconds / total, target);
        println!(
            "         plain {total:.1} s: programs {programs:.1} s, test build {tests:.1} s, tests {running:.1} s"
        );
        println!("         ours {:.1} s: {}", ours.seconds, ours.steps());
    }

    /// The seconds that exec takes on builds that it has seen, with this many workers.
    fn exec(&self) -> impl Fn(usize) -> f64 {
        let tools = [
            format!("mutanchor-locate -p {}", self.package),
            "mutanchor-mutate".into(),
            "mutanchor-build --toolchain stock".into(),
        ];
        let builds = tools.iter().fold(String::new(), |input, tool| {
            finish(self.tool("ours", tool).stdout(Stdio::piped()), &input).success()
        });
        let path = self.stores.root.join("builds.jsonl");
        fs::write(&path, builds).unwrap();
        move |jobs| {
            time(
                self.tool("ours", &format!("mutanchor-exec --fresh -j {jobs}"))
                    .stdin(File::open(&path).unwrap()),
            )
            .seconds
        }
    }
}

pub fn measure(directory: Option<Utf8PathBuf>, package: &str) {
    let project = directory
        .map_or_else(|| Project::demo("lending"), |directory| Project::copy_of(&directory));
    project.write(".gitignore", "target\n");
    let guard = first_guard(&project, &format!("-p {package}"));
    let subject = Subject { project, package, stores: Project::with_files(&[]) };
    let project = &subject.project;

    subject.compare(
        "first run, over a first plain build and test",
        subject.plain(),
        &subject.ours(""),
        1.5,
    );
    println!("         {} mutants", project.report()["totalMutants"]);

    let round = |_| {
        edit(project, &guard);
        (subject.plain(), subject.ours(""))
    };
    let (plain, ours): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    let ours = median(ours, |run| run.seconds);
    subject.compare(
        "run after an edit, over a plain rebuild and test",
        median(plain, |steps| steps.iter().sum()),
        &ours,
        1.0,
    );
    let proving = ours.step("Proving");
    at_most("proving, over the rest of that run", proving / (ours.seconds - proving), 0.25);
    at_most("megabytes of memory", ours.megabytes, 300.0);
    at_most("seconds to repeat a run", subject.ours("").seconds, 1.0);

    let exec = subject.exec();
    let [one, two] = [1, 2].map(exec);
    at_least(&format!("exec with one worker ({one:.1} s) over two ({two:.1} s)"), one / two, 1.7);

    project.git("init -q && add -A && commit -qm before");
    edit(project, &guard);
    let since = subject.ours("--since HEAD");
    at_most("seconds of --since beyond compiling", since.seconds - since.compiling(), 3.0);
    println!(
        "         {} mutants, {:.1} s: {}",
        project.report()["totalMutants"],
        since.seconds,
        since.steps()
    );
}
