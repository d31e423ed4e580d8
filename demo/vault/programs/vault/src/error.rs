use anchor_lang::prelude::*;

#[error_code]
pub enum VaultError {
    #[msg("The amount must be more than zero")]
    ZeroAmount,
    #[msg("The vault is still locked")]
    Locked,
    #[msg("The amount is over the vault's limit")]
    OverLimit,
    #[msg("The vault does not hold that much")]
    InsufficientBalance,
    #[msg("The balance would overflow")]
    Overflow,
    #[msg("The vault still holds deposits")]
    NotEmpty,
}
