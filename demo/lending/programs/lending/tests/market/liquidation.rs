use anchor_lang::error::ErrorCode::*;
use lending::error::LendingError::*;
use lending::math::ONE;

use crate::calls::*;
use crate::chain::*;

/// Gold has fallen, and 80% of it no longer covers the debt.
fn unhealthy() -> Chain {
    let mut chain = Chain::with_debt();
    chain.run([publish(GOLD, ONE)]);
    chain
}

#[test]
fn a_healthy_loan_is_safe() {
    Chain::with_debt().refuses(liquidate(BOB, 1_000), Healthy);
}

#[test]
fn a_loan_at_its_threshold_is_safe() {
    let mut chain = Chain::with_debt();
    chain.run([publish(GOLD, ONE + ONE / 4)]);
    chain.refuses(liquidate(BOB, 1_000), Healthy);
}

#[test]
fn the_liquidator_gets_a_bonus() {
    let mut chain = unhealthy();
    chain.run([liquidate(BOB, 10_000)]);
    assert_eq!(chain.tokens(BOB.wallet(GOLD)), FUNDS + 11_000);
    assert_eq!(chain.tokens(BOB.wallet(CASH)), FUNDS - 1_010_000);
}

#[test]
fn the_loan_shrinks() {
    let mut chain = unhealthy();
    chain.run([liquidate(BOB, 10_000)]);
    assert_eq!((chain.loan().debt, chain.loan().collateral), (90_000, 89_000));
}

#[test]
fn one_call_takes_half() {
    let mut chain = unhealthy();
    chain.run([liquidate(BOB, u64::MAX)]);
    assert_eq!(chain.loan().debt, 50_000);
}

#[test]
fn no_more_is_seized_than_is_there() {
    let mut chain = unhealthy();
    chain.run([publish(GOLD, ONE / 4), liquidate(BOB, u64::MAX)]);
    assert_eq!(chain.loan().collateral, 0);
}

#[test]
fn liquidating_nothing_is_refused() {
    unhealthy().refuses(liquidate(BOB, 0), ZeroAmount);
}

#[test]
fn a_borrower_does_not_liquidate_themselves() {
    unhealthy().refuses(liquidate(ALICE, 1_000), NotAllowed);
}

#[test]
fn a_liquidation_needs_fresh_prices() {
    let mut chain = unhealthy();
    chain.set_time(START + 3_600);
    chain.refuses(liquidate(BOB, 1_000), StalePrice);
}

#[test]
fn a_liquidator_cannot_choose_the_price() {
    Chain::with_debt()
        .refuses(swapped(liquidate(BOB, 1_000), GOLD.oracle(), CASH.oracle()), ConstraintAddress);
}

#[test]
fn a_liquidator_repays_the_pool() {
    unhealthy().refuses(
        swapped(liquidate(BOB, 1_000), CASH.pool(), ADMIN.wallet(CASH)),
        ConstraintAddress,
    );
}
