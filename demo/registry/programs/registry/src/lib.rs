//! A registry of names. A name has an owner and a text record, and expires unless it is renewed.

pub mod error;
pub mod instructions;
pub mod state;

use anchor_lang::prelude::*;

pub use instructions::*;

declare_id!("Registry11111111111111111111111111111111111");

#[program]
pub mod registry {
    use super::*;

    pub fn register(ctx: Context<Register>, name: String) -> Result<()> {
        register::handle_register(ctx, name)
    }

    pub fn set_record(ctx: Context<SetRecord>, record: String) -> Result<()> {
        set_record::handle_set_record(ctx, record)
    }

    pub fn transfer(ctx: Context<Transfer>, new_owner: Pubkey) -> Result<()> {
        ctx.accounts.owned.entry.owner = new_owner;
        Ok(())
    }

    pub fn announce(ctx: Context<Announce>) -> Result<()> {
        announce::handle_announce(ctx)
    }

    pub fn renew(ctx: Context<Renew>, days: u16) -> Result<()> {
        renew::handle_renew(ctx, days)
    }

    pub fn evict(_ctx: Context<Evict>) -> Result<()> {
        Ok(())
    }
}
