//! Anchor's attributes and account types.

use std::ops::Range;

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Expr, Field, GenericArgument, Ident, Item, ItemStruct, Path, PathArguments, Token,
    Type, TypePath,
};

use crate::{last_name, range};

/// Whether there is an attribute of this name, such as `program`.
pub fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| last_name(attribute.path()) == name)
}

/// The `Accounts` in a struct's `#[derive(..)]`.
pub fn accounts_derive(item: &ItemStruct) -> Option<Path> {
    let derives = item.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let lists = derives
        .flat_map(|derive| derive.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated));
    lists.flatten().find(|path| last_name(path) == "Accounts")
}

/// The structs of a file that derive `Accounts`, in inline modules too.
pub fn accounts_structs(file: &syn::File) -> Vec<&ItemStruct> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(&file.items));
    while let Some(item) = pending.pop() {
        match item {
            Item::Struct(item) if accounts_derive(item).is_some() => found.push(item),
            Item::Mod(module) => pending.extend(module.content.iter().flat_map(|(_, items)| items)),
            _ => {}
        }
    }
    found
}

/// One entry of `#[account(..)]`.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// Such as `has_one` or `token::mint`.
    pub name: String,
    /// What follows `=`.
    pub value: Option<Expr>,
    /// What follows `@`.
    pub error: Option<Expr>,
    /// Its bytes.
    pub range: Range<usize>,
    /// The end of its comma, if it has one.
    pub comma_end: Option<usize>,
}

/// The constraints on a field. An attribute that Anchor would reject has none.
pub fn constraints(field: &Field) -> Vec<Constraint> {
    let attributes = field.attrs.iter().filter(|attribute| attribute.path().is_ident("account"));
    attributes
        .flat_map(|attribute| attribute.parse_args_with(parse_constraints))
        .flatten()
        .collect()
}

fn parse_constraints(input: ParseStream) -> syn::Result<Vec<Constraint>> {
    let mut constraints = Vec::new();
    while !input.is_empty() {
        let name = Punctuated::<Ident, Token![::]>::parse_separated_nonempty_with(
            input,
            Ident::parse_any,
        )?;
        let value: Option<Expr> =
            input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        let error: Option<Expr> =
            input.parse::<Option<Token![@]>>()?.map(|_| input.parse()).transpose()?;
        let end = error.as_ref().or(value.as_ref()).map_or(range(&name), range).end;
        let comma: Option<Token![,]> = if input.is_empty() { None } else { Some(input.parse()?) };
        constraints.push(Constraint {
            name: Vec::from_iter(name.iter().map(Ident::to_string)).join("::"),
            value,
            error,
            range: range(&name).start..end,
            comma_end: comma.map(|comma| range(&comma).end),
        });
    }
    Ok(constraints)
}

/// One entry of `#[access_control(..)]`.
pub struct AccessCheck {
    /// The call.
    pub call: Expr,
    /// Its bytes, with its comma if it has one.
    pub range: Range<usize>,
}

/// The entries of an attribute, if it is `access_control`. Older versions of Anchor take them without commas.
pub fn access_checks(attribute: &Attribute) -> Vec<AccessCheck> {
    let parse = |input: ParseStream| {
        let mut checks = Vec::new();
        while !input.is_empty() {
            let (call, comma): (Expr, Option<Token![,]>) = (input.parse()?, input.parse()?);
            let end = comma.map_or(range(&call), |comma| range(&comma)).end;
            checks.push(AccessCheck { range: range(&call).start..end, call });
        }
        Ok(checks)
    };
    match last_name(attribute.path()) == "access_control" {
        true => attribute.parse_args_with(parse).unwrap_or_default(),
        false => Vec::new(),
    }
}

/// The type of a field of an accounts struct, inside any `Option` and `Box`.
#[derive(Clone, Copy)]
pub struct AccountType<'a>(pub &'a TypePath);

impl<'a> AccountType<'a> {
    /// Unwraps a field's type.
    pub fn of(ty: &'a Type) -> Option<Self> {
        let Type::Path(path) = ty else { return None };
        match Self(path).name().as_str() {
            "Option" | "Box" => Self::of(Self(path).argument()?),
            _ => Some(Self(path)),
        }
    }

    /// Such as `Signer`, `Account`, or the name of a nested struct.
    pub fn name(self) -> String {
        last_name(&self.0.path)
    }

    /// The `T` of `Account<'info, T>`.
    pub fn argument(self) -> Option<&'a Type> {
        self.generics().find_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        })
    }

    /// The `'info` of `Account<'info, T>`.
    pub fn lifetime(self) -> Option<&'a syn::Lifetime> {
        self.generics().find_map(|argument| match argument {
            GenericArgument::Lifetime(lifetime) => Some(lifetime),
            _ => None,
        })
    }

    fn generics(self) -> impl Iterator<Item = &'a GenericArgument> {
        let lists = self.0.path.segments.last().into_iter().filter_map(|segment| {
            match &segment.arguments {
                PathArguments::AngleBracketed(list) => Some(&list.args),
                _ => None,
            }
        });
        lists.flatten()
    }
}
