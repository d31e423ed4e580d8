//! The command that runs one test file, taken from the project's own scripts where it has any.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::{Patterns, Runner, Script, relative};
use serde::Deserialize;
use toml_edit::DocumentMut;

use crate::imports::TestFile;
use crate::snapshot::{Snapshot, is_javascript};

/// The flags whose value may look like a test file or a directory of them.
const PATH_FLAGS: &str = "-c -p -r --config --dir --exclude --file --ignore --import --loader --project --require \
    --root --rootDir --setupFiles --testPathIgnorePatterns --tsconfig";
/// Flags that would keep a runner going, write reports, or start a process that hides the VM's logs.
const DROPPED_FLAGS: [&str; 5] = ["--watch", "--watchAll", "--coverage", "--test", "--parallel"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    scripts: BTreeMap<String, String>,
    dependencies: BTreeMap<String, String>,
    dev_dependencies: BTreeMap<String, String>,
}

/// A runner as some script starts it, less its files.
#[derive(Clone)]
struct Invocation {
    runner: Runner,
    directory: Utf8PathBuf,
    environment: BTreeMap<String, String>,
    command: Vec<String>,
    files: Vec<String>,
}

/// A directory with a package.json.
pub struct NodePackage<'a> {
    snapshot: &'a Snapshot<'a>,
    directory: Utf8PathBuf,
    dependencies: BTreeSet<String>,
    /// Anchor.toml's first, then `npm test`, then the other scripts.
    invocations: Vec<Invocation>,
}

impl<'a> NodePackage<'a> {
    pub fn read(
        directory: &Utf8Path,
        anchor_root: &Utf8Path,
        snapshot: &'a Snapshot,
    ) -> Result<Self> {
        let path = directory.join("package.json");
        let text = snapshot.texts[&path].trim_start_matches('\u{feff}');
        let mut manifest: Manifest =
            serde_json::from_str(text).with_context(|| format!("cannot read {path}"))?;
        let mut lines = Vec::new();
        let path = anchor_root.join("Anchor.toml");
        if let Some(text) = snapshot
            .texts
            .get(&path)
            .filter(|_| snapshot.nearest(anchor_root, "package.json").as_deref() == Some(directory))
        {
            let anchor: DocumentMut =
                text.parse().with_context(|| format!("cannot read {path}"))?;
            let script = anchor.get("scripts").and_then(|scripts| scripts.get("test")?.as_str());
            lines.extend(script.map(|line| (anchor_root, line.to_owned())));
        }
        let test = manifest.scripts.remove("test");
        lines.extend(
            test.into_iter().chain(manifest.scripts.into_values()).map(|line| (directory, line)),
        );
        let mut invocations = Vec::new();
        for (directory, line) in lines {
            let words = shlex::split(&line).unwrap_or_default();
            let commands = words.split(|word| ["&&", "||", ";", "|"].contains(&word.as_str()));
            invocations
                .extend(commands.filter_map(|words| Invocation::parse(words, directory, snapshot)));
        }
        let dependencies = manifest
            .dependencies
            .into_keys()
            .chain(manifest.dev_dependencies.into_keys())
            .collect();
        Ok(Self { snapshot, directory: directory.to_owned(), dependencies, invocations })
    }

    /// Whether one of its scripts would run this file.
    pub fn names(&self, file: &Utf8Path) -> bool {
        self.invocations.iter().any(|invocation| invocation.names(file, self.snapshot))
    }

    pub fn script_for(&self, test: &TestFile, all: &[&TestFile]) -> Option<Script> {
        let imports = [
            ("node:test", Runner::Node),
            ("vitest", Runner::Vitest),
            ("@jest/globals", Runner::Jest),
            ("mocha", Runner::Mocha),
        ];
        let imported = imports
            .into_iter()
            .find(|(name, _)| test.packages.contains(*name))
            .map(|(_, runner)| runner);
        let fits = |invocation: &Invocation| {
            imported.map_or(invocation.runner != Runner::Node, |runner| invocation.runner == runner)
        };
        let scripted = || self.invocations.iter().filter(|invocation| fits(invocation)).cloned();
        let mut invocation = scripted()
            .find(|invocation| invocation.names(&test.path, self.snapshot))
            .or_else(|| scripted().next())
            .or_else(|| self.usual_invocations().find(fits))?;
        // Mocha adds the files that its configuration names to those on its command line.
        let names_files = |(path, text): (&Utf8PathBuf, &String)| {
            let is_configuration = path
                .file_name()
                .is_some_and(|name| name.starts_with(".mocharc") || name == "package.json");
            is_configuration && path.parent() == Some(&self.directory) && text.contains("spec")
        };
        if invocation.runner == Runner::Mocha && self.snapshot.texts.iter().any(names_files) {
            for other in all.iter().filter(|other| other.path != test.path) {
                invocation
                    .command
                    .push(format!("--ignore={}", invocation.path_to(&other.path, self.snapshot)));
            }
        }
        let Invocation { runner, directory, environment, command, .. } = invocation;
        Some(Script {
            file: test.path.clone(),
            runner,
            directory,
            environment,
            command,
            randomized: false,
        })
    }

    /// For a package without a script, by what it has installed.
    fn usual_invocations(&self) -> impl Iterator<Item = Invocation> {
        let usual: [(&[&str], &str); 8] = [
            (&["ts-mocha"], "ts-mocha --timeout 1000000"),
            (&["mocha", "tsx"], "mocha --import=tsx --timeout 1000000"),
            (&["mocha", "ts-node"], "mocha --require ts-node/register --timeout 1000000"),
            (&["mocha"], "mocha --timeout 1000000"),
            (&["jest"], "jest"),
            (&["vitest"], "vitest"),
            (&["tsx"], "tsx --test"),
            (&[], "node --test"),
        ];
        let installed = usual
            .into_iter()
            .filter(|(needs, _)| needs.iter().all(|name| self.dependencies.contains(*name)));
        installed.filter_map(|(_, line)| {
            Invocation::parse(&shlex::split(line)?, &self.directory, self.snapshot)
        })
    }
}

impl Invocation {
    /// What comes before the runner is a package manager or a variable.
    fn parse(words: &[String], directory: &Utf8Path, snapshot: &Snapshot) -> Option<Self> {
        let runner_of = |word: &str| match Utf8Path::new(word).file_stem()? {
            "mocha" | "ts-mocha" => Some(Runner::Mocha),
            "vitest" => Some(Runner::Vitest),
            "jest" => Some(Runner::Jest),
            "node" | "tsx" if words.iter().any(|word| word == "--test") => Some(Runner::Node),
            _ => None,
        };
        let (place, runner) =
            words.iter().enumerate().find_map(|(place, word)| Some((place, runner_of(word)?)))?;
        let variables = words[..place]
            .iter()
            .filter_map(|word| word.split_once('='))
            .filter(|(name, _)| !name.starts_with('-'));
        let environment = variables.map(|(name, value)| (name.into(), value.into())).collect();
        // As in `node --experimental-vm-modules node_modules/jest/bin/jest.js`.
        let start = words[..place].iter().position(|word| word == "node").unwrap_or(place);
        let (mut command, mut files) = (words[start..=place].to_vec(), Vec::new());
        for (before, word) in words[place..].iter().zip(&words[place + 1..]) {
            let path = directory.join(word);
            let is_path =
                word.contains('*') || is_javascript(&path) || snapshot.root.join(&path).is_dir();
            if is_path
                && !word.starts_with('-')
                && !PATH_FLAGS.split_whitespace().any(|flag| flag == before)
            {
                files.push(format!("./{word}"));
            } else if !(DROPPED_FLAGS.contains(&word.as_str())
                || runner == Runner::Vitest && ["run", "watch", "--run"].contains(&word.as_str()))
            {
                command.push(word.clone());
            }
        }
        Some(Self { runner, directory: directory.to_owned(), environment, command, files })
    }

    fn path_to(&self, file: &Utf8Path, snapshot: &Snapshot) -> Utf8PathBuf {
        relative(&snapshot.root.join(file), &snapshot.root.join(&self.directory))
    }

    /// Without files, a runner finds its own.
    fn names(&self, file: &Utf8Path, snapshot: &Snapshot) -> bool {
        self.files.is_empty()
            || Patterns::new(&self.files)
                .is_ok_and(|files| files.take(&self.path_to(file, snapshot)))
    }
}
