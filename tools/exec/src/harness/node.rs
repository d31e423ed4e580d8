//! TypeScript and JavaScript test files: starting one, and hearing what its VM logs.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::{Runner, Script, Tree, relative};
use mutanchor_sandbox::{Sandbox, process};
use mutanchor_toolchain::protocol::COMPLETE;

const OLDEST_MAJOR_VERSION: u32 = 26;
const PACKAGES: &str = "node_modules";
/// Runners write to these, so a sandbox has its own.
const CACHES: [&str; 4] = [".cache", ".tmp", ".vite", ".vite-temp"];
const LISTENER: &str = "listen.cjs";

/// Links the user's installed packages into a sandbox. They are too many to copy.
pub fn link_packages(sandbox: &Sandbox, tree: &Tree, origin: &Utf8Path) -> Result<()> {
    let manifests = tree.files.keys().filter(|path| path.file_name() == Some("package.json"));
    let levels = tree.base.components().count();
    let mut links = BTreeSet::from_iter(
        manifests
            .map(|manifest| manifest.with_file_name(PACKAGES))
            .map(|path| (origin.join(&path), sandbox.path(&path))),
    );
    // Node also looks in every directory above, and takes the nearest package of a name.
    let workspace = sandbox.workspace();
    let places = workspace.ancestors().take(levels + 1).chain(std::iter::repeat(sandbox.top()));
    let above = Vec::from_iter(
        origin.ancestors().zip(places).map(|(from, to)| (from.join(PACKAGES), to.join(PACKAGES))),
    );
    links.retain(|link| !above.contains(link));
    for (from, to) in above.into_iter().chain(links) {
        link_entries(&from, &to, sandbox, origin)?;
    }
    Ok(())
}

/// A package of the project's own workspace leads to the sandbox's copy, which may hold a mutant.
fn link_entries(
    from: &Utf8Path,
    to: &Utf8Path,
    sandbox: &Sandbox,
    origin: &Utf8Path,
) -> Result<()> {
    let own_copy = |package: &Utf8Path| {
        let real = package.is_symlink().then(|| package.canonicalize_utf8().ok())??;
        Some(sandbox.path(real.strip_prefix(origin).ok()?))
            .filter(|copy| copy.join("package.json").is_file() && !copy.as_str().contains(PACKAGES))
    };
    for entry in from.read_dir_utf8().into_iter().flatten().flatten() {
        let (name, path, link) = (entry.file_name(), entry.path(), to.join(entry.file_name()));
        if CACHES.contains(&name) || link.is_symlink() {
            continue;
        }
        let mut scoped = name
            .starts_with('@')
            .then(|| path.read_dir_utf8())
            .into_iter()
            .flatten()
            .flatten()
            .flatten();
        if link.exists() || scoped.any(|package| own_copy(package.path()).is_some()) {
            link_entries(path, &link, sandbox, origin)?;
        } else {
            fs::create_dir_all(to)
                .and_then(|()| symlink(own_copy(path).as_deref().unwrap_or(path), &link))
                .with_context(|| format!("cannot create {link}"))?;
        }
    }
    Ok(())
}

/// Where a package manager would look for a script's programs, from this directory.
fn search_path(directory: &Utf8Path) -> Result<std::ffi::OsString> {
    let own = directory.ancestors().map(|directory| directory.join(PACKAGES).join(".bin").into());
    Ok(env::join_paths(own.chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())))?)
}

/// What `node --version` prints, if Node.js is on PATH.
pub fn query_version() -> Option<String> {
    process::output(Command::new("node").arg("--version")).ok()
}

/// The obstacle that an older Node.js is. A VM's package can abort one at random, which would look like a kill.
pub fn check_version() -> Option<String> {
    let version = query_version()?;
    let major: u32 = version.trim_start_matches('v').split('.').next()?.parse().ok()?;
    (major < OLDEST_MAJOR_VERSION).then(|| {
        format!(
            "tests on litesvm or bankrun need Node.js {OLDEST_MAJOR_VERSION} or later, and PATH has {}\nPut a newer `node` first on PATH.",
            version.trim()
        )
    })
}

/// What keeps a script from running in the user's own directory, and what to do about it.
pub fn obstacle(script: &Script, origin: Option<&Utf8Path>) -> Result<Option<String>> {
    let Some(origin) = origin else {
        return Ok(Some("the store does not say where the project's node_modules is\nStart again from mutanchor-locate.".into()));
    };
    let (directory, runner) =
        (origin.join(&script.directory).canonicalize_utf8()?, &script.command[0]);
    let is_installed = directory.ancestors().any(|directory| directory.join(PACKAGES).is_dir());
    Ok(if which::which("node").is_err() {
        Some(format!(
            "{} needs Node.js, which is not on PATH\nInstall it, or leave the file out with `tests` in mutanchor.toml.",
            script.file
        ))
    } else if !is_installed
        || which::which_in(runner, Some(search_path(&directory)?), &directory).is_err()
    {
        Some(format!(
            "{} needs `{runner}` and the project's packages, which are not installed\nRun `npm install`, or your package manager's like, in {directory}.",
            script.file
        ))
    } else {
        None
    })
}

/// The argument that selects the tests with this title.
pub fn filter(runner: Runner, title: &str) -> String {
    let escaped =
        |c: char| ["\\".repeat(usize::from(r"\^$.*+?()[]{}|/".contains(c))), c.into()].concat();
    let pattern = String::from_iter(title.chars().map(escaped));
    match runner {
        Runner::Mocha => format!("--fgrep={title}"),
        Runner::Vitest | Runner::Jest => format!("--testNamePattern={pattern}$"),
        Runner::Node => format!("--test-name-pattern={pattern}$"),
    }
}

pub fn command(sandbox: &Sandbox, script: &Script, only: Option<&str>) -> Result<Command> {
    let directory = sandbox.path(&script.directory);
    let mut command = Command::new(&script.command[0]);
    command.args(&script.command[1..]).envs(&script.environment);
    command.env("PATH", search_path(&directory)?).env("NO_COLOR", "1").current_dir(&directory);
    command.args(only.map(|title| filter(script.runner, title)));
    match script.runner {
        Runner::Mocha => command.args(["--bail", "--exit"]),
        Runner::Vitest => command.args(["--run", "--coverage.enabled=false"]),
        Runner::Jest => command
            .args(["--coverage=false", "--watchman=false", "--forceExit", "--cacheDirectory"])
            .arg(sandbox.target().join("jest"))
            .arg("--runTestsByPath"),
        Runner::Node => &mut command,
    };
    // Mocha reads its file as a pattern, which the sandbox's own path could upset.
    let file = sandbox.path(&script.file);
    command.arg(match script.runner {
        Runner::Mocha => Utf8PathBuf::from(".").join(relative(&file, &directory)),
        _ => file,
    });
    Ok(command)
}

/// Has each Node process of a command write to the trace file.
pub fn listen(command: &mut Command, sandbox: &Sandbox, is_tracing: bool) -> Result<()> {
    let listener = sandbox.root().join(LISTENER);
    fs::write(&listener, include_str!("../../guest/listen.cjs"))
        .with_context(|| format!("cannot write {listener}"))?;
    let own = command
        .get_envs()
        .find(|(name, _)| *name == "NODE_OPTIONS")
        .and_then(|(_, value)| value.map(ToOwned::to_owned));
    let mut options = own.or_else(|| env::var_os("NODE_OPTIONS")).unwrap_or_default();
    options.push(format!(
        " --require \"{}\"",
        listener.as_str().replace('\\', "\\\\").replace('"', "\\\"")
    ));
    command.env("NODE_OPTIONS", options).envs(is_tracing.then_some(("MUTANCHOR_TRACING", "1")));
    Ok(())
}

/// The trace of a run: what the listener wrote, and what bankrun printed.
pub fn trace_text(written: &str, stderr: &str) -> String {
    let printed = stderr.lines().filter_map(|line| Some(line.split_once("::stable_log] ")?.1));
    let is_complete = !written.contains("\nLog truncated\n")
        && written.matches("mutanchor: sent\n").count()
            == stderr.matches("mutanchor: settled\n").count();
    Vec::from_iter(written.lines().chain(printed).chain(is_complete.then_some(COMPLETE))).join("\n")
}
