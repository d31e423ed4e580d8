use anchor_lang::prelude::*;
use anchor_spl::token::{self, Burn, Mint, MintTo, Token, TokenAccount};

use crate::error::LendingError;
use crate::math::{add, scale_floor};
use crate::state::{Market, RESERVE_SEED, Reserve};
use crate::tokens::{pay_in, pay_out};

#[derive(Accounts)]
pub struct Supply<'info> {
    pub supplier: Signer<'info>,
    pub market: Account<'info, Market>,
    #[account(mut, has_one = market, has_one = pool, has_one = shares)]
    pub reserve: Box<Account<'info, Reserve>>,
    #[account(mut)]
    pub pool: Box<Account<'info, TokenAccount>>,
    #[account(mut)]
    pub shares: Box<Account<'info, Mint>>,
    #[account(mut, token::mint = reserve.mint, token::authority = supplier)]
    pub wallet: Box<Account<'info, TokenAccount>>,
    #[account(mut, token::mint = shares, token::authority = supplier)]
    pub share_wallet: Box<Account<'info, TokenAccount>>,
    pub token_program: Program<'info, Token>,
}

impl Supply<'_> {
    pub fn supply(&mut self, amount: u64) -> Result<()> {
        self.reserve.accrue()?;
        let liquidity = self.reserve.liquidity()?;
        require!(
            add(liquidity, amount)? <= self.reserve.terms.supply_cap,
            LendingError::OverSupplyCap
        );
        let shares = match self.shares.supply {
            0 => amount,
            issued => scale_floor(amount, issued, liquidity)?,
        };
        require!(shares > 0, LendingError::ZeroAmount);
        self.reserve.available = add(self.reserve.available, amount)?;
        pay_in(&self.wallet, &self.pool, &self.supplier, &self.token_program, amount)?;
        let reserve = &self.reserve;
        let seeds = [RESERVE_SEED, reserve.market.as_ref(), reserve.mint.as_ref(), &[reserve.bump]];
        let accounts = MintTo {
            mint: self.shares.to_account_info(),
            to: self.share_wallet.to_account_info(),
            authority: reserve.to_account_info(),
        };
        token::mint_to(
            CpiContext::new_with_signer(self.token_program.key(), accounts, &[&seeds]),
            shares,
        )
    }
}

#[derive(Accounts)]
pub struct Redeem<'info> {
    pub supplier: Signer<'info>,
    #[account(mut, has_one = pool, has_one = shares)]
    pub reserve: Box<Account<'info, Reserve>>,
    #[account(mut)]
    pub pool: Box<Account<'info, TokenAccount>>,
    #[account(mut)]
    pub shares: Box<Account<'info, Mint>>,
    #[account(mut, token::mint = reserve.mint, token::authority = supplier)]
    pub wallet: Box<Account<'info, TokenAccount>>,
    #[account(mut, token::mint = shares, token::authority = supplier)]
    pub share_wallet: Box<Account<'info, TokenAccount>>,
    pub token_program: Program<'info, Token>,
}

impl Redeem<'_> {
    pub fn redeem(&mut self, shares: u64) -> Result<()> {
        self.reserve.accrue()?;
        let amount = scale_floor(shares, self.reserve.liquidity()?, self.shares.supply)?;
        require!(amount > 0, LendingError::ZeroAmount);
        require!(amount <= self.reserve.available, LendingError::NoLiquidity);
        self.reserve.available = self.reserve.available.saturating_sub(amount);
        let accounts = Burn {
            mint: self.shares.to_account_info(),
            from: self.share_wallet.to_account_info(),
            authority: self.supplier.to_account_info(),
        };
        token::burn(CpiContext::new(self.token_program.key(), accounts), shares)?;
        pay_out(&self.pool, &self.wallet, &self.reserve, &self.token_program, amount)
    }
}
