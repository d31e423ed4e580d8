use anchor_lang::prelude::*;

#[error_code]
pub enum LendingError {
    #[msg("A sum is out of range")]
    Overflow,
    #[msg("The amount is zero, or rounds to zero")]
    ZeroAmount,
    #[msg("The market is paused")]
    Paused,
    #[msg("The signer may not do this")]
    NotAllowed,
    #[msg("The terms are out of range")]
    BadTerms,
    #[msg("The price is zero or too uncertain")]
    BadPrice,
    #[msg("The price moved too far at once")]
    PriceJump,
    #[msg("The price is too old")]
    StalePrice,
    #[msg("The market is full")]
    TooManyReserves,
    #[msg("The reserve takes no more")]
    OverSupplyCap,
    #[msg("The reserve lends no more")]
    OverBorrowCap,
    #[msg("The reserve has too little at hand")]
    NoLiquidity,
    #[msg("A loan needs two reserves")]
    SameReserve,
    #[msg("The collateral does not cover the debt")]
    Undercollateralised,
    #[msg("The loan is healthy")]
    Healthy,
    #[msg("The debt would be too small")]
    TooSmall,
    #[msg("The loan still holds or owes something")]
    NotEmpty,
}
