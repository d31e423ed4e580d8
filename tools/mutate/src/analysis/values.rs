//! What an expression is, as far as declarations and `let`s tell. When in doubt, it is unknown.

use mutanchor_syntax::{last_name, qualifier};
use syn::{BinOp, Expr, ExprCall, ExprMethodCall, Lit, UnOp};

use super::declarations::{Ty, is_wide};
use super::locals::Locals;
use super::name_of;

/// The term of the program's own address.
pub const OWN_ID: &str = "ID";
/// Methods that give the same value, or a way into it.
const SAME: [&str; 8] =
    ["as_deref", "as_deref_mut", "as_mut", "as_ref", "deref", "deref_mut", "iter", "iter_mut"];
const UNWRAPPING: [&str; 4] = ["expect", "unwrap", "unwrap_or", "unwrap_or_default"];
const REWRAPPING: [&str; 4] = ["map_err", "ok", "ok_or", "ok_or_else"];
const PICKING: [&str; 7] = ["find", "first", "first_mut", "get", "get_mut", "last", "last_mut"];

/// A field of an accounts struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AccountName {
    pub owner: String,
    pub field: String,
}

#[derive(Clone, Debug, Default)]
pub struct Value {
    pub ty: Ty,
    /// The account that it is, or is read from.
    pub account: Option<AccountName>,
    /// A spelling such as `Withdraw.vault.owner`, which is the same however the code reaches it.
    pub term: Option<String>,
    /// If writing to it changes an account's data, the type of that data.
    pub state: Option<String>,
    /// If it is an unsigned integer that needs fewer bits than its type has, how many.
    pub narrow: Option<u32>,
    /// If it was made by scaling down or capping, the names of what it was made from.
    pub share_of: Vec<String>,
    pub is_parameter: bool,
    /// Whether it was declared without a value.
    pub is_deferred: bool,
}

impl Value {
    pub(super) fn of(ty: Ty) -> Self {
        Self { ty, ..Self::default() }
    }

    pub(super) fn with(&self, ty: Ty) -> Self {
        Self { ty, ..self.clone() }
    }

    fn part(&self, name: &str, ty: Ty) -> Self {
        let term = self.term.as_ref().map(|term| format!("{term}.{name}"));
        Self {
            ty,
            term,
            account: self.account.clone(),
            state: self.state.clone(),
            ..Self::default()
        }
    }

    /// A part that has no spelling of its own, since two that are written alike may differ.
    fn element(&self, ty: Ty) -> Self {
        Self { term: None, ..self.part("", ty) }
    }

    /// The most bits that it needs, if it cannot be negative.
    pub fn bits(&self) -> Option<u32> {
        let whole = self.ty.core().integer().filter(|integer| !integer.is_signed);
        self.narrow.or(whole.map(|integer| integer.bits))
    }
}

impl Locals<'_> {
    pub fn value(&self, expression: &Expr) -> Value {
        match expression {
            Expr::Paren(inner) => self.value(&inner.expr),
            Expr::Path(path) => self.path(&path.path),
            Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => Value {
                narrow: number
                    .base10_parse::<u128>()
                    .ok()
                    .map(|number| u128::BITS - number.leading_zeros()),
                ..Value::of(if number.suffix().is_empty() {
                    Ty::Literal
                } else {
                    Ty::named(number.suffix())
                })
            },
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(flag), .. }) => {
                Value { term: Some(flag.value.to_string()), ..Value::of(Ty::named("bool")) }
            }
            Expr::Field(field) => {
                self.field(&self.value(&field.base), &name_of(expression).unwrap_or_default())
            }
            Expr::Reference(reference) => {
                let value = self.value(&reference.expr);
                value.with(Ty::Reference(value.ty.clone().into()))
            }
            Expr::Unary(unary) => {
                let value = self.value(&unary.expr);
                match unary.op {
                    UnOp::Deref(_) => value.with(value.ty.core().clone()),
                    _ => Value::of(value.ty),
                }
            }
            Expr::Try(attempt) => {
                let value = self.value(&attempt.expr);
                value.with(value.ty.inner())
            }
            Expr::Index(index) => {
                let list = self.value(&index.expr);
                let ty = if matches!(*index.index, Expr::Range(_)) {
                    list.ty.clone()
                } else {
                    list.ty.inner()
                };
                list.element(ty)
            }
            Expr::Cast(cast) => converted(&self.value(&cast.expr), self.read(&cast.ty)),
            Expr::Binary(binary) => match binary.op {
                BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_) => {
                    Value::of(either(&self.value(&binary.left), || self.value(&binary.right)))
                }
                BinOp::Shl(_) | BinOp::Shr(_) => Value::of(self.value(&binary.left).ty),
                _ => Value::default(),
            },
            Expr::Struct(literal) => Value::of(self.type_named(&last_name(&literal.path))),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method(call),
            _ => Value::default(),
        }
    }

    fn type_named(&self, name: &str) -> Ty {
        match name {
            "Self" => self.owner.as_deref().map_or(Ty::Unknown, Ty::named),
            _ => Ty::named(name),
        }
    }

    fn path(&self, path: &syn::Path) -> Value {
        if let Some(local) = path.get_ident().and_then(|name| self.variable(&name.to_string())) {
            return local.clone();
        }
        let (owner, name) = last_two(path);
        let ty = match Ty::named(&owner) {
            integer if integer.integer().is_some() && (name == "MAX" || name == "MIN") => integer,
            _ => self.declared.constant(&name),
        };
        let term = name.starts_with(char::is_uppercase).then(|| constant_term(path));
        Value { term, ..Value::of(ty) }
    }

    pub(super) fn field(&self, base: &Value, name: &str) -> Value {
        match (base.ty.core(), name) {
            (Ty::Context(accounts), "accounts") => {
                Value { term: Some(accounts.clone()), ..Value::of(Ty::named(accounts)) }
            }
            (Ty::Context(accounts), "bumps") => Value::of(Ty::Named(format!("{accounts}Bumps"))),
            (Ty::Named(bumps), _) if bumps.ends_with("Bumps") => Value {
                term: Some(bump_term(bumps.trim_end_matches("Bumps"), name)),
                ..Value::default()
            },
            (Ty::Context(_), "program_id") => {
                Value { term: Some(OWN_ID.into()), ..Value::default() }
            }
            (Ty::Named(owner), _) if self.declared.accounts.contains(owner) => {
                let ty = self.declared.field(owner, name);
                let state = ty.name().map(String::from).or(ty.inner().name().map(String::from));
                let account = Some(AccountName { owner: owner.clone(), field: name.into() });
                Value { account, state, ..base.part(name, ty) }
            }
            (Ty::Named(owner), "owner") if is_raw_account(owner) => {
                base.part("#owner", Ty::Unknown)
            }
            (Ty::Named(owner), _) => base.part(name, self.declared.field(owner, name)),
            _ => base.part(name, Ty::Unknown),
        }
    }

    fn call(&self, call: &ExprCall) -> Value {
        let Expr::Path(function) = &*call.func else { return Value::default() };
        let (owner, name) = last_two(&function.path);
        let is_type =
            owner.starts_with(char::is_uppercase) || Ty::named(&owner).integer().is_some();
        let (ty, argument) = (self.type_named(&owner), call.args.first());
        match (name.as_str(), argument) {
            ("id", None) => Value { term: Some(constant_term(&function.path)), ..Value::default() },
            ("from", Some(argument)) if is_type => converted(&self.value(argument), ty),
            ("try_from", Some(_)) if is_type => Value::of(Ty::Maybe(ty.into())),
            ("get", None) if owner == "Clock" => Value::of(Ty::Maybe(ty.into())),
            _ if is_wide(&name) => Value::of(Ty::named(&name)),
            _ if owner == "CpiContext" => Value::of(ty),
            _ => Value::of(self.declared.result_of(&name, ty.name().filter(|_| is_type))),
        }
    }

    fn method(&self, call: &ExprMethodCall) -> Value {
        let (receiver, name) = (self.value(&call.receiver), call.method.to_string());
        let own = receiver
            .ty
            .name()
            .filter(|owner| self.declared.functions(&name, Some(owner)).next().is_some());
        if own.is_some() {
            let ty = self.declared.result_of(&name, own);
            let borrows = matches!(ty, Ty::Reference(_)) || matches!(ty.inner(), Ty::Reference(_));
            return if borrows { receiver.element(ty) } else { Value::of(ty) };
        }
        let operand = || call.args.first().map(|argument| self.value(argument)).unwrap_or_default();
        match (name.as_str(), name.split_once('_')) {
            ("key", _) => Value { state: None, ..receiver.part("key", Ty::named("Pubkey")) },
            ("to_account_info", _) => {
                Value { state: None, ..receiver.with(Ty::named("AccountInfo")) }
            }
            ("clone" | "to_bytes", _) => {
                let ty = if name == "clone" { receiver.ty.core().clone() } else { Ty::Unknown };
                Value { state: None, ..receiver.with(ty) }
            }
            ("load" | "load_init" | "load_mut", _) => {
                receiver.with(Ty::Maybe(receiver.ty.clone().into()))
            }
            ("into", _) => Value { narrow: receiver.bits(), ..Value::default() },
            ("with_signer" | "with_remaining_accounts", _) => Value::of(receiver.ty),
            ("len" | "data_len", _) => Value::of(Ty::named("usize")),
            ("lamports" | "get_lamports", _) => Value::of(Ty::named("u64")),
            ("min" | "max" | "clamp" | "div_ceil", _) if !call.args.is_empty() => {
                Value::of(either(&receiver, operand))
            }
            ("pow" | "abs", _) => Value::of(receiver.ty.core().clone()),
            (name, _) if SAME.contains(&name) => receiver,
            (name, _) if UNWRAPPING.contains(&name) => {
                let term = receiver.term.clone().filter(|_| !name.contains("_or"));
                Value { term, narrow: None, ..receiver.with(receiver.ty.inner()) }
            }
            (name, _) if REWRAPPING.contains(&name) => receiver,
            (name, _) if PICKING.contains(&name) => {
                let ty = Ty::Maybe(Ty::Reference(receiver.ty.inner().into()).into());
                receiver.element(ty)
            }
            (_, Some((family @ ("checked" | "safe" | "saturating" | "wrapping"), operation))) => {
                let ty = match operation {
                    "add" | "sub" | "mul" | "div" | "rem" => either(&receiver, operand),
                    "pow" | "shl" | "shr" => receiver.ty.core().clone(),
                    _ => Ty::Unknown,
                };
                Value::of(if matches!(family, "checked" | "safe") {
                    Ty::Maybe(ty.into())
                } else {
                    ty
                })
            }
            _ => Value::default(),
        }
    }
}

/// The term of the bump that validation finds for an account.
pub fn bump_term(accounts: &str, account: &str) -> String {
    format!("{accounts}.{account}.#bump")
}

/// Whether `.owner` on this type is the owning program, and not a field of the account's data.
fn is_raw_account(name: &str) -> bool {
    ["AccountInfo", "Interface", "Program", "Signer", "SystemAccount", "UncheckedAccount"]
        .contains(&name)
}

/// The type of a sum of these two.
fn either(left: &Value, right: impl FnOnce() -> Value) -> Ty {
    match left.ty.core() {
        Ty::Unknown | Ty::Literal => match right().ty.core() {
            other if other.integer().is_some() || left.ty == Ty::Literal => other.clone(),
            _ => Ty::Unknown,
        },
        known => known.clone(),
    }
}

fn converted(value: &Value, ty: Ty) -> Value {
    Value { narrow: value.bits().filter(|bits| Some(*bits) <= ty.room()), ..Value::of(ty) }
}

fn last_two(path: &syn::Path) -> (String, String) {
    (qualifier(path), last_name(path))
}

/// One spelling for each well-known program's address.
fn constant_term(path: &syn::Path) -> String {
    let names = Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string()));
    let (owner, name) = last_two(path);
    match (owner.as_str(), name.eq_ignore_ascii_case("id")) {
        ("" | "crate", true) => OWN_ID.into(),
        ("system_program" | "System", true) => "System::ID".into(),
        ("spl_token" | "token" | "Token", true) => "Token::ID".into(),
        ("spl_token_2022" | "token_2022" | "Token2022", true) => "Token2022::ID".into(),
        ("associated_token" | "AssociatedToken", true) => "AssociatedToken::ID".into(),
        ("rent", true) => "Rent::ID".into(),
        ("clock", true) => "Clock::ID".into(),
        _ => names.join("::"),
    }
}
