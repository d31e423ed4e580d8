//! The project's `cargo test` suites: compiling them, and naming and starting their tests.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Message;
use mutanchor_records::{Project, Suite};
use mutanchor_sandbox::Sandbox;
use mutanchor_toolchain::{Compiled, Rejection, cargo_test, require_compatible_versions};

use super::{Harness, Target, name_programs};

/// What Cargo built.
#[derive(Default)]
pub struct Executables {
    pub targets: Vec<Target>,
    /// The targets' own, and the binaries that tests may start. Relative to the sandbox.
    pub files: BTreeSet<Utf8PathBuf>,
}

pub fn compile(
    bench: &Sandbox,
    project: &Project,
    features: Option<&str>,
) -> Result<Compiled<Executables>> {
    require_compatible_versions(
        &fs::read_to_string(bench.path("Cargo.lock".into()))?,
        &project.suites,
    )?;
    let configure = |cargo: &mut Command| {
        cargo.args(["--no-run", "--tests", "--message-format=json-render-diagnostics"]);
        for Suite { package, version, features, .. } in &project.suites {
            cargo.arg(format!("--package={package}@{version}"));
            cargo.args(features.iter().map(|feature| format!("--features={package}/{feature}")));
        }
        let asked = project.settings.test_features.iter().map(String::as_str).chain(features);
        cargo.args(asked.map(|features| format!("--features={features}")));
        name_programs(cargo, bench, project, None);
    };
    let mut build = cargo_test(bench, configure)?;
    // A test helper may link in another program, and no test calls the `entrypoint` of either.
    if ["duplicate symbol: entrypoint", "multiple definition of `entrypoint"]
        .iter()
        .any(|clash| build.stderr.contains(clash))
    {
        let is_program = |suite: &&Suite| {
            project.programs.iter().any(|program| program.package == suite.package)
        };
        build = cargo_test(bench, |cargo| {
            configure(cargo);
            let programs = project.suites.iter().filter(is_program);
            cargo.args(programs.map(|suite| format!("--features={}/no-entrypoint", suite.package)));
        })?;
    }
    if !build.succeeded() {
        return Rejection::of_failed(&build).map(Err);
    }
    let mut built = Executables::default();
    for message in Message::parse_stream(build.stdout.as_bytes()) {
        let Message::CompilerArtifact(artifact) = message? else { continue };
        let Some(executable) = &artifact.executable else { continue };
        let executable = executable.strip_prefix(bench.root())?.to_owned();
        if artifact.profile.test {
            let source = bench.name_of(&artifact.target.src_path);
            let owns_it = |suite: &&Suite| {
                suite.manifest == bench.name_of(&artifact.manifest_path)
                    && suite.targets.contains(&source)
            };
            let Some(suite) = project.suites.iter().find(owns_it) else { continue };
            let harness = Harness::Cargo { suite: suite.clone(), executable: executable.clone() };
            built.targets.push(Target { source, harness });
        }
        built.files.insert(executable);
    }
    built.targets.sort_by(|a, b| a.source.cmp(&b.source));
    Ok(Ok(built))
}

/// Starts a test target where and as `cargo test` would.
pub fn command(sandbox: &Sandbox, suite: &Suite, executable: &Utf8Path) -> Command {
    let manifest = sandbox.path(&suite.manifest);
    let directory = manifest.parent().unwrap_or(&manifest);
    let mut command = Command::new(sandbox.root().join(executable));
    command
        .current_dir(directory)
        .env("CARGO_MANIFEST_DIR", directory)
        .env("CARGO_MANIFEST_PATH", &manifest);
    command.env("CARGO_PKG_NAME", &suite.package).env("CARGO_PKG_VERSION", &suite.version);
    command
}

/// The names in libtest's `--list`. `None` for other output, as from a target with `harness = false`.
pub fn listed_names(output: &str) -> Option<Vec<&str>> {
    let summary = output.lines().last()?;
    let is_libtest = summary.ends_with(" benchmarks") || summary.ends_with(" benchmark");
    is_libtest.then(|| output.lines().filter_map(|line| line.strip_suffix(": test")).collect())
}
