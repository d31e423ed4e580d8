use anchor_lang::prelude::*;

use crate::error::RegistryError;
use crate::instructions::transfer::*;
use crate::state::DAY;

#[derive(Accounts)]
pub struct Renew<'info> {
    pub owned: Owned<'info>,
}

pub fn handle_renew(ctx: Context<Renew>, days: u16) -> Result<()> {
    require!(days <= 365, RegistryError::TermTooLong);
    let entry = &mut ctx.accounts.owned.entry;
    entry.expires_at = entry.expires_at.saturating_add(i64::from(days) * DAY);
    Ok(())
}
