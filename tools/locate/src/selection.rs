//! The workspace's Anchor programs, and which packages a run mutates.

use anyhow::{Result, bail, ensure};
use mutanchor_records::{Package, Program, Settings};
use mutanchor_syntax::{Cfg, Crate};

use crate::member::Member;
use crate::snapshot::Snapshot;
use crate::workspace::Workspace;
use crate::{LocateArgs, features, instructions};

pub struct Selection<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    /// Every Anchor program.
    pub anchor: Vec<&'a Member>,
    /// The code of each, in the same order.
    pub code: Vec<Crate>,
    /// Programs and libraries.
    pub mutated: Vec<&'a Member>,
    /// The programs that hold any of those.
    pub selected: Vec<&'a Member>,
}

impl<'a> Selection<'a> {
    pub fn new(
        args: &LocateArgs,
        workspace: &'a Workspace,
        settings: &'a Settings,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let (mut anchor, mut code) = (Vec::new(), Vec::new());
        for member in workspace.members.iter().filter(|member| member.anchor.is_some()) {
            let Some(root) = &member.root else { continue };
            let features =
                features::resolve(workspace, member, settings).remove(member.package.as_str());
            let own = Crate::load(root, Cfg::with(features.unwrap_or_default()), &|path| {
                snapshot.read(path)
            })?;
            if own.modules.iter().any(|module| module.is_program) {
                anchor.push(member);
                code.push(own);
            }
        }
        if anchor.is_empty() {
            bail!(
                "{} is no Anchor project: no crate in its workspace uses anchor-lang and has a #[program] module\n\
                 Give the directory that holds Anchor.toml, or a program's own.",
                args.directory
            );
        }
        for feature in &settings.features {
            let is_declared = anchor.iter().any(|program| program.features.contains_key(feature));
            ensure!(
                is_declared,
                "{} names the feature `{feature}`, which no program has",
                Settings::FILE
            );
        }
        let mutated = workspace.select(&anchor, &args.package)?;
        let holds_mutants = |program: &&Member| {
            let mut parts = workspace.libraries_of(program, &anchor).into_iter().chain([*program]);
            parts.any(|part| mutated.contains(&part))
        };
        let selected = Vec::from_iter(anchor.iter().copied().filter(holds_mutants));
        selected.iter().try_for_each(|program| program.require_anchor_1())?;
        Ok(Self { workspace, settings, anchor, code, mutated, selected })
    }

    fn shares_name(&self, member: &Member) -> bool {
        self.selected.iter().any(|other| *other != member && other.name() == member.name())
    }

    /// Lines know a program by its name. Two that would write the same `.so` go by their packages'.
    pub fn name_of(&self, member: &Member) -> String {
        if self.shares_name(member) {
            member.package.replace('-', "_")
        } else {
            member.name().into()
        }
    }

    /// The libraries to mutate.
    pub fn libraries(&self) -> Vec<Package> {
        let libraries = self.mutated.iter().filter(|member| !self.anchor.contains(member));
        libraries
            .map(|library| Package {
                package: library.package.clone(),
                manifest: library.manifest.clone(),
            })
            .collect()
    }

    /// The member as a program, if it can be built as one beside those that are selected.
    pub fn program(&self, member: &Member) -> Option<Program> {
        let code = self
            .anchor
            .iter()
            .position(|program| *program == member)
            .map(|place| &self.code[place]);
        let handlers = code.and_then(|code| code.modules.iter().find(|module| module.is_program));
        let selected = self.selected.contains(&member);
        let includes = self
            .workspace
            .compiled_into(member, false)
            .into_iter()
            .map(|part| part.package.clone());
        (selected || (code.is_some() || member.is_program) && !self.shares_name(member)).then(
            || Program {
                name: self.name_of(member),
                package: member.package.clone(),
                manifest: member.manifest.clone(),
                address: code.and_then(instructions::address),
                includes: includes.collect(),
                selected,
                features: features::asked_of(member, self.settings),
                handlers: handlers.map(|module| module.file.path.clone()),
                builds_idl: member.builds_idl(),
            },
        )
    }
}
