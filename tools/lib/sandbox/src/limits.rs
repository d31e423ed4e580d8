//! What a test may use, besides time.

use std::fs::{self, File};
use std::sync::OnceLock;

use rustix::process::Pid;

/// The most that a test may print.
const MOST_OUTPUT: u64 = 1 << 30;

static MOST_MEMORY: OnceLock<u64> = OnceLock::new();

/// Sets the bytes of memory that one test's processes may hold together. The default is half of the machine's.
pub fn set_memory_limit(bytes: u64) {
    MOST_MEMORY.get_or_init(|| bytes);
}

/// A number of kilobytes in one of Linux's status files, in bytes.
fn bytes_of(status: &str, key: &str) -> Option<u64> {
    Some(status.split_once(key)?.1.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

/// Without /proc, memory is not limited.
pub fn are_exceeded(group: Pid, outputs: [&File; 2]) -> bool {
    let group = group.as_raw_nonzero().to_string();
    let half = || Some(bytes_of(&fs::read_to_string("/proc/meminfo").ok()?, "MemTotal:")? / 2);
    let held = fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| {
        let is_ours = fs::read_to_string(entry.path().join("stat"))
            .ok()?
            .rsplit_once(')')?
            .1
            .split_whitespace()
            .nth(2)?
            == group;
        bytes_of(
            &is_ours.then(|| fs::read_to_string(entry.path().join("status")))?.ok()?,
            "RssAnon:",
        )
    });
    outputs.iter().flat_map(|file| file.metadata()).any(|file| file.len() > MOST_OUTPUT)
        || held.sum::<u64>() > *MOST_MEMORY.get_or_init(|| half().unwrap_or(u64::MAX))
}
