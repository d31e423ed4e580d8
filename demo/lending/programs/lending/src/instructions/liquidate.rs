use anchor_lang::prelude::*;
use anchor_spl::token::{Token, TokenAccount};

use crate::error::LendingError;
use crate::math::{BASIS_POINTS, add, scale_floor};
use crate::state::{Loan, Oracle, Reserve};
use crate::tokens::{pay_in, pay_out};

#[derive(Accounts)]
pub struct Liquidate<'info> {
    pub liquidator: Signer<'info>,
    #[account(
        mut,
        has_one = collateral_reserve,
        has_one = debt_reserve,
        constraint = loan.borrower != liquidator.key() @ LendingError::NotAllowed,
    )]
    pub loan: Box<Account<'info, Loan>>,
    #[account(mut)]
    pub collateral_reserve: Box<Account<'info, Reserve>>,
    #[account(mut)]
    pub debt_reserve: Box<Account<'info, Reserve>>,
    #[account(address = collateral_reserve.oracle)]
    pub collateral_oracle: Account<'info, Oracle>,
    #[account(address = debt_reserve.oracle)]
    pub debt_oracle: Account<'info, Oracle>,
    #[account(mut, address = collateral_reserve.pool)]
    pub collateral_pool: Box<Account<'info, TokenAccount>>,
    #[account(mut, address = debt_reserve.pool)]
    pub debt_pool: Box<Account<'info, TokenAccount>>,
    #[account(mut, token::mint = collateral_reserve.mint, token::authority = liquidator)]
    pub collateral_wallet: Box<Account<'info, TokenAccount>>,
    #[account(mut, token::mint = debt_reserve.mint, token::authority = liquidator)]
    pub debt_wallet: Box<Account<'info, TokenAccount>>,
    pub token_program: Program<'info, Token>,
}

impl Liquidate<'_> {
    pub fn liquidate(&mut self, most: u64) -> Result<()> {
        self.debt_reserve.accrue()?;
        self.loan.catch_up(&self.debt_reserve)?;
        let terms = self.collateral_reserve.terms;
        if self.loan.is_covered(
            terms.liquidation_threshold,
            &self.collateral_oracle,
            &self.debt_oracle,
        )? {
            return err!(LendingError::Healthy);
        }
        // One call takes at most half of the debt.
        let repaid = most.min(self.loan.debt.div_ceil(2));
        let equal = scale_floor(
            repaid,
            self.debt_oracle.fresh_price()?,
            self.collateral_oracle.fresh_price()?,
        )?;
        let seized = scale_floor(equal, add(BASIS_POINTS, terms.liquidation_bonus)?, BASIS_POINTS)?
            .min(self.loan.collateral);
        require!(repaid > 0 && seized > 0, LendingError::ZeroAmount);
        self.loan.debt -= repaid;
        self.loan.collateral -= seized;
        self.collateral_reserve.collateral -= seized;
        self.debt_reserve.take_repayment(repaid)?;
        let program = &self.token_program;
        pay_in(&self.debt_wallet, &self.debt_pool, &self.liquidator, program, repaid)?;
        pay_out(
            &self.collateral_pool,
            &self.collateral_wallet,
            &self.collateral_reserve,
            program,
            seized,
        )
    }
}
