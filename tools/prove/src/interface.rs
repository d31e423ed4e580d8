//! What the programs' source says of their instructions and accounts.

use mutanchor_toolchain::wire::{Account, Instruction, Key};

use crate::layout::{self, Definition, Field, Kind, Number, Scope};
use crate::package::{DISCRIMINATOR, Package};
use crate::tokens;

/// Starts the role of an account that the accounts struct does not list.
pub const UNNAMED: &str = "account_";
/// Stops a constant or an accounts struct that holds itself.
const MOST_DEPTH: usize = 8;

/// An instruction, with the names that the source has for its parts.
#[derive(Clone)]
pub struct Decoded {
    pub name: Option<String>,
    /// One for each account.
    pub roles: Vec<String>,
    /// They cover the data, after the discriminator if that is known.
    pub arguments: Vec<Field>,
}

pub struct Interface(pub Vec<Package>);

/// Looks in one package first.
struct Within<'a>(&'a Interface, Option<&'a Package>);

impl<'a> Within<'a> {
    fn find<T>(&self, get: impl Fn(&'a Package) -> Option<&'a T>) -> Option<&'a T> {
        self.1.into_iter().chain(&self.0.0).find_map(get)
    }

    fn evaluate(&self, number: &Number, depth: usize) -> Option<i128> {
        match number {
            _ if depth > MOST_DEPTH => None,
            Number::Literal(value) => Some(*value),
            Number::Named(name) => {
                self.evaluate(self.find(|package| package.constants.get(name))?, depth + 1)
            }
            Number::Binary(left, operator, right) => {
                let (left, right) = (self.evaluate(left, depth)?, self.evaluate(right, depth)?);
                match operator {
                    '+' => left.checked_add(right),
                    '-' => left.checked_sub(right),
                    '*' => left.checked_mul(right),
                    _ => left.checked_div(right),
                }
            }
            Number::Unknown => None,
        }
    }

    fn roles(&self, context: &str, depth: usize) -> Option<Vec<String>> {
        let fields =
            self.find(|package| package.contexts.get(context)).filter(|_| depth < MOST_DEPTH)?;
        let roles = |(name, ty): &(String, String)| {
            self.roles(ty, depth + 1).unwrap_or_else(|| vec![name.clone()])
        };
        Some(fields.iter().flat_map(roles).collect())
    }
}

impl Scope for Within<'_> {
    fn definition(&self, name: &str) -> Option<&Definition> {
        self.find(|package| package.types.get(name))
    }

    fn value(&self, number: &Number) -> Option<i128> {
        self.evaluate(number, 0)
    }
}

impl Interface {
    fn within(&self, program: &Key) -> Within<'_> {
        Within(self, self.0.iter().find(|package| package.address.as_ref() == Some(program)))
    }

    pub fn constant(&self, name: &str) -> Option<i128> {
        Within(self, None).value(&Number::Named(name.into()))
    }

    pub fn decode(&self, Instruction { program, accounts, data }: &Instruction) -> Decoded {
        let scope = self.within(program);
        let handler = scope.1.and_then(|package| package.handlers.get(data.get(..DISCRIMINATOR)?));
        let mut roles =
            handler.and_then(|handler| scope.roles(&handler.context, 0)).unwrap_or_default();
        roles.extend((roles.len()..accounts.len()).map(|index| format!("{UNNAMED}{index}")));
        let arguments = match handler {
            Some(handler) => layout::split(data, DISCRIMINATOR, &handler.arguments, &scope),
            None => layout::split(data, 0, &Vec::new(), &scope),
        };
        Decoded { name: handler.map(|handler| handler.name.clone()), roles, arguments }
    }

    /// Fields that cover an account's data. A discriminator has the name of its type.
    pub fn fields(&self, account: &Account) -> Vec<Field> {
        let (scope, data) = (self.within(&account.owner), &account.data);
        let name = scope.1.and_then(|package| package.accounts.get(data.get(..DISCRIMINATOR)?));
        match name.and_then(|name| Some((name, scope.definition(name)?))) {
            Some((name, Definition::Struct(members))) => {
                let first =
                    Field { name: name.clone(), range: 0..DISCRIMINATOR, kind: Kind::Bytes };
                [vec![first], layout::split(data, DISCRIMINATOR, members, &scope)].concat()
            }
            _ => layout::split(data, 0, &tokens::members(account), &scope),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::package::discriminator;

    const SOURCE: &str = "
        const PAIR: usize = 1 + 1;
        enum Side { Buy, Sell(u8) }
        struct Terms { side: Side, caps: [i16; PAIR], next: Option<Box<Terms>> }
        #[derive(Accounts)] struct Common<'a> { user: Signer<'a> }
        #[derive(Accounts)] struct Trade<'a> { common: Common<'a>, pool: Box<Account<'a, Pool>> }
        #[program] mod shop {
            pub fn trade(ctx: Context<Trade>, note: String, terms: Terms, all: Vec<u64>) {}
        }";

    fn decode(arguments: &[u8]) -> (Vec<u8>, Decoded) {
        let interface = Interface(vec![Package::new(Some([7; 32]), [SOURCE.into()])]);
        let data = [&discriminator("global", "trade"), arguments].concat();
        let accounts = vec![Default::default(); 3];
        (data.clone(), interface.decode(&Instruction { program: [7; 32], accounts, data }))
    }

    #[test]
    fn an_instruction_gets_the_names_of_its_accounts_and_arguments() {
        let (data, decoded) =
            decode(&[2, 0, 0, 0, b'h', b'i', 1, 9, 0xff, 0xff, 3, 0, 0, 0, 0, 0, 0]);
        assert_eq!(decoded.roles, ["user", "pool", "account_2"]);
        let names = Vec::from_iter(decoded.arguments.iter().map(|field| field.name.as_str()));
        let expected = [
            "note",
            "terms.side",
            "terms.side.0",
            "terms.caps[0]",
            "terms.caps[1]",
            "terms.next",
            "all",
        ];
        assert_eq!(names, expected);
        assert_eq!(decoded.arguments[0].text(&data), Some("hi"));
        assert_eq!(decoded.arguments[3].number(&data), Some(-1));
        assert_eq!(decoded.arguments[3].bounds(), (-32768, 32767));
        assert_eq!(decoded.arguments[2].bounds(), (0, 255));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_fields_of_any_data_cover_it_in_order(arguments in prop::collection::vec(0..3_u8, 0..60)) {
            let (data, decoded) = decode(&[&[0; 4], &arguments[..]].concat());
            let joined = decoded.arguments.iter().flat_map(|field| &data[field.range.clone()]);
            prop_assert!(joined.eq(&data[DISCRIMINATOR..]));
        }
    }
}
