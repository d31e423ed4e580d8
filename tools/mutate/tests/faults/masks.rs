//! Which mutants are called masked, and the near misses that must not be.

use crate::support::{assert_labels, faults_of, label, with_accounts};

#[test]
fn a_has_one_that_is_written_out_is_masked_by_the_same_seed() {
    let compared = |with: &str| {
        let fields = format!(
            "#[account(seeds = [user.key().as_ref()], bump, constraint = vault.{with} == {with}.key())]
            vault: Account<'info, Vault>, user: Signer<'info>, other: Signer<'info>"
        );
        label(&with_accounts(&fields, ""), "constraint")
    };
    assert_eq!([compared("user"), compared("other")], ["masked", "plain"]);
}

#[test]
fn a_guard_on_a_field_is_masked_by_a_seed_of_the_same_key() {
    let fields = "#[account(seeds = [user.key().as_ref()], bump)] vault: Account<'info, Vault>,
        user: Signer<'info>, other: Signer<'info>";
    let compared = |with: &str| {
        let guard =
            format!("require_keys_eq!(ctx.accounts.vault.owner, ctx.accounts.{with}.key());");
        label(&with_accounts(fields, &guard), "require_keys_eq")
    };
    assert_eq!([compared("user"), compared("other")], ["masked", "plain"]);
}

#[test]
fn an_init_is_masked_by_a_counter_or_another_whose_seeds_follow_from_its_own() {
    let beside = |seed: &str| {
        let fields = format!(
            "#[account(init, seeds = [b\"l\", {seed}.key().as_ref()], bump)] log: Account<'info, Log>,
            #[account(init, seeds = [b\"v\", user.key().as_ref()], bump)] vault: Account<'info, Vault>"
        );
        label(&with_accounts(&fields, ""), "init")
    };
    assert_eq!(["user", "vault", "other"].map(beside), ["masked", "masked", "plain"]);
    let counted = |field: &str| {
        let fields = format!(
            "#[account(mut)] log: Account<'info, Log>,
            #[account(init, seeds = [&log.{field}.to_le_bytes()], bump)] vault: Account<'info, Vault>"
        );
        label(&with_accounts(&fields, ""), "init")
    };
    assert_eq!(["entry_count", "id"].map(counted), ["masked", "plain"]);
}

#[test]
fn a_cast_of_the_clock_and_a_guard_on_a_mint_before_a_cpi_are_masked() {
    let cast = |name: &str| {
        label(&format!("fn f({name}: i64) {{ u64::try_from({name})?; }}"), "u64::try_from")
    };
    assert_eq!(["now", "delay"].map(cast), ["masked", "plain"]);
    let guard = |then: &str| {
        label(&format!("fn f() {{ require!(mint.key() == pool.mint, E); {then} }}"), "require")
    };
    assert_eq!(["invoke(&call, &[])?;", ""].map(guard), ["masked", "plain"]);
}

#[test]
fn a_check_of_a_callee_is_masked_only_in_an_instruction_that_calls() {
    for (check, original) in
        [("executable", "executable"), ("address = bpf_loader_upgradeable::ID", "address")]
    {
        let of = |handler| {
            label(
                &with_accounts(&format!("#[account({check})] loader: AccountInfo<'info>"), handler),
                original,
            )
        };
        assert_eq!([of("invoke(&upgrade, &[])"), of("")], ["masked", "plain"]);
    }
}

#[test]
fn creating_a_token_account_again_is_masked_only_beside_new_state() {
    let of = |state: &str| {
        let fields = format!(
            "#[account({state})] vault: Account<'info, Vault>, #[account(init)] pool: Account<'info, TokenAccount>"
        );
        label(&with_accounts(&fields, ""), "init")
    };
    assert_eq!([of("init"), of("mut")], ["masked", "plain"]);
}

#[test]
fn a_signer_is_masked_only_if_it_always_signs_a_cpi() {
    let signer = |handler: &str| {
        label(
            &with_accounts(
                "user: Signer<'info>",
                &handler.replace("USER", "ctx.accounts.user.to_account_info()"),
            ),
            "Signer",
        )
    };
    assert_eq!(signer("transfer(CpiContext::new(id, Transfer { from: USER, to }), 1)"), "masked");
    assert_eq!(signer("transfer(CpiContext::new(id, Transfer { from, to: USER }), 1)"), "plain");
    assert_eq!(
        signer("if x { transfer(CpiContext::new(id, Transfer { from: USER, to }), 1)?; }"),
        "plain"
    );
}

#[test]
fn a_sum_is_masked_only_for_a_reason_that_the_source_shows() {
    let of = |body: &str| {
        let text = format!(
            "#[account] struct S {{ total_amount: u64, count: u64, small: u8 }} fn f(s: &mut S, amount: u64, other: u64) {{ {body} }}"
        );
        let faults = faults_of(&text);
        faults.iter().rfind(|fault| fault.operator == "unchecked_math").unwrap().masked_by.is_some()
    };
    assert!(of("let fee = amount * 3 / 100; amount.checked_sub(fee)"));
    assert!(!of("let fee = other * 3 / 100; amount.checked_sub(fee)"));
    assert!(
        of("s.count.checked_add(1)")
            && !of("s.small.checked_add(1)")
            && !of("other.checked_add(1)")
    );
    assert!(
        of("invoke(&pay, &[])?; s.total_amount.checked_add(amount)")
            && !of("s.total_amount.checked_add(amount)")
    );
}

#[test]
fn a_mint_is_masked_only_beside_a_pinned_account_in_its_transfer() {
    let mint = |pin: &str| {
        let fields = format!(
            "#[account({pin} has_one = mint)] vault: Account<'info, Vault>, mint: Account<'info, Mint>, pool: Account<'info, TokenAccount>"
        );
        let handler = "TransferChecked { from: ctx.accounts.pool.to_account_info(), mint: ctx.accounts.mint.to_account_info() };";
        label(&with_accounts(&fields, handler), "has_one = mint")
    };
    assert_eq!([mint("has_one = pool,"), mint("")], ["masked", "plain"]);
}

#[test]
fn a_check_is_masked_by_a_guard_that_every_call_runs() {
    assert_labels(
        &with_accounts(
            "#[account(has_one = owner)] vault: Account<'info, Vault>, owner: Signer<'info>",
            "$",
        ),
        "has_one",
        &[
            ("require_keys_eq!(ctx.accounts.vault.owner, ctx.accounts.owner.key());", "masked"),
            (
                "if x { require_keys_eq!(ctx.accounts.vault.owner, ctx.accounts.owner.key()); }",
                "plain",
            ),
        ],
    );
    assert_labels(
        &with_accounts("owner: Signer<'info>", "$"),
        "Signer",
        &[
            ("require!(ctx.accounts.owner.is_signer, E);", "masked"),
            ("require!(ctx.accounts.owner.is_writable, E);", "plain"),
        ],
    );
    assert_labels(
        &with_accounts(
            "#[account(executable)] callee: AccountInfo<'info>",
            "require!(ctx.accounts.callee.$, E);",
        ),
        "executable",
        &[("executable", "masked"), ("is_writable", "plain")],
    );
}

#[test]
fn a_signature_is_masked_where_it_pays_for_a_new_account() {
    assert_labels(
        &with_accounts(
            "#[account($)] vault: Account<'info, Vault>, #[account(signer)] user: AccountInfo<'info>",
            "",
        ),
        "signer",
        &[
            ("init, payer = user", "masked"),
            ("init, payer = other", "plain"),
            ("init_if_needed, payer = user", "plain"),
        ],
    );
}

#[test]
fn an_address_is_masked_where_the_runtime_or_a_reader_checks_it() {
    assert_labels(
        &with_accounts(
            "#[account(address = vault.signer)] $",
            "Transfer { authority: ctx.accounts.it.to_account_info() };",
        ),
        "address",
        &[
            ("it: AccountInfo<'info>", "masked"),
            ("it: Signer<'info>", "plain"),
            ("#[account(signer)] it: AccountInfo<'info>", "plain"),
        ],
    );
    assert_labels(
        &with_accounts(
            "#[account(address = sysvar::instructions::ID)] it: AccountInfo<'info>",
            "$",
        ),
        "address",
        &[("load_current_index_checked(&it)?;", "masked"), ("load_current_index(&it)?;", "plain")],
    );
    assert_labels(
        &with_accounts(
            "#[account(address = $)] it: AccountInfo<'info>",
            "load_current_index_checked(&other)?;",
        ),
        "address",
        &[("ADMIN", "plain")],
    );
}

#[test]
fn what_the_token_program_checks_of_its_accounts_is_masked() {
    let handler = "Transfer { to: ctx.accounts.pool.to_account_info() };";
    assert_labels(
        &with_accounts("#[account(constraint = $)] pool: Account<'info, TokenAccount>", handler),
        "constraint",
        &[("pool.mint == MINT", "masked"), ("pool.owner == OWNER", "plain")],
    );
    assert_labels(
        &with_accounts("#[account(has_one = mint)] pool: Account<'info, $>", handler),
        "has_one",
        &[("TokenAccount", "masked"), ("Vault", "plain")],
    );
    assert_labels(
        &with_accounts(
            "#[account(mint::token_program = it)] mint: Account<'info, Mint>, $",
            handler,
        ),
        "mint::",
        &[
            ("#[account(init, token::mint = mint)] new: Account<'info, TokenAccount>", "masked"),
            ("#[account(init, token::mint = other)] new: Account<'info, TokenAccount>", "plain"),
            ("#[account(token::mint = mint)] old: Account<'info, TokenAccount>", "plain"),
        ],
    );
    assert_labels(
        &with_accounts("#[account(mint::token_program = it)] $: Account<'info, Mint>", handler),
        "mint::",
        &[("pool", "masked"), ("other", "plain")],
    );
    let fields = "#[account(has_one = pool, has_one = mint)] vault: Account<'info, Vault>, mint: Account<'info, Mint>, pool: Account<'info, TokenAccount>";
    assert_eq!(label(&with_accounts(fields, handler), "has_one = mint"), "plain");
}

#[test]
fn seeds_are_masked_where_something_trusted_decides_the_address() {
    let around = "owner: Signer<'info>, #[account($)] vault: Account<'info, Vault>";
    assert_labels(
        &with_accounts(around, "ctx.accounts.vault.owner = other;"),
        "seeds =",
        &[
            ("seeds = [owner.key().as_ref()], bump", "plain"),
            ("seeds = [owner.key().as_ref()], bump, has_one = owner", "masked"),
            ("seeds = [owner.key().as_ref()], bump, address = VAULT", "masked"),
            ("seeds = [&vault.id.to_le_bytes(), vault.name.as_bytes()], bump", "masked"),
        ],
    );
    assert_labels(&with_accounts("#[account(seeds = [$.key().as_ref()], bump)] it: AccountInfo<'info>, owner: Signer<'info>,
 #[account(has_one = it)] vault: Account<'info, Vault>", ""), "seeds =", &[("vault", "masked"),
("owner", "plain"),
]);
    assert_labels(
        &with_accounts("owner: Signer<'info>, #[account(bump, seeds::program = other::ID, $", ""),
        "seeds =",
        &[
            ("seeds = [SEED, it.id.as_ref()])] it: Account<'info, Price>", "masked"),
            ("seeds = [SEED, owner.key().as_ref()])] it: Account<'info, Price>", "plain"),
            ("seeds = [SEED, it.mint.as_ref()])] it: Account<'info, TokenAccount>", "plain"),
            ("seeds = [SEED])] it: AccountInfo<'info>", "plain"),
        ],
    );
}

#[test]
fn a_wrap_is_masked_by_a_share_a_widening_or_settled_state() {
    assert_labels(
        "fn f(amount: u64, other: u64) { let fee = $; amount.checked_sub(fee) }",
        "amount.checked_sub",
        &[
            ("amount.checked_mul(3)?.checked_div(100)?", "masked"),
            ("(amount as u128 / 2 / 3) as u64", "masked"),
            ("amount.checked_mul(3)?", "plain"),
        ],
    );
    assert_labels(
        "fn f(amount: u64) { let fee = amount / 9; $.abs()?.checked_sub(fee) }",
        "",
        &[("amount", "masked"), ("other", "plain")],
    );
    assert_labels(
        "fn f(wide: u128) { $; }",
        "",
        &[
            ("u128::from(a).checked_mul(b.into())", "masked"),
            ("(u128::from(a)).checked_mul(u128::from(b))", "masked"),
            ("u128::from(a).checked_mul(wide)", "plain"),
            ("u128::from(a).checked_mul(scaled(b))", "plain"),
            ("u64::from(a).checked_mul(b.into())", "plain"),
        ],
    );
    assert_labels(
        "#[account] struct Pool { total: u64 } fn f(pool: &mut Pool, a: u64) { pool.total.$; }",
        "pool.total.",
        &[
            ("checked_sub(pool.paid)", "masked"),
            ("checked_add(7)", "masked"),
            ("checked_add(STEP)", "masked"),
            ("saturating_sub(pool.paid)", "plain"),
            ("checked_sub(a)", "plain"),
        ],
    );
    let counter = "#[account] struct Pool { count: u64 } fn f(pool: &mut Pool) { pool.count.checked_add(1); }";
    assert!(
        faults_of(counter)
            .iter()
            .flat_map(|fault| &fault.masked_by)
            .any(|reason| reason.contains("counts in ones"))
    );
}
