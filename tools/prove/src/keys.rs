//! Addresses: well-known ones, derived ones, and those that an attacker makes up.

use std::sync::LazyLock;

use curve25519_dalek::edwards::CompressedEdwardsY;
use mutanchor_toolchain::wire::Key;
use sha2::{Digest, Sha256};

const fn known(text: &str) -> Key {
    bs58::decode(text.as_bytes()).into_array_const_unwrap()
}

pub const SYSTEM: Key = [0; 32];
pub const TOKEN: Key = known("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA");
pub const TOKEN_2022: Key = known("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb");
pub const ASSOCIATED_TOKEN: Key = known("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL");
pub const COMPUTE_BUDGET: Key = known("ComputeBudget111111111111111111111111111111");

/// The programs that every LiteSVM has.
pub const BUILT_IN: [(Key, &str); 5] = [
    (SYSTEM, "system_program"),
    (TOKEN, "token_program"),
    (TOKEN_2022, "token_2022_program"),
    (ASSOCIATED_TOKEN, "associated_token_program"),
    (COMPUTE_BUDGET, "compute_budget_program"),
];

/// A funded wallet that no test knows.
pub static STRANGER: LazyLock<Key> = LazyLock::new(|| made_up(&[b"stranger"]));
/// Pays every fee, so that a signature is there only where an instruction needs it.
pub static FEE_PAYER: LazyLock<Key> = LazyLock::new(|| made_up(&[b"fee payer"]));

pub fn text(key: &Key) -> String {
    bs58::encode(key).into_string()
}

pub fn parse(text: &str) -> Option<Key> {
    bs58::decode(text).into_vec().ok()?.try_into().ok()
}

pub fn digest(parts: &[&[u8]]) -> Key {
    parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize().into()
}

/// Whether it can be a keypair's. No transaction is signed by a PDA.
pub fn can_sign(key: &Key) -> bool {
    *key != SYSTEM && CompressedEdwardsY(*key).decompress().is_some()
}

/// Stands for a new keypair. The same label gives the same one.
pub fn made_up(label: &[&[u8]]) -> Key {
    let tries = std::iter::successors(Some(digest(label)), |key| Some(digest(&[key])));
    tries.into_iter().find(can_sign).expect("the sequence has no end")
}

/// As `Pubkey::find_program_address`.
pub fn derive(seeds: &[&[u8]], program: &Key) -> Option<Key> {
    let with = |bump: u8| digest(&[seeds, &[&[bump], program, b"ProgramDerivedAddress"]].concat());
    (1..=u8::MAX).rev().map(with).find(|key| !can_sign(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_made_up_key_can_sign_and_a_derived_one_cannot() {
        assert!(can_sign(&STRANGER) && *STRANGER != *FEE_PAYER);
        let derived = derive(&[b"vault", &*STRANGER], &TOKEN).unwrap();
        assert!(!can_sign(&derived));
        assert_eq!(parse(&text(&derived)), Some(derived));
    }
}
