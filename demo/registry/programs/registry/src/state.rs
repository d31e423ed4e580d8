use anchor_lang::prelude::*;

pub const NAME_SEED: &[u8] = b"name";
pub const DAY: i64 = 86_400;
pub const FIRST_TERM: i64 = 30 * DAY;
pub const MAX_RECORD_LEN: usize = 200;

#[account]
pub struct Entry {
    pub owner: Pubkey,
    pub expires_at: i64,
    pub bump: u8,
    pub name: String,
    pub record: String,
}

impl Entry {
    pub const fn space(name: &str, record: &str) -> usize {
        8 + 32 + 8 + 1 + (4 + name.len()) + (4 + record.len())
    }
}
