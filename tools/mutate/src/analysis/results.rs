//! What a function returns.

use mutanchor_syntax::{AccountType, Function};
use syn::{ReturnType, Stmt, Type};

use super::declarations::Ty;

pub fn is_last(function: &Function, statement: &Stmt) -> bool {
    function.body.stmts.last().is_some_and(|last| std::ptr::eq(last, statement))
}

/// `Ok` or `Some`, and the type that it holds.
pub fn fallible_result<'a>(function: &Function<'a>) -> Option<(&'static str, &'a Type)> {
    let ReturnType::Type(_, ty) = &function.signature.output else { return None };
    let Type::Path(path) = &**ty else { return None };
    let wrapper = match AccountType(path).name().as_str() {
        "Option" => "Some",
        name if name.ends_with("Result") => "Ok",
        _ => return None,
    };
    Some((wrapper, AccountType(path).argument()?))
}

/// Whether `Ok(())` is one of a function's results.
pub fn returns_nothing(function: &Function) -> bool {
    null_result(function).is_some_and(|null| null == "Ok(())")
}

fn null_of(ty: &Type) -> Option<String> {
    let name = match ty {
        Type::Tuple(tuple) if tuple.elems.is_empty() => return Some("()".into()),
        Type::Path(path) => AccountType(path).name(),
        _ => return None,
    };
    Some(match name.as_str() {
        "Option" => "None".into(),
        "bool" => "false".into(),
        "String" | "Vec" => format!("{name}::new()"),
        "Pubkey" => "Default::default()".into(),
        "ProgramResult" => "Ok(())".into(),
        _ if name.ends_with("Result") => match ty {
            Type::Path(path) => format!("Ok({})", null_of(AccountType(path).argument()?)?),
            _ => return None,
        },
        _ => Ty::named(&name).integer().map(|_| "0".into())?,
    })
}

pub fn null_result(function: &Function) -> Option<String> {
    match &function.signature.output {
        ReturnType::Type(_, ty) => null_of(ty),
        ReturnType::Default => None,
    }
}
