use anchor_lang::error::ErrorCode::*;
use lending::error::LendingError::*;

use crate::calls::*;
use crate::chain::*;

#[test]
fn the_founder_is_the_first_admin() {
    let chain = Chain::with_market();
    let market = chain.market();
    assert_eq!(
        (market.admin, market.guardian, market.paused),
        (ADMIN.key(), GUARDIAN.key(), false)
    );
}

#[test]
fn a_market_needs_its_founders_signature() {
    Chain::empty().refuses(unsigned(create_market(ADMIN)), AccountNotSigner);
}

#[test]
fn a_market_is_created_once() {
    let mut chain = Chain::with_market();
    assert!(chain.send(&[create_market(ADMIN)]).is_err());
}

#[test]
fn the_admin_pauses_and_resumes() {
    let mut chain = Chain::with_market();
    chain.run([set_paused(ADMIN, true)]);
    assert!(chain.market().paused);
    chain.run([set_paused(ADMIN, false)]);
    assert!(!chain.market().paused);
}

#[test]
fn the_guardian_pauses() {
    let mut chain = Chain::with_market();
    chain.run([set_paused(GUARDIAN, true)]);
    assert!(chain.market().paused);
}

#[test]
fn the_guardian_cannot_resume() {
    let mut chain = Chain::with_market();
    chain.run([set_paused(GUARDIAN, true)]);
    chain.refuses(set_paused(GUARDIAN, false), NotAllowed);
}

#[test]
fn a_stranger_cannot_pause() {
    Chain::with_market().refuses(set_paused(BOB, true), NotAllowed);
}

#[test]
fn pausing_needs_a_signature() {
    Chain::with_market().refuses(unsigned(set_paused(ADMIN, true)), AccountNotSigner);
}

#[test]
fn a_proposal_changes_no_admin() {
    let mut chain = Chain::with_market();
    chain.run([propose_admin(ADMIN, BOB)]);
    assert_eq!((chain.market().admin, chain.market().successor), (ADMIN.key(), BOB.key()));
}

#[test]
fn only_the_admin_proposes() {
    Chain::with_market().refuses(propose_admin(BOB, ALICE), ConstraintHasOne);
}

#[test]
fn the_admin_is_no_successor() {
    Chain::with_market().refuses(propose_admin(ADMIN, ADMIN), NotAllowed);
}

#[test]
fn the_successor_takes_over() {
    let mut chain = Chain::with_market();
    chain.run([propose_admin(ADMIN, BOB), accept_admin(BOB)]);
    assert_eq!(chain.market().admin, BOB.key());
    chain.refuses(set_paused(ADMIN, true), NotAllowed);
}

#[test]
fn only_the_successor_accepts() {
    let mut chain = Chain::with_market();
    chain.run([propose_admin(ADMIN, BOB)]);
    chain.refuses(accept_admin(ALICE), ConstraintHasOne);
}

#[test]
fn accepting_needs_a_signature() {
    let mut chain = Chain::with_market();
    chain.run([propose_admin(ADMIN, BOB)]);
    chain.refuses(unsigned(accept_admin(BOB)), AccountNotSigner);
}
