use anchor_lang::prelude::*;

use crate::state::{VAULT_SEED, Vault};

#[derive(Accounts)]
pub struct Open<'info> {
    #[account(mut)]
    pub owner: Signer<'info>,
    #[account(
        init,
        payer = owner,
        space = 8 + Vault::INIT_SPACE,
        seeds = [VAULT_SEED, owner.key().as_ref()],
        bump,
    )]
    pub vault: Account<'info, Vault>,
    pub system_program: Program<'info, System>,
}

pub fn handle_open(ctx: Context<Open>, limit: u64, unlocks_at: i64) -> Result<()> {
    ctx.accounts.vault.set_inner(Vault {
        owner: ctx.accounts.owner.key(),
        balance: 0,
        limit,
        unlocks_at,
        bump: ctx.bumps.vault,
    });
    Ok(())
}
