//! Adds the switch and its derive to a copy of the workspace.
//!
//! Every build has them, used or not, so that all builds share one set of compiled dependencies.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::{Exit, Project, Store, Tree, Visibility, relative};
use mutanchor_sandbox::{Rust, Sandbox, Scratch, process};
use toml_edit::{Array, DocumentMut, InlineTable, Item, table, value};

use crate::lockfile::{Locked, Lockfile};
use crate::vm_pins::find_required_pins;

const LOCKFILE: &str = "Cargo.lock";
const TO_ANCHOR_SYN: [&str; 3] = ["anchor-lang", "anchor-derive-accounts", "anchor-syn"];

macro_rules! sources {
    ($directory:literal: $($file:literal),*) => {
        &[$(($file, include_str!(concat!("../guest/", $directory, "/", $file)))),*]
    };
}

/// A crate to add.
struct Guest {
    /// The name by which the program's code knows it.
    alias: &'static str,
    package: String,
    sources: &'static [(&'static str, &'static str)],
    manifest: String,
    /// Its dependencies, as the lock file names them.
    references: Vec<String>,
}

/// The project's tree, with the crates that instrumented code needs.
pub fn scaffolded(store: &Store, project: &Project) -> Result<Tree> {
    let mut tree: Tree = store.get_json(&project.tree)?;
    // Otherwise Cargo would look above the sandbox for a workspace.
    edit_manifest(store, &mut tree, "Cargo.toml".into(), |manifest| {
        manifest.entry("workspace").or_insert_with(table);
    })?;
    let mut lock = complete_lockfile(store, project, &tree)?;
    let programs = project.selected().map(|program| (&program.package, &program.manifest, true));
    let libraries =
        project.libraries.iter().map(|library| (&library.package, &library.manifest, false));
    let suites = project.suites.iter().filter(|_| !project.subject.is_program());
    let suites = suites.map(|suite| (&suite.package, &suite.manifest, false));
    let mut seen = BTreeSet::new();
    let packages =
        programs.chain(libraries).chain(suites).filter(|(package, ..)| seen.insert(*package));
    for (package, own_manifest, is_program) in packages {
        let uses_anchor = is_program || lock.follow(package, &TO_ANCHOR_SYN).is_some();
        let derive = uses_anchor
            .then(|| derive(&lock, package, &|name| local_package(store, &tree, name)))
            .transpose()?;
        for guest in [switch(&lock)].into_iter().chain(derive) {
            let directory = Utf8Path::new(".mutanchor").join(&guest.package);
            let header = format!(
                "[package]\nname = \"{}\"\nversion = \"0.0.0\"\nedition = \"2021\"\n",
                guest.package
            );
            tree.write(store, &directory.join("Cargo.toml"), &(header + &guest.manifest))?;
            // It is a member of the workspace, so a user's `cargo test` looks for its tests too.
            for (name, text) in guest.sources.iter().chain(&[("tests.rs", "")]) {
                tree.write(store, &directory.join("src").join(name), text)?;
            }
            let path = between(&tree, &own_manifest.with_file_name(""), &directory);
            let dependency = InlineTable::from_iter([
                ("package", guest.package.as_str()),
                ("path", path.as_str()),
            ]);
            edit_manifest(store, &mut tree, own_manifest, |manifest| {
                manifest["dependencies"][guest.alias] = value(dependency)
            })?;
            lock.add(package, &guest.package, &guest.references);
        }
    }
    tree.write(store, LOCKFILE.into(), &lock.0.to_string())?;
    Ok(tree)
}

/// The path from one directory of a tree to another.
fn between(tree: &Tree, from: &Utf8Path, to: &Utf8Path) -> Utf8PathBuf {
    relative(&tree.base.join(to), &tree.base.join(from))
}

/// The path from an added crate to a package that is in the tree, as a vendored Anchor is.
fn local_package(store: &Store, tree: &Tree, name: &str) -> Option<Utf8PathBuf> {
    let declares_it = |path: &&Utf8PathBuf| {
        let manifest =
            tree.read(store, path).ok().and_then(|text| text.parse::<DocumentMut>().ok());
        manifest.is_some_and(|manifest| {
            manifest.get("package").and_then(|package| package.get("name")?.as_str()) == Some(name)
        })
    };
    let manifest = tree
        .files
        .keys()
        .filter(|path| path.file_name() == Some("Cargo.toml"))
        .find(declares_it)?;
    Some(between(tree, ".mutanchor/any".into(), &manifest.with_file_name("")))
}

/// The lock file as Cargo would leave it. It may be missing or stale, as `anchor init` writes it.
fn complete_lockfile(store: &Store, project: &Project, tree: &Tree) -> Result<Lockfile> {
    let resolves = |path: &Utf8Path| {
        matches!(path.file_name(), Some("Cargo.toml" | LOCKFILE))
            || path.iter().any(|part| part == ".cargo")
    };
    let inputs = Vec::from_iter(tree.files.iter().filter(|(path, _)| resolves(path)));
    let key = ("lock file", inputs, project.suites.is_empty());
    if let Some(text) = store.recall::<String>(&key) {
        return Lockfile::parse(&text);
    }
    // On a bench, this tree would make the last build's files look changed.
    let (mut scratch, rust) = (Scratch::new(store)?, Rust::installed()?);
    scratch.check_out(store, tree)?;
    // A lock file that is complete needs no network.
    if run_cargo(&rust, &scratch, &["update", "--workspace", "--locked", "--offline"]).is_err() {
        resolve_dependencies(&rust, &scratch, project).map_err(|error| {
            Exit::BrokenProject
                .because(format!("the project's dependencies do not resolve: {error}"))
        })?;
    }
    let text = fs::read_to_string(scratch.workspace().join(LOCKFILE))?;
    // The address of a git dependency can hold a token.
    store.remember(&key, &text, Visibility::Private)?;
    Lockfile::parse(&text)
}

fn run_cargo(rust: &Rust, sandbox: &Sandbox, arguments: &[&str]) -> Result<String> {
    let mut cargo = rust.in_sandbox("cargo", sandbox);
    process::output(
        cargo.env("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS", "fallback").args(arguments),
    )
}

/// Completes the sandbox's lock file, with versions of Agave's crates that LiteSVM compiles with.
fn resolve_dependencies(rust: &Rust, sandbox: &Sandbox, project: &Project) -> Result<()> {
    run_cargo(rust, sandbox, &["update", "--workspace"])?;
    let lockfile = Lockfile::parse(&fs::read_to_string(sandbox.workspace().join(LOCKFILE))?)?;
    let (Some([first_pin, second_pin]), Some(suite)) =
        (find_required_pins(&lockfile), project.suites.first())
    else {
        return Ok(());
    };
    // The lock file keeps the pinned versions after the manifest is restored.
    let path = sandbox.path(&suite.manifest);
    let manifest = fs::read(&path)?;
    run_cargo(
        rust,
        sandbox,
        &["add", "--dev", "--manifest-path", path.as_str(), &first_pin, &second_pin],
    )?;
    // What an older LiteSVM locked may satisfy the new one's requirements, and yet not compile.
    run_cargo(rust, sandbox, &["update", "--recursive", "litesvm"])?;
    fs::write(&path, manifest)?;
    run_cargo(rust, sandbox, &["update", "--workspace"]).map(drop)
}

fn switch(lock: &Lockfile) -> Guest {
    let log = lock
        .packages()
        .find(|package| package.name() == "log" && package.version().starts_with("0.4."));
    let manifest = match log {
        Some(log) => format!(
            "[target.'cfg(not(target_os = \"solana\"))'.dependencies]\nlog = {}\n",
            log.requirement()
        ),
        None => "[features]\ndefault = [\"no-logger\"]\nno-logger = []\n".into(),
    };
    Guest {
        alias: "mutanchor_switch",
        package: "mutanchor-switch".into(),
        sources: sources!("switch": "lib.rs", "host.rs", "protocol.rs"),
        manifest,
        references: Vec::from_iter(log.map(Locked::reference)),
    }
}

fn derive(
    lock: &Lockfile,
    member: &str,
    local: &dyn Fn(&str) -> Option<Utf8PathBuf>,
) -> Result<Guest> {
    let locked = |below: &[&str]| {
        let found = lock.follow(member, &[&TO_ANCHOR_SYN[..], below].concat());
        found.with_context(|| format!("`{member}` uses Anchor 2, or another that is not built on anchor-syn\nMutanchor supports Anchor 0.29 to 1.x."))
    };
    let anchor_syn = locked(&[])?;
    // An `init_if_needed` mutant needs its feature, whether or not the project turns that on.
    let dependencies = [
        (anchor_syn, Some("init-if-needed")),
        (locked(&["syn"])?, Some("full")),
        (locked(&["quote"])?, None),
        (locked(&["proc-macro2"])?, None),
    ];
    let mut manifest = String::from("[lib]\nproc-macro = true\n[dependencies]\n");
    for (package, feature) in dependencies {
        let mut requirement = match package.is_local().then(|| local(package.name())).flatten() {
            Some(path) => InlineTable::from_iter([("path", path.as_str())]),
            None => package.requirement(),
        };
        requirement.insert("features", Array::from_iter(feature).into());
        manifest += &format!("{} = {requirement}\n", package.name());
    }
    Ok(Guest {
        alias: "mutanchor_derive",
        package: format!("mutanchor-derive-{}", anchor_syn.version().replace(['.', '+'], "-")),
        sources: sources!("derive": "lib.rs", "diff.rs", "merge.rs", "tokens.rs", "variants.rs"),
        manifest,
        references: dependencies.map(|(package, _)| package.reference()).into(),
    })
}

/// The tree with plain libraries only. Only Agave's toolchain needs a `cdylib`, and linking one is slow.
pub fn without_cdylibs(store: &Store, tree: &Tree) -> Result<Tree> {
    let mut plain = tree.clone();
    for path in tree.files.keys().filter(|path| path.file_name() == Some("Cargo.toml")) {
        if tree
            .read(store, path)
            .is_ok_and(|text| text.contains("cdylib") && text.parse::<DocumentMut>().is_ok())
        {
            edit_manifest(store, &mut plain, path, |manifest| {
                if let Some(library) = manifest.get_mut("lib").and_then(Item::as_table_like_mut) {
                    library.remove("crate-type");
                }
            })?;
        }
    }
    Ok(plain)
}

fn edit_manifest(
    store: &Store,
    tree: &mut Tree,
    path: &Utf8Path,
    edit: impl FnOnce(&mut DocumentMut),
) -> Result<()> {
    let mut manifest =
        tree.read(store, path)?.parse().with_context(|| format!("{path} is not valid TOML"))?;
    edit(&mut manifest);
    tree.write(store, path, &manifest.to_string())
}
