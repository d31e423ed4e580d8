//! A crate's modules and functions.

use std::rc::Rc;

use syn::{Attribute, Block, ImplItem, Item, Signature, TraitItem, Type};

use crate::{Cfg, SourceFile, last_name};

/// The code of a crate that is compiled into the program.
pub struct Crate {
    /// The root first, then each module before its children, then those of libraries.
    pub modules: Vec<Module>,
}

/// One module, inline or in a file of its own.
pub struct Module {
    /// Its path from the crate root.
    pub path: Vec<String>,
    /// The file that holds its items.
    pub file: Rc<SourceFile>,
    /// Its active items, without its child modules.
    pub items: Vec<Item>,
    /// Whether it is marked `#[program]`.
    pub is_program: bool,
    /// Whether it is in a library, whose name its path starts with.
    pub in_library: bool,
    /// What decides which of its code is active.
    pub cfg: Rc<Cfg>,
}

/// A free function or a method.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    /// Where it is written.
    pub module: &'a Module,
    /// The type that it is a method of.
    pub owner: Option<&'a Type>,
    /// Its attributes.
    pub attributes: &'a [Attribute],
    /// Its signature.
    pub signature: &'a Signature,
    /// Its body.
    pub body: &'a Block,
}

impl Function<'_> {
    /// Its own name.
    pub fn name(&self) -> String {
        self.signature.ident.to_string()
    }

    /// The name of the type that it is a method of.
    pub fn owner_name(&self) -> Option<String> {
        match self.owner? {
            Type::Path(ty) => Some(last_name(&ty.path)),
            _ => None,
        }
    }

    /// Its path from the crate root.
    pub fn full_name(&self) -> String {
        self.module.full_name(self.owner_name().into_iter().chain([self.name()]))
    }
}

impl Module {
    /// The path from the crate root of something in this module.
    pub fn full_name(&self, names: impl IntoIterator<Item = String>) -> String {
        Vec::from_iter(self.path.iter().cloned().chain(names)).join("::")
    }
}

impl Crate {
    /// Every active function with a body.
    pub fn functions(&self) -> Vec<Function<'_>> {
        let mut functions = Vec::new();
        for module in &self.modules {
            let mut add = |owner, attributes, signature, body| {
                if module.cfg.includes(attributes) {
                    functions.push(Function { module, owner, attributes, signature, body });
                }
            };
            for item in &module.items {
                match item {
                    Item::Fn(function) => {
                        add(None, &function.attrs, &function.sig, &function.block)
                    }
                    Item::Impl(block) => {
                        for item in &block.items {
                            if let ImplItem::Fn(method) = item {
                                add(
                                    Some(&block.self_ty),
                                    &method.attrs,
                                    &method.sig,
                                    &method.block,
                                );
                            }
                        }
                    }
                    Item::Trait(definition) => {
                        for item in &definition.items {
                            if let TraitItem::Fn(method) = item
                                && let Some(body) = &method.default
                            {
                                add(None, &method.attrs, &method.sig, body);
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
        functions
    }
}
