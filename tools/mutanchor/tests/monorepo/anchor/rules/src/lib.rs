use anchor_lang::prelude::*;

pub fn not_zero(amount: u64) -> Result<u64> {
    require!(amount != 0, ErrorCode::RequireViolated);
    Ok(amount)
}

pub fn for_clients_only(amount: u64) -> bool {
    amount > 9
}
