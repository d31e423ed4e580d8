//! One test for each mutant that survives `basics.rs`.

mod common;

use anchor_lang::error::ErrorCode;
use common::*;
use vault::error::VaultError;

#[test]
fn a_stranger_cannot_withdraw() {
    let mut chain = Chain::with_vault(SOL);
    let outcome = chain.send(chain.withdraw(chain.stranger, SOL));
    assert_fails(outcome, ErrorCode::ConstraintHasOne);
}

#[test]
fn setting_the_limit_needs_a_signature() {
    let mut chain = Chain::with_vault(SOL);
    let outcome = chain.send(unsigned(chain.set_limit(chain.owner, 0)));
    assert_fails(outcome, ErrorCode::AccountNotSigner);
}

#[test]
fn a_withdrawal_over_the_limit_is_refused() {
    let mut chain = Chain::with_vault(8 * SOL);
    let outcome = chain.send(chain.withdraw(chain.owner, LIMIT + 1));
    assert_fails(outcome, VaultError::OverLimit);
}

#[test]
fn closing_is_no_way_around_the_lock() {
    let mut chain = Chain::with_vault(SOL);
    chain.set_time(UNLOCKS_AT - 1);
    let outcome = chain.send(chain.close(chain.owner));
    assert_fails(outcome, VaultError::NotEmpty);
}

#[test]
fn opening_again_does_not_wipe_the_balance() {
    let mut chain = Chain::with_vault(SOL);
    assert!(chain.send(chain.open()).is_err());
    assert_eq!(chain.state().balance, SOL);
}
