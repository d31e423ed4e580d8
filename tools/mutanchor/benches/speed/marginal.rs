//! What one more mutant costs here and in two other tools, on one program with one compiler.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use camino::Utf8Path;
use serde_json::Value;

use crate::project::{edit, first_guard};
use crate::support::{Project, files_below, finish, lines, store};
use crate::timing::at_least;

const ROUNDS: usize = 7;
/// The 0.2.0 crate calls this in place of Agave's compiler.
const BUILD_SBF: &str =
    "#!/bin/sh\nexec \"$OUR_MUTANCHOR\" build --toolchain stock \"$(dirname \"$3\")\"\n";
/// cargo-mutants calls this in place of Cargo, so that the tests get the mutated program.
const CARGO: &str = "#!/bin/sh\ncase \"$*\" in *--no-run*) \"$OUR_MUTANCHOR\" build --toolchain stock || exit 101; esac\nexec cargo \"$@\"\n";

pub fn measure(old_crate: &Utf8Path, cargo_mutants: &Utf8Path) {
    let (project, tools) = (
        vault_as_one_crate(),
        Project::with_files(&[("cargo-build-sbf", BUILD_SBF), ("building-cargo", CARGO)]),
    );
    for (script, _) in files_below(&tools.root) {
        fs::set_permissions(tools.root.join(script), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let run = |command: &mut Command| {
        command
            .env("PATH", format!("{}:{}", tools.root, env::var("PATH").unwrap()))
            .env_remove("CARGO_TARGET_DIR");
        command
            .env("OUR_MUTANCHOR", env!("CARGO_BIN_EXE_mutanchor"))
            .env("MUTANCHOR_CACHE", store());
        finish(command.current_dir(&project.root), "")
    };
    let ours = our_cost(&project);

    run(Command::new(old_crate)
        .arg("run")
        .arg(&project.root)
        .arg("--out")
        .arg(tools.root.join("out")))
    .success();
    let report: Value = serde_json::from_str(&tools.read("out/report-full.json")).unwrap();
    let cost = |mutant: &Value| {
        let [build, test] = ["build_ms", "run_ms"].map(|field| mutant[field].as_f64().unwrap());
        ((build + test) / 1000.0, test > 0.0)
    };
    compare(
        "the 0.2.0 crate",
        report["mutants"].as_array().unwrap().iter().map(cost).collect(),
        ours,
    );

    let mut command = Command::new(cargo_mutants);
    command
        .args(["mutants", "--in-place", "--output"])
        .arg(&tools.root)
        .env("CARGO", tools.root.join("building-cargo"));
    let output = run(&mut command);
    assert!(matches!(output.status, Some(0 | 2)), "{output:?}");
    let report: Value = serde_json::from_str(&tools.read("mutants.out/outcomes.json")).unwrap();
    let cost = |outcome: &Value| {
        let phases = outcome["phase_results"].as_array().unwrap();
        (
            phases.iter().map(|phase| phase["duration"].as_f64().unwrap()).sum(),
            outcome["summary"] != "Unviable",
        )
    };
    let mutants = report["outcomes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|outcome| outcome["scenario"] != "Baseline");
    compare("cargo-mutants", mutants.map(cost).collect(), ours);
}

/// Each of a tool's mutants has the seconds that the tool reports for it, and whether it built.
fn compare(tool: &str, mutants: Vec<(f64, bool)>, ours: f64) {
    let built = Vec::from_iter(mutants.iter().copied().filter(|(_, built)| *built));
    for (mutants, which) in [(built, "that build"), (mutants, "in all")] {
        let mean = mutants.iter().map(|(seconds, _)| seconds).sum::<f64>() / mutants.len() as f64;
        at_least(
            &format!("{tool}, {mean:.2} s each over {} {which}, over ours", mutants.len()),
            mean / ours,
            200.0,
        );
    }
}

/// The other crate takes a package without a workspace, and reads only the files directly in `src`.
fn vault_as_one_crate() -> Project {
    let (demo, flat) = (Project::demo("vault"), Project::with_files(&[]));
    for (path, bytes) in files_below(&demo.root.join("programs/vault")) {
        flat.write(
            &path.as_str().replace("src/instructions/", "src/"),
            str::from_utf8(&bytes).unwrap(),
        );
    }
    for module in ["close", "deposit", "open", "set_limit", "withdraw"] {
        flat.replace(
            "src/instructions.rs",
            &format!("pub mod {module};"),
            &format!("#[path = \"{module}.rs\"]\npub mod {module};"),
        );
    }
    flat.write("Cargo.lock", &demo.read("Cargo.lock"));
    let workspace = demo.read("Cargo.toml").replace("members = [\"programs/*\"]", "");
    flat.write("Cargo.toml", &(flat.read("Cargo.toml") + &workspace));
    flat.write("Anchor.toml", &demo.read("Anchor.toml"));
    flat
}

/// Seconds: the time to build and judge all mutants less that for one, over the number of further mutants.
fn our_cost(project: &Project) -> f64 {
    let (guard, total) = (first_guard(project, ""), project.mutants().len());
    let original = project.read(&guard.0);
    let time = |count: usize| {
        edit(project, &guard);
        let start = Instant::now();
        let input = lines(&project.mutants()[..count]);
        project.pipe(&input, "mutanchor-build --toolchain stock | mutanchor-exec | mutanchor-score | mutanchor-render");
        start.elapsed().as_secs_f64()
    };
    // The first run builds the dependencies.
    time(total);
    let (all, one): (Vec<_>, Vec<_>) = (0..ROUNDS).map(|_| (time(total), time(1))).unzip();
    project.write(&guard.0, &original);
    // Noise only adds time, and the compiler's is as large as the difference that is being measured.
    let [all, one] = [all, one].map(|times| times.into_iter().fold(f64::INFINITY, f64::min));
    let cost = (all - one) / (total - 1) as f64;
    println!(
        "       ours: {all:.2} s for {total} mutants, {one:.2} s for one, {:.1} ms for each further one",
        cost * 1000.0
    );
    cost
}
