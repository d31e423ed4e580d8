//! Checks that the shards in a stream add up to their selection.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use mutanchor_records::{Batch, Position, Shard, Verdict};

pub fn check(batch: &Batch<Verdict>, accepts_partial: bool) -> Result<()> {
    check_settings(&batch.records)?;
    let empty = batch.empty.iter().filter_map(|empty| empty.position.as_ref());
    let (mut selections, mut lines) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
    for Position { selection, index, shard, .. } in
        batch.records.iter().map(|verdict| &verdict.position).chain(empty)
    {
        let Some(shard) = shard else { continue };
        ensure!(
            lines.insert((selection, shard.number, index)),
            "shard {shard} is in the input twice\nPass each shard once."
        );
        selections.entry((selection, shard.count)).or_default().insert(shard.number);
    }
    for ((_, count), present) in selections.iter().filter(|_| !accepts_partial) {
        if let Some(number) = (1..=*count).find(|number| !present.contains(number)) {
            let advice = match selections.len() {
                1 => "Pass all shards together, or accept fewer with --partial.",
                _ => {
                    "The shards are of different selections. Give each the same commit, flags and N."
                }
            };
            bail!("shard {} is missing\n{advice}", Shard { number, count: *count });
        }
    }
    Ok(())
}

/// Fails if shards of one selection were judged by different tests, since their score would be that of neither.
fn check_settings(verdicts: &[Verdict]) -> Result<()> {
    let mut first_shards = BTreeMap::new();
    for Verdict { position, settings, .. } in verdicts {
        let (Some(shard), Some(settings)) = (&position.shard, settings) else { continue };
        let (first_shard, first_settings) =
            *first_shards.entry(&position.selection).or_insert((shard, settings));
        ensure!(
            settings == first_settings,
            "shards {first_shard} and {shard} were judged with different commands or test features\n\
             Give each the same --test-features, and the same command after `--`."
        );
    }
    Ok(())
}
