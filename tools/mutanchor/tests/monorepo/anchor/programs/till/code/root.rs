use anchor_lang::prelude::*;

declare_id!("Ti11111111111111111111111111111111111111111");

#[cfg(feature = "capped")]
macro_rules! insist {
    ($condition:expr) => {
        require!($condition, ErrorCode::RequireViolated)
    };
}

#[program]
pub mod till {
    use super::*;

    pub fn charge(_ctx: Context<Charge>, amount: u64) -> Result<()> {
        #[cfg(feature = "capped")]
        insist!(amount != 1000);
        msg!(
            "Fee: {}. {}",
            fees::on(rules::not_zero(amount)?),
            include_str!("../../../../NOTICE.txt")
        );
        Ok(())
    }
}

#[derive(Accounts)]
pub struct Charge<'info> {
    pub payer: Signer<'info>,
}
