//! The instructions of a program, and the code that each one runs.

use std::collections::BTreeSet;

use mutanchor_records::{Instruction, Item};
use mutanchor_syntax::{AccountType, Crate, Function, Module, macro_name, range};
use syn::{FnArg, Ident, LitStr};

use crate::calls::Index;
use crate::names::Name;

pub fn map(code: &Crate) -> Vec<Instruction> {
    let index = Index::of(code);
    let calls = Vec::from_iter(index.functions.iter().map(|function| index.called_by(function)));
    let mut instructions = Vec::new();
    for (number, handler) in index.functions.iter().enumerate() {
        let Some(context) = context_type(handler) else { continue };
        let mut accounts: Vec<Name> = Vec::from_iter(index.struct_in(handler.module, context));
        let mut next = 0;
        while let Some(outer) = accounts.get(next).cloned() {
            for nested in index.nested(&outer) {
                if !accounts.contains(&nested) {
                    accounts.push(nested);
                }
            }
            next += 1;
        }
        let mut pending =
            Vec::from_iter(accounts.iter().flat_map(|name| index.called_by_constraints(name)));
        pending.extend(&calls[number]);
        let mut helpers = BTreeSet::new();
        while let Some(helper) = pending.pop() {
            if helpers.insert(helper) {
                pending.extend(&calls[helper]);
            }
        }
        let function_item = |function: &Function| {
            item(function.full_name(), function.module, &function.signature.ident)
        };
        let struct_item = |name: &Name| {
            item(name.join("::"), index.structs[name].0, &index.structs[name].1.ident)
        };
        instructions.push(Instruction {
            name: handler.name(),
            handler: function_item(handler),
            accounts: accounts.iter().map(struct_item).collect(),
            helpers: helpers
                .into_iter()
                .map(|helper| function_item(&index.functions[helper]))
                .collect(),
        });
    }
    instructions
}

/// The `Context<..>` of a function that is an instruction. A fallback function has none.
fn context_type<'a>(function: &Function<'a>) -> Option<&'a syn::Type> {
    let FnArg::Typed(first) = function.signature.inputs.first()? else { return None };
    let is_context = AccountType::of(&first.ty)?.name() == "Context";
    (function.module.is_program && !function.module.in_library && is_context).then_some(&first.ty)
}

fn item(name: String, module: &Module, ident: &Ident) -> Item {
    Item { name, file: module.file.path.clone(), line: module.file.line(range(ident).start) }
}

/// The address in the crate root's `declare_id!`.
pub fn address(code: &Crate) -> Option<String> {
    code.modules[0].items.iter().find_map(|item| match item {
        syn::Item::Macro(call) if macro_name(&call.mac) == "declare_id" => {
            Some(call.mac.parse_body::<LitStr>().ok()?.value())
        }
        _ => None,
    })
}
