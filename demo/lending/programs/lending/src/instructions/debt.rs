use anchor_lang::prelude::*;
use anchor_spl::token::{Token, TokenAccount};

use crate::error::LendingError;
use crate::math::add;
use crate::state::{Loan, MIN_DEBT, Market, Oracle, Reserve};
use crate::tokens::{pay_in, pay_out};

#[derive(Accounts)]
pub struct TakeOut<'info> {
    pub borrower: Signer<'info>,
    pub market: Account<'info, Market>,
    #[account(mut, has_one = borrower, has_one = collateral_reserve, has_one = debt_reserve)]
    pub loan: Box<Account<'info, Loan>>,
    pub collateral_reserve: Box<Account<'info, Reserve>>,
    #[account(mut, has_one = market, has_one = pool)]
    pub debt_reserve: Box<Account<'info, Reserve>>,
    #[account(address = collateral_reserve.oracle)]
    pub collateral_oracle: Account<'info, Oracle>,
    #[account(address = debt_reserve.oracle)]
    pub debt_oracle: Account<'info, Oracle>,
    #[account(mut)]
    pub pool: Box<Account<'info, TokenAccount>>,
    #[account(mut, token::mint = debt_reserve.mint, token::authority = borrower)]
    pub wallet: Box<Account<'info, TokenAccount>>,
    pub token_program: Program<'info, Token>,
}

impl TakeOut<'_> {
    pub fn take_out(&mut self, amount: u64) -> Result<()> {
        require!(amount > 0, LendingError::ZeroAmount);
        let (loan, reserve) = (&mut self.loan, &mut self.debt_reserve);
        reserve.accrue()?;
        loan.catch_up(reserve)?;
        require_gte!(reserve.available, amount, LendingError::NoLiquidity);
        self.debt_reserve.available -= amount;
        self.debt_reserve.borrowed = add(self.debt_reserve.borrowed, amount)?;
        self.loan.debt = add(self.loan.debt, amount)?;
        require!(
            self.debt_reserve.borrowed <= self.debt_reserve.terms.borrow_cap,
            LendingError::OverBorrowCap
        );
        require!(self.loan.debt >= MIN_DEBT, LendingError::TooSmall);
        let ratio = self.collateral_reserve.terms.loan_to_value;
        if !self.loan.is_covered(ratio, &self.collateral_oracle, &self.debt_oracle)? {
            return err!(LendingError::Undercollateralised);
        }
        pay_out(&self.pool, &self.wallet, &self.debt_reserve, &self.token_program, amount)
    }
}

#[derive(Accounts)]
pub struct Repay<'info> {
    pub payer: Signer<'info>,
    #[account(mut, has_one = debt_reserve)]
    pub loan: Box<Account<'info, Loan>>,
    #[account(mut, has_one = pool)]
    pub debt_reserve: Box<Account<'info, Reserve>>,
    #[account(mut)]
    pub pool: Box<Account<'info, TokenAccount>>,
    #[account(mut, token::mint = debt_reserve.mint, token::authority = payer)]
    pub wallet: Box<Account<'info, TokenAccount>>,
    pub token_program: Program<'info, Token>,
}

impl Repay<'_> {
    pub fn repay(&mut self, most: u64) -> Result<()> {
        self.debt_reserve.accrue()?;
        self.loan.catch_up(&self.debt_reserve)?;
        let amount = most.min(self.loan.debt);
        require!(amount > 0, LendingError::ZeroAmount);
        self.loan.debt -= amount;
        require!(self.loan.debt == 0 || self.loan.debt >= MIN_DEBT, LendingError::TooSmall);
        self.debt_reserve.take_repayment(amount)?;
        pay_in(&self.wallet, &self.pool, &self.payer, &self.token_program, amount)
    }
}
