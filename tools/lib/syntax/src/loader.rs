//! Finds a crate's modules by Rust's own rules.

use std::rc::Rc;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::clean;
use syn::ext::IdentExt;
use syn::{Attribute, Item, ItemMod};

use crate::{Cfg, Crate, Module, SourceFile, has_attribute};

/// Gives a file's text, or `None` if there is no such file.
type Read<'a> = &'a dyn Fn(&Utf8Path) -> Option<Result<String>>;

impl Crate {
    /// Reads the crate whose root file is `root`.
    pub fn load(root: &Utf8Path, cfg: Cfg, read: Read) -> Result<Self> {
        let mut code = Self { modules: Vec::new() };
        code.add(None, root, cfg, read).map(|()| code)
    }

    /// Adds a library, as a module of this name.
    pub fn add_library(&mut self, name: &str, root: &Utf8Path, cfg: Cfg, read: Read) -> Result<()> {
        self.add(Some(name.into()), root, cfg, read)
    }

    fn add(
        &mut self,
        library: Option<String>,
        root: &Utf8Path,
        cfg: Cfg,
        read: Read,
    ) -> Result<()> {
        let Some(text) = read(root) else {
            bail!("the crate root {root} is missing\nCheck `path` under [lib] in its Cargo.toml.");
        };
        let (cfg, in_library) = (Rc::new(cfg), library.is_some());
        let mut loader =
            Loader { cfg, in_library, read, modules: &mut self.modules, open_files: Vec::new() };
        loader.file(
            Vec::from_iter(library),
            SourceFile::parse(root.to_owned(), text?)?,
            parent(root),
        )
    }
}

struct Loader<'a> {
    cfg: Rc<Cfg>,
    in_library: bool,
    read: Read<'a>,
    modules: &'a mut Vec<Module>,
    open_files: Vec<Utf8PathBuf>,
}

/// Where a module's `mod name;` declarations look.
struct Directories {
    by_name: Utf8PathBuf,
    by_path_attribute: Utf8PathBuf,
}

impl Loader<'_> {
    fn file(&mut self, path: Vec<String>, file: SourceFile, children: Utf8PathBuf) -> Result<()> {
        if self.open_files.contains(&file.path) {
            bail!(
                "{} is a module of itself\nCheck the #[path] attributes that lead to it.",
                file.path
            );
        }
        if self.cfg.includes(&file.syntax.attrs) {
            let file = Rc::new(file);
            let directories =
                Directories { by_name: children, by_path_attribute: parent(&file.path) };
            self.open_files.push(file.path.clone());
            self.module(path, &file, &file.syntax.items, false, &directories)?;
            self.open_files.pop();
        }
        Ok(())
    }

    fn module(
        &mut self,
        path: Vec<String>,
        file: &Rc<SourceFile>,
        items: &[Item],
        is_program: bool,
        directories: &Directories,
    ) -> Result<()> {
        let active =
            Vec::from_iter(items.iter().filter(|item| self.cfg.includes(attributes(item))));
        let own =
            active.iter().filter(|item| !matches!(item, Item::Mod(_))).map(|item| (*item).clone());
        self.modules.push(Module {
            path: path.clone(),
            file: file.clone(),
            items: own.collect(),
            is_program,
            in_library: self.in_library,
            cfg: self.cfg.clone(),
        });
        for item in active {
            if let Item::Mod(child) = item {
                self.child(
                    [&path[..], &[child.ident.to_string()]].concat(),
                    file,
                    child,
                    directories,
                )?;
            }
        }
        Ok(())
    }

    fn child(
        &mut self,
        path: Vec<String>,
        file: &Rc<SourceFile>,
        child: &ItemMod,
        directories: &Directories,
    ) -> Result<()> {
        let named = directories.by_name.join(child.ident.unraw().to_string());
        let explicit = self
            .cfg
            .string(&child.attrs, "path")
            .map(|path| clean(&directories.by_path_attribute.join(path)));
        if let Some((_, items)) = &child.content {
            let directory = explicit.unwrap_or(named);
            let directories =
                Directories { by_name: directory.clone(), by_path_attribute: directory };
            return self.module(
                path,
                file,
                items,
                has_attribute(&child.attrs, "program"),
                &directories,
            );
        }
        // A file that `#[path]` names keeps its children beside it, as `mod.rs` does.
        let (candidates, children) = match explicit {
            Some(explicit) => (vec![explicit.clone()], parent(&explicit)),
            None => (vec![format!("{named}.rs").into(), named.join("mod.rs")], named),
        };
        let Some((found, text)) =
            candidates.iter().find_map(|candidate| Some((candidate, (self.read)(candidate)?)))
        else {
            let line = child.ident.span().start().line;
            bail!(
                "{}:{line} declares the module `{}`, which has no file\nCreate {}, or remove the declaration.",
                file.path,
                child.ident,
                candidates[0]
            );
        };
        self.file(path, SourceFile::parse(found.clone(), text?)?, children)
    }
}

fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}

fn parent(path: &Utf8Path) -> Utf8PathBuf {
    path.parent().unwrap_or(path).to_owned()
}
