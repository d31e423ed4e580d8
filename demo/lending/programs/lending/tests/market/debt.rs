use anchor_lang::error::ErrorCode::*;
use lending::error::LendingError::*;
use lending::state::*;

use crate::calls::*;
use crate::chain::*;

#[test]
fn borrowing_pays_the_borrower() {
    let chain = Chain::with_debt();
    assert_eq!((chain.loan().debt, chain.tokens(ALICE.wallet(CASH))), (100_000, FUNDS + 100_000));
    assert_eq!((chain.reserve(CASH).available, chain.reserve(CASH).borrowed), (900_000, 100_000));
}

#[test]
fn half_of_the_collaterals_worth_is_the_limit() {
    Chain::with_collateral().refuses(borrow(ALICE, 100_001), Undercollateralised);
}

#[test]
fn a_debt_is_not_tiny() {
    let mut chain = Chain::with_collateral();
    chain.refuses(borrow(ALICE, MIN_DEBT - 1), TooSmall);
    chain.run([borrow(ALICE, MIN_DEBT)]);
}

#[test]
fn borrowing_nothing_is_refused() {
    Chain::with_debt().refuses(borrow(ALICE, 0), ZeroAmount);
}

#[test]
fn no_more_is_lent_than_is_there() {
    let mut chain = Chain::with_collateral();
    chain.run([pledge(ALICE, 5_000_000)]);
    chain.refuses(borrow(ALICE, 1_000_001), NoLiquidity);
}

#[test]
fn lending_is_capped() {
    let mut chain = Chain::with_collateral();
    chain.run([update_terms(ADMIN, Terms { borrow_cap: 500, ..TERMS })]);
    chain.refuses(borrow(ALICE, 501), OverBorrowCap);
}

#[test]
fn a_paused_market_lends_nothing() {
    let mut chain = Chain::with_collateral();
    chain.run([set_paused(GUARDIAN, true)]);
    chain.refuses(borrow(ALICE, 500), Paused);
}

#[test]
fn a_price_lasts_a_minute() {
    let mut chain = Chain::with_collateral();
    chain.set_time(START + MAX_PRICE_AGE);
    chain.run([borrow(ALICE, 500)]);
    chain.set_time(START + MAX_PRICE_AGE + 1);
    chain.refuses(borrow(ALICE, 500), StalePrice);
}

#[test]
fn only_the_borrower_borrows() {
    Chain::with_collateral().refuses(borrow(BOB, 500), ConstraintHasOne);
}

#[test]
fn borrowing_needs_a_signature() {
    Chain::with_collateral().refuses(unsigned(borrow(ALICE, 500)), AccountNotSigner);
}

#[test]
fn collateral_has_its_own_price() {
    Chain::with_collateral()
        .refuses(swapped(borrow(ALICE, 500), GOLD.oracle(), CASH.oracle()), ConstraintAddress);
}

#[test]
fn a_repayment_lowers_the_debt() {
    let mut chain = Chain::with_debt();
    chain.run([repay(ALICE, 40_000)]);
    assert_eq!(
        (chain.loan().debt, chain.reserve(CASH).borrowed, chain.tokens(CASH.pool())),
        (60_000, 60_000, 940_000)
    );
}

#[test]
fn no_more_is_taken_than_is_owed() {
    let mut chain = Chain::with_debt();
    chain.run([repay(ALICE, u64::MAX)]);
    assert_eq!((chain.loan().debt, chain.tokens(ALICE.wallet(CASH))), (0, FUNDS));
}

#[test]
fn interest_is_repaid_too() {
    let mut chain = Chain::with_debt();
    chain.wait_a_year();
    chain.run([repay(ALICE, u64::MAX)]);
    assert_eq!(chain.tokens(ALICE.wallet(CASH)), FUNDS - 10_000);
}

#[test]
fn anyone_may_repay() {
    let mut chain = Chain::with_debt();
    chain.run([repay(BOB, 100_000)]);
    assert_eq!(chain.loan().debt, 0);
}

#[test]
fn a_repayment_leaves_no_dust() {
    Chain::with_debt().refuses(repay(ALICE, 99_999), TooSmall);
}

#[test]
fn nothing_is_repaid_without_a_debt() {
    Chain::with_collateral().refuses(repay(ALICE, 500), ZeroAmount);
}

#[test]
fn a_repayment_goes_to_the_pool() {
    Chain::with_debt()
        .refuses(swapped(repay(ALICE, 500), CASH.pool(), BOB.wallet(CASH)), ConstraintHasOne);
}
