//! Builds one project: as it is, instrumented, or with one mutant alone.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use mutanchor_records::{
    Artifacts, Edit, Fault, Hash, Program, Project, Store, Tree, Visibility, secrets,
};
use mutanchor_sandbox::{Bench, build_environment};
use mutanchor_syntax::{SourceFile, accounts_structs, range};

use crate::target::Target;
use crate::{
    Binary, Choice, Compiled, Destination, Rejection, Toolchain, native, scaffold, vm_pins,
};

/// A project and the toolchain that builds it.
pub struct Compiler {
    store: Store,
    project: Project,
    toolchain: Box<dyn Toolchain>,
    environment: Hash,
    tree: Tree,
    original: OnceCell<Original>,
}

/// A `Binary` in the store.
#[derive(serde::Serialize, serde::Deserialize)]
struct Stored {
    hash: Hash,
    overflowing: BTreeSet<String>,
}

struct Original {
    artifacts: Artifacts,
    overflowing: BTreeSet<String>,
}

impl Compiler {
    /// Finds the toolchain, and prepares the project's tree.
    pub fn new(store: &Store, project: Project, choice: Choice) -> Result<Self> {
        Self::open(store, project, choice, Destination::Sandbox)
    }

    /// The same for programs that go to the user's `target/deploy`. No loader deploys the stock toolchain's.
    pub fn for_deploy_directory(store: &Store, project: Project, choice: Choice) -> Result<Self> {
        Self::open(store, project, choice, Destination::DeployDirectory)
    }

    fn open(
        store: &Store,
        project: Project,
        choice: Choice,
        destination: Destination,
    ) -> Result<Self> {
        secrets::learn(&store.get_json(&project.tree)?, store, secrets::Scope::All);
        let tree = scaffold::scaffolded(store, &project)?;
        let toolchain = choice.open(Target::resolve(store, &project, &tree)?, destination)?;
        let environment = build_environment(&project)?;
        Ok(Self {
            store: store.clone(),
            project,
            toolchain,
            environment,
            tree,
            original: OnceCell::new(),
        })
    }

    /// `stock` or `agave`, then the version and the target.
    pub fn description(&self) -> String {
        self.toolchain.describe_build()
    }

    /// Fails if the toolchain or the lock file has a fault that would show only after a long build.
    pub fn check(&self) -> Result<()> {
        let lockfile_text = self.tree.read(&self.store, "Cargo.lock".into())?;
        vm_pins::require_compatible_versions(&lockfile_text, &self.project.suites)?;
        self.toolchain.check()
    }

    /// The unmutated tree, with the crates that instrumented code needs.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The programs as they are. If they do not build, the project is broken.
    pub fn original(&self) -> Result<&Artifacts> {
        Ok(&self.built_original()?.artifacts)
    }

    fn built_original(&self) -> Result<&Original> {
        if let Some(original) = self.original.get() {
            return Ok(original);
        }
        let (programs, overflowing) = self.compile_unmutated(&self.project.programs)?;
        let artifacts = self.artifacts(&self.tree, programs)?;
        Ok(self.original.get_or_init(|| Original { artifacts, overflowing }))
    }

    /// Any programs of the workspace, unmutated, by name.
    pub fn as_they_are(&self, programs: &[Program]) -> Result<BTreeMap<String, Hash>> {
        Ok(self.compile_unmutated(programs)?.0)
    }

    fn compile_unmutated(
        &self,
        all: &[Program],
    ) -> Result<(BTreeMap<String, Hash>, BTreeSet<String>)> {
        let (mut programs, mut overflowing) = (BTreeMap::new(), BTreeSet::new());
        for program in all {
            let binary = self.compile(&self.tree, program)?.map_err(|rejection| {
                rejection.of_original(&format!("`{}` does not build", program.name))
            })?;
            programs.insert(program.name.clone(), binary.hash);
            overflowing.extend(binary.overflowing);
        }
        Ok((programs, overflowing))
    }

    /// Every program of an instrumented tree.
    pub fn instrumented(&self, tree: &Tree) -> Result<Compiled<Artifacts>> {
        self.assemble(tree, |_| self.project.subject.is_program().then_some(tree))
    }

    /// The programs with one mutant's edits made.
    ///
    /// An edit to an accounts struct changes validation alone. The client that Anchor generates, for
    /// tests and for other programs, stays original.
    pub fn isolated(&self, fault: &Fault) -> Result<Compiled<Artifacts>> {
        self.original()?;
        if !fault.subject.is_program() {
            return self.assemble(&self.edited(&self.tree, &fault.edits)?, |_| None);
        }
        let mutated = self.project.program(&fault.program)?;
        let (mut shared, mut for_host) = (Vec::new(), fault.edits.clone());
        for path in BTreeSet::from_iter(fault.edits.iter().map(|edit| &edit.file)) {
            let file = SourceFile::parse(path.clone(), self.tree.read(&self.store, path)?)?;
            let structs = accounts_structs(&file.syntax);
            let is_shared = |edit: &&Edit| {
                edit.file == *path && !structs.iter().any(|item| range(item).contains(&edit.start))
            };
            shared.extend(fault.edits.iter().filter(is_shared).cloned());
            for_host.extend(native::original_clients(&file, &fault.edits));
        }
        let (own_tree, shared_tree) =
            (self.edited(&self.tree, &fault.edits)?, self.edited(&self.tree, &shared)?);
        let for_tests =
            self.edited(&self.tree, if self.is_native() { &for_host } else { &shared })?;
        let may_hold_it = |package: &String| {
            *package == mutated.package
                || self.project.libraries.iter().any(|library| library.package == *package)
        };
        self.assemble(&for_tests, |program| match program == mutated {
            true => Some(&own_tree),
            false => (!shared.is_empty() && program.includes.iter().any(may_hold_it))
                .then_some(&shared_tree),
        })
    }

    fn is_native(&self) -> bool {
        self.project.suites.iter().any(|suite| suite.native)
    }

    /// Each edit keeps its number of lines, since Anchor's errors log theirs.
    fn edited(&self, tree: &Tree, edits: &[Edit]) -> Result<Tree> {
        let mut tree = tree.clone();
        for file in BTreeSet::from_iter(edits.iter().map(|edit| &edit.file)) {
            let text = tree.read(&self.store, file)?;
            let pad = |edit: &Edit| {
                let lost = text
                    .get(edit.range())
                    .unwrap_or_default()
                    .matches('\n')
                    .count()
                    .saturating_sub(edit.replacement.matches('\n').count());
                Edit { replacement: edit.replacement.clone() + &"\n".repeat(lost), ..edit.clone() }
            };
            let padded = Vec::from_iter(edits.iter().filter(|edit| edit.file == *file).map(pad));
            let text = Edit::apply(&text, 0..text.len(), &padded)
                .with_context(|| format!("a mutant's edits do not fit {file}"))?;
            tree.write(&self.store, file, &text)?;
        }
        Ok(tree)
    }

    /// Compiles each program from the tree that `source` gives, or else takes the original.
    fn assemble<'a>(
        &self,
        for_tests: &Tree,
        source: impl Fn(&Program) -> Option<&'a Tree>,
    ) -> Result<Compiled<Artifacts>> {
        let mut programs = BTreeMap::new();
        for program in &self.project.programs {
            let Some(tree) = source(program) else {
                programs
                    .insert(program.name.clone(), self.original()?.programs[&program.name].clone());
                continue;
            };
            let binary = match self.compile(tree, program)? {
                Ok(binary) => binary,
                Err(rejection) => return Ok(Err(rejection)),
            };
            // Dependencies that are never called overflow too, so only new overflows count.
            if !binary.overflowing.is_empty() {
                let new = Vec::from_iter(
                    binary.overflowing.difference(&self.built_original()?.overflowing),
                );
                if !new.is_empty() {
                    let refuse = |function: &String| {
                        (function.clone(), format!("the stack frame of `{function}` is over 4 KiB"))
                    };
                    return Ok(Err(Rejection::of_functions(new.into_iter().map(refuse))));
                }
            }
            programs.insert(program.name.clone(), binary.hash);
        }
        self.artifacts(for_tests, programs).map(Ok)
    }

    fn compile(&self, tree: &Tree, program: &Program) -> Result<Compiled<Stored>> {
        let (store, settings) = (&self.store, &self.project.settings);
        let key = ("program", self.description(), &self.environment, tree, program, settings);
        match store.recall::<Compiled<Stored>>(&key) {
            Some(Ok(known)) if store.get(&known.hash).is_err() => {}
            Some(known) => return Ok(known),
            None => {}
        }
        let bench = Bench::for_programs(store)?;
        let compiled = match self.toolchain.compile(bench, store, tree, program, settings)? {
            Ok(Binary { bytes, overflowing }) => {
                Ok(Stored { hash: store.put(&bytes, Visibility::Public)?, overflowing })
            }
            Err(rejection) => Err(rejection),
        };
        // The compiler quotes source, which may be private.
        store.remember(
            &key,
            &compiled,
            if compiled.is_ok() { Visibility::Public } else { Visibility::Private },
        )?;
        Ok(compiled)
    }

    fn artifacts(&self, tree: &Tree, programs: BTreeMap<String, Hash>) -> Result<Artifacts> {
        let mut canaries = Vec::new();
        for program in self.project.selected().filter(|_| self.is_native()) {
            canaries.extend(native::canaries(&self.store, tree, program)?);
        }
        Ok(Artifacts {
            tree: scaffold::without_cdylibs(&self.store, &self.edited(tree, &canaries)?)?
                .save(&self.store)?,
            programs,
        })
    }
}
