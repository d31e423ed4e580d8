use anchor_lang::prelude::*;

use crate::error::LendingError;
use crate::math::{BASIS_POINTS, ONE, add, scale_ceil, scale_floor, subtract};

pub const MARKET_SEED: &[u8] = b"market";
pub const ORACLE_SEED: &[u8] = b"oracle";
pub const RESERVE_SEED: &[u8] = b"reserve";
pub const POOL_SEED: &[u8] = b"pool";
pub const SHARES_SEED: &[u8] = b"shares";
pub const LOAN_SEED: &[u8] = b"loan";

pub const MAX_RESERVES: u8 = 3;
pub const MAX_PRICE_AGE: i64 = 60;
pub const MAX_BONUS: u64 = 2_000;
pub const MAX_RATE: u64 = 30_000;
pub const MIN_DEBT: u64 = 100;
pub const YEAR: u64 = 365 * 24 * 60 * 60;

#[account]
#[derive(InitSpace)]
pub struct Market {
    pub founder: Pubkey,
    pub admin: Pubkey,
    pub successor: Pubkey,
    /// May pause the market, but not resume it.
    pub guardian: Pubkey,
    pub reserves: u8,
    pub paused: bool,
    pub bump: u8,
}

impl Market {
    pub fn check_running(&self) -> Result<()> {
        require!(!self.paused, LendingError::Paused);
        Ok(())
    }
}

#[account]
#[derive(InitSpace)]
pub struct Oracle {
    pub market: Pubkey,
    pub mint: Pubkey,
    pub publisher: Pubkey,
    /// The worth of `ONE` of the mint's smallest units.
    pub price: u64,
    pub published_at: i64,
}

impl Oracle {
    pub fn fresh_price(&self) -> Result<u64> {
        let age = Clock::get()?.unix_timestamp.saturating_sub(self.published_at);
        require!(self.price > 0 && age <= MAX_PRICE_AGE, LendingError::StalePrice);
        Ok(self.price)
    }
}

/// Ratios and yearly rates are in basis points.
#[derive(AnchorSerialize, AnchorDeserialize, InitSpace, Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    pub loan_to_value: u64,
    pub liquidation_threshold: u64,
    pub liquidation_bonus: u64,
    pub base_rate: u64,
    /// Added to the rate when all is lent out.
    pub slope: u64,
    /// The market's part of the interest.
    pub fee: u64,
    pub supply_cap: u64,
    pub borrow_cap: u64,
}

impl Terms {
    pub fn validate(&self) -> Result<()> {
        require!(
            self.loan_to_value < self.liquidation_threshold
                && self.liquidation_threshold < BASIS_POINTS,
            LendingError::BadTerms
        );
        require!(self.liquidation_bonus <= MAX_BONUS, LendingError::BadTerms);
        require!(add(self.base_rate, self.slope)? <= MAX_RATE, LendingError::BadTerms);
        if self.fee > BASIS_POINTS || self.borrow_cap > self.supply_cap {
            return err!(LendingError::BadTerms);
        }
        Ok(())
    }
}

#[account]
#[derive(InitSpace)]
pub struct Reserve {
    pub market: Pubkey,
    pub mint: Pubkey,
    /// Holds what is not lent out, and all collateral.
    pub pool: Pubkey,
    pub shares: Pubkey,
    pub oracle: Pubkey,
    pub terms: Terms,
    pub available: u64,
    pub borrowed: u64,
    pub collateral: u64,
    pub fees: u64,
    /// What a debt of `ONE` from the first day has grown to.
    pub index: u64,
    pub accrued_at: i64,
    pub bump: u8,
}

impl Reserve {
    /// What the suppliers own.
    pub fn liquidity(&self) -> Result<u64> {
        subtract(add(self.available, self.borrowed)?, self.fees)
    }

    fn rate(&self) -> Result<u64> {
        let lent =
            scale_floor(self.terms.slope, self.borrowed, add(self.available, self.borrowed)?)?;
        add(self.terms.base_rate, lent)
    }

    pub fn accrue(&mut self) -> Result<()> {
        let now = Clock::get()?.unix_timestamp;
        let elapsed = u64::try_from(now - self.accrued_at).map_err(|_| LendingError::Overflow)?;
        self.accrued_at = now;
        if self.borrowed == 0 {
            return Ok(());
        }
        let growth = self.rate()?.checked_mul(elapsed).ok_or(LendingError::Overflow)?;
        let interest = scale_floor(self.borrowed, growth, BASIS_POINTS * YEAR)?;
        self.index += scale_ceil(self.index, growth, BASIS_POINTS * YEAR)?;
        self.borrowed += interest;
        self.fees += scale_floor(interest, self.terms.fee, BASIS_POINTS)?;
        Ok(())
    }

    pub fn take_repayment(&mut self, amount: u64) -> Result<()> {
        self.available = add(self.available, amount)?;
        // Loans round up, so together they may owe a little more than this.
        self.borrowed = self.borrowed.saturating_sub(amount);
        Ok(())
    }
}

#[account]
#[derive(InitSpace)]
pub struct Loan {
    pub borrower: Pubkey,
    pub collateral_reserve: Pubkey,
    pub debt_reserve: Pubkey,
    pub collateral: u64,
    pub debt: u64,
    /// The debt reserve's index when `debt` was last brought up to date.
    pub index: u64,
    pub bump: u8,
}

impl Loan {
    pub fn catch_up(&mut self, reserve: &Reserve) -> Result<()> {
        self.debt = scale_ceil(self.debt, reserve.index, self.index)?;
        self.index = reserve.index;
        Ok(())
    }

    /// Whether this ratio of the collateral's worth covers the debt.
    pub fn is_covered(&self, ratio: u64, collateral: &Oracle, debt: &Oracle) -> Result<bool> {
        let worth = scale_floor(self.collateral, collateral.fresh_price()?, ONE)?;
        let owed = scale_ceil(self.debt, debt.fresh_price()?, ONE)?;
        Ok(owed <= scale_floor(worth, ratio, BASIS_POINTS)?)
    }
}
