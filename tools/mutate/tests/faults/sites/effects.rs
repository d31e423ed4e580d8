//! Writes to accounts, and calls to other programs.

use super::assert_mutants;
use crate::support::with_accounts;

const STATE: &str = "
    enum Stage { New = 0, Live } enum Level { Low = 1 }
    struct Rate { bps: u16 }
    #[account] struct Pool { rate: Rate }
    impl Pool {
        fn rate(&self) -> Rate { self.rate }
        fn rate_mut(&mut self) -> &mut Rate { &mut self.rate }
        fn try_rate(&mut self) -> Result<&mut Rate> { Ok(&mut self.rate) }
    }
    #[derive(Accounts)] struct Use<'info> {
        #[account(mut)] pool: Account<'info, Pool>,
        #[account(init)] new: Account<'info, Pool>,
        #[account(init_if_needed)] either: Account<'info, Pool>,
    }
    fn f(ctx: Context<Use>, rate: &mut Rate) {
        let pool = &mut ctx.accounts.pool; let new = &mut ctx.accounts.new; let either = &mut ctx.accounts.either;
        $
    }";

#[test]
fn a_write_is_dropped_only_if_it_reaches_an_account() {
    assert_mutants(
        "state_update_drop",
        STATE,
        &[
            ("rate.bps = 1;", "-"),
            ("pool.rate_mut().bps = 1;", "-"),
            ("pool.try_rate()?.bps = 1;", "-"),
            ("pool.set_inner(other);", "-"),
            ("pool.sub_lamports(1)?;", "-"),
            ("pool.rate.bps == 1;", ""),
            ("pool.rate().bps = 1;", ""),
            ("let mut copy = pool.rate; copy.bps = 1;", ""),
            ("let mut copy = pool.clone(); copy.rate = other;", ""),
            ("let mut key = pool.key(); key.0 = other;", ""),
            ("let mut info = pool.to_account_info(); info.is_signer = true;", ""),
            ("*count = 1;", ""),
            ("total_lamports = 1;", ""),
        ],
    );
}

#[test]
fn a_zero_in_a_new_account_changes_nothing() {
    let template = &STATE.replace('$', "new.it = $;");
    assert_mutants(
        "state_update_drop",
        template,
        &[
            ("false", ""),
            ("None", ""),
            ("Stage::New", ""),
            ("[0; 32]", ""),
            ("0 as u64", ""),
            ("0.into()", ""),
            ("vec![]", ""),
            ("Pubkey::default()", ""),
            ("Vec::new()", ""),
            ("Stage::Live", "-"),
            ("Level::Low", "-"),
            ("1.into()", "-"),
            ("0.wrapping_sub(1)", "-"),
            ("vec![1]", "-"),
            ("now!()", "-"),
            ("now()", "-"),
        ],
    );
    assert_mutants(
        "state_update_drop",
        STATE,
        &[
            ("if is_new { either.it = 0; }", ""),
            ("either.it = 0;", "-"),
            ("if is_new { pool.it = 0; }", "-"),
        ],
    );
}

#[test]
fn mut_is_dropped_only_from_an_account_that_is_written_and_needs_it_for_nothing_else() {
    let handlers =
        "mod reads { fn it(vault: &Vault) {} } mod writes { fn it(vault: &mut Vault) {} }";
    assert_mutants(
        "mut_drop",
        &(with_accounts("#[account(mut)] vault: Account<'info, Vault>", "$") + handlers),
        &[
            ("writes::it(&mut ctx.accounts.vault);", "-"),
            ("reads::it(&mut ctx.accounts.vault);", ""),
            ("let vault = &mut ctx.accounts.vault;", ""),
        ],
    );
    assert_mutants(
        "mut_drop",
        &with_accounts(
            "#[account(mut)] vault: Account<'info, Vault>, #[account(close = $)] old: Account<'info, Vault>",
            "ctx.accounts.vault.owner = to;",
        ),
        &[("user", "-"), ("vault", "")],
    );
    assert_mutants("reload_drop", "fn f() { it.$?; }", &[("reload()", "-"), ("reload(path)", "")]);
}

#[test]
fn a_cpi_is_dropped_where_it_is_made_and_where_a_helper_wraps_it() {
    let template = "#[derive(Accounts)] struct Use {}
    fn pay() { invoke(&it, &[]); }
    fn handler(ctx: Context<Use>) { invoke(&it, &[]); }
    impl Use { fn process(&self) { invoke(&it, &[]); } }
    fn f() -> $";
    assert_mutants(
        "cpi_drop",
        template,
        &[
            ("Result<()> { vault::cpi::deposit(it)?; }", "-"),
            ("Result<()> { burn(CpiContext::new(a, b).with_signer(c))?; }", "-"),
            ("Result<()> { pay().map_err(Into::into) }", "Ok(())"),
            ("Result<()> { pay().and_then(more) }", ""),
            ("Result<u8> { pay() }", ""),
            ("Result<()> { if it { pay() } }", ""),
            ("Result<()> { handler(ctx)?; }", ""),
            ("Result<()> { ctx.accounts.process()?; }", ""),
        ],
    );
    assert_mutants(
        "cpi_account_swap",
        "fn f() { $; }",
        &[
            ("system_instruction::transfer(a, b, 1)", "b"),
            ("TransferChecked { from: a, to: b }", "b"),
            ("Range { from: a, to: b }", ""),
        ],
    );
}
