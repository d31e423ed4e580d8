//! What a guard or a constraint protects, which decides the operator that drops it.

use mutanchor_syntax::last_name;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{BinOp, Expr, Member};

use crate::Operator;
use crate::analysis::conditions::peeled;
use crate::analysis::{mentions, name_of};
use crate::candidate::{Explanation, INSTRUCTION, Place};
use crate::catalogue::*;

/// A check that is being dropped.
pub struct Check<'a> {
    /// The expressions that it tests.
    pub tested: Vec<&'a Expr>,
    /// The keys that it compares, if it does.
    pub keys: Option<Keys<'a>>,
    /// The state that it refuses, as words that follow "when".
    pub refuses: String,
    /// The error that it raises, in words.
    pub error: String,
    /// Whether the function around it resizes an account.
    pub resizes: bool,
}

pub struct Keys<'a> {
    pub sides: [&'a Expr; 2],
    pub must_match: bool,
}

impl<'a> Keys<'a> {
    /// The keys in a condition that has to be `required`.
    pub fn compared_in(condition: &'a Expr, required: bool) -> Option<Self> {
        let (condition, required) = peeled(condition, required);
        let (sides, equal) = match condition {
            Expr::Binary(binary) => match binary.op {
                BinOp::Eq(_) | BinOp::Ne(_) => {
                    ([&*binary.left, &*binary.right], matches!(binary.op, BinOp::Eq(_)))
                }
                BinOp::And(_) | BinOp::Or(_) => {
                    return Self::compared_in(&binary.left, required)
                        .or_else(|| Self::compared_in(&binary.right, required));
                }
                _ => return None,
            },
            Expr::MethodCall(call) if call.method == "eq" || call.method == "ne" => {
                ([&*call.receiver, call.args.first()?], call.method == "eq")
            }
            _ => return None,
        };
        sides.into_iter().any(is_key).then_some(Self { sides, must_match: equal == required })
    }

    /// A token account has an `owner` too, which is a wallet.
    fn are_owner_and_program(&self) -> bool {
        let is_owner = |side: &Expr| name_of(bare(side)).is_some_and(|name| name == "owner");
        let is_program = |side: &Expr| {
            mentions(side, |name| {
                name == "id" || name.ends_with("program_id") || name.ends_with("program")
            })
        };
        let [left, right] = self.sides;
        is_owner(left) && is_program(right) || is_owner(right) && is_program(left)
    }
}

fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Reference(inner) => bare(&inner.expr),
        Expr::Unary(inner) => bare(&inner.expr),
        Expr::Paren(inner) => bare(&inner.expr),
        _ => expression,
    }
}

pub fn is_key(expression: &Expr) -> bool {
    match bare(expression) {
        Expr::MethodCall(call) => call.method == "key",
        Expr::Field(field) => {
            matches!(&field.member, Member::Named(name) if ["key", "owner", "authority", "admin", "mint"].iter().any(|key| name == key))
        }
        Expr::Path(path) => {
            last_name(&path.path).ends_with("_key") || last_name(&path.path) == "program_id"
        }
        _ => false,
    }
}

impl Check<'_> {
    /// The operator that drops this check, which is `other` when no particular one does.
    pub fn explain(&self, place: &Place, other: Operator) -> (Operator, Explanation) {
        let about =
            |test: fn(&str) -> bool| self.tested.iter().any(|tested| mentions(tested, test));
        let Self { refuses, error, .. } = self;
        let (operator, consequence) = if about(|name| name == "is_signer") {
            (SIGNER_CHECK_REMOVAL, ", and so act for someone who never signed")
        } else if about(|name| name.contains("discriminator")) {
            (DISCRIMINATOR_REMOVAL, ", and so pass off one type of account as another")
        } else if about(|name| {
            matches!(name, "is_exempt" | "minimum_balance") || name.contains("rent_exempt")
        }) {
            (CLOSE_RENT_DROP, ", and so leave an account without its rent")
        } else if about(|name| name == "max_permitted_data_increase")
            || self.resizes
                && about(|name| {
                    ["len", "size", "space"].iter().any(|suffix| name.ends_with(suffix))
                })
        {
            (REALLOC_CHECK_DROP, ", and so resize an account beyond its bounds")
        } else if about(|name| {
            name.ends_with("initialized")
                || name.ends_with("initialised")
                || name == "data_is_empty"
        }) {
            (REINIT_ZERO_GUARD_DROP, ", and so overwrite or misuse an account's state")
        } else if about(|name| name.contains("owned_by"))
            || self.keys.as_ref().is_some_and(Keys::are_owner_and_program)
        {
            (OWNER_CHECK_DROP, ", and so pass an account whose data they wrote themselves")
        } else if let Some(keys) = &self.keys {
            let names_program = |side: &&Expr| {
                matches!(side, Expr::MethodCall(_) | Expr::Field(_) | Expr::Unary(_))
                    && mentions(side, |name| name.ends_with("program"))
            };
            match (keys.sides.iter().any(names_program), keys.must_match) {
                (true, true) => (CPI_TARGET_SWAP, ", and so have it call a program of their own"),
                (_, true) => (
                    AUTHORITY_CHECK_DROP,
                    ", and so use an account that is not theirs or does not belong there",
                ),
                (_, false)
                    if keys.sides.iter().any(|side| mentions(side, |name| name == "default")) =>
                {
                    (other, "")
                }
                (_, false) => (AUTHORITY_CHECK_DROP, ", and so use one key in two roles"),
            }
        } else {
            (other, "")
        };
        let subject =
            Vec::from_iter(self.tested.iter().map(|tested| place.quote(tested))).join(" against ");
        let explanation = Explanation {
            description: format!("The check of {subject} is removed."),
            attack: format!("An attacker can call {INSTRUCTION} when {refuses}{consequence}."),
            missing_test: format!(
                "Add a test that calls {INSTRUCTION} when {refuses}, and expects {error}."
            ),
        };
        (operator, explanation)
    }
}

/// The name of the error in an expression such as `Err(VaultError::Locked.into())`, or else `default`.
pub fn error_name(error: Option<&impl ToTokens>, default: &str) -> String {
    fn last_variant(tokens: TokenStream) -> Option<String> {
        let variants = tokens.into_iter().filter_map(|token| match token {
            TokenTree::Ident(name) => Some(name.to_string())
                .filter(|name| name.starts_with(char::is_uppercase) && name != "Err"),
            TokenTree::Group(group) => last_variant(group.stream()),
            _ => None,
        });
        variants.last()
    }
    error.and_then(|error| last_variant(error.to_token_stream())).unwrap_or_else(|| default.into())
}
