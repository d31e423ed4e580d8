//! Reads and extends a `Cargo.lock`, so that adding our crates changes none of the project's versions.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

pub struct Lockfile(pub DocumentMut);

/// A locked package.
#[derive(Clone, Copy)]
pub struct Locked<'a>(&'a Table);

impl<'a> Locked<'a> {
    fn field(self, key: &str) -> Option<&'a str> {
        self.0.get(key)?.as_str()
    }

    pub fn name(self) -> &'a str {
        self.field("name").unwrap_or_default()
    }

    pub fn version(self) -> &'a str {
        self.field("version").unwrap_or_default()
    }

    pub fn is_local(self) -> bool {
        self.field("source").is_none()
    }

    pub fn is_from_crates_io(self) -> bool {
        self.field("source").is_some_and(|source| source.ends_with("crates.io-index"))
    }

    /// How another entry names it.
    pub fn reference(self) -> String {
        format!("{} {}", self.name(), self.version())
    }

    /// The requirement that resolves to exactly this package.
    pub fn requirement(self) -> InlineTable {
        let Some(repository) = self.field("source").and_then(|source| source.strip_prefix("git+"))
        else {
            return InlineTable::from_iter([("version", format!("={}", self.version()))]);
        };
        let repository = repository.split('#').next().unwrap_or(repository);
        let (url, query) = repository.split_once('?').unwrap_or((repository, ""));
        let revision = query.split_once('=').map(|(key, name)| (key, name.replace("%2F", "/")));
        InlineTable::from_iter([("git", url.to_owned())].into_iter().chain(revision))
    }
}

impl Lockfile {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self(text.parse().context("Cargo.lock is not valid TOML")?))
    }

    pub fn packages(&self) -> impl Iterator<Item = Locked<'_>> {
        self.0.get("package").and_then(Item::as_array_of_tables).into_iter().flatten().map(Locked)
    }

    /// The package that a workspace member reaches through these dependencies, one after another.
    pub fn follow(&self, member: &str, path: &[&str]) -> Option<Locked<'_>> {
        let start =
            self.packages().find(|package| package.name() == member && package.is_local())?;
        path.iter().try_fold(start, |package, name| {
            let references = package
                .0
                .get("dependencies")?
                .as_array()?
                .iter()
                .filter_map(|reference| reference.as_str());
            // The version is written only where the name alone is ambiguous.
            let version = references
                .map(|reference| Vec::from_iter(reference.split(' ')))
                .find(|words| words[0] == *name)?
                .get(1)
                .copied();
            self.packages().find(|package| {
                package.name() == *name
                    && version.is_none_or(|version| package.version() == version)
            })
        })
    }

    /// Marks a package as one that a `[patch]` takes from a path.
    pub fn make_local(&mut self, name: &str, version: &str) {
        for package in
            self.0["package"].as_array_of_tables_mut().into_iter().flat_map(|all| all.iter_mut())
        {
            if Locked(package).name() == name && Locked(package).version() == version {
                package.retain(|key, _| key != "source" && key != "checksum");
            }
        }
    }

    /// Adds a package that lies in the workspace, as a dependency of `member`.
    pub fn add(&mut self, member: &str, name: &str, dependencies: &[String]) {
        let is_new = !self.packages().any(|package| package.name() == name);
        let Some(packages) = self.0["package"].as_array_of_tables_mut() else { return };
        for package in packages
            .iter_mut()
            .filter(|package| Locked(package).name() == member && !package.contains_key("source"))
        {
            if let Some(references) = package["dependencies"].as_array_mut() {
                references.push(name);
            }
        }
        if is_new {
            let fields = [
                ("name", value(name)),
                ("version", value("0.0.0")),
                ("dependencies", value(Array::from_iter(dependencies))),
            ];
            packages.push(Table::from_iter(fields));
        }
    }
}
