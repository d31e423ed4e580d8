//! The code of a `source` line, read from its snapshot.

use anyhow::{Context, Result};
use mutanchor_languages::Language;
use mutanchor_records::{Project, Source, Store, Tree, secrets};
use mutanchor_syntax::{Cfg, Crate, TextFile};

pub struct Loaded<'a> {
    pub source: &'a Source,
    pub project: Project,
    pub tree: Tree,
    /// A program with its libraries, or else each Rust crate of the tests or the client code.
    pub crates: Vec<Crate>,
    /// The files in other languages.
    pub texts: Vec<(TextFile, &'static Language)>,
}

impl<'a> Loaded<'a> {
    pub fn new(source: &'a Source, store: &Store) -> Result<Self> {
        let project: Project = store.get_json(&source.project)?;
        let tree: Tree = store.get_json(&project.tree)?;
        secrets::learn(&tree, store, secrets::Scope::Credentials);
        let read = |path: &_| tree.read_if_present(store, path);
        let cfg = |features: &Vec<_>| Cfg {
            features: features.clone(),
            is_test: !project.subject.is_program(),
        };
        let (mut crates, mut texts) = (Vec::new(), Vec::new());
        if source.is_anchor() {
            let mut code = Crate::load(&source.root, cfg(&source.features), &read)?;
            for library in &source.libraries {
                code.add_library(&library.name, &library.root, cfg(&library.features), &read)?;
            }
            crates.push(code);
        } else {
            for library in &source.libraries {
                crates.push(Crate::load(&library.root, cfg(&library.features), &read)?);
            }
        }
        for (path, name) in source.files.iter().filter(|(_, name)| *name != Source::RUST) {
            let language =
                Language::named(name).with_context(|| format!("there is no language `{name}`"))?;
            texts.push((TextFile::new(path.clone(), tree.read(store, path)?), language));
        }
        Ok(Self { source, project, tree, crates, texts })
    }

    pub fn files(&self) -> impl Iterator<Item = &TextFile> {
        let modules = self.crates.iter().flat_map(|code| &code.modules);
        modules
            .map(|module| -> &TextFile { &module.file })
            .chain(self.texts.iter().map(|(file, _)| file))
    }
}
