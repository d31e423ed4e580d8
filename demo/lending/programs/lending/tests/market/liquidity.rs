use anchor_lang::error::ErrorCode::*;
use lending::error::LendingError::*;

use crate::calls::*;
use crate::chain::*;

#[test]
fn the_first_supplier_gets_a_share_for_each_token() {
    let mut chain = Chain::with_reserves();
    chain.run([supply(BOB, 500)]);
    assert_eq!((chain.tokens(BOB.share_wallet()), chain.tokens(CASH.pool())), (500, 500));
    assert_eq!(chain.reserve(CASH).available, 500);
}

#[test]
fn a_later_supplier_pays_for_the_interest() {
    let mut chain = Chain::with_debt();
    chain.wait_a_year();
    chain.run([supply(ALICE, 1_000)]);
    assert_eq!(chain.tokens(ALICE.share_wallet()), 992);
}

#[test]
fn supplying_nothing_is_refused() {
    Chain::with_reserves().refuses(supply(BOB, 0), ZeroAmount);
}

#[test]
fn the_supply_is_capped() {
    let mut chain = Chain::with_reserves();
    chain.refuses(supply(BOB, TERMS.supply_cap + 1), OverSupplyCap);
    chain.run([supply(BOB, TERMS.supply_cap)]);
}

#[test]
fn a_paused_market_takes_no_supply() {
    let mut chain = Chain::with_reserves();
    chain.run([set_paused(ADMIN, true)]);
    chain.refuses(supply(BOB, 500), Paused);
}

#[test]
fn another_market_is_no_way_around_a_pause() {
    let mut chain = Chain::with_reserves();
    chain.run([set_paused(ADMIN, true), create_market(BOB)]);
    chain.refuses(swapped(supply(BOB, 500), market(), BOB.market()), ConstraintHasOne);
}

#[test]
fn supplying_needs_a_signature() {
    Chain::with_reserves().refuses(unsigned(supply(BOB, 500)), AccountNotSigner);
}

#[test]
fn supply_goes_to_the_pool() {
    Chain::with_reserves()
        .refuses(swapped(supply(BOB, 500), CASH.pool(), ALICE.wallet(CASH)), ConstraintHasOne);
}

#[test]
fn supply_is_of_the_reserves_mint() {
    Chain::with_reserves().refuses(
        swapped(supply(BOB, 500), BOB.wallet(CASH), BOB.wallet(GOLD)),
        ConstraintTokenMint,
    );
}

#[test]
fn supply_comes_from_the_suppliers_wallet() {
    Chain::with_reserves().refuses(
        swapped(supply(BOB, 500), BOB.wallet(CASH), ALICE.wallet(CASH)),
        ConstraintTokenOwner,
    );
}

#[test]
fn shares_are_redeemed_for_tokens() {
    let mut chain = Chain::with_collateral();
    chain.run([redeem(BOB, 400_000)]);
    assert_eq!(
        (chain.tokens(BOB.share_wallet()), chain.reserve(CASH).available),
        (600_000, 600_000)
    );
    assert_eq!(chain.tokens(BOB.wallet(CASH)), FUNDS - 600_000);
}

#[test]
fn shares_earn_interest() {
    let mut chain = Chain::with_debt();
    chain.wait_a_year();
    chain.run([redeem(BOB, 500_000)]);
    assert_eq!(chain.tokens(BOB.wallet(CASH)), FUNDS - 1_000_000 + 504_000);
}

#[test]
fn what_is_lent_cannot_be_redeemed() {
    let mut chain = Chain::with_debt();
    chain.refuses(redeem(BOB, 900_001), NoLiquidity);
    chain.run([redeem(BOB, 900_000)]);
}

#[test]
fn redeeming_nothing_is_refused() {
    Chain::with_collateral().refuses(redeem(BOB, 0), ZeroAmount);
}

#[test]
fn shares_are_redeemed_in_a_pause() {
    let mut chain = Chain::with_collateral();
    chain.run([set_paused(ADMIN, true), redeem(BOB, 1_000_000)]);
    assert_eq!(chain.tokens(BOB.wallet(CASH)), FUNDS);
}

#[test]
fn no_one_redeems_anothers_shares() {
    let mut chain = Chain::with_collateral();
    assert!(
        chain
            .send(&[swapped(redeem(ALICE, 500), ALICE.share_wallet(), BOB.share_wallet())])
            .is_err()
    );
}

#[test]
fn only_the_reserves_shares_are_redeemed() {
    Chain::with_collateral()
        .refuses(swapped(redeem(BOB, 500), CASH.shares(), GOLD.mint()), ConstraintHasOne);
}
