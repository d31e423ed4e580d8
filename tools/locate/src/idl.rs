//! Compares the source with the IDL of the last `anchor build`.
//!
//! The source decides, and the IDL stays out of the stream: it is a build product, and may be stale.

use std::fs;

use camino::Utf8Path;
use heck::ToSnakeCase;
use mutanchor_records::Source;
use mutanchor_syntax::{Crate, has_attribute};
use serde::Deserialize;

use crate::calls::Index;

/// An instruction, account or argument. Before Anchor 0.30, names were in camel case.
#[derive(Deserialize)]
struct Entry {
    name: String,
    #[serde(default)]
    accounts: Vec<Entry>,
    #[serde(default)]
    args: Vec<Entry>,
}

#[derive(Deserialize)]
struct Idl {
    instructions: Vec<Entry>,
}

/// One sentence for each disagreement. There are none without an IDL.
pub fn compare(target: &Utf8Path, source: &Source, code: &Crate) -> Vec<String> {
    let path = target.join("idl").join(format!("{}.json", source.program));
    let Ok(bytes) = fs::read(&path) else { return Vec::new() };
    let found = match serde_json::from_slice::<Idl>(&bytes) {
        Ok(idl) => disagreements(&idl, source, &Index::of(code)),
        Err(error) => vec![format!("is not an IDL: {error}")],
    };
    found
        .into_iter()
        .map(|what| format!("{path} {what}. The source is used; `anchor build` renews the IDL."))
        .collect()
}

fn disagreements(idl: &Idl, source: &Source, index: &Index) -> Vec<String> {
    let same = |entry: &Entry, name: &str| entry.name.to_snake_case() == name.to_snake_case();
    let mut found = Vec::new();
    for entry in idl.instructions.iter().filter(|entry| {
        !source.instructions.iter().any(|instruction| same(entry, &instruction.name))
    }) {
        found.push(format!("has the instruction `{}`, which the source lacks", entry.name));
    }
    for instruction in &source.instructions {
        let name = &instruction.name;
        let Some(entry) = idl.instructions.iter().find(|entry| same(entry, name)) else {
            found.push(format!("lacks the instruction `{name}`"));
            continue;
        };
        let handler = index
            .functions
            .iter()
            .find(|function| function.module.is_program && function.name() == *name);
        let arguments = handler.map_or(0, |handler| handler.signature.inputs.len() - 1);
        if arguments != entry.args.len() {
            found.push(format!(
                "gives `{name}` {} arguments, and the source {arguments}",
                entry.args.len()
            ));
        }
        let Some(accounts) = instruction.accounts.first() else { continue };
        let (_, item) =
            index.structs[&Vec::from_iter(accounts.name.split("::").map(str::to_owned))];
        let mut fields = Vec::from_iter(
            item.fields.iter().filter_map(|field| Some(field.ident.as_ref()?.to_string())),
        );
        if has_attribute(&item.attrs, "event_cpi") {
            fields.extend(["event_authority".into(), "program".into()]);
        }
        if fields.len() != entry.accounts.len()
            || !entry.accounts.iter().zip(&fields).all(|(account, field)| same(account, field))
        {
            let listed = Vec::from_iter(entry.accounts.iter().map(|account| account.name.as_str()));
            found.push(format!(
                "gives `{name}` the accounts [{}], and the source [{}]",
                listed.join(", "),
                fields.join(", ")
            ));
        }
    }
    found
}
