//! A suite that looks complete, and leaves gaps on purpose. `thorough.rs` closes them.

mod common;

use anchor_lang::error::ErrorCode;
use common::*;
use vault::error::VaultError;

#[test]
fn opening_records_the_terms() {
    let chain = Chain::with_vault(0);
    let vault = chain.state();
    assert_eq!(vault.owner, chain.owner);
    assert_eq!((vault.limit, vault.unlocks_at), (LIMIT, UNLOCKS_AT));
}

#[test]
fn opening_needs_the_owners_signature() {
    let mut chain = Chain::empty();
    let outcome = chain.send(unsigned(chain.open()));
    assert_fails(outcome, ErrorCode::AccountNotSigner);
}

#[test]
fn a_deposit_moves_lamports_into_the_vault() {
    let mut chain = Chain::with_vault(0);
    let before = chain.lamports(chain.vault);
    chain.send(chain.deposit(chain.stranger, SOL)).unwrap();
    assert_eq!(chain.lamports(chain.vault), before + SOL);
    assert_eq!(chain.state().balance, SOL);
}

#[test]
fn a_deposit_needs_the_depositors_signature() {
    let mut chain = Chain::with_vault(0);
    let outcome = chain.send(unsigned(chain.deposit(chain.stranger, SOL)));
    assert_fails(outcome, ErrorCode::AccountNotSigner);
}

#[test]
fn an_empty_deposit_is_refused() {
    let mut chain = Chain::with_vault(0);
    let outcome = chain.send(chain.deposit(chain.owner, 0));
    assert_fails(outcome, VaultError::ZeroAmount);
}

#[test]
fn a_deposit_that_overflows_the_balance_is_refused() {
    let mut chain = Chain::with_vault(SOL);
    let outcome = chain.send(chain.deposit(chain.owner, u64::MAX));
    assert_fails(outcome, VaultError::Overflow);
}

#[test]
fn a_withdrawal_pays_the_owner_up_to_the_limit() {
    let mut chain = Chain::with_vault(8 * SOL);
    let before = chain.lamports(chain.owner);
    chain.send(chain.withdraw(chain.owner, LIMIT)).unwrap();
    assert_eq!(chain.lamports(chain.owner), before + LIMIT);
    assert_eq!(chain.state().balance, 8 * SOL - LIMIT);
}

#[test]
fn a_withdrawal_needs_a_signature() {
    let mut chain = Chain::with_vault(SOL);
    let outcome = chain.send(unsigned(chain.withdraw(chain.owner, SOL)));
    assert_fails(outcome, ErrorCode::AccountNotSigner);
}

#[test]
fn the_vault_unlocks_on_the_second() {
    let mut chain = Chain::with_vault(SOL);
    chain.set_time(UNLOCKS_AT - 1);
    let outcome = chain.send(chain.withdraw(chain.owner, SOL));
    assert_fails(outcome, VaultError::Locked);
    chain.set_time(UNLOCKS_AT);
    chain.send(chain.withdraw(chain.owner, SOL)).unwrap();
}

/// Weak on purpose: the vault is empty, so the call fails at any time.
#[test]
fn a_locked_vault_pays_nothing() {
    let mut chain = Chain::with_vault(0);
    chain.set_time(UNLOCKS_AT - 1);
    let outcome = chain.send(chain.withdraw(chain.owner, SOL));
    assert!(outcome.is_err());
}

#[test]
fn a_withdrawal_over_the_balance_is_refused() {
    let mut chain = Chain::with_vault(SOL);
    let outcome = chain.send(chain.withdraw(chain.owner, SOL + 1));
    assert_fails(outcome, VaultError::InsufficientBalance);
}

#[test]
fn only_the_owner_sets_the_limit() {
    let mut chain = Chain::with_vault(0);
    let outcome = chain.send(chain.set_limit(chain.stranger, 0));
    assert_fails(outcome, ErrorCode::ConstraintHasOne);
    chain.send(chain.set_limit(chain.owner, SOL)).unwrap();
    assert_eq!(chain.state().limit, SOL);
}

#[test]
fn closing_returns_the_rent() {
    let mut chain = Chain::with_vault(0);
    let together = chain.lamports(chain.owner) + chain.lamports(chain.vault);
    chain.send(chain.close(chain.owner)).unwrap();
    assert_eq!(chain.lamports(chain.owner), together);
}

#[test]
fn only_the_owner_closes_the_vault() {
    let mut chain = Chain::with_vault(0);
    let outcome = chain.send(chain.close(chain.stranger));
    assert_fails(outcome, ErrorCode::ConstraintHasOne);
    let outcome = chain.send(unsigned(chain.close(chain.owner)));
    assert_fails(outcome, ErrorCode::AccountNotSigner);
}
