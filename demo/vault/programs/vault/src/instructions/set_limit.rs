use anchor_lang::prelude::*;

use crate::state::Vault;

#[derive(Accounts)]
pub struct SetLimit<'info> {
    pub owner: Signer<'info>,
    #[account(mut, has_one = owner)]
    pub vault: Account<'info, Vault>,
}
