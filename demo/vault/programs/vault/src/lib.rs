//! A vault that holds an owner's lamports until a set time, and limits each withdrawal.

pub mod error;
pub mod instructions;
pub mod state;

use anchor_lang::prelude::*;

pub use instructions::*;

declare_id!("Vau1t11111111111111111111111111111111111111");

#[program]
pub mod vault {
    use super::*;

    pub fn open(ctx: Context<Open>, limit: u64, unlocks_at: i64) -> Result<()> {
        open::handle_open(ctx, limit, unlocks_at)
    }

    pub fn deposit(ctx: Context<Deposit>, amount: u64) -> Result<()> {
        ctx.accounts.deposit(amount)
    }

    pub fn withdraw(ctx: Context<Withdraw>, amount: u64) -> Result<()> {
        ctx.accounts.withdraw(amount)
    }

    pub fn set_limit(ctx: Context<SetLimit>, limit: u64) -> Result<()> {
        ctx.accounts.vault.limit = limit;
        Ok(())
    }

    pub fn close(_ctx: Context<Close>) -> Result<()> {
        Ok(())
    }
}
