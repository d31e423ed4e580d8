//! Transfers into and out of a reserve's pool.

use anchor_lang::prelude::*;
use anchor_spl::token::{self, Token, TokenAccount, Transfer};

use crate::state::{RESERVE_SEED, Reserve};

pub fn pay_in<'info>(
    source: &Account<'info, TokenAccount>,
    pool: &Account<'info, TokenAccount>,
    authority: &Signer<'info>,
    program: &Program<'info, Token>,
    amount: u64,
) -> Result<()> {
    let accounts = Transfer {
        from: source.to_account_info(),
        to: pool.to_account_info(),
        authority: authority.to_account_info(),
    };
    token::transfer(CpiContext::new(program.key(), accounts), amount)
}

pub fn pay_out<'info>(
    pool: &Account<'info, TokenAccount>,
    destination: &Account<'info, TokenAccount>,
    reserve: &Account<'info, Reserve>,
    program: &Program<'info, Token>,
    amount: u64,
) -> Result<()> {
    let accounts = Transfer {
        from: pool.to_account_info(),
        to: destination.to_account_info(),
        authority: reserve.to_account_info(),
    };
    let seeds = [RESERVE_SEED, reserve.market.as_ref(), reserve.mint.as_ref(), &[reserve.bump]];
    token::transfer(CpiContext::new_with_signer(program.key(), accounts, &[&seeds]), amount)
}
