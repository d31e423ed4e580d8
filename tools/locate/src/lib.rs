//! The locate stage: snapshots a workspace, and maps each instruction to the code that it runs.

mod calls;
mod clients;
mod features;
mod idl;
mod imports;
mod instructions;
mod member;
mod names;
mod outside;
mod products;
mod runner;
mod scripts;
mod selection;
mod snapshot;
mod suites;
mod test_files;
mod workspace;

use std::mem;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::{
    Hash, Library, Patterns, Project, Settings, Source, Store, Subject, Visibility,
};
use mutanchor_sandbox::progress;
use mutanchor_syntax::Cfg;

use crate::selection::Selection;
use crate::snapshot::Snapshot;
use crate::workspace::Workspace;

/// Which part of which workspace.
#[derive(Clone, Debug, clap::Args)]
pub struct LocateArgs {
    /// An Anchor workspace, or a directory in it
    #[arg(value_name = "DIR", default_value = ".")]
    pub directory: Utf8PathBuf,
    /// Mutate only this program or shared library; repeat it, or separate names with commas
    #[arg(short, long, value_name = "NAME", value_delimiter = ',')]
    pub package: Vec<String>,
    /// What to mutate
    #[arg(long, value_enum, default_value_t)]
    pub subject: Subject,
    /// Mutate the code in these directories of DIR, in any known language, and no Anchor program. It needs a command
    #[arg(long, value_name = "DIR", value_delimiter = ',', conflicts_with = "package")]
    pub dirs: Vec<Utf8PathBuf>,
    /// With --dirs, only files with these extensions
    #[arg(long, value_name = "EXTENSION", value_delimiter = ',', requires = "dirs")]
    pub extensions: Vec<String>,
    /// With --dirs, only these languages. If it is one, it is also that of any unknown extension in --extensions
    #[arg(long, value_name = "LANGUAGE", value_delimiter = ',', requires = "dirs", value_parser = clients::language_names())]
    pub lang: Vec<String>,
}

/// What locate found.
pub struct Located {
    /// One for each selected program.
    pub sources: Vec<Source>,
    /// The snapshot that they name.
    pub project: Project,
    /// The user's own target directory.
    pub target: Utf8PathBuf,
}

/// Finds the packages that are named, or else the one that holds the directory, or those below it, or all.
///
/// `outputs` are files that the caller writes, which stay out of the snapshot.
pub fn locate(args: &LocateArgs, outputs: &[Utf8PathBuf], store: &Store) -> Result<Located> {
    if !args.dirs.is_empty() {
        return clients::locate(args, outputs, store);
    }
    let mut workspace = Workspace::around(&args.directory)?;
    let root = workspace.root.clone();
    let excluded = [outputs, &[workspace.target.clone(), store.root().to_owned()]].concat();
    let mut snapshot = Snapshot::take(&root, &workspace.target, &excluded, store)?;
    workspace.confirm_programs(&snapshot);
    let settings = read_settings(&workspace.start, &snapshot)?;
    let mut selection = Selection::new(args, &workspace, &settings, &snapshot)?;
    let project = Project {
        subject: args.subject,
        ..describe(&workspace, &selection, &settings, &mut snapshot, store)?
    };
    let project_hash = save(&project, &root, store)?;
    if !args.subject.is_program() {
        let sources = vec![test_files::source(&workspace, &project, project_hash, &snapshot)?];
        return Ok(Located { sources, project, target: workspace.target.clone() });
    }

    let mut sources = Vec::new();
    let programs = mem::take(&mut selection.code).into_iter().zip(&selection.anchor);
    for (mut code, member) in programs.filter(|(_, member)| selection.selected.contains(member)) {
        let mut on = features::resolve(&workspace, member, &settings);
        let mut libraries = Vec::new();
        for library in workspace.libraries_of(member, &selection.anchor) {
            let library = Library {
                name: member.name_for(library),
                root: library.root.clone().unwrap_or_default(),
                features: on.remove(library.package.as_str()).unwrap_or_default(),
                mutated: selection.mutated.contains(&library),
            };
            let cfg = Cfg::with(library.features.clone());
            code.add_library(&library.name, &library.root, cfg, &|path| snapshot.read(path))?;
            libraries.push(library);
        }
        let program = selection.name_of(member);
        let source = Source {
            id: Source::id_of(&project_hash, &program, &Default::default()),
            project: project_hash.clone(),
            program,
            anchor: member.anchor.clone().unwrap_or_default(),
            root: code.modules[0].file.path.clone(),
            features: code.modules[0].cfg.features.clone(),
            libraries,
            libraries_only: !selection.mutated.contains(member),
            instructions: instructions::map(&code),
            files: Default::default(),
        };
        for disagreement in idl::compare(&workspace.target, &source, &code) {
            progress::say(&format!("warning: {disagreement}"));
        }
        sources.push(source);
    }
    Ok(Located { sources, project, target: workspace.target.clone() })
}

fn save(project: &Project, root: &Utf8Path, store: &Store) -> Result<Hash> {
    store.set_origin(&project.tree, root)?;
    // It quotes settings and scripts, so it is as private as they may be.
    store.put_json(project, store.visibility(&project.tree).unwrap_or(Visibility::Private))
}

fn read_settings(start: &Utf8Path, snapshot: &Snapshot) -> Result<Settings> {
    let mut paths = start.ancestors().map(|directory| directory.join(Settings::FILE));
    let Some((text, path)) = paths.find_map(|path| Some((snapshot.read(&path)?, path))) else {
        return Ok(Settings::default());
    };
    Settings::parse(&text?).with_context(|| format!("cannot use {path}"))
}

/// Finds the suites and the programs that they need, and finishes the snapshot.
fn describe(
    workspace: &Workspace,
    selection: &Selection,
    settings: &Settings,
    snapshot: &mut Snapshot,
    store: &Store,
) -> Result<Project> {
    let patterns = Patterns::new(&settings.tests)?;
    let is_wanted = |file: &Utf8Path| settings.tests.is_empty() || patterns.take(file);
    let anchor_root =
        snapshot.nearest(selection.selected[0].directory(), "Anchor.toml").unwrap_or_default();
    let cargo = suites::find(workspace, &selection.selected, snapshot, &is_wanted)?;
    let node = scripts::find(&anchor_root, snapshot, &is_wanted)?;
    let (mut programs, mut other_programs) = (Vec::new(), Vec::new());
    for program in workspace.members.iter().filter_map(|member| selection.program(member)) {
        let is_for_scripts = || match program.handlers {
            // `startAnchor` loads every program of Anchor.toml.
            Some(_) => program.manifest.starts_with(&anchor_root),
            None => snapshot.names_program(&program.name),
        };
        if program.selected
            || cargo.loaded.contains(&program.package)
            || !node.scripts.is_empty() && is_for_scripts()
        {
            programs.push(program);
        } else if is_for_scripts() {
            other_programs.push(program);
        }
    }
    products::add(
        &workspace.target,
        &[&programs[..], &other_programs].concat(),
        node.needs_idl,
        snapshot,
    )?;
    Ok(Project {
        tree: snapshot.tree.save(store)?,
        subject: Subject::Program,
        programs,
        other_programs,
        libraries: selection.libraries(),
        suites: cargo.suites,
        scripts: node.scripts,
        script_inputs: node.inputs,
        needs_idl: node.needs_idl,
        notes: node.notes,
        variables: snapshot.variables(),
        anchor_root,
        settings: settings.clone(),
    })
}
