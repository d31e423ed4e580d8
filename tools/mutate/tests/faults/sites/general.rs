//! The general operators.

use super::assert_mutants;

#[test]
fn a_match_guard_is_mutated_and_its_pattern_is_not() {
    assert_mutants(
        "swap_comparison",
        "fn f() { match x { $ => {} } }",
        &[("Some(a) if a < b", "a > b"), ("A | B if a > b", "a < b"), ("1..=9", "")],
    );
}

#[test]
fn each_sign_has_its_opposite() {
    assert_mutants(
        "swap_arithmetic",
        "fn f() { $; }",
        &[
            ("a - b", "a + b"),
            ("a * b", "a / b"),
            ("a -= b", "a += b"),
            ("a *= b", "a /= b"),
            ("a /= b", "a *= b"),
            ("a.checked_div(b)", "a.checked_mul(b)"),
        ],
    );
    assert_mutants("swap_comparison", "fn f() { $; }", &[("a < b", "a > b")]);
    assert_mutants(
        "swap_logical",
        "fn f() { if $ {} }",
        &[("a && b", "a || b"), ("let Some(a) = b && c", "")],
    );
    assert_mutants(
        "flip_conditional",
        "fn f() { if $ {} }",
        &[("!a", "a"), ("*a", "!(*a)"), ("a == b", ""), ("let Some(a) = b", "")],
    );
    assert_mutants("empty_string", "fn f() { name($); }", &[(r#""a""#, r#""""#), (r#""""#, "")]);
}

#[test]
fn a_result_becomes_the_null_of_its_type() {
    assert_mutants(
        "null_return",
        "fn f() -> $ { it }",
        &[
            ("bool", "false"),
            ("Vec<u8>", "Vec::new()"),
            ("Pubkey", "Default::default()"),
            ("ProgramResult", "Ok(())"),
            ("Result<(u8, u8)>", ""),
        ],
    );
    assert_mutants(
        "null_return",
        "fn f() -> u8 { $ }",
        &[("return it;", "0"), ("list.map(|it| { return it; });", "")],
    );
}

#[test]
fn a_statement_goes_only_if_the_rest_can_do_without_it() {
    assert_mutants(
        "remove_statement",
        "fn f() { $ }",
        &[("let mut a = 0; a = b;", "-"), ("let a; a = b;", ""), ("sol_log(a);", "")],
    );
    assert_mutants(
        "remove_guard_clause",
        "fn f() { $ }",
        &[("if a { return; }", "-"), ("if a { return; } else { b }", "")],
    );
}
