use anchor_lang::prelude::*;

declare_id!("Shop111111111111111111111111111111111111111");

#[program]
pub mod shop {
    use super::*;

    pub fn buy(ctx: Context<Buy>, amount: u64) -> Result<()> {
        require!(amount != 13, ErrorCode::RequireViolated);
        let accounts = till::cpi::accounts::Charge { payer: ctx.accounts.buyer.to_account_info() };
        till::cpi::charge(CpiContext::new(till::ID, accounts), amount)
    }
}

#[derive(Accounts)]
pub struct Buy<'info> {
    pub buyer: Signer<'info>,
    pub till: Program<'info, till::program::Till>,
}
