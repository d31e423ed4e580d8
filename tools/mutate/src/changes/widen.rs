//! The programs whose verdicts may change with a file that is not their code: a test, a manifest, a lock file.

use camino::Utf8Path;
use mutanchor_records::{Program, Project, Settings};
use mutanchor_syntax::{SourceFile, TextFile, normalized};
use syn::Item;

use super::Workspace;
use crate::Loaded;
use crate::analysis::mentions;

/// The starts of the names of files that set up all builds or tests.
const SETUP: [&str; 15] = [
    ".mocharc",
    "Anchor.toml",
    "Cargo.lock",
    "babel.config",
    "bun.lock",
    "jest.config",
    Settings::FILE,
    "package-lock.json",
    "package.json",
    "pnpm-lock.yaml",
    "rust-toolchain",
    "tsconfig",
    "vite.config",
    "vitest.config",
    "yarn.lock",
];
const SCRIPTS: [&str; 6] = ["ts", "mts", "cts", "js", "mjs", "cjs"];
const DOCUMENTS: [&str; 6] = ["md", "mdx", "pdf", "png", "jpg", "svg"];

/// Whether a source file's own tests have changed.
pub fn unit_tests_differ(old: String, new: &TextFile) -> bool {
    fn tests(items: &[Item]) -> Vec<String> {
        let is_test = |attributes: &[syn::Attribute]| {
            attributes.iter().any(|attribute| mentions(attribute, |name| name == "test"))
        };
        let of_item = |item: &Item| match item {
            Item::Mod(module) if !is_test(&module.attrs) => {
                module.content.iter().flat_map(|(_, inner)| tests(inner)).collect()
            }
            Item::Mod(_) => vec![normalized(item)],
            Item::Fn(function) if is_test(&function.attrs) => vec![normalized(item)],
            _ => Vec::new(),
        };
        items.iter().flat_map(of_item).collect()
    }
    let tests_of =
        |text| SourceFile::parse(new.path.clone(), text).ok().map(|file| tests(&file.syntax.items));
    new.path.extension() == Some("rs") && tests_of(old) != tests_of(new.text.clone())
}

pub fn programs_affected_by(path: &Utf8Path, workspace: &Workspace) -> Vec<String> {
    let (project, tree) = (&workspace.programs[0].project, &workspace.programs[0].tree);
    let (name, extension) =
        (path.file_name().unwrap_or_default(), path.extension().unwrap_or_default());
    let directory = path.parent().unwrap_or(path);
    // A file above the workspace matters only if the snapshot took it.
    if DOCUMENTS.contains(&extension) || path.starts_with("..") && !tree.files.contains_key(path) {
        return Vec::new();
    }
    // Nothing is known of what tests and client code depend on.
    if let Some(Loaded { source, .. }) =
        workspace.programs.iter().find(|program| !program.source.is_anchor())
    {
        return vec![source.program.clone()];
    }
    let is_above = |inner: &Utf8Path| inner.starts_with(directory);
    let sets_up_all = SETUP.iter().any(|start| name.starts_with(start))
        && (is_above(&project.anchor_root)
            || project.scripts.iter().any(|script| is_above(&script.directory)))
        || path == "Cargo.toml"
        || directory.ends_with(".cargo")
        || path.starts_with("..");
    let package = directory
        .ancestors()
        .find(|directory| tree.files.contains_key(&directory.join("Cargo.toml")));
    let is_code = extension == "rs" || name == "Cargo.toml";
    let is_in_tests = path
        .iter()
        .any(|part| part.contains("test") || part.contains(".spec.") || part == "fixtures");
    // A deleted module of a program is no test, and the file that declared it has changed too.
    let is_dropped_module = extension == "rs" && !is_in_tests && !tree.files.contains_key(path);
    let is_for_scripts = project.script_inputs.contains(path)
        || is_in_tests
            && !is_code
            && (SCRIPTS.contains(&extension) || package.is_none_or(|package| package == ""));
    let is_known = |package: &Utf8Path| {
        project.suites.iter().any(|suite| suite.inputs.iter().any(|input| input == package))
    };
    let affects = |program: &&Program| match package.filter(|_| is_code || is_in_tests) {
        _ if sets_up_all || is_for_scripts => true,
        Some(package) if !is_dropped_module => {
            shares_a_suite(project, program, package)
                // Scripts and commands may load any program, and any package may be a dependency.
                || is_code && !is_known(package) && (project.suites.is_empty() || !project.scripts.is_empty())
        }
        _ => false,
    };
    project.selected().filter(affects).map(|program| program.name.clone()).collect()
}

fn shares_a_suite(project: &Project, program: &Program, package: &Utf8Path) -> bool {
    let own = program.manifest.parent().unwrap_or(&program.manifest);
    own == package
        || project.suites.iter().any(|suite| {
            [own, package]
                .iter()
                .all(|directory| suite.inputs.iter().any(|input| input == directory))
        })
}
