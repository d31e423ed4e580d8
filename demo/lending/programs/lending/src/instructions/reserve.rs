use anchor_lang::prelude::*;
use anchor_spl::token::{Mint, Token, TokenAccount};

use crate::error::LendingError;
use crate::math::{ONE, subtract};
use crate::state::*;
use crate::tokens::pay_out;

#[derive(Accounts)]
pub struct AddReserve<'info> {
    #[account(mut)]
    pub admin: Signer<'info>,
    #[account(
        mut,
        has_one = admin,
        constraint = market.reserves < MAX_RESERVES @ LendingError::TooManyReserves,
    )]
    pub market: Account<'info, Market>,
    pub mint: Box<Account<'info, Mint>>,
    #[account(has_one = market, has_one = mint)]
    pub oracle: Account<'info, Oracle>,
    #[account(
        init,
        payer = admin,
        space = 8 + Reserve::INIT_SPACE,
        seeds = [RESERVE_SEED, market.key().as_ref(), mint.key().as_ref()],
        bump,
    )]
    pub reserve: Box<Account<'info, Reserve>>,
    #[account(
        init,
        payer = admin,
        seeds = [POOL_SEED, reserve.key().as_ref()],
        bump,
        token::mint = mint,
        token::authority = reserve,
    )]
    pub pool: Box<Account<'info, TokenAccount>>,
    #[account(
        init,
        payer = admin,
        seeds = [SHARES_SEED, reserve.key().as_ref()],
        bump,
        mint::decimals = mint.decimals,
        mint::authority = reserve,
    )]
    pub shares: Box<Account<'info, Mint>>,
    pub token_program: Program<'info, Token>,
    pub system_program: Program<'info, System>,
}

impl AddReserve<'_> {
    pub fn add_reserve(&mut self, terms: Terms, bumps: &AddReserveBumps) -> Result<()> {
        terms.validate()?;
        self.market.reserves += 1;
        let reserve = &mut self.reserve;
        reserve.market = self.market.key();
        reserve.mint = self.mint.key();
        reserve.pool = self.pool.key();
        reserve.shares = self.shares.key();
        reserve.oracle = self.oracle.key();
        reserve.terms = terms;
        reserve.index = ONE;
        reserve.accrued_at = Clock::get()?.unix_timestamp;
        reserve.bump = bumps.reserve;
        Ok(())
    }
}

#[derive(Accounts)]
pub struct UpdateTerms<'info> {
    pub admin: Signer<'info>,
    #[account(has_one = admin)]
    pub market: Account<'info, Market>,
    #[account(mut, has_one = market)]
    pub reserve: Box<Account<'info, Reserve>>,
}

impl UpdateTerms<'_> {
    pub fn update_terms(&mut self, terms: Terms) -> Result<()> {
        terms.validate()?;
        // The past is charged at the old rate.
        self.reserve.accrue()?;
        self.reserve.terms = terms;
        Ok(())
    }
}

#[derive(Accounts)]
pub struct Accrue<'info> {
    #[account(mut)]
    pub reserve: Box<Account<'info, Reserve>>,
}

impl Accrue<'_> {
    pub fn accrue(&mut self) -> Result<()> {
        self.reserve.accrue()
    }
}

#[derive(Accounts)]
pub struct CollectFees<'info> {
    pub admin: Signer<'info>,
    #[account(has_one = admin)]
    pub market: Account<'info, Market>,
    #[account(mut, has_one = market, has_one = pool)]
    pub reserve: Box<Account<'info, Reserve>>,
    #[account(mut)]
    pub pool: Box<Account<'info, TokenAccount>>,
    #[account(mut, token::mint = reserve.mint, token::authority = admin)]
    pub wallet: Box<Account<'info, TokenAccount>>,
    pub token_program: Program<'info, Token>,
}

impl CollectFees<'_> {
    pub fn collect_fees(&mut self) -> Result<()> {
        self.reserve.accrue()?;
        let amount = self.reserve.fees.min(self.reserve.available);
        require!(amount > 0, LendingError::ZeroAmount);
        self.reserve.fees -= amount;
        self.reserve.available = subtract(self.reserve.available, amount)?;
        pay_out(&self.pool, &self.wallet, &self.reserve, &self.token_program, amount)
    }
}
