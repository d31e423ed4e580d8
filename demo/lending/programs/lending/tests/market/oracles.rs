use anchor_lang::error::ErrorCode::*;
use lending::error::LendingError::*;
use lending::math::ONE;
use lending::state::*;

use crate::calls::*;
use crate::chain::*;

#[test]
fn a_price_is_recorded_with_its_time() {
    let chain = Chain::with_prices();
    let oracle: Oracle = chain.read(GOLD.oracle());
    assert_eq!((oracle.price, oracle.published_at), (2 * ONE, START));
}

#[test]
fn only_the_admin_creates_an_oracle() {
    Chain::with_market().refuses(create_oracle(BOB, GOLD), ConstraintHasOne);
}

#[test]
fn an_oracle_is_created_once() {
    let mut chain = Chain::with_prices();
    assert!(chain.send(&[create_oracle(ADMIN, GOLD)]).is_err());
}

#[test]
fn only_the_publisher_publishes() {
    Chain::with_prices().refuses(publish_as(BOB, GOLD, ONE, 0), ConstraintHasOne);
}

#[test]
fn publishing_needs_a_signature() {
    Chain::with_prices().refuses(unsigned(publish(GOLD, ONE)), AccountNotSigner);
}

#[test]
fn a_price_is_not_zero() {
    Chain::with_prices().refuses(publish(GOLD, 0), BadPrice);
}

#[test]
fn a_price_may_be_uncertain_by_two_percent() {
    let mut chain = Chain::with_prices();
    chain.run([publish_as(PUBLISHER, CASH, ONE, ONE / 50)]);
    chain.refuses(publish_as(PUBLISHER, CASH, ONE, ONE / 50 + 1), BadPrice);
}

#[test]
fn a_price_may_rise_fourfold() {
    let mut chain = Chain::with_prices();
    chain.refuses(publish(CASH, 4 * ONE + 1), PriceJump);
    chain.run([publish(CASH, 4 * ONE)]);
}

#[test]
fn a_price_may_not_collapse() {
    Chain::with_prices().refuses(publish(CASH, ONE / 10), PriceJump);
}
