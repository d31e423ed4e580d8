//! Conditional compilation, as it is when the program is built for the chain.

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, Meta, Token};

use crate::last_name;

/// The settings that `#[cfg]` tests.
#[derive(Clone, Debug, Default)]
pub struct Cfg {
    /// The Cargo features that are on.
    pub features: Vec<String>,
    /// Whether it is the test build instead.
    pub is_test: bool,
}

impl Cfg {
    /// For the chain.
    pub fn with(features: Vec<String>) -> Self {
        Self { features, is_test: false }
    }

    /// Whether code with these attributes is in the program.
    pub fn includes(&self, attributes: &[Attribute]) -> bool {
        self.expand(attributes).iter().all(|meta| match meta.path().is_ident("cfg") {
            true => arguments(meta).iter().all(|condition| self.holds(condition)),
            false => self.is_test || last_name(meta.path()) != "test",
        })
    }

    /// The value of an attribute such as `#[path = ".."]`.
    pub(crate) fn string(&self, attributes: &[Attribute], name: &str) -> Option<String> {
        self.expand(attributes)
            .iter()
            .find(|meta| meta.path().is_ident(name))
            .and_then(string_value)
    }

    /// The attributes that apply, with `cfg_attr` resolved.
    fn expand(&self, attributes: &[Attribute]) -> Vec<Meta> {
        let mut pending = Vec::from_iter(attributes.iter().map(|attribute| attribute.meta.clone()));
        let mut applied = Vec::new();
        while let Some(meta) = pending.pop() {
            if !meta.path().is_ident("cfg_attr") {
                applied.push(meta);
            } else if let [condition, conditional @ ..] = &arguments(&meta)[..]
                && self.holds(condition)
            {
                pending.extend_from_slice(conditional);
            }
        }
        applied
    }

    fn holds(&self, condition: &Meta) -> bool {
        let operands = || arguments(condition).into_iter().map(|operand| self.holds(&operand));
        match (last_name(condition.path()).as_str(), string_value(condition).as_deref()) {
            ("all", None) => operands().all(|holds| holds),
            ("any", None) => operands().any(|holds| holds),
            ("not", None) => !operands().any(|holds| holds),
            ("feature", Some(name)) => self.features.iter().any(|feature| feature == name),
            ("test", None) => self.is_test,
            ("target_os", Some("solana")) => !self.is_test,
            ("target_endian", Some("little")) | ("target_pointer_width", Some("64")) => true,
            _ => false,
        }
    }
}

fn arguments(meta: &Meta) -> Vec<Meta> {
    let parsed = meta
        .require_list()
        .and_then(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated));
    parsed.map(Vec::from_iter).unwrap_or_default()
}

fn string_value(meta: &Meta) -> Option<String> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}
