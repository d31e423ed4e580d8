//! Which mutants are called equivalent, and the near misses that must not be.

use crate::support::{assert_labels, label, with_accounts};

#[test]
fn a_subtraction_is_equivalent_only_while_its_guard_still_holds() {
    let subtraction = |ty: &str, body: &str| {
        let body = body.replace("SUB", "a.checked_sub(b).unwrap()");
        label(&format!("fn f(mut a: {ty}, b: {ty}) {{ {body} }}"), "a.checked_sub")
    };
    for bounded in [
        "require!(a >= b, E); let c = SUB;",
        "require!(x && b < a, E); let d = 1; a = SUB;",
        "require_gte!(a, b); SUB",
        "if a < b { return err!(E); } SUB",
        "if a > b { c = SUB; }",
        "if a < b { 0 } else { SUB }",
    ] {
        assert_eq!(subtraction("u64", bounded), "equivalent", "{bounded}");
        assert_eq!(subtraction("i64", bounded), "plain", "{bounded}");
    }
    for unbounded in [
        "require!(b >= a, E); SUB",
        "require!(x || a >= b, E); SUB",
        "require!(a >= b, E); a = 0; SUB",
        "require!(a >= b, E); change(&mut a); SUB",
        "require!(a >= b, E); let b = 9; SUB",
        "require!(a >= b, E); if x { a = 0; } SUB",
        "require!(a >= b, E); loop { a = SUB; }",
        "require!(a >= b, E); list.iter().map(|b| SUB)",
        "if x { require!(a >= b, E); } SUB",
        "if a < b { msg!(\"low\"); } SUB",
        "if a >= b { 0 } else { SUB }",
        "#[cfg(feature = \"off\")] require!(a >= b, E); SUB",
        "require_maybe!(a >= b, E); SUB",
    ] {
        assert_eq!(subtraction("u64", unbounded), "plain", "{unbounded}");
    }
}

#[test]
fn a_type_can_rule_out_a_failure() {
    let of = |parameters: &str, body: &str, original| {
        label(&format!("fn f({parameters}) {{ {body}; }}"), original)
    };
    assert_eq!(of("a: u64, b: u64", "(a as u128).checked_mul(b as u128)", "(a as"), "equivalent");
    assert_eq!(of("a: u64, b: u128", "(a as u128).checked_mul(b)", "(a as"), "plain");
    assert_eq!(of("a: i64, b: u64", "(a as u128).checked_mul(b as u128)", "(a as"), "plain");
    assert_eq!(of("a: u64, b: u64", "(a as i128).checked_mul(b as i128)", "(a as"), "plain");
    assert_eq!(of("a: u64", "require!(a >= 0, E)", "require"), "equivalent");
    assert_eq!(of("a: i64", "require!(a >= 0, E)", "require"), "plain");
    assert_eq!(of("a: u64", "require!(a > 0, E)", "require"), "plain");
    assert_eq!(of("a: u32", "u64::try_from(a)?", "u64"), "equivalent");
    assert_eq!(of("a: u64", "i64::try_from(a)?", "i64"), "plain");
}

#[test]
fn a_check_that_repeats_an_earlier_one_is_equivalent_and_masks_that_one() {
    let twice = with_accounts(
        "#[account(has_one = owner)] vault: Account<'info, Vault>, #[account(address = vault.owner)] owner: Signer<'info>",
        "",
    );
    assert_eq!([label(&twice, "has_one"), label(&twice, "address")], ["masked", "equivalent"]);
    let signer =
        |ty| label(&with_accounts(&format!("#[account(signer)] owner: {ty}"), ""), "signer");
    assert_eq!([signer("Signer<'info>"), signer("AccountInfo<'info>")], ["equivalent", "plain"]);
    let owner = |id| {
        label(
            &with_accounts(&format!("#[account(owner = {id})] vault: Account<'info, Vault>"), ""),
            "owner =",
        )
    };
    assert_eq!([owner("crate::ID"), owner("other::ID")], ["equivalent", "plain"]);
}

#[test]
fn a_guard_repeats_validation_only_if_nothing_can_have_changed() {
    let guard = |vault: &str, before: &str| {
        let fields =
            format!("#[account(mut, has_one = owner)] vault: {vault}, owner: Signer<'info>");
        let handler = format!(
            "{before} require_keys_eq!(ctx.accounts.vault.owner, ctx.accounts.owner.key());"
        );
        label(&with_accounts(&fields, &handler), "require")
    };
    assert_eq!(guard("Account<'info, Vault>", ""), "equivalent");
    assert_eq!(guard("Option<Account<'info, Vault>>", ""), "plain");
    for change in [
        "ctx.accounts.vault.owner = other;",
        "ctx.accounts.vault.reload()?;",
        "ctx.accounts.vault.set_inner(other);",
    ] {
        assert_eq!(guard("Account<'info, Vault>", change), "plain", "{change}");
    }
}

#[test]
fn has_one_follows_from_the_seeds_only_if_the_field_always_holds_its_seed() {
    let has_one = |seed: &str, store: &str, more: &str| {
        let fields = "#[account(seeds = [b\"v\", owner.key().as_ref()], bump, has_one = owner)] vault: Account<'info, Vault>, owner: Signer<'info>";
        let open = format!(
            "#[derive(Accounts)] struct Open<'info> {{
                #[account(init, seeds = [b\"v\", {seed}.key().as_ref()], bump)] vault: Account<'info, Vault>,
                user: Signer<'info>, other: Signer<'info>,
            }}
            fn open(ctx: Context<Open>) {{ {store} }} {more}"
        );
        label(&(with_accounts(fields, "") + &open), "has_one")
    };
    let store = "ctx.accounts.vault.owner = ctx.accounts.user.key();";
    assert_eq!(has_one("user", store, ""), "equivalent");
    assert_eq!(
        has_one(
            "user",
            "ctx.accounts.vault.set_inner(Vault { owner: ctx.accounts.user.key() });",
            ""
        ),
        "equivalent"
    );
    assert_eq!(has_one("other", store, ""), "masked");
    assert_eq!(has_one("user", &format!("if x {{ {store} }}"), ""), "masked");
    assert_eq!(
        has_one(
            "user",
            store,
            "impl Vault { fn give(&mut self, to: Pubkey) { self.owner = to; } }"
        ),
        "masked"
    );
    assert_eq!(
        has_one("user", store, "fn give(vault: &mut Vault) { swap(&mut vault.owner, to); }"),
        "masked"
    );
    assert_eq!(has_one("user", store, "fn make() { vault.try_serialize(&mut data); }"), "masked");
}

#[test]
fn the_seeds_of_a_singleton_are_equivalent() {
    let seeds = |created_with: &str| {
        let open = format!(
            "#[derive(Accounts)] struct Open<'info> {{ #[account(init, {created_with})] vault: Account<'info, Vault> }}"
        );
        label(
            &(with_accounts("#[account(seeds = [b\"v\"], bump)] vault: Account<'info, Vault>", "")
                + &open),
            "seeds",
        )
    };
    assert_eq!(seeds("seeds = [b\"v\"], bump"), "equivalent");
    assert_ne!(seeds("seeds = [b\"w\"], bump"), "equivalent");
    assert_ne!(seeds("payer = user"), "equivalent");
}

#[test]
fn seeds_from_an_accounts_own_fields_are_equivalent_only_if_those_hold_what_it_was_created_at() {
    let seeds = |owner: &str, bump: &str| {
        let fields = "#[account(seeds = [b\"v\", vault.owner.as_ref()], bump = vault.bump)] vault: Account<'info, Vault>";
        let open = format!(
            "#[derive(Accounts)] struct Open<'info> {{
                #[account(init, seeds = [b\"v\", user.key().as_ref()], bump)] vault: Account<'info, Vault>, user: Signer<'info>,
            }}
            fn open(ctx: Context<Open>) {{ let vault = &mut ctx.accounts.vault; vault.owner = {owner}; vault.bump = {bump}; }}"
        );
        label(&(with_accounts(fields, "") + &open), "seeds")
    };
    assert_eq!(seeds("ctx.accounts.user.key()", "ctx.bumps.vault"), "equivalent");
    assert_eq!(seeds("argument", "ctx.bumps.vault"), "masked");
    assert_eq!(seeds("ctx.accounts.user.key()", "argument"), "masked");
}

#[test]
fn a_boundary_is_equivalent_only_if_each_branch_is_one_of_its_sides() {
    let of = |body: &str| label(&format!("fn f(a: u64, b: u64) {{ {body} }}"), "a >");
    assert_eq!(of("if a > b { b } else { a }"), "equivalent");
    assert_eq!(of("if a > b { b } else { 0 }"), "plain");
    assert_eq!(of("if a > 0 { transfer(a)?; }"), "masked");
    assert_eq!(of("if a > 0 { count += 1; }"), "plain");
}

#[test]
fn each_form_of_guard_gives_its_bound_until_something_may_act() {
    assert_labels(
        "fn f(mut a: u64, b: u64) { $ a.checked_sub(b) }",
        "a.checked",
        &[
            ("require_gt!(a, b);", "equivalent"),
            ("require!((b <= a), E);", "equivalent"),
            ("require!(!(a < b), E);", "equivalent"),
            ("if a < b { Err(E)?; }", "equivalent"),
            (r#"if a < b { msg!("low"); return err!(E); }"#, "equivalent"),
            (r#"require!(a >= b, E); msg!("fine"); require!(c, E);"#, "equivalent"),
            ("if a < b { leave!(); return err!(E); }", "plain"),
            ("require!(a >= b && change(&mut a), E);", "plain"),
            ("require!(a >= b, E); change!(a);", "plain"),
        ],
    );
    assert_labels(
        "fn f(mut a: u64, b: u64) { require!(a >= b, E); list[$] = a.checked_sub(b); }",
        "a.checked",
        &[("0", "equivalent"), ("change(&mut a)", "plain")],
    );
    assert_labels(
        "fn f(a: u64, b: u64) { require!($, E); a.checked_sub(1) }",
        "a.checked",
        &[("a > 0", "equivalent"), ("a >= 0", "plain"), ("b > 0", "plain")],
    );
    assert_labels(
        "fn f(b: u64) { require!(unknown >= b, E); $ }",
        "unknown.checked",
        &[("unknown.checked_sub(b)", "equivalent")],
    );
    assert_labels(
        "fn f(a: u64, b: u64) { require!(a > b, E); require!($, E); }",
        "require",
        &[("a >= b", "equivalent"), ("b >= a", "plain")],
    );
}

#[test]
fn a_sum_fits_only_if_both_sides_are_known_to_be_narrow() {
    assert_labels(
        "fn f(a: u64, b: u64, c: u128) { let d: Option<u128> = b.into(); (a as u128).$; }",
        "(a as",
        &[
            ("checked_add(b as u128)", "equivalent"),
            ("checked_add(c)", "plain"),
            ("checked_mul(b.into())", "equivalent"),
            ("checked_mul(u128::from(b))", "equivalent"),
            ("checked_mul(0xffff_ffff_ffff_ffff)", "equivalent"),
            ("checked_mul(0x1_0000_0000_0000_0000)", "plain"),
            ("checked_mul(d.unwrap_or(c))", "plain"),
        ],
    );
    assert_labels(
        "fn f(a: $) { (a as u64).checked_add(7); }",
        "(a as",
        &[("u32", "equivalent"), ("u64", "plain")],
    );
    assert_labels(
        "fn f(a: $) { if a > b { b } else { a } }",
        "a >",
        &[("u64", "equivalent"), ("f64", "plain")],
    );
}

#[test]
fn a_constraint_that_its_type_or_another_has_checked_is_equivalent() {
    assert_labels(
        &with_accounts("$", ""),
        "address",
        &[
            ("#[account(address = system_program::ID)] it: Program<'info, System>", "equivalent"),
            ("#[account(address = spl_token::id())] it: Program<'info, Token>", "equivalent"),
            ("#[account(address = token_2022::ID)] it: Program<'info, Token2022>", "equivalent"),
            (
                "#[account(address = associated_token::ID)] it: Program<'info, AssociatedToken>",
                "equivalent",
            ),
            ("#[account(address = sysvar::rent::ID)] it: Sysvar<'info, Rent>", "equivalent"),
            ("#[account(address = sysvar::clock::ID)] it: Sysvar<'info, Clock>", "equivalent"),
            ("#[account(address = sysvar::clock::ID)] it: Sysvar<'info, Rent>", "plain"),
            ("#[account(address = other::ID)] it: Program<'info, Token>", "masked"),
        ],
    );
    assert_labels(
        &with_accounts("#[account(executable)] it: $", ""),
        "executable",
        &[
            ("Program<'info, Token>", "equivalent"),
            ("Interface<'info, TokenInterface>", "equivalent"),
            ("AccountInfo<'info>", "plain"),
        ],
    );
    assert_labels(
        &with_accounts("$", ""),
        "owner =",
        &[
            ("#[account(owner = system_program::ID)] it: SystemAccount<'info>", "equivalent"),
            ("#[account(owner = token::ID)] it: Account<'info, Mint>", "equivalent"),
            ("#[account(owner = token::ID)] it: Account<'info, TokenAccount>", "equivalent"),
            ("#[account(owner = token::ID)] it: Account<'info, Foreign>", "plain"),
            ("#[account(owner = crate::ID)] it: Account<'info, Foreign>", "plain"),
        ],
    );
    assert_labels(
        &with_accounts(
            "#[account($)] pool: Account<'info, TokenAccount>, mint: Account<'info, Mint>,
 #[account(constraint = pool.mint == mint.key() && pool.owner == user.key())] user: Signer<'info>",
            "",
        ),
        "constraint",
        &[
            ("token::mint = mint, token::authority = user", "equivalent"),
            ("associated_token::mint = mint, associated_token::authority = user", "equivalent"),
            ("token::mint = mint", "plain"),
        ],
    );
}

#[test]
fn nothing_follows_from_a_check_of_an_account_that_may_be_absent() {
    assert_labels(
        &with_accounts(
            "#[account(constraint = first.key() == second.key())] #[account(constraint = first.key() == second.key())] $",
            "",
        ),
        "constraint",
        &[
            ("it: Signer<'info>, first: Signer<'info>, second: Signer<'info>", "equivalent"),
            ("it: Option<Signer<'info>>, first: Signer<'info>, second: Signer<'info>", "plain"),
            ("it: Signer<'info>, first: Option<Signer<'info>>, second: Signer<'info>", "plain"),
            ("it: Signer<'info>, first: Signer<'info>, second: Option<Signer<'info>>", "plain"),
        ],
    );
}

const VALIDATED: &str = "owner: Signer<'info>,
    #[account(mut, has_one = owner, constraint = vault.list[0] == owner.key())]
    #[account(constraint = vault.heir.unwrap() == owner.key())] vault: Account<'info, Vault>";

#[test]
fn a_guard_repeats_validation_however_it_is_spelt() {
    let handler = "let vault = &ctx.accounts.vault; let owner = &ctx.accounts.owner; $";
    assert_labels(
        &with_accounts(VALIDATED, handler),
        "require",
        &[
            ("require!(vault.owner.eq(&owner.key()), E);", "equivalent"),
            ("require!(!vault.owner.ne(&owner.key()), E);", "equivalent"),
            ("require!(vault.owner.ne(&owner.key()), E);", "plain"),
            ("require!(vault.owner.ge(&owner.key()), E);", "plain"),
            ("require!(owner.is_signer == true, E);", "equivalent"),
            ("require_keys_eq!(*vault.to_account_info().owner, *ctx.program_id);", "equivalent"),
            ("require_keys_eq!(vault.heir.unwrap(), owner.key());", "equivalent"),
            ("require_keys_eq!(vault.heir.unwrap_or(other), owner.key());", "plain"),
            ("require_keys_eq!(vault.list[1], owner.key());", "plain"),
            ("for one in vault.owner { require_keys_eq!(one, owner.key()); }", "plain"),
        ],
    );
    assert_labels(
        &(with_accounts(VALIDATED, "") + "$"),
        "require",
        &[
            (
                "impl Use { fn f(&self) { require_keys_eq!(self.vault.owner, self.owner.key()); } }",
                "equivalent",
            ),
            ("fn f(any: &Use) { require_keys_eq!(any.vault.owner, any.owner.key()); }", "plain"),
            (
                "fn unused(ctx: Context<Use>) { require_keys_eq!(ctx.accounts.vault.owner, ctx.accounts.owner.key()); }",
                "plain",
            ),
        ],
    );
    assert_labels(
        &with_accounts(
            VALIDATED,
            "$ require_keys_eq!(ctx.accounts.vault.owner, ctx.accounts.owner.key());",
        ),
        "require",
        &[
            ("ctx.accounts.vault.list[0] = other;", "equivalent"),
            ("let mut count = 0; count = 1;", "equivalent"),
            ("look(&ctx.accounts.vault.owner);", "equivalent"),
            ("let vault = &mut ctx.accounts.vault; **vault = other;", "plain"),
        ],
    );
    assert_labels(
        &with_accounts(
            VALIDATED,
            "require!(open && ctx.accounts.vault.$ == ctx.accounts.owner.key(), E);",
        ),
        "open &&",
        &[("owner", "equivalent"), ("other", "plain")],
    );
}

/// A vault that is used at its owner's seed, and opened with `$`.
const OPENED: &str = "
    #[derive(Accounts)] struct Open<'info> {
        #[account(init, seeds = [user.key().as_ref()], bump)] vault: Account<'info, Vault>,
        second: Account<'info, Vault>, user: Signer<'info>,
    }
    fn open(ctx: Context<Open>) { let user = ctx.accounts.user.key(); let vault = &mut ctx.accounts.vault; $ }";

#[test]
fn a_field_holds_its_seed_only_if_every_creation_sets_it_and_nothing_else_may() {
    let fields = "#[account(seeds = [owner.key().as_ref()], bump, has_one = owner)] vault: Account<'info, Vault>, owner: Signer<'info>";
    let program = with_accounts(fields, "") + OPENED;
    assert_labels(
        &program,
        "has_one",
        &[
            ("vault.owner = user;", "equivalent"),
            ("while x { vault.owner = user; }", "masked"),
            ("for x in y { vault.owner = user; }", "masked"),
            ("match x { _ => vault.owner = user }", "masked"),
            ("vault.owner = user; ctx.accounts.second.owner = user;", "masked"),
        ],
    );
    assert_labels(
        &(program.replace('$', "vault.owner = user;") + "$"),
        "has_one",
        &[
            (r#"macro_rules! log { () => { msg!("opened") } }"#, "equivalent"),
            ("macro_rules! give { () => { ctx.accounts.vault.owner = to } }", "masked"),
            ("macro_rules! give { () => { swap(&mut it.owner, to) } }", "masked"),
            ("impl Vault { fn give(&mut self) { *self = Self { owner: to }; } }", "masked"),
        ],
    );
    let fields = "#[account(seeds = [vault.owner.as_ref()], bump = vault.bump)] vault: Account<'info, Vault>";
    assert_labels(
        &(with_accounts(fields, "") + OPENED),
        "seeds",
        &[
            ("vault.owner = user; vault.bump = ctx.bumps.vault;", "equivalent"),
            ("vault.owner = user; vault.bump = ctx.bumps.second;", "masked"),
        ],
    );
}

#[test]
fn a_constant_seed_is_the_same_however_it_is_borrowed() {
    let open = "#[derive(Accounts)] struct Open<'info> { #[account(init, seeds = [b\"v\", SEED], bump)] vault: Account<'info, Vault> }";
    assert_labels(
        &(with_accounts("#[account(seeds = [$], bump)] vault: Account<'info, Vault>", "") + open),
        "seeds",
        &[
            (r#""v".as_bytes(), &SEED"#, "equivalent"),
            (r#"b"v" as &[u8], &state::SEED[..]"#, "equivalent"),
            (r#"b"v", &SEED[1..]"#, "plain"),
            (r#"b"v", SEED.part(1)"#, "plain"),
        ],
    );
}
