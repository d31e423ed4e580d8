use anchor_lang::prelude::*;
use anchor_spl::token::{Token, TokenAccount};

use crate::error::LendingError;
use crate::math::{add, subtract};
use crate::state::{LOAN_SEED, Loan, Oracle, Reserve};
use crate::tokens::{pay_in, pay_out};

#[derive(Accounts)]
pub struct OpenLoan<'info> {
    #[account(mut)]
    pub borrower: Signer<'info>,
    pub collateral_reserve: Box<Account<'info, Reserve>>,
    #[account(
        constraint = debt_reserve.market == collateral_reserve.market,
        constraint = debt_reserve.key() != collateral_reserve.key() @ LendingError::SameReserve,
    )]
    pub debt_reserve: Box<Account<'info, Reserve>>,
    #[account(
        init,
        payer = borrower,
        space = 8 + Loan::INIT_SPACE,
        seeds = [LOAN_SEED, borrower.key().as_ref(), debt_reserve.key().as_ref()],
        bump,
    )]
    pub loan: Box<Account<'info, Loan>>,
    pub system_program: Program<'info, System>,
}

impl OpenLoan<'_> {
    pub fn open_loan(&mut self, bumps: &OpenLoanBumps) -> Result<()> {
        self.loan.borrower = self.borrower.key();
        self.loan.collateral_reserve = self.collateral_reserve.key();
        self.loan.debt_reserve = self.debt_reserve.key();
        self.loan.index = self.debt_reserve.index;
        self.loan.bump = bumps.loan;
        Ok(())
    }
}

#[derive(Accounts)]
pub struct Pledge<'info> {
    pub borrower: Signer<'info>,
    #[account(mut, has_one = borrower, has_one = collateral_reserve)]
    pub loan: Box<Account<'info, Loan>>,
    #[account(mut, has_one = pool)]
    pub collateral_reserve: Box<Account<'info, Reserve>>,
    #[account(mut)]
    pub pool: Box<Account<'info, TokenAccount>>,
    #[account(mut, token::mint = collateral_reserve.mint, token::authority = borrower)]
    pub wallet: Box<Account<'info, TokenAccount>>,
    pub token_program: Program<'info, Token>,
}

impl Pledge<'_> {
    pub fn pledge(&mut self, amount: u64) -> Result<()> {
        require!(amount > 0, LendingError::ZeroAmount);
        self.loan.collateral = add(self.loan.collateral, amount)?;
        self.collateral_reserve.collateral += amount;
        pay_in(&self.wallet, &self.pool, &self.borrower, &self.token_program, amount)
    }
}

#[derive(Accounts)]
pub struct Release<'info> {
    pub borrower: Signer<'info>,
    #[account(mut, has_one = borrower, has_one = collateral_reserve, has_one = debt_reserve)]
    pub loan: Box<Account<'info, Loan>>,
    #[account(mut, has_one = pool)]
    pub collateral_reserve: Box<Account<'info, Reserve>>,
    #[account(mut)]
    pub debt_reserve: Box<Account<'info, Reserve>>,
    #[account(address = collateral_reserve.oracle)]
    pub collateral_oracle: Account<'info, Oracle>,
    #[account(address = debt_reserve.oracle)]
    pub debt_oracle: Account<'info, Oracle>,
    #[account(mut)]
    pub pool: Box<Account<'info, TokenAccount>>,
    #[account(mut, token::mint = collateral_reserve.mint, token::authority = borrower)]
    pub wallet: Box<Account<'info, TokenAccount>>,
    pub token_program: Program<'info, Token>,
}

impl Release<'_> {
    pub fn release(&mut self, amount: u64) -> Result<()> {
        require!(amount > 0, LendingError::ZeroAmount);
        self.debt_reserve.accrue()?;
        self.loan.catch_up(&self.debt_reserve)?;
        self.loan.collateral = subtract(self.loan.collateral, amount)?;
        self.collateral_reserve.collateral -= amount;
        if self.loan.debt > 0 {
            let ratio = self.collateral_reserve.terms.loan_to_value;
            let is_covered =
                self.loan.is_covered(ratio, &self.collateral_oracle, &self.debt_oracle)?;
            require!(is_covered, LendingError::Undercollateralised);
        }
        pay_out(&self.pool, &self.wallet, &self.collateral_reserve, &self.token_program, amount)
    }
}

#[derive(Accounts)]
pub struct CloseLoan<'info> {
    #[account(mut)]
    pub borrower: Signer<'info>,
    #[account(
        mut,
        close = borrower,
        has_one = borrower,
        seeds = [LOAN_SEED, borrower.key().as_ref(), loan.debt_reserve.as_ref()],
        bump = loan.bump,
        constraint = loan.collateral == 0 && loan.debt == 0 @ LendingError::NotEmpty,
    )]
    pub loan: Box<Account<'info, Loan>>,
}
