//! Reads what a user hands in, up to a limit.

use std::io::Read;

use anyhow::{Context, Result, ensure};

/// The most that a tool reads from one file or pipe.
const MAX_BYTES: u64 = 2 << 30;

/// All of it, less a byte-order mark. `name` is for errors.
pub fn read_input(input: impl Read, name: &str) -> Result<Vec<u8>> {
    read_up_to(MAX_BYTES, input, name)
}

fn read_up_to(limit: u64, input: impl Read, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(limit + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() as u64 <= limit,
        "{name} is over the limit of {} GiB\nSplit it, and run each part.",
        limit >> 30
    );
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..'\u{feff}'.len_utf8());
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_read_up_to_the_limit_and_an_endless_one_is_refused() {
        assert_eq!(read_up_to(5, "\u{feff}ab".as_bytes(), "it").unwrap(), b"ab");
        let endless = read_up_to(5, std::io::repeat(b' '), "it").unwrap_err().to_string();
        assert!(endless.starts_with("it is over the limit"), "{endless}");
    }
}
