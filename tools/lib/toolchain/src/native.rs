//! What a program needs when tests run it on the host, as with `processor!`.

use anyhow::Result;
use mutanchor_records::{Edit, Program, Store, Tree};
use mutanchor_syntax::syn::{Field, Item};
use mutanchor_syntax::{
    SourceFile, accounts_derive, accounts_structs, has_attribute, normalized, range,
};

/// Starts each handler with the canary, since there is no `.so` to put it in.
pub fn canaries(store: &Store, tree: &Tree, program: &Program) -> Result<Vec<Edit>> {
    let Some(path) = &program.handlers else { return Ok(Vec::new()) };
    let file = SourceFile::parse(path.clone(), tree.read(store, path)?)?;
    let (mut edits, mut pending) =
        (Vec::new(), Vec::from_iter(file.syntax.items.iter().map(|item| (item, false))));
    while let Some((item, in_program)) = pending.pop() {
        match item {
            Item::Mod(module) => {
                let items = module.content.iter().flat_map(|(_, items)| items);
                pending.extend(items.map(|item| (item, has_attribute(&module.attrs, "program"))));
            }
            Item::Fn(handler) if in_program => {
                edits.extend(handler.block.stmts.first().map(|first| {
                    let start = range(first).start;
                    file.edit(
                        start..start,
                        format!("::mutanchor_switch::canary({:?}); ", program.name),
                    )
                }))
            }
            _ => {}
        }
    }
    Ok(edits)
}

/// The edits that keep the generated client original, beside these edits to accounts structs.
pub fn original_clients(file: &SourceFile, edits: &[Edit]) -> Vec<Edit> {
    let mut added = Vec::new();
    for item in accounts_structs(&file.syntax) {
        let is_edited = |field: &&Field| {
            edits.iter().any(|edit| edit.file == file.path && range(field).contains(&edit.start))
        };
        let fields = Vec::from_iter(item.fields.iter().filter(is_edited));
        if let Some(derive) = accounts_derive(item).filter(|_| !fields.is_empty()) {
            added.push(file.edit(range(&derive), "::mutanchor_derive::AccountsWithClient"));
        }
        for field in fields {
            let start = range(field).start;
            added.push(
                file.edit(start..start, format!("#[mutanchor(0, {{ {} }})] ", normalized(field))),
            );
        }
    }
    added
}
