use anchor_lang::prelude::*;

use crate::error::LendingError;
use crate::state::{MARKET_SEED, Market};

#[derive(Accounts)]
pub struct CreateMarket<'info> {
    #[account(mut)]
    pub founder: Signer<'info>,
    #[account(
        init,
        payer = founder,
        space = 8 + Market::INIT_SPACE,
        seeds = [MARKET_SEED, founder.key().as_ref()],
        bump,
    )]
    pub market: Account<'info, Market>,
    pub system_program: Program<'info, System>,
}

impl CreateMarket<'_> {
    pub fn create_market(&mut self, guardian: Pubkey, bumps: &CreateMarketBumps) -> Result<()> {
        require_keys_neq!(guardian, Pubkey::default(), LendingError::NotAllowed);
        let market = &mut self.market;
        market.founder = self.founder.key();
        market.admin = self.founder.key();
        market.guardian = guardian;
        market.bump = bumps.market;
        Ok(())
    }
}

#[derive(Accounts)]
pub struct SetPaused<'info> {
    pub caller: Signer<'info>,
    #[account(mut)]
    pub market: Account<'info, Market>,
}

impl SetPaused<'_> {
    pub fn set_paused(&mut self, paused: bool) -> Result<()> {
        let caller = self.caller.key();
        require!(
            caller == self.market.admin || (paused && caller == self.market.guardian),
            LendingError::NotAllowed
        );
        self.market.paused = paused;
        Ok(())
    }
}

#[derive(Accounts)]
pub struct ProposeAdmin<'info> {
    pub admin: Signer<'info>,
    #[account(
        mut,
        has_one = admin,
        seeds = [MARKET_SEED, market.founder.as_ref()],
        bump = market.bump,
    )]
    pub market: Account<'info, Market>,
}

impl ProposeAdmin<'_> {
    pub fn propose_admin(&mut self, successor: Pubkey) -> Result<()> {
        require_keys_neq!(successor, self.admin.key(), LendingError::NotAllowed);
        self.market.successor = successor;
        Ok(())
    }
}

#[derive(Accounts)]
pub struct AcceptAdmin<'info> {
    pub successor: Signer<'info>,
    #[account(mut, has_one = successor)]
    pub market: Account<'info, Market>,
}

impl AcceptAdmin<'_> {
    pub fn accept_admin(&mut self) -> Result<()> {
        self.market.admin = self.successor.key();
        self.market.successor = Pubkey::default();
        Ok(())
    }
}
