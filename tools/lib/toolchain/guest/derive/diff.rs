//! Finds how a mutated block differs from the original.

use std::ops::Range;

use proc_macro2::TokenTree;

use crate::tokens::{Let, is_block, is_bool, is_ident, is_punct, text};

type Statement = Vec<TokenTree>;

/// One difference.
pub enum Change {
    /// This statement has the same shape, and differs only in its blocks and booleans.
    Inside(usize, Statement),
    /// This `let` binds the same names to something else.
    Binding(usize, Statement),
    /// These statements give way to others.
    Run(Range<usize>, Vec<Statement>),
}

pub fn changes(original: &[Statement], mutated: &[Statement]) -> Vec<Change> {
    let mut changes = Vec::new();
    for (mut old, mut new) in gaps(original, mutated) {
        // The handler may read a bump that validation finds, so a dropped check of seeds still finds it.
        if new.is_empty() {
            let stores_bump = |index: &usize| is_ident(&original[*index][0], "__bumps");
            old.start = old.clone().rfind(stores_bump).map_or(old.start, |index| index + 1);
        }
        // Pairing keeps each `let` in its scope. If one is left over, the whole gap moves together.
        let mut paired = Vec::new();
        for (index, statement) in old.clone().zip(&mutated[new.clone()]) {
            // Beside an added or dropped statement, two blocks in one place need not be the same one.
            if old.len() != new.len() && Let::parse(statement).is_none() {
                break;
            }
            match pair(index, &original[index], statement) {
                Some(change) => paired.push(change),
                None => break,
            }
        }
        let rest_binds = |statements: &[Statement]| {
            statements.iter().skip(paired.len()).any(|statement| Let::parse(statement).is_some())
        };
        if !rest_binds(&original[old.clone()]) {
            old.start += paired.len();
            new.start += paired.len();
            changes.extend(paired);
        }
        if !old.is_empty() || !new.is_empty() {
            changes.push(Change::Run(old, mutated[new].to_vec()));
        }
    }
    changes
}

fn pair(index: usize, original: &Statement, mutated: &Statement) -> Option<Change> {
    if same_shape(original, mutated) {
        return Some(Change::Inside(index, mutated.clone()));
    }
    match (Let::parse(original), Let::parse(mutated)) {
        (Some(old), Some(new)) if text(old.pattern) == text(new.pattern) => {
            Some(Change::Binding(index, mutated.clone()))
        }
        // Anchor's debug logging names the field's type.
        (None, None) if is_punct(&original[0], '#') => {
            Some(Change::Inside(index, original.clone()))
        }
        (None, None) => Some(Change::Run(index..index + 1, vec![mutated.clone()])),
        _ => None,
    }
}

fn same_shape(original: &[TokenTree], mutated: &[TokenTree]) -> bool {
    let matches = |pair: (&TokenTree, &TokenTree)| match pair {
        (TokenTree::Group(old), TokenTree::Group(new)) => {
            let inner = |group: &proc_macro2::Group| Vec::from_iter(group.stream());
            old.delimiter() == new.delimiter()
                && ((is_block(old) && is_block(new)) || same_shape(&inner(old), &inner(new)))
        }
        (old, new) => (is_bool(old) && is_bool(new)) || old.to_string() == new.to_string(),
    };
    original.len() == mutated.len() && original.iter().zip(mutated).all(matches)
}

/// The ranges that lie between the statements of a longest common subsequence.
fn gaps(original: &[Statement], mutated: &[Statement]) -> Vec<(Range<usize>, Range<usize>)> {
    let texts = |statements: &[Statement]| {
        Vec::from_iter(statements.iter().map(|statement| text(statement)))
    };
    let (old, new) = (texts(original), texts(mutated));
    let mut common = vec![vec![0; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            common[i][j] = if old[i] == new[j] {
                common[i + 1][j + 1] + 1
            } else {
                common[i + 1][j].max(common[i][j + 1])
            };
        }
    }
    let (mut gaps, mut start, mut i, mut j) = (Vec::new(), (0, 0), 0, 0);
    while i < old.len() && j < new.len() {
        if old[i] == new[j] {
            gaps.push((start.0..i, start.1..j));
            (i, j) = (i + 1, j + 1);
            start = (i, j);
        } else if common[i + 1][j] >= common[i][j + 1] {
            i += 1;
        } else {
            j += 1;
        }
    }
    gaps.push((start.0..old.len(), start.1..new.len()));
    gaps
}
