//! `--dirs`: code in any known language, which needs no Anchor program and no Cargo workspace.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use clap::builder::PossibleValuesParser;
use mutanchor_languages::{LANGUAGES, Language};
use mutanchor_records::{Exit, Library, Project, Settings, Source, Store, Subject, Tree, relative};

use crate::snapshot::{Snapshot, is_package_manager_file};
use crate::test_files::{rust_crate, rust_files};
use crate::workspace::Workspace;
use crate::{LocateArgs, Located, features, read_settings, save};

/// Parts of the names of files that are generated, or set up a tool.
const NOT_CODE: [&str; 6] = [".d.ts", ".min.", ".config.", ".pb.go", "_pb2", "setup.py"];

pub fn language_names() -> PossibleValuesParser {
    LANGUAGES.iter().map(|language| language.name).chain([Source::RUST]).into()
}

pub fn locate(args: &LocateArgs, outputs: &[Utf8PathBuf], store: &Store) -> Result<Located> {
    let open =
        |path: &Utf8Path| path.canonicalize_utf8().with_context(|| format!("cannot open {path}"));
    let root = open(&args.directory)?;
    let directories = args
        .dirs
        .iter()
        .map(|directory| Ok(relative(&open(&args.directory.join(directory))?, &root)));
    let directories: Vec<_> = directories.collect::<Result<_>>()?;
    if let Some(outside) = directories.iter().find(|directory| directory.starts_with("..")) {
        let advice = "Give a directory that holds both it and its tests.";
        return Err(Exit::Usage.because(format!(
            "--dirs names {outside}, which is outside {}\n{advice}",
            args.directory
        )));
    }
    for extension in &args.extensions {
        let is_known = language_of(extension.trim_start_matches('.'), args).is_some();
        ensure!(
            is_known,
            "no chosen language has the extension `{extension}`\nName its language with --lang. `mutanchor list-languages` shows them."
        );
    }

    let (target, excluded) =
        (root.join("target"), [outputs, &[root.join("target"), store.root().to_owned()]].concat());
    let mut snapshot = Snapshot::take(&root, &target, &excluded, store)?;
    // A client's tests may load the programs and their IDLs, as the user has built them.
    for products in Tree::PRODUCTS {
        snapshot.add(&target.join(products))?;
    }
    let settings = read_settings("".into(), &snapshot)?;

    let language = |path: &Utf8PathBuf| {
        let (name, extension) = (path.file_name()?, path.extension()?);
        let is_wanted = snapshot.tracked.contains(&root.join(path))
            && directories.iter().any(|directory| path.starts_with(directory))
            && (args.extensions.is_empty()
                || args.extensions.iter().any(|own| own.trim_start_matches('.') == extension))
            && !name.starts_with('.')
            && !is_package_manager_file(path)
            && !NOT_CODE.iter().any(|part| name.contains(part));
        Some((path.clone(), language_of(extension, args).filter(|_| is_wanted)?.to_owned()))
    };
    let mut files = BTreeMap::from_iter(snapshot.tree.files.keys().filter_map(language));
    let rust = files.iter().filter(|(_, language)| *language == Source::RUST).map(|(path, _)| path);
    let crates = crates_of(rust, args.subject, &settings, &snapshot)?;
    let modules = rust_files(&crates, args.subject, &snapshot)?;
    files.retain(|path, name| match (Language::named(name), args.subject) {
        (Some(language), Subject::Program) => !language.is_test_file(path.as_str()),
        (Some(language), Subject::Tests) => {
            language.is_test_file(path.as_str()) && language.has_removals()
        }
        (None, _) => modules.contains_key(path),
    });
    ensure!(
        !files.is_empty(),
        "--dirs has no {} in a chosen language\nGit-ignored files are left out. `mutanchor list-languages` shows the languages.",
        if args.subject.is_program() { "code other than tests" } else { "tests" }
    );

    let project = Project {
        variables: snapshot.variables(),
        ..Project::plain(snapshot.tree.save(store)?, args.subject, settings)
    };
    let source = Source::of_files(save(&project, &root, store)?, args.subject, files, crates);
    Ok(Located { sources: vec![source], project, target })
}

fn language_of<'a>(extension: &str, args: &'a LocateArgs) -> Option<&'a str> {
    let known = Language::of_extension(extension).map(|language| language.name);
    match (known.or((extension == "rs").then_some(Source::RUST)), &args.lang[..]) {
        (Some(name), chosen) => {
            (chosen.is_empty() || chosen.iter().any(|one| one == name)).then_some(name)
        }
        (None, [only]) if !args.extensions.is_empty() => Some(only.as_str()),
        (None, _) => None,
    }
}

/// The libraries and binaries, or the test targets, of the packages that hold these files.
fn crates_of<'a>(
    files: impl Iterator<Item = &'a Utf8PathBuf>,
    subject: Subject,
    settings: &Settings,
    snapshot: &Snapshot,
) -> Result<Vec<Library>> {
    let mut crates = Vec::new();
    for package in
        BTreeSet::from_iter(files.filter_map(|file| snapshot.nearest(file, "Cargo.toml")))
    {
        let workspace = Workspace::around(&snapshot.root.join(package))?;
        for member in
            workspace.members.iter().filter(|member| member.directory() == workspace.start)
        {
            let features =
                features::resolve(&workspace, member, settings).remove(member.package.as_str());
            let is_chosen = |root: &&Utf8PathBuf| {
                !subject.is_program() || !root.starts_with(member.directory().join("tests"))
            };
            let roots =
                BTreeSet::from_iter(member.tests.keys().filter(is_chosen).chain(&member.root));
            let roots =
                roots.into_iter().map(|root| relative(&workspace.root.join(root), snapshot.root));
            crates
                .extend(roots.map(|root| rust_crate(&root, features.clone().unwrap_or_default())));
        }
    }
    Ok(crates)
}
