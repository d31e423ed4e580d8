//! Fixed-point sums, which round against whoever asks.

use anchor_lang::prelude::*;

use crate::error::LendingError;

pub const BASIS_POINTS: u64 = 10_000;
/// One, in an index or a price.
pub const ONE: u64 = 1_000_000_000;

pub fn add(left: u64, right: u64) -> Result<u64> {
    Ok(left.checked_add(right).ok_or(LendingError::Overflow)?)
}

pub fn subtract(left: u64, right: u64) -> Result<u64> {
    Ok(left.checked_sub(right).ok_or(LendingError::Overflow)?)
}

pub fn scale_floor(value: u64, numerator: u64, denominator: u64) -> Result<u64> {
    require!(denominator > 0, LendingError::Overflow);
    let exact = u128::from(value) * u128::from(numerator);
    Ok(u64::try_from(exact / u128::from(denominator)).map_err(|_| LendingError::Overflow)?)
}

pub fn scale_ceil(value: u64, numerator: u64, denominator: u64) -> Result<u64> {
    require!(denominator > 0, LendingError::Overflow);
    let exact = u128::from(value) * u128::from(numerator);
    Ok(u64::try_from(exact.div_ceil(u128::from(denominator)))
        .map_err(|_| LendingError::Overflow)?)
}
