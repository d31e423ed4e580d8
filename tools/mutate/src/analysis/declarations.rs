//! The types of a crate's fields, constants and functions, by name. A name with two types has none.

use std::collections::{BTreeMap, HashMap, HashSet};

use mutanchor_syntax::{
    AccountType, Crate, Function, accounts_derive, has_attribute, last_name, qualifier,
};
use syn::{Expr, Item, ReturnType, Type};

/// Types through which code uses what they hold as if it were that.
const TRANSPARENT: [&str; 7] =
    ["Account", "AccountLoader", "Box", "InterfaceAccount", "LazyAccount", "Ref", "RefMut"];
/// The fields of Solana's and SPL's types that sums use.
const KNOWN_FIELDS: [(&str, &str, &str); 7] = [
    ("Clock", "epoch", "u64"),
    ("Clock", "slot", "u64"),
    ("Clock", "unix_timestamp", "i64"),
    ("Mint", "decimals", "u8"),
    ("Mint", "supply", "u64"),
    ("TokenAccount", "amount", "u64"),
    ("TokenAccount", "delegated_amount", "u64"),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ty {
    #[default]
    Unknown,
    /// An integer without a suffix.
    Literal,
    Named(String),
    Reference(Box<Ty>),
    /// An `Option` or a `Result`.
    Maybe(Box<Ty>),
    List(Box<Ty>),
    /// Of this accounts struct.
    Context(String),
}

/// A primitive integer type.
#[derive(Clone, Copy)]
pub struct Integer<'a> {
    pub name: &'a str,
    pub is_signed: bool,
    pub bits: u32,
}

impl Ty {
    pub fn named(name: &str) -> Self {
        Self::Named(name.into())
    }

    /// Without references.
    pub fn core(&self) -> &Self {
        match self {
            Self::Reference(inner) => inner.core(),
            other => other,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self.core() {
            Self::Named(name) => Some(name),
            _ => None,
        }
    }

    /// What an `Option`, a `Result` or a list holds.
    pub fn inner(&self) -> Self {
        match self.core() {
            Self::Maybe(inner) | Self::List(inner) => (**inner).clone(),
            _ => Self::Unknown,
        }
    }

    /// `None` for a reference too.
    pub fn integer(&self) -> Option<Integer<'_>> {
        let Self::Named(name) = self else { return None };
        let bits = match name.strip_prefix(['u', 'i'])? {
            "size" => 64,
            bits => bits.parse().ok()?,
        };
        Some(Integer { name, is_signed: name.starts_with('i'), bits })
    }

    /// How many bits an integer has for numbers that are not negative.
    pub fn room(&self) -> Option<u32> {
        self.core().integer().map(|integer| integer.bits - u32::from(integer.is_signed))
    }

    pub fn is_unsigned(&self) -> bool {
        self.core().integer().is_some_and(|integer| !integer.is_signed)
    }
}

/// Whether a type's name is such as `U256`.
pub fn is_wide(name: &str) -> bool {
    name.strip_prefix('U').is_some_and(|bits| bits.parse::<u32>().is_ok())
}

#[derive(Default)]
pub struct Declarations<'a> {
    fields: HashMap<(String, String), Ty>,
    constants: HashMap<String, Ty>,
    aliases: HashMap<String, Ty>,
    /// By name, and then by the type that they are methods of.
    functions: HashMap<String, BTreeMap<Option<String>, Vec<Function<'a>>>>,
    /// Free functions, by the name of their module and their own.
    in_modules: HashMap<(String, String), Vec<Function<'a>>>,
    /// The structs that derive `Accounts`.
    pub accounts: HashSet<String>,
    /// The `#[account]` types of the program itself.
    pub owned: HashSet<String>,
    /// Those of libraries too, and the types nested in them.
    pub state: HashSet<String>,
    /// Whether the crate imports or makes an integer type such as `U256`.
    pub has_wide_integers: bool,
    /// The variants of all enums.
    pub variants: HashSet<String>,
    /// The variants that are stored as zero, each with its enum.
    pub zero_variants: HashSet<(String, String)>,
}

fn declare<Key: Eq + std::hash::Hash>(known: &mut HashMap<Key, Ty>, key: Key, ty: Ty) {
    let first = known.entry(key).or_insert_with(|| ty.clone());
    if *first != ty {
        *first = Ty::Unknown;
    }
}

impl<'a> Declarations<'a> {
    pub fn of(code: &Crate, functions: &[Function<'a>]) -> Self {
        let mut all = Self::default();
        let items = || {
            code.modules
                .iter()
                .flat_map(|module| module.items.iter().map(move |item| (module, item)))
        };
        for (_, item) in items() {
            if let Item::Type(alias) = item {
                let ty = all.read(&alias.ty, None);
                declare(&mut all.aliases, alias.ident.to_string(), ty);
            }
        }
        // A project's own `Result<T>` is still one.
        all.aliases.remove("Result");
        for (module, item) in items() {
            all.add(item, module.in_library);
        }
        for (owner, field, ty) in KNOWN_FIELDS {
            declare(&mut all.fields, (owner.into(), field.into()), Ty::named(ty));
        }
        for function in functions {
            let named = all.functions.entry(function.name()).or_default();
            named.entry(function.owner_name()).or_default().push(*function);
            if let (Some(module), None) = (function.module.path.last(), function.owner) {
                all.in_modules
                    .entry((module.clone(), function.name()))
                    .or_default()
                    .push(*function);
            }
        }
        all.add_nested_state();
        all
    }

    fn add(&mut self, item: &Item, in_library: bool) {
        match item {
            Item::Struct(item) => {
                let name = item.ident.to_string();
                for field in &item.fields {
                    let (Some(ident), ty) = (&field.ident, self.read(&field.ty, None)) else {
                        continue;
                    };
                    declare(&mut self.fields, (name.clone(), ident.to_string()), ty);
                }
                self.accounts.extend(accounts_derive(item).map(|_| name.clone()));
                if has_attribute(&item.attrs, "account") {
                    self.owned.extend((!in_library).then(|| name.clone()));
                    self.state.insert(name);
                }
            }
            Item::Enum(item) => {
                self.variants.extend(item.variants.iter().map(|variant| variant.ident.to_string()));
                let first = item.variants.first().filter(|first| {
                    first
                        .discriminant
                        .as_ref()
                        .is_none_or(|(_, value)| mutanchor_syntax::normalized(value) == "0")
                });
                self.zero_variants
                    .extend(first.map(|first| (item.ident.to_string(), first.ident.to_string())));
            }
            Item::Use(_) | Item::Macro(_) => {
                self.has_wide_integers |= super::mentions(item, |name| {
                    name.strip_prefix('u')
                        .and_then(|bits| bits.parse::<u32>().ok())
                        .is_some_and(|bits| bits > 128)
                })
            }
            Item::Const(item) => self.add_constant(&item.ident, &item.ty),
            Item::Impl(block) => {
                for item in &block.items {
                    if let syn::ImplItem::Const(item) = item {
                        self.add_constant(&item.ident, &item.ty);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_constant(&mut self, name: &syn::Ident, ty: &Type) {
        let ty = self.read(ty, None);
        declare(&mut self.constants, name.to_string(), ty);
    }

    fn add_nested_state(&mut self) {
        loop {
            let before = self.state.len();
            for ((owner, _), ty) in &self.fields {
                if self.state.contains(owner) {
                    let nested =
                        ty.name().map(String::from).or(ty.inner().name().map(String::from));
                    self.state.extend(nested.filter(|name| name.starts_with(char::is_uppercase)));
                }
            }
            if self.state.len() == before {
                return;
            }
        }
    }

    /// A type as it is written, where `Self` is `owner`.
    pub fn read(&self, ty: &Type, owner: Option<&str>) -> Ty {
        let read = |ty| Box::new(self.read(ty, owner));
        let path = match ty {
            Type::Reference(reference) => return Ty::Reference(read(&reference.elem)),
            Type::Array(array) => return Ty::List(read(&array.elem)),
            Type::Slice(slice) => return Ty::List(read(&slice.elem)),
            Type::Path(path) if path.qself.is_none() => AccountType(path),
            _ => return Ty::Unknown,
        };
        match (path.name().as_str(), path.argument()) {
            ("Option" | "Result", Some(inner)) => Ty::Maybe(read(inner)),
            ("Vec", Some(inner)) => Ty::List(read(inner)),
            ("Context", Some(inner)) => {
                read(inner).name().map_or(Ty::Unknown, |name| Ty::Context(name.into()))
            }
            (name, Some(inner)) if TRANSPARENT.contains(&name) => *read(inner),
            // Such as `ProgramResult`, or a project's own `PoolResult<T>`.
            (name, inner)
                if name.ends_with("Result")
                    && (inner.is_some() || self.aliases.contains_key(name)) =>
            {
                Ty::Maybe(inner.map(read).unwrap_or_default())
            }
            ("Self", _) => owner.map_or(Ty::Unknown, Ty::named),
            (name, _) => self.aliases.get(name).cloned().unwrap_or_else(|| Ty::named(name)),
        }
    }

    pub fn field(&self, owner: &str, field: &str) -> Ty {
        self.fields.get(&(owner.into(), field.into())).cloned().unwrap_or_default()
    }

    pub fn constant(&self, name: &str) -> Ty {
        self.constants.get(name).cloned().unwrap_or_default()
    }

    /// The functions of this name that are methods of `owner`, or free ones if there is none.
    pub fn functions(
        &self,
        name: &str,
        owner: Option<&str>,
    ) -> impl Iterator<Item = &Function<'a>> + use<'_, 'a> {
        self.functions
            .get(name)
            .and_then(|named| named.get(&owner.map(String::from)))
            .into_iter()
            .flatten()
    }

    /// What a call such as `deposit::handler(..)` names. Many modules may have a `handler`.
    pub fn in_module(&self, call: &Expr) -> Option<&[Function<'a>]> {
        let Expr::Call(call) = call else { return None };
        let Expr::Path(path) = &*call.func else { return None };
        self.in_modules.get(&(qualifier(&path.path), last_name(&path.path))).map(Vec::as_slice)
    }

    /// Whether a call of one function could be a call of the other.
    pub fn are_alike(&self, first: &str, second: &str) -> bool {
        let shapes = |name| {
            let shape = |function: &Function| {
                let inputs = function.signature.inputs.len();
                (
                    function.module.path.clone(),
                    inputs,
                    mutanchor_syntax::normalized(&function.signature.output),
                )
            };
            self.functions.get(name).map(|all| Vec::from_iter(all.values().flatten().map(shape)))
        };
        shapes(first).is_some() && shapes(first) == shapes(second)
    }

    pub fn result_of(&self, name: &str, owner: Option<&str>) -> Ty {
        let mut results =
            self.functions(name, owner).map(|function| match &function.signature.output {
                ReturnType::Type(_, ty) => self.read(ty, owner),
                ReturnType::Default => Ty::Unknown,
            });
        let first = results.next().unwrap_or_default();
        if results.all(|other| other == first) { first } else { Ty::Unknown }
    }
}
