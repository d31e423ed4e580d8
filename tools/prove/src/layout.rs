//! Splits Borsh data into named fields.

use std::ops::Range;

use mutanchor_toolchain::wire::Key;

/// A list with more is left as bytes.
const MOST_ITEMS: usize = 16;
/// Stops a type that holds itself.
const MOST_DEPTH: usize = 8;

pub type Members = Vec<(String, Type)>;

/// A type, as the source writes it.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Integer {
        bytes: usize,
        signed: bool,
    },
    Bool,
    Key,
    Text,
    List(Box<Type>),
    Option(Box<Type>),
    /// Its length may be a constant's name.
    Array(Box<Type>, Number),
    Named(String),
}

/// A constant expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Literal(i128),
    Named(String),
    Binary(Box<Number>, char, Box<Number>),
    Unknown,
}

#[derive(Clone, Debug)]
pub enum Definition {
    Struct(Members),
    Enum(Vec<(String, Members)>),
    Alias(Type),
}

/// Looks up what a type names.
pub trait Scope {
    fn definition(&self, name: &str) -> Option<&Definition>;
    fn value(&self, number: &Number) -> Option<i128>;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Integer {
        signed: bool,
    },
    Bool,
    Key,
    /// With its length.
    Text,
    /// The length of a list or the tag of an option, whose contents follow up to `end`.
    Count {
        end: usize,
    },
    /// An enum's tag. It has the name of each variant, and whether that is without fields.
    Variant(Vec<(String, bool)>),
    Bytes,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Such as `terms.rate` or `members[1]`.
    pub name: String,
    pub range: Range<usize>,
    pub kind: Kind,
}

impl Field {
    pub fn number(&self, data: &[u8]) -> Option<i128> {
        let Kind::Integer { signed } = self.kind else { return None };
        let bytes = data.get(self.range.clone())?;
        let mut wide = [if signed && *bytes.last()? > 0x7f { 0xff } else { 0 }; 16];
        wide[..bytes.len()].copy_from_slice(bytes);
        Some(i128::from_le_bytes(wide)).filter(|number| signed || *number >= 0)
    }

    pub fn key(&self, data: &[u8]) -> Option<Key> {
        data.get(self.range.clone()).filter(|_| self.kind == Kind::Key)?.try_into().ok()
    }

    pub fn text<'a>(&self, data: &'a [u8]) -> Option<&'a str> {
        let bytes = data.get(self.range.clone()).filter(|_| self.kind == Kind::Text)?;
        str::from_utf8(&bytes[4..]).ok()
    }

    /// The numbers that an integer can hold, as far as an `i128` can.
    pub fn bounds(&self) -> (i128, i128) {
        let unused = 128 - 8 * self.range.len().min(16);
        match self.kind {
            Kind::Integer { signed: true } => (i128::MIN >> unused, i128::MAX >> unused),
            _ => (0, i128::MAX >> unused.saturating_sub(1)),
        }
    }

    /// The last part of its name.
    pub fn word(&self) -> &str {
        let last = self.name.rsplit('.').next().unwrap_or_default();
        last.split('[').next().unwrap_or_default()
    }
}

/// Fields that cover all of `data` from `start`. What the types do not explain is one last field of bytes.
pub fn split(data: &[u8], start: usize, members: &Members, scope: &dyn Scope) -> Vec<Field> {
    let mut walk = Walk { data, scope, at: start.min(data.len()), fields: Vec::new() };
    walk.members("", members, 0);
    if walk.at < data.len() {
        walk.take("rest", data.len() - walk.at, Kind::Bytes);
    }
    walk.fields
}

struct Walk<'a> {
    data: &'a [u8],
    scope: &'a dyn Scope,
    at: usize,
    fields: Vec<Field>,
}

impl Walk<'_> {
    fn take(&mut self, name: &str, length: usize, kind: Kind) -> Option<()> {
        let end = self.at.checked_add(length).filter(|end| *end <= self.data.len())?;
        self.fields.push(Field { name: name.into(), range: self.at..end, kind });
        self.at = end;
        Some(())
    }

    fn peek(&self, width: usize) -> Option<usize> {
        let bytes = self.data.get(self.at..self.at + width)?;
        Some(bytes.iter().rev().fold(0, |number, byte| number << 8 | usize::from(*byte)))
    }

    fn members(&mut self, parent: &str, members: &Members, depth: usize) -> Option<()> {
        members.iter().try_for_each(|(name, ty)| {
            let dot = if parent.is_empty() { "" } else { "." };
            self.value(&format!("{parent}{dot}{name}"), ty, depth + 1)
        })
    }

    fn value(&mut self, name: &str, ty: &Type, depth: usize) -> Option<()> {
        match ty {
            _ if depth > MOST_DEPTH => None,
            &Type::Integer { bytes, signed } => self.take(name, bytes, Kind::Integer { signed }),
            Type::Bool => self.take(name, 1, Kind::Bool),
            Type::Key => self.take(name, 32, Kind::Key),
            Type::Text => self.take(name, 4 + self.peek(4)?, Kind::Text),
            Type::List(item) => {
                self.counted(name, 4, |walk, count| walk.items(name, item, count, depth))
            }
            Type::Option(item) => self.counted(name, 1, |walk, count| match count {
                0 => Some(()),
                _ => walk.value(name, item, depth + 1),
            }),
            Type::Array(item, length) => {
                self.items(name, item, self.scope.value(length)?.try_into().ok()?, depth)
            }
            Type::Named(ty) => match self.scope.definition(ty)? {
                Definition::Alias(ty) => self.value(name, ty, depth + 1),
                Definition::Struct(members) => self.members(name, members, depth),
                Definition::Enum(variants) => {
                    let (_, members) = variants.get(self.peek(1)?)?;
                    let names =
                        variants.iter().map(|(name, members)| (name.clone(), members.is_empty()));
                    self.take(name, 1, Kind::Variant(names.collect()))?;
                    self.members(name, members, depth)
                }
            },
        }
    }

    fn counted(
        &mut self,
        name: &str,
        width: usize,
        contents: impl FnOnce(&mut Self, usize) -> Option<()>,
    ) -> Option<()> {
        let (count, place) = (self.peek(width)?, self.fields.len());
        self.take(name, width, Kind::Bytes)?;
        contents(self, count)?;
        self.fields[place].kind = Kind::Count { end: self.at };
        Some(())
    }

    fn items(&mut self, name: &str, item: &Type, count: usize, depth: usize) -> Option<()> {
        match item {
            _ if count == 0 => Some(()),
            Type::Integer { bytes, .. } if *bytes == 1 || count > MOST_ITEMS => {
                self.take(name, bytes.checked_mul(count)?, Kind::Bytes)
            }
            _ if count > MOST_ITEMS => None,
            _ => (0..count)
                .try_for_each(|index| self.value(&format!("{name}[{index}]"), item, depth + 1)),
        }
    }
}
