//! Checks the names that a user gives.

use anyhow::{Result, bail};

use crate::OPERATORS;

/// Fails unless `name` is one of these, and then suggests the nearest.
pub fn require_known<'a>(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<()> {
    let likeness = |other: &&str| (strsim::jaro_winkler(name, other) * 1e6) as u32;
    match known.into_iter().max_by_key(likeness) {
        Some(nearest) if nearest == name => Ok(()),
        Some(nearest) => bail!("there is no {kind} `{name}`\nThe nearest is `{nearest}`."),
        None => bail!("there is no {kind} `{name}`"),
    }
}

pub fn require_operator(id: &str) -> Result<String> {
    require_known("operator", id, OPERATORS.map(|operator| operator.id)).map(|()| id.into())
}
