use anchor_lang::prelude::*;
use anchor_lang::system_program::{self, Transfer};

use crate::error::VaultError;
use crate::state::{VAULT_SEED, Vault};

/// Anyone may pay into any vault.
#[derive(Accounts)]
pub struct Deposit<'info> {
    #[account(mut)]
    pub depositor: Signer<'info>,
    #[account(mut, seeds = [VAULT_SEED, vault.owner.as_ref()], bump = vault.bump)]
    pub vault: Account<'info, Vault>,
    pub system_program: Program<'info, System>,
}

impl Deposit<'_> {
    pub fn deposit(&mut self, amount: u64) -> Result<()> {
        require!(amount > 0, VaultError::ZeroAmount);
        self.vault.credit(amount)?;
        let transfer =
            Transfer { from: self.depositor.to_account_info(), to: self.vault.to_account_info() };
        system_program::transfer(CpiContext::new(self.system_program.key(), transfer), amount)
    }
}
