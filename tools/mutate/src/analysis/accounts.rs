//! The structs that derive `Accounts`, and their fields.

use mutanchor_syntax::{
    AccountType, Constraint, Crate, Module, accounts_derive, constraints, normalized,
};
use syn::{Expr, Field, Item};

use crate::candidate::Place;

pub struct Accounts<'a> {
    pub name: String,
    pub module: &'a Module,
    pub place: Place,
    pub fields: Vec<Account<'a>>,
}

pub struct Account<'a> {
    pub name: String,
    pub ty: AccountType<'a>,
    pub is_optional: bool,
    pub constraints: Vec<Constraint>,
}

impl<'a> Accounts<'a> {
    pub fn all_in(code: &'a Crate) -> Vec<Self> {
        let mut all = Vec::new();
        for module in &code.modules {
            for item in &module.items {
                if let Item::Struct(item) = item
                    && accounts_derive(item).is_some()
                {
                    let active =
                        item.fields.iter().filter(|field| module.cfg.includes(&field.attrs));
                    all.push(Self {
                        name: item.ident.to_string(),
                        module,
                        place: Place::of_struct(module, item),
                        fields: active.filter_map(Account::new).collect(),
                    });
                }
            }
        }
        all
    }

    pub fn field(&self, name: &str) -> Option<&Account<'a>> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The account that names this one after `key =`, as in `payer = user`.
    pub fn naming(&self, key: &str, account: &Account) -> Option<&Account<'a>> {
        self.fields.iter().find(|other| other.value(key).as_ref() == Some(&account.name))
    }
}

impl<'a> Account<'a> {
    fn new(field: &'a Field) -> Option<Self> {
        Some(Self {
            name: field.ident.as_ref()?.to_string(),
            ty: AccountType::of(&field.ty)?,
            is_optional: normalized(&field.ty).starts_with("Option"),
            constraints: constraints(field),
        })
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Constraint> {
        self.constraints.iter().filter(move |constraint| constraint.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Constraint> {
        self.all(name).next()
    }

    /// The text after `name =`.
    pub fn value(&self, name: &str) -> Option<String> {
        self.get(name)?.value.as_ref().map(normalized)
    }

    /// The `T` of `Account<'info, T>`.
    pub fn data_type(&self) -> Option<String> {
        Some(AccountType::of(self.ty.argument()?)?.name())
    }

    pub fn holds(&self, data_type: &str) -> bool {
        self.data_type().is_some_and(|held| held == data_type)
    }

    /// Whether it is a token account or a mint.
    pub fn is_spl(&self) -> bool {
        self.holds("TokenAccount") || self.holds("Mint")
    }

    /// Whether validation may create it, which makes its other constraints arguments and not checks.
    pub fn is_created(&self) -> bool {
        self.get("init").or(self.get("init_if_needed")).is_some()
    }

    pub fn seeds(&self) -> Option<Vec<&Expr>> {
        match self.get("seeds")?.value.as_ref()? {
            Expr::Array(array) => Some(array.elems.iter().collect()),
            _ => None,
        }
    }
}
