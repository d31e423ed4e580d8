//! Guards, constraints and seeds.

use super::assert_mutants;
use crate::support::{assert_rows, faults_of, with_accounts};

/// The operator that drops the first statement of a body.
fn dropped_as(body: &str) -> String {
    let faults = faults_of(&format!("fn f() {{ {body} }}"));
    let first = faults.into_iter().find(|fault| fault.is_check() && fault.mutated.is_empty());
    first.map(|fault| fault.operator).unwrap_or_default()
}

#[test]
fn a_guard_is_dropped_by_the_operator_for_what_it_protects() {
    assert_rows(
        dropped_as,
        &[
            ("require!(open, E)", "guard_drop"),
            ("check!(open, E);", "guard_drop"),
            ("ensure!(open, E);", "guard_drop"),
            ("emit!(open);", ""),
            ("require!((a.key() == b), E);", "authority_check_drop"),
            ("require!(open && *a.key == b, E);", "authority_check_drop"),
            ("require!(&(a.admin) == b, E);", "authority_check_drop"),
            ("require!(admin_key.eq(b), E);", "authority_check_drop"),
            ("require!(program_id.ne(b), E);", "authority_check_drop"),
            ("require!(admin_key.ge(b), E);", "guard_drop"),
            ("require!(a.total() == b, E);", "guard_drop"),
            ("require_eq!(a.key(), b);", "authority_check_drop"),
            ("require_eq!(a, b.key());", "authority_check_drop"),
            ("require_keys_eq!(a, b);", "authority_check_drop"),
            ("require_eq!(a, b);", "guard_drop"),
            ("require!(a.key() != Pubkey::default(), E);", "guard_drop"),
            ("require!(token_program.key().eq(b), E);", "cpi_target_swap"),
            ("require!(!(token_program.key() != b), E);", "cpi_target_swap"),
            ("require!(a.owner == ctx.program_id, E);", "owner_check_drop"),
            ("require!(a.owner == user.key(), E);", "authority_check_drop"),
            ("require!(a.data_is_empty(), E);", "reinit_zero_guard_drop"),
            ("require!(new_len < 9, E); a.resize(new_len)?;", "realloc_check_drop"),
            ("require!(new_len < 9, E); a.realloc(new_len, false)?;", "realloc_check_drop"),
            ("require!(new_len < 9, E);", "guard_drop"),
            ("require!(open, E); a.resize(new_len)?;", "guard_drop"),
        ],
    );
}

#[test]
fn a_clause_is_dropped_only_if_the_check_then_refuses_less() {
    assert_mutants(
        "guard_clause_drop",
        "fn f() { $ }",
        &[
            ("require!((a && b), E);", "b | a"),
            ("require!(!(a || b), E);", "b | a"),
            ("require!(a || b, E);", ""),
            ("require!(a || (b && c), E);", "c | b"),
            ("require!(a == (b && c), E);", ""),
            ("if let Some(a) = b && (c || d) { return err!(E); }", ""),
        ],
    );
}

#[test]
fn only_a_constraint_or_a_read_that_checks_something_is_weakened() {
    assert_mutants(
        "close_rent_drop",
        &with_accounts("#[account(rent_exempt = $)] it: AccountInfo<'info>", ""),
        &[("enforce", "-"), ("skip", "")],
    );
    assert_mutants(
        "discriminator_removal",
        "fn f() { $(&info); }",
        &[
            ("Account::try_from", "try_from_unchecked"),
            ("InterfaceAccount::try_from", "try_from_unchecked"),
            ("Account::from", ""),
            ("Pubkey::try_from", ""),
        ],
    );
    assert_mutants(
        "realloc_check_drop",
        "fn f() { info.$; }",
        &[("realloc(9, true)", "false"), ("grow(9, true)", "")],
    );
    assert_mutants(
        "close_receiver_swap",
        &with_accounts(
            "#[account(mut, close = owner)] vault: Account<'info, Vault>, #[account(mut)] pool: AccountInfo<'info>, $",
            "",
        ),
        &[("#[account(mut)] user: Signer<'info>", "user"), ("user: Signer<'info>", "pool")],
    );
}

#[test]
fn a_bump_is_changed_only_where_it_is_one_byte() {
    assert_mutants(
        "bump_mismatch",
        "fn f() { $; }",
        &[
            ("vault.bump = found", "found.wrapping_add(1)"),
            ("vault.bump = 255", ""),
            ("vault.bump = [found]", ""),
            ("[SEED, &[bump][..]]", "bump.wrapping_add(1)"),
            ("[SEED, [bump].as_ref()]", "bump.wrapping_add(1)"),
            ("[SEED, &[bump, other]]", ""),
            ("[SEED, &[index]]", ""),
            ("[SEED, &[bump_seeds]]", ""),
        ],
    );
}
