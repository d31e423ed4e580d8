use anchor_lang::prelude::*;

use crate::error::VaultError;
use crate::state::{VAULT_SEED, Vault};

#[derive(Accounts)]
pub struct Withdraw<'info> {
    #[account(mut)]
    pub owner: Signer<'info>,
    #[account(
        mut,
        has_one = owner,
        seeds = [VAULT_SEED, vault.owner.as_ref()],
        bump = vault.bump,
    )]
    pub vault: Account<'info, Vault>,
}

impl Withdraw<'_> {
    pub fn withdraw(&mut self, amount: u64) -> Result<()> {
        if Clock::get()?.unix_timestamp < self.vault.unlocks_at {
            return err!(VaultError::Locked);
        }
        require!(amount <= self.vault.limit, VaultError::OverLimit);
        self.vault.debit(amount)?;
        self.vault.sub_lamports(amount)?;
        self.owner.add_lamports(amount)?;
        Ok(())
    }
}
