//! Resolves paths to the crate's own modules, functions and types, through `use` declarations.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use mutanchor_syntax::Crate;
use syn::{Item, UseTree};

/// A path from the crate root.
pub type Name = Vec<String>;

type Meanings = [Vec<Name>; 2];

#[derive(Default)]
struct Scope {
    defined: HashSet<String>,
    /// Each imported name, and its path as written.
    imports: Vec<(String, Name)>,
    globs: Vec<Name>,
}

pub struct Names {
    scopes: HashMap<Name, Scope>,
    /// The modules whose items each module imports with `*`.
    direct: HashMap<Name, BTreeSet<Name>>,
    /// The same, directly or not, as a place in `source_sets`.
    glob_sources: HashMap<Name, usize>,
    /// Modules with the same globs share one, or each would list the whole crate.
    source_sets: Vec<BTreeSet<Name>>,
    /// What a name means in one of those sets: its modules, then the rest.
    through_globs: RefCell<HashMap<(usize, String), Meanings>>,
    /// What each module's imports by name stand for.
    imported: HashMap<Name, HashMap<String, BTreeSet<Name>>>,
    /// The modules that define or import each name.
    holders: HashMap<String, Vec<Name>>,
    /// The libraries, which every module can name.
    libraries: HashSet<String>,
}

impl Names {
    pub fn of(code: &Crate) -> Self {
        let mut scopes: HashMap<Name, Scope> = HashMap::new();
        for module in &code.modules {
            if let Some((name, parent)) = module.path.split_last() {
                scopes.entry(parent.to_vec()).or_default().defined.insert(name.clone());
            }
            let scope = scopes.entry(module.path.clone()).or_default();
            for item in &module.items {
                match item {
                    Item::Fn(item) => scope.defined.extend([item.sig.ident.to_string()]),
                    Item::Struct(item) => scope.defined.extend([item.ident.to_string()]),
                    Item::Enum(item) => scope.defined.extend([item.ident.to_string()]),
                    Item::Use(item) => scope.import(Vec::new(), &item.tree),
                    _ => {}
                }
            }
        }
        let mut holders: HashMap<String, Vec<Name>> = HashMap::new();
        for (module, scope) in &scopes {
            for name in scope.defined.iter().chain(scope.imports.iter().map(|(name, _)| name)) {
                holders.entry(name.clone()).or_default().push(module.clone());
            }
        }
        let libraries = code
            .modules
            .iter()
            .filter(|module| module.in_library)
            .map(|module| module.path[0].clone())
            .collect();
        let mut names = Self {
            scopes,
            direct: HashMap::new(),
            glob_sources: HashMap::new(),
            source_sets: Vec::new(),
            through_globs: RefCell::default(),
            imported: HashMap::new(),
            holders,
            libraries,
        };
        // An import's path may start with a name that another import brings in.
        while names.follow_imports() | names.follow_globs() {}
        names
    }

    /// Returns whether it found more than was known.
    fn follow_imports(&mut self) -> bool {
        let mut all = self.imported.clone();
        for (module, scope) in &self.scopes {
            let known = all.entry(module.clone()).or_default();
            for (alias, path) in &scope.imports {
                known.entry(alias.clone()).or_default().extend(self.resolve(module, path));
            }
        }
        self.through_globs.take();
        std::mem::replace(&mut self.imported, all) != self.imported
    }

    /// Returns whether it found more than was known.
    fn follow_globs(&mut self) -> bool {
        let known: usize = self.direct.values().map(BTreeSet::len).sum();
        for (module, scope) in &self.scopes {
            let found =
                Vec::from_iter(scope.globs.iter().flat_map(|glob| self.resolve(module, glob)));
            self.direct.entry(module.clone()).or_default().extend(found);
        }
        let mut sharing: BTreeMap<&BTreeSet<Name>, Vec<&Name>> = BTreeMap::new();
        self.direct
            .iter()
            .for_each(|(module, first)| sharing.entry(first).or_default().push(module));
        let mut sets = Vec::new();
        for (first, modules) in sharing {
            let (mut sources, mut pending) = (BTreeSet::new(), Vec::from_iter(first));
            while let Some(source) = pending.pop() {
                if sources.insert(source.clone()) {
                    pending.extend(self.direct.get(source).into_iter().flatten());
                }
            }
            self.glob_sources
                .extend(modules.into_iter().map(|module| (module.clone(), sets.len())));
            sets.push(sources);
        }
        self.through_globs.take();
        self.source_sets = sets;
        self.direct.values().map(BTreeSet::len).sum::<usize>() > known
    }

    /// What a path written in `module` may mean. A module and a function can share a name.
    pub fn resolve(&self, module: &Name, path: &[String]) -> BTreeSet<Name> {
        let step = |scope: &Name, segment: &str| match segment {
            "crate" => BTreeSet::from([Vec::from_iter(
                scope.first().filter(|name| self.libraries.contains(*name)).cloned(),
            )]),
            "self" => BTreeSet::from([scope.clone()]),
            "super" => scope.split_last().map(|(_, parent)| parent.to_vec()).into_iter().collect(),
            name => self.look_up(scope, name),
        };
        let in_library = path.first().is_some_and(|name| self.libraries.contains(name));
        let starts =
            BTreeSet::from_iter([module.clone()].into_iter().chain(in_library.then(Vec::new)));
        path.iter().fold(starts, |scopes, segment| {
            scopes.iter().flat_map(|scope| step(scope, segment)).collect()
        })
    }

    fn look_up(&self, module: &Name, name: &str) -> BTreeSet<Name> {
        let mut found = self.own(module, name);
        let Some(&set) = self.glob_sources.get(module) else { return found };
        let kind = |name: &Name| usize::from(!self.scopes.contains_key(name));
        let mut known = self.through_globs.borrow_mut();
        let meanings = known.entry((set, name.into())).or_insert_with(|| {
            let holders = self.holders.get(name).into_iter().flatten();
            let sources = holders.filter(|holder| self.source_sets[set].contains(*holder));
            let all = BTreeSet::from_iter(sources.flat_map(|source| self.own(source, name)));
            [0, 1].map(|wanted| all.iter().filter(|other| kind(other) == wanted).cloned().collect())
        });
        // A module's own function hides one of that name from a glob, but not a module.
        let hidden = Vec::from_iter(found.iter().map(kind));
        found.extend(
            (0..2)
                .filter(|kind| !hidden.contains(kind))
                .flat_map(|kind| meanings[kind].iter().cloned()),
        );
        found
    }

    /// What `module` defines under this name, or imports by name.
    fn own(&self, module: &Name, name: &str) -> BTreeSet<Name> {
        let Some(scope) = self.scopes.get(module) else { return BTreeSet::new() };
        let mut found = BTreeSet::from_iter(
            scope.defined.contains(name).then(|| [&module[..], &[name.to_owned()]].concat()),
        );
        let imported = self.imported.get(module).and_then(|imported| imported.get(name));
        found.extend(imported.into_iter().flatten().cloned());
        found
    }
}

impl Scope {
    fn import(&mut self, prefix: Name, tree: &UseTree) {
        let with = |ident: &syn::Ident| {
            if ident == "self" && !prefix.is_empty() {
                prefix.clone()
            } else {
                [&prefix[..], &[ident.to_string()]].concat()
            }
        };
        match tree {
            UseTree::Path(path) => self.import(with(&path.ident), &path.tree),
            UseTree::Name(name) => {
                let path = with(&name.ident);
                self.imports.push((path[path.len() - 1].clone(), path));
            }
            UseTree::Rename(rename) => {
                self.imports.push((rename.rename.to_string(), with(&rename.ident)))
            }
            UseTree::Glob(_) => self.globs.push(prefix),
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.import(prefix.clone(), tree))
            }
        }
    }
}

/// A path as written, without generic arguments.
pub fn segments(path: &syn::Path) -> Name {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}
