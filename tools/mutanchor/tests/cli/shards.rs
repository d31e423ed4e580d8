//! Splitting a selection, and joining it again.

use mutanchor_records::Hash;
use serde_json::Value;

use crate::support::{Project, as_judged, lines, places, records};

/// A shard's mutants as if they had been killed.
fn judged(project: &Project, flags: &str) -> String {
    lines(&Vec::from_iter(
        project.select(flags).into_iter().map(|record| as_judged(record, "killed")),
    ))
}

#[test]
fn shards_are_balanced_and_add_up_to_the_selection() {
    let project = Project::demo("vault");
    let shards = [1, 2, 3, 4, 5].map(|number| project.select(&format!("--shard {number}/5")));
    assert!(shards[0].len() - shards[4].len() <= 1);
    let mut joined: Vec<Value> = shards.concat();
    joined.sort_by_key(|mutant| mutant["position"]["index"].as_u64());
    assert_eq!(places(&joined), places(&project.mutants()));
    for wrong in ["0/3", "4/3", "3", "a/b"] {
        project.run(&format!("mutanchor run --shard {wrong}")).refuses(2, &["K from 1 to N"]);
    }
}

#[test]
fn a_missing_doubled_or_foreign_shard_is_refused() {
    let project = Project::demo("vault");
    let [first, second, empty] =
        [1, 2, 3].map(|number| judged(&project, &format!("--sample 2 --shard {number}/3")));
    let score = |shards: &[&str]| project.feed("mutanchor-score", &shards.concat());
    assert!(score(&[&empty, &second, &first]).success().contains("\"partial\":false"));
    score(&[&first, &empty]).refuses(1, &["shard 2/3 is missing", "--partial"]);
    score(&[&first, &second]).refuses(1, &["shard 3/3 is missing"]);
    score(&[&first, &second, &empty, &second]).refuses(1, &["shard 2/3 is in the input twice"]);
    let foreign = judged(&project, "--sample 3 --shard 2/3");
    score(&[&first, &foreign, &empty]).refuses(1, &["different selections"]);
    project.feed("mutanchor-score --partial", &first).success();
}

#[test]
fn shards_that_different_commands_judged_are_refused() {
    let project = Project::demo("vault");
    let judge_shard = |number: usize, command: &str| {
        let mut verdicts = records(&judged(&project, &format!("--sample 2 --shard {number}/2")));
        verdicts[0]["settings"] = Hash::of(&command).as_str().into();
        lines(&verdicts)
    };
    let score = |second_command| {
        project
            .feed("mutanchor-score", &(judge_shard(1, "strong") + &judge_shard(2, second_command)))
    };
    score("strong").success();
    score("weak").refuses(1, &["shards 1/2 and 2/2", "different commands"]);
}
