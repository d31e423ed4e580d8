use anchor_lang::prelude::*;

use crate::error::VaultError;

pub const VAULT_SEED: &[u8] = b"vault";

#[account]
#[derive(InitSpace)]
pub struct Vault {
    pub owner: Pubkey,
    /// Lamports deposited, on top of the account's rent.
    pub balance: u64,
    /// The most that one withdrawal may take.
    pub limit: u64,
    pub unlocks_at: i64,
    pub bump: u8,
}

impl Vault {
    pub fn credit(&mut self, amount: u64) -> Result<()> {
        let balance = self.balance.checked_add(amount);
        self.balance = balance.ok_or(VaultError::Overflow)?;
        Ok(())
    }

    pub fn debit(&mut self, amount: u64) -> Result<()> {
        let balance = self.balance.checked_sub(amount);
        self.balance = balance.ok_or(VaultError::InsufficientBalance)?;
        Ok(())
    }
}
