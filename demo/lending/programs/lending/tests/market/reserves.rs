use anchor_lang::error::ErrorCode::*;
use lending::error::LendingError::*;
use lending::math::ONE;
use lending::state::*;

use crate::calls::*;
use crate::chain::*;

#[test]
fn a_reserve_records_its_accounts_and_terms() {
    let chain = Chain::with_reserves();
    let reserve = chain.reserve(CASH);
    assert_eq!(
        (reserve.pool, reserve.shares, reserve.oracle),
        (CASH.pool(), CASH.shares(), CASH.oracle())
    );
    assert_eq!((reserve.terms, reserve.index, chain.market().reserves), (TERMS, ONE, 2));
}

#[test]
fn only_the_admin_adds_a_reserve() {
    Chain::with_prices().refuses(add_reserve(BOB, GOLD, TERMS), ConstraintHasOne);
}

#[test]
fn a_reserve_needs_its_own_oracle() {
    Chain::with_prices().refuses(
        swapped(add_reserve(ADMIN, GOLD, TERMS), GOLD.oracle(), CASH.oracle()),
        ConstraintHasOne,
    );
}

#[test]
fn a_market_has_three_reserves() {
    let mut chain = Chain::with_reserves();
    chain.create_mint(IRON);
    chain.create_mint(SALT);
    chain.run([
        create_oracle(ADMIN, IRON),
        create_oracle(ADMIN, SALT),
        add_reserve(ADMIN, IRON, TERMS),
    ]);
    chain.refuses(add_reserve(ADMIN, SALT, TERMS), TooManyReserves);
}

#[test]
fn a_loan_starts_below_its_threshold() {
    Chain::with_prices()
        .refuses(add_reserve(ADMIN, GOLD, Terms { loan_to_value: 8_000, ..TERMS }), BadTerms);
}

#[test]
fn a_threshold_is_below_the_whole() {
    Chain::with_reserves()
        .refuses(update_terms(ADMIN, Terms { liquidation_threshold: 10_000, ..TERMS }), BadTerms);
}

#[test]
fn a_bonus_is_capped() {
    let mut chain = Chain::with_reserves();
    chain.run([update_terms(ADMIN, Terms { liquidation_bonus: MAX_BONUS, ..TERMS })]);
    chain.refuses(
        update_terms(ADMIN, Terms { liquidation_bonus: MAX_BONUS + 1, ..TERMS }),
        BadTerms,
    );
}

#[test]
fn a_rate_is_capped() {
    Chain::with_reserves()
        .refuses(update_terms(ADMIN, Terms { slope: MAX_RATE, ..TERMS }), BadTerms);
}

#[test]
fn a_rate_cannot_wrap() {
    Chain::with_reserves()
        .refuses(update_terms(ADMIN, Terms { slope: u64::MAX, ..TERMS }), Overflow);
}

#[test]
fn a_fee_is_part_of_the_interest() {
    Chain::with_reserves().refuses(update_terms(ADMIN, Terms { fee: 10_001, ..TERMS }), BadTerms);
}

#[test]
fn terms_can_change() {
    let mut chain = Chain::with_reserves();
    chain.run([update_terms(ADMIN, Terms { fee: 0, ..TERMS })]);
    assert_eq!(chain.reserve(CASH).terms.fee, 0);
}

#[test]
fn only_the_admin_changes_terms() {
    Chain::with_reserves().refuses(update_terms(BOB, TERMS), ConstraintHasOne);
}

#[test]
fn another_markets_admin_changes_no_terms() {
    let mut chain = Chain::with_reserves();
    chain.run([create_market(BOB)]);
    chain.refuses(swapped(update_terms(BOB, TERMS), market(), BOB.market()), ConstraintHasOne);
}

#[test]
fn interest_accrues_by_the_year() {
    let mut chain = Chain::with_debt();
    chain.wait_a_year();
    chain.run([accrue()]);
    let reserve = chain.reserve(CASH);
    assert_eq!((reserve.borrowed, reserve.fees, reserve.index), (110_000, 2_000, ONE + ONE / 10));
}

#[test]
fn interest_accrues_once() {
    let mut chain = Chain::with_debt();
    chain.wait_a_year();
    chain.run([accrue(), accrue()]);
    assert_eq!(chain.reserve(CASH).borrowed, 110_000);
}

#[test]
fn the_rate_rises_with_what_is_lent() {
    let mut chain = Chain::with_debt();
    chain.run([update_terms(ADMIN, Terms { slope: 10_000, ..TERMS })]);
    chain.wait_a_year();
    chain.run([accrue()]);
    assert_eq!(chain.reserve(CASH).borrowed, 120_000);
}

#[test]
fn new_terms_do_not_reach_back() {
    let mut chain = Chain::with_debt();
    chain.wait_a_year();
    chain.run([update_terms(ADMIN, Terms { base_rate: 0, ..TERMS })]);
    assert_eq!(chain.reserve(CASH).borrowed, 110_000);
}

#[test]
fn the_admin_collects_the_fees() {
    let mut chain = Chain::with_debt();
    chain.wait_a_year();
    chain.run([collect_fees(ADMIN)]);
    assert_eq!((chain.tokens(ADMIN.wallet(CASH)), chain.reserve(CASH).fees), (FUNDS + 2_000, 0));
}

#[test]
fn only_the_admin_collects() {
    Chain::with_debt().refuses(collect_fees(BOB), ConstraintHasOne);
}

#[test]
fn there_are_no_fees_at_first() {
    Chain::with_debt().refuses(collect_fees(ADMIN), ZeroAmount);
}
