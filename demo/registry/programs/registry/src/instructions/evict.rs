use anchor_lang::prelude::*;

use crate::error::RegistryError;
use crate::state::Entry;

/// Anyone may free an expired name. Its rent goes back to the owner.
#[derive(Accounts)]
pub struct Evict<'info> {
    #[account(mut)]
    pub caller: Signer<'info>,
    #[account(mut)]
    pub owner: SystemAccount<'info>,
    #[account(
        mut,
        has_one = owner,
        constraint = entry.expires_at < Clock::get()?.unix_timestamp @ RegistryError::NotExpired,
        close = owner,
    )]
    pub entry: Account<'info, Entry>,
}
