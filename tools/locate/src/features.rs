//! The Cargo features that are on when a program is built.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::DependencyKind;
use mutanchor_records::Settings;

use crate::member::Member;
use crate::workspace::Workspace;

/// Those of the settings that the program has.
pub fn asked_of(program: &Member, settings: &Settings) -> Vec<String> {
    settings.features.iter().filter(|name| program.features.contains_key(*name)).cloned().collect()
}

/// The features of the program, and of each workspace package that is compiled into it.
pub fn resolve<'a>(
    workspace: &'a Workspace,
    program: &'a Member,
    settings: &Settings,
) -> BTreeMap<&'a str, Vec<String>> {
    let mut pending =
        Vec::from_iter(asked_of(program, settings).into_iter().map(|name| (program, name)));
    pending.extend((!settings.no_default_features).then(|| (program, "default".into())));
    for member in workspace.compiled_into(program, false) {
        for dependency in member
            .dependencies
            .iter()
            .filter(|dependency| dependency.kind == DependencyKind::Normal)
        {
            let default = dependency.uses_default_features.then(|| "default".into());
            for name in dependency.features.iter().cloned().chain(default) {
                pending.extend(workspace.member(dependency).map(|other| (other, name)));
            }
        }
    }
    let mut on: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    while let Some((member, name)) = pending.pop() {
        if let Some((alias, feature)) = name.split_once('/') {
            // Without `?`, this also turns on the feature named after an optional dependency.
            pending.push((member, alias.into()));
            let named = member.dependencies.iter().find(|dependency| {
                dependency.rename.as_ref().unwrap_or(&dependency.name)
                    == alias.trim_end_matches('?')
            });
            pending.extend(
                named
                    .and_then(|named| workspace.member(named))
                    .map(|other| (other, feature.into())),
            );
        } else if let Some(enables) = member.features.get(&name)
            && on.entry(&member.package).or_default().insert(name)
        {
            pending.extend(enables.iter().map(|enabled| (member, enabled.clone())));
        }
    }
    on.into_iter().map(|(package, names)| (package, Vec::from_iter(names))).collect()
}
