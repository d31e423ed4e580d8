//! A lending market: suppliers earn what borrowers pay, and each loan is backed by collateral.

pub mod error;
pub mod instructions;
pub mod math;
pub mod state;
mod tokens;

use anchor_lang::prelude::*;
use instructions::*;
use state::Terms;

declare_id!("Lend111111111111111111111111111111111111111");

#[program]
pub mod lending {
    use super::*;

    /// Opens a market, whose admin is the caller.
    pub fn create_market(ctx: Context<CreateMarket>, guardian: Pubkey) -> Result<()> {
        ctx.accounts.create_market(guardian, &ctx.bumps)
    }

    /// Stops or resumes supplying and borrowing.
    pub fn set_paused(ctx: Context<SetPaused>, paused: bool) -> Result<()> {
        ctx.accounts.set_paused(paused)
    }

    /// Names the next admin, who still has to accept.
    pub fn propose_admin(ctx: Context<ProposeAdmin>, successor: Pubkey) -> Result<()> {
        ctx.accounts.propose_admin(successor)
    }

    /// Makes the proposed successor the admin.
    pub fn accept_admin(ctx: Context<AcceptAdmin>) -> Result<()> {
        ctx.accounts.accept_admin()
    }

    /// Opens the price feed of a mint.
    pub fn create_oracle(ctx: Context<CreateOracle>, publisher: Pubkey) -> Result<()> {
        ctx.accounts.create_oracle(publisher)
    }

    /// Records a price.
    pub fn publish_price(ctx: Context<PublishPrice>, price: u64, confidence: u64) -> Result<()> {
        ctx.accounts.publish_price(price, confidence)
    }

    /// Lists a mint.
    pub fn add_reserve(ctx: Context<AddReserve>, terms: Terms) -> Result<()> {
        ctx.accounts.add_reserve(terms, &ctx.bumps)
    }

    /// Changes a reserve's terms.
    pub fn update_terms(ctx: Context<UpdateTerms>, terms: Terms) -> Result<()> {
        ctx.accounts.update_terms(terms)
    }

    /// Adds the interest that is due. Anyone may call it.
    pub fn accrue(ctx: Context<Accrue>) -> Result<()> {
        ctx.accounts.accrue()
    }

    /// Lends tokens, for shares.
    #[access_control(ctx.accounts.market.check_running())]
    pub fn supply(ctx: Context<Supply>, amount: u64) -> Result<()> {
        ctx.accounts.supply(amount)
    }

    /// Gives shares back, for tokens.
    pub fn redeem(ctx: Context<Redeem>, shares: u64) -> Result<()> {
        ctx.accounts.redeem(shares)
    }

    /// Pays the admin the market's part of the interest.
    pub fn collect_fees(ctx: Context<CollectFees>) -> Result<()> {
        ctx.accounts.collect_fees()
    }

    /// Opens a loan between two reserves.
    pub fn open_loan(ctx: Context<OpenLoan>) -> Result<()> {
        ctx.accounts.open_loan(&ctx.bumps)
    }

    /// Adds collateral.
    pub fn pledge(ctx: Context<Pledge>, amount: u64) -> Result<()> {
        ctx.accounts.pledge(amount)
    }

    /// Takes back collateral that the debt does not need.
    pub fn release(ctx: Context<Release>, amount: u64) -> Result<()> {
        ctx.accounts.release(amount)
    }

    /// Borrows against the collateral.
    #[access_control(ctx.accounts.market.check_running())]
    pub fn borrow(ctx: Context<TakeOut>, amount: u64) -> Result<()> {
        ctx.accounts.take_out(amount)
    }

    /// Repays up to this much of anyone's debt.
    pub fn repay(ctx: Context<Repay>, amount: u64) -> Result<()> {
        ctx.accounts.repay(amount)
    }

    /// Repays part of an unhealthy loan, for its collateral at a discount.
    pub fn liquidate(ctx: Context<Liquidate>, amount: u64) -> Result<()> {
        ctx.accounts.liquidate(amount)
    }

    /// Closes a loan that holds and owes nothing.
    pub fn close_loan(_ctx: Context<CloseLoan>) -> Result<()> {
        Ok(())
    }
}
