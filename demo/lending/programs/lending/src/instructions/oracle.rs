use anchor_lang::prelude::*;
use anchor_spl::token::Mint;

use crate::error::LendingError;
use crate::state::{Market, ORACLE_SEED, Oracle};

/// A price may be uncertain by one part in this many.
const PRECISION: u64 = 50;
/// The factor by which it may move in one step.
const MAX_JUMP: u64 = 4;

#[derive(Accounts)]
pub struct CreateOracle<'info> {
    #[account(mut)]
    pub admin: Signer<'info>,
    #[account(has_one = admin)]
    pub market: Account<'info, Market>,
    pub mint: Box<Account<'info, Mint>>,
    #[account(
        init,
        payer = admin,
        space = 8 + Oracle::INIT_SPACE,
        seeds = [ORACLE_SEED, market.key().as_ref(), mint.key().as_ref()],
        bump,
    )]
    pub oracle: Account<'info, Oracle>,
    pub system_program: Program<'info, System>,
}

impl CreateOracle<'_> {
    pub fn create_oracle(&mut self, publisher: Pubkey) -> Result<()> {
        self.oracle.market = self.market.key();
        self.oracle.mint = self.mint.key();
        self.oracle.publisher = publisher;
        Ok(())
    }
}

#[derive(Accounts)]
pub struct PublishPrice<'info> {
    pub publisher: Signer<'info>,
    #[account(mut, has_one = publisher)]
    pub oracle: Account<'info, Oracle>,
}

impl PublishPrice<'_> {
    pub fn publish_price(&mut self, price: u64, confidence: u64) -> Result<()> {
        require!(price > 0 && confidence <= price / PRECISION, LendingError::BadPrice);
        let last = self.oracle.price;
        if last > 0 && (price > last.saturating_mul(MAX_JUMP) || price < last / MAX_JUMP) {
            return err!(LendingError::PriceJump);
        }
        self.oracle.price = price;
        self.oracle.published_at = Clock::get()?.unix_timestamp;
        Ok(())
    }
}
