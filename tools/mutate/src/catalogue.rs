//! The table of operators, from which the listing and the docs come too.

use mutanchor_records::{Area, Severity};
use serde::Serialize;

/// A kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Operator {
    /// Its public id.
    pub id: &'static str,
    /// The set that holds it.
    pub set: Set,
    /// How much harm its faults can do.
    pub severity: Severity,
    /// What kind of check it weakens.
    pub area: Area,
    /// The kind of bug, in an auditor's words.
    pub bug_class: &'static str,
    /// What it changes.
    pub fault: &'static str,
    /// What an attacker gains.
    pub attacker: &'static str,
    /// What a test that catches it does.
    pub test: &'static str,
}

/// A set of operators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Set {
    /// The bugs that audits find
    #[default]
    Security,
    /// The slips of any program
    General,
    /// Both
    All,
    /// Steps removed from tests, which `--subject tests` chooses
    #[value(skip)]
    Tests,
}

impl Operator {
    /// Its place in the table. Of two operators that would make one edit, the earlier does.
    pub(crate) fn rank(&self) -> usize {
        OPERATORS.iter().position(|other| other.id == self.id).unwrap_or_default()
    }
}

/// The operators for a terminal.
pub fn listing() -> String {
    let entry = |Operator { id, set, severity, bug_class, fault, attacker, test, .. }| {
        let set = format!("{set:?}").to_lowercase();
        format!(
            "{id}  ({set}, {severity}: {bug_class})\n  {fault}.\n  Attacker: {attacker}.\n  Test: {test}.\n"
        )
    };
    OPERATORS.map(entry).concat()
}

macro_rules! operators {
    ($($name:ident $id:literal $set:ident $severity:ident $area:ident $bug_class:literal $fault:literal $attacker:literal $test:literal)*) => {
        $(pub const $name: Operator = Operator {
            id: $id,
            set: Set::$set,
            severity: Severity::$severity,
            area: Area::$area,
            bug_class: $bug_class,
            fault: $fault,
            attacker: $attacker,
            test: $test,
        };)*

        /// Every operator.
        pub const OPERATORS: [Operator; [$($id),*].len()] = [$($name),*];
    };
}

operators! {
    SIGNER_CHECK_REMOVAL "signer_check_removal" Security Critical Signer "missing signer check"
        "`Signer` becomes `UncheckedAccount`; `signer` or an `is_signer` check goes"
        "Acts in another's name without their signature"
        "Sends the call with that account not signing"
    AUTHORITY_CHECK_DROP "authority_check_drop" Security Critical Authority "missing authority check"
        "`has_one`, `address`, or a check that compares keys goes"
        "Uses an account that is someone else's"
        "Passes another account, and expects the error"
    PDA_SEED_SWAP "pda_seed_swap" Security Low Address "wrong PDA derivation"
        "A PDA's first two seeds change places, at every site that derives it"
        "Strands what the real address holds"
        "Derives the address by itself"
    BUMP_MISMATCH "bump_mismatch" Security Low Address "wrong bump seed"
        "A bump that is off by one is stored, checked or signed with"
        "Locks an account, or gets a second address accepted"
        "Uses the account successfully"
    DISCRIMINATOR_REMOVAL "discriminator_removal" Security High Type "account type confusion"
        "A discriminator check goes; `try_deserialize` or `Account::try_from` becomes unchecked"
        "Passes off one type of account as another"
        "Passes an account of another type"
    CPI_TARGET_SWAP "cpi_target_swap" Security Critical Cpi "arbitrary CPI"
        "`Program` or `Interface` becomes `UncheckedAccount`; a check of a program's id goes"
        "Has their own program called with the victim's signers"
        "Passes another program"
    CLOSE_RENT_DROP "close_rent_drop" Security Medium Lifecycle "account left open or unfunded"
        "`close =`, `rent_exempt = enforce` or a rent check goes"
        "Uses an account again that should be gone"
        "Checks that the account is gone, or underfunds it"
    CLOSE_RECEIVER_SWAP "close_receiver_swap" Security Medium Lifecycle "rent paid to the wrong account"
        "`close =` pays another mutable account, a signer if there is one"
        "Takes the closed account's lamports"
        "Checks the receiver's balance"
    COMPARISON_FLIP "comparison_flip" Security Low Limit "off-by-one boundary"
        "`<` and `<=`, `>` and `>=`, or `require_gt!` and `require_gte!` are exchanged"
        "Gets one unit or one second more than is allowed"
        "Hits the boundary exactly"
    UNCHECKED_MATH "unchecked_math" Security Medium Math "integer overflow"
        "`checked_`, `saturating_` or `safe_` `add`, `sub`, `mul` or `pow` wraps"
        "Turns a small amount into a huge one, or the reverse"
        "Makes the sum overflow"
    REALLOC_CHECK_DROP "realloc_check_drop" Security Medium Lifecycle "unsafe reallocation"
        "`realloc`, its zeroing, or a size check in a function that resizes goes"
        "Fills an account, or revives old bytes"
        "Resizes the account, and checks its bytes"
    REINIT_ZERO_GUARD_DROP "reinit_zero_guard_drop" Security High Lifecycle "reinitialisation"
        "`init` becomes `init_if_needed`; `zero` becomes `mut`; an is-initialised check goes"
        "Resets an account that is in use"
        "Initialises twice"
    GUARD_DROP "guard_drop" Security High Guard "missing validation"
        "Any other guard goes"
        "Makes a call that should be refused"
        "Breaks the condition, and expects the error"
    GUARD_CLAUSE_DROP "guard_clause_drop" Security High Guard "weakened validation"
        "One clause of a check goes, so that it refuses less"
        "Makes a call that only that clause refuses"
        "Breaks that clause alone"
    CONSTRAINT_DROP "constraint_drop" Security High Guard "missing account constraint"
        "Any other `constraint =`, or `executable`, goes"
        "Passes an account in the wrong state"
        "Breaks the constraint, and expects the error"
    PDA_CHECK_DROP "pda_check_drop" Security High Address "unchecked PDA"
        "`seeds` and `bump` go together; `seeds::program` goes"
        "Passes another account of the same type"
        "Passes an account from other seeds"
    TOKEN_CHECK_DROP "token_check_drop" Security High Token "unchecked token account"
        "A `token::`, `mint::` or `extensions::` check goes, or all of `associated_token::`"
        "Passes their own token account, or a worthless mint"
        "Passes a token account of another owner or mint"
    OWNER_CHECK_DROP "owner_check_drop" Security High Type "missing owner check"
        "`owner =` or a check of an account's owning program goes; `SystemAccount` becomes `UncheckedAccount`"
        "Passes an account whose data they wrote themselves"
        "Passes an account that another program owns"
    ACCESS_CONTROL_DROP "access_control_drop" Security Critical Authority "missing access control"
        "One entry of `#[access_control]` goes"
        "Makes a call that the entry refuses"
        "Makes that entry fail"
    MUT_DROP "mut_drop" Security Medium State "state not written back"
        "`mut` goes from an account whose data the instruction changes"
        "Repeats an action that was never recorded"
        "Reads the account after the call"
    STATE_UPDATE_DROP "state_update_drop" Security Medium State "missing state update"
        "An assignment to account state or lamports goes; `+=` and `-=` are exchanged"
        "Repeats an action, or keeps a balance that was spent"
        "Reads that field after the call"
    CPI_DROP "cpi_drop" Security High Cpi "missing transfer or call"
        "A CPI is skipped"
        "Gets credit without paying"
        "Checks what the called program changed"
    CPI_ACCOUNT_SWAP "cpi_account_swap" Security High Cpi "reversed transfer"
        "`from` and `to` change places"
        "Is paid in place of paying"
        "Checks both balances"
    ROUNDING_FLIP "rounding_flip" Security Medium Math "wrong rounding direction"
        "Ceiling and floor are exchanged"
        "Gains one unit on every call"
        "Uses amounts that do not divide evenly"
    UNCHECKED_CAST "unchecked_cast" Security Medium Math "truncating cast"
        "`try_from`, `try_into` or `safe_cast` becomes `as`"
        "Has a huge amount counted as a small one"
        "Passes a value that does not fit"
    RELOAD_DROP "reload_drop" Security Medium Cpi "stale account data"
        "`.reload()?` goes"
        "Is judged by a balance from before a CPI"
        "Checks what is computed after the CPI"
    ORACLE_STALENESS "oracle_staleness" Security High Limit "stale oracle price"
        "A maximum age becomes huge"
        "Trades at an old price"
        "Moves the clock past the maximum age"
    EXTREME_VALUE "extreme_value" Security Medium Limit "extreme amount or bound"
        "A named bound or cap, an amount sent in a CPI, or an index that is a parameter becomes its type's extreme"
        "Goes past a limit"
        "Goes past the bound, or checks the amount"
    SWAP_BOOLEAN "swap_boolean" General Low Other "wrong boolean"
        "`true` and `false` are exchanged"
        "Gets the opposite decision"
        "Checks what the flag decides"
    NEGATE_EQUALITY "negate_equality" General Low Other "negated equality"
        "`==` and `!=` are exchanged"
        "Gets the opposite decision"
        "Checks an equal case and an unequal one"
    SWAP_LOGICAL "swap_logical" General Low Other "wrong logical operator"
        "`&&` and `||` are exchanged"
        "Passes with half of a condition"
        "Makes exactly one side true"
    SWAP_COMPARISON "swap_comparison" General Low Other "reversed comparison"
        "`<` and `>`, or `<=` and `>=`, are exchanged"
        "Gets the opposite decision"
        "Checks a case on each side"
    SWAP_ARITHMETIC "swap_arithmetic" General Low Other "wrong arithmetic operator"
        "`+` and `-`, or `*` and `/`, are exchanged, in their `checked_` forms too"
        "Profits from a wrong amount"
        "Checks the exact result"
    SWAP_INTEGER "swap_integer" General Low Other "wrong constant"
        "0 and 1 are exchanged"
        "Profits from a wrong amount"
        "Checks the exact result"
    FLIP_CONDITIONAL "flip_conditional" General Low Other "negated condition"
        "The condition of an `if` is negated"
        "Takes the wrong branch"
        "Checks each branch"
    INJECT_EARLY_RETURN "inject_early_return" General Low Other "early return"
        "A function returns before its first action"
        "Succeeds without the effects of a call"
        "Checks what the function does"
    REMOVE_STATEMENT "remove_statement" General Low Other "missing statement"
        "A statement goes"
        "Succeeds without one effect of a call"
        "Checks what the statement does"
    REMOVE_GUARD_CLAUSE "remove_guard_clause" General Low Other "missing early exit"
        "An `if` that returns, breaks or continues without an error goes"
        "Runs code that should be skipped"
        "Takes the early exit"
    REMOVE_ERROR_HANDLER "remove_error_handler" General Low Other "swallowed error"
        "`call()?;` ignores its error"
        "Succeeds although a step failed"
        "Makes the call fail"
    NULL_RETURN "null_return" General Low Other "empty result"
        "A result becomes `None`, `Ok(())`, zero or another default"
        "Profits from an empty result"
        "Checks the result"
    REPLACE_ARG_WITH_NULL "replace_arg_with_null" General Low Other "empty argument"
        "An argument becomes `None` or 0"
        "Profits from an empty input"
        "Checks what the argument decides"
    EMPTY_STRING "empty_string" General Low Other "empty string"
        "A string becomes empty"
        "Profits from a missing name or seed"
        "Checks the text"
    REMOVE_TEST_STATEMENT "remove_test_statement" Tests Low Other "test step without effect"
        "A statement of a test goes"
        "Uses a check that only seems to be tested"
        "Expects the exact error or result that the step leads to"
    REMOVE_TEST_CALL "remove_test_call" Tests Low Other "test call without effect"
        "One method call of a chain in a test goes"
        "Uses a check that only seems to be tested"
        "Expects the exact error or result that the call leads to"
}
