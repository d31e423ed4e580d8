use anchor_lang::prelude::*;

use crate::error::VaultError;
use crate::state::Vault;

#[derive(Accounts)]
pub struct Close<'info> {
    #[account(mut)]
    pub owner: Signer<'info>,
    #[account(
        mut,
        has_one = owner,
        constraint = vault.balance == 0 @ VaultError::NotEmpty,
        close = owner,
    )]
    pub vault: Account<'info, Vault>,
}
