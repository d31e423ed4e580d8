use anchor_lang::error::ErrorCode::*;
use lending::error::LendingError::*;

use crate::calls::*;
use crate::chain::*;

#[test]
fn a_loan_records_its_reserves() {
    let chain = Chain::with_collateral();
    let loan = chain.loan();
    assert_eq!(
        (loan.borrower, loan.collateral_reserve, loan.debt_reserve),
        (ALICE.key(), GOLD.reserve(), CASH.reserve())
    );
}

#[test]
fn a_loan_needs_two_reserves() {
    Chain::with_reserves()
        .refuses(swapped(open_loan(ALICE), GOLD.reserve(), CASH.reserve()), SameReserve);
}

#[test]
fn a_loan_is_opened_once() {
    let mut chain = Chain::with_debt();
    assert!(chain.send(&[open_loan(ALICE)]).is_err());
}

#[test]
fn a_pledge_moves_tokens_to_the_pool() {
    let chain = Chain::with_collateral();
    assert_eq!(
        (chain.loan().collateral, chain.reserve(GOLD).collateral, chain.tokens(GOLD.pool())),
        (100_000, 100_000, 100_000)
    );
}

#[test]
fn pledging_nothing_is_refused() {
    Chain::with_collateral().refuses(pledge(ALICE, 0), ZeroAmount);
}

#[test]
fn a_pledge_goes_to_the_pool() {
    Chain::with_collateral()
        .refuses(swapped(pledge(ALICE, 1), GOLD.pool(), BOB.wallet(GOLD)), ConstraintHasOne);
}

#[test]
fn only_the_borrower_pledges() {
    Chain::with_collateral().refuses(pledge(BOB, 1), ConstraintHasOne);
}

#[test]
fn collateral_without_debt_is_released() {
    let mut chain = Chain::with_collateral();
    chain.run([release(ALICE, 100_000)]);
    assert_eq!((chain.loan().collateral, chain.tokens(ALICE.wallet(GOLD))), (0, FUNDS));
}

#[test]
fn no_more_is_released_than_was_pledged() {
    Chain::with_collateral().refuses(release(ALICE, 100_001), Overflow);
}

#[test]
fn collateral_that_a_debt_needs_stays() {
    Chain::with_debt().refuses(release(ALICE, 1), Undercollateralised);
}

#[test]
fn spare_collateral_is_released() {
    let mut chain = Chain::with_debt();
    chain.run([repay(ALICE, 50_000), release(ALICE, 50_000)]);
    assert_eq!(chain.loan().collateral, 50_000);
}

#[test]
fn interest_counts_against_a_release() {
    let mut chain = Chain::with_debt();
    chain.run([pledge(ALICE, 1_000)]);
    chain.wait_a_year();
    chain.refuses(release(ALICE, 1_000), Undercollateralised);
}

#[test]
fn only_the_borrower_releases() {
    Chain::with_collateral().refuses(release(BOB, 1), ConstraintHasOne);
}

#[test]
fn releasing_needs_a_signature() {
    Chain::with_collateral().refuses(unsigned(release(ALICE, 1)), AccountNotSigner);
}

#[test]
fn a_release_uses_the_debts_own_price() {
    Chain::with_debt()
        .refuses(swapped(release(ALICE, 1), CASH.oracle(), GOLD.oracle()), ConstraintAddress);
}

#[test]
fn closing_returns_the_rent() {
    let mut chain = Chain::with_collateral();
    let together = chain.lamports(ALICE.key()) + chain.lamports(ALICE.loan());
    chain.run([release(ALICE, 100_000), close_loan(ALICE)]);
    assert_eq!(chain.lamports(ALICE.key()), together);
}

#[test]
fn a_loan_with_collateral_stays_open() {
    Chain::with_collateral().refuses(close_loan(ALICE), NotEmpty);
}

#[test]
fn only_the_borrower_closes() {
    let mut chain = Chain::with_collateral();
    chain.run([release(ALICE, 100_000)]);
    chain.refuses(close_loan(BOB), ConstraintSeeds);
}
