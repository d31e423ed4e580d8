//! The workspace's packages, as Cargo sees them.

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Dependency, DependencyKind, Metadata, MetadataCommand};
use mutanchor_records::relative;
use mutanchor_sandbox::{Rust, process};

use crate::member::Member;
use crate::snapshot::Snapshot;

pub struct Workspace {
    pub root: Utf8PathBuf,
    pub target: Utf8PathBuf,
    /// By package name.
    pub members: Vec<Member>,
    /// The directory that the user named, relative to the root.
    pub start: Utf8PathBuf,
}

/// The workspace around a manifest, without its dependencies. Cargo writes no lock file for this.
pub fn metadata(manifest: &Utf8Path) -> Result<Metadata> {
    let mut cargo = Rust::installed()?.command("cargo");
    cargo.args(["metadata", "--format-version=1", "--no-deps", "--offline", "--manifest-path"]);
    let output = process::output(cargo.arg(manifest).current_dir(manifest.with_file_name("")));
    Ok(MetadataCommand::parse(output.with_context(|| format!("cannot read {manifest}"))?)?)
}

impl Workspace {
    pub fn around(directory: &Utf8Path) -> Result<Self> {
        let start =
            directory.canonicalize_utf8().with_context(|| format!("cannot open {directory}"))?;
        let Some(manifest) = start
            .ancestors()
            .map(|ancestor| ancestor.join("Cargo.toml"))
            .find(|manifest| manifest.is_file())
        else {
            bail!(
                "{directory} is no Anchor project: there is no Cargo.toml in or above it\n\
                 Give the directory that holds Anchor.toml, or a program's own."
            );
        };
        let metadata = metadata(&manifest)?;
        let root = metadata.workspace_root;
        let mut members =
            Vec::from_iter(metadata.packages.iter().map(|package| Member::new(package, &root)));
        members.sort_by(|a, b| a.package.cmp(&b.package));
        Ok(Self {
            start: relative(&start, &root),
            root,
            target: metadata.target_directory,
            members,
        })
    }

    /// Leaves as programs only the members whose source has an entry point.
    pub fn confirm_programs(&mut self, snapshot: &Snapshot) {
        for member in &mut self.members {
            let sources = member.root.as_ref().and_then(|root| root.parent()).unwrap_or("".into());
            let files = snapshot
                .texts
                .range(sources.to_owned()..)
                .take_while(|(path, _)| path.starts_with(sources));
            let mut lines = files
                .flat_map(|(_, text)| text.lines())
                .filter(|line| !line.trim_start().starts_with("//"));
            // A macro of the project's own may stand for `#[program]`.
            let has_entry = |line: &str| {
                ["#[program", "entrypoint!", "fn entrypoint"].iter().any(|sign| line.contains(sign))
                    || line.contains("declare_id!") && member.features.contains_key("no-entrypoint")
            };
            member.is_program = member.is_program && lines.any(has_entry);
        }
    }

    /// The programs and libraries to mutate: those named, or else those that the user's directory stands for.
    pub fn select<'a>(
        &'a self,
        programs: &[&'a Member],
        names: &[String],
    ) -> Result<Vec<&'a Member>> {
        let libraries = Vec::from_iter(
            programs.iter().flat_map(|program| self.libraries_of(program, programs)),
        );
        let all = || {
            self.members
                .iter()
                .filter(|member| programs.contains(member) || libraries.contains(member))
        };
        let has_name =
            |member: &Member, name: &String| member.package == *name || member.name() == name;
        if let Some(unknown) = names.iter().find(|name| !all().any(|member| has_name(member, name)))
        {
            let known = Vec::from_iter(all().map(|member| member.package.as_str())).join(", ");
            bail!("no program or shared library is named `{unknown}`\nThe workspace has: {known}.");
        }
        if !names.is_empty() {
            return Ok(all()
                .filter(|member| names.iter().any(|name| has_name(member, name)))
                .collect());
        }
        let below =
            Vec::from_iter(all().filter(|member| member.directory().starts_with(&self.start)));
        if !below.is_empty() {
            return Ok(below);
        }
        let around = all().filter(|member| self.start.starts_with(member.directory()));
        Ok(around
            .max_by_key(|member| member.directory())
            .map_or_else(|| all().collect(), |member| vec![member]))
    }

    /// The member that a dependency is.
    pub fn member(&self, dependency: &Dependency) -> Option<&Member> {
        dependency.path.as_ref()?;
        self.members.iter().find(|member| member.package == dependency.name)
    }

    /// The workspace packages in a package's library, or in its tests. It is the first.
    pub fn compiled_into<'a>(&'a self, member: &'a Member, tests: bool) -> Vec<&'a Member> {
        let (mut found, mut next) = (vec![member], 0);
        while let Some(&dependent) = found.get(next) {
            for dependency in &dependent.dependencies {
                let is_linked = dependency.kind == DependencyKind::Normal
                    || dependency.kind == DependencyKind::Development && tests && next == 0;
                let is_new = |member: &&Member| {
                    is_linked && member.root.is_some() && !found.contains(member)
                };
                found.extend(self.member(dependency).filter(is_new));
            }
            next += 1;
        }
        found
    }

    /// The workspace's own crates in a program, other than programs.
    pub fn libraries_of<'a>(
        &'a self,
        program: &'a Member,
        programs: &[&Member],
    ) -> Vec<&'a Member> {
        let mut all = self.compiled_into(program, false);
        all.retain(|member| !programs.contains(member) && !member.is_program);
        all
    }
}
