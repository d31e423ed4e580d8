//! Sums, casts, rounding and limits.

use super::assert_mutants;

const NUMBERS: &str =
    "const MAX_FEE: u64 = 9; const MIN_FEE: u64 = 1; const MAX: u64 = 9; const BASE_FEE: u64 = 2;
    fn f(a: u64, small: u32, wide: U256, price: Decimal, list: &[u8], key: u8) { $; }";

#[test]
fn a_sum_wraps_in_the_way_that_its_type_allows() {
    assert_mutants(
        "unchecked_math",
        NUMBERS,
        &[
            ("price.checked_add(other)", ""),
            ("2.safe_mul(a)?", "u64::wrapping_mul(2, a)"),
            ("2.checked_mul(other)", "Some(2.wrapping_mul(other))"),
            ("(1 + wide).checked_add(other)", "Some((1 + wide).overflowing_add(other).0)"),
            ("(other + wide).checked_add(other)", "Some((other + wide).wrapping_add(other))"),
        ],
    );
    assert_mutants("comparison_flip", NUMBERS, &[("a < b", "a <= b")]);
}

#[test]
fn a_conversion_becomes_a_cast_only_between_primitives() {
    assert_mutants(
        "unchecked_cast",
        NUMBERS,
        &[
            ("u8::try_from(a).unwrap()", "(a as u8)"),
            ("u8::try_from(other).expect(WHY)", "(other as u8)"),
            ("a.try_into().ok()?", "(a as _)"),
            ("a.try_into().map(double)?", ""),
            ("small.try_into()?", ""),
            ("other.try_into()?", ""),
        ],
    );
    assert_mutants(
        "unchecked_cast",
        "$ fn f() { u8::try_from(other)?; }",
        &[
            ("use std::u128;", "(other as u8)"),
            ("use uint::U192;", ""),
            ("construct_uint! { struct U256(4); }", ""),
        ],
    );
    assert_mutants(
        "unchecked_cast",
        "fn f(a: u64) -> $ { a.try_into().ok() }",
        &[("Option<u8>", "Some(a as u8)"), ("Checked<u8>", "")],
    );
}

#[test]
fn rounding_flips_only_to_a_counterpart_that_exists() {
    let template = "use other::thing; use math::{round::{thing, mul_floor}};
    enum Rounding { Up, Down }
    mod math { fn mul_floor(a: u64) {} fn mul_ceil(a: u64) {} fn div_floor(a: u64) {} fn pow_floor(a: u64) {} fn pow_ceil() {} }
    fn f(a: u64) { $; }";
    assert_mutants(
        "rounding_flip",
        template,
        &[
            ("a.safe_div(b)?", "a.div_ceil(b)"),
            ("a.safe_mul(b)?", ""),
            ("mul_floor(a)", "math::round::mul_ceil"),
            ("mul_ceil(a)", "mul_floor"),
            ("div_floor(a)", ""),
            ("pow_floor(a)", ""),
            ("price.ceil()", "floor"),
            ("price.floor()", "ceil"),
            ("price.to_ceil()", ""),
            ("floor(price)", ""),
            ("Rounding::Down", "Rounding::Up"),
            ("Direction::Down", ""),
        ],
    );
}

#[test]
fn only_a_limit_or_what_the_caller_chooses_is_moved_far_out() {
    assert_mutants(
        "extreme_value",
        NUMBERS,
        &[
            ("a.max(MIN_FEE)", "a.max(u64::MIN)"),
            ("a.min(BASE_FEE)", ""),
            ("a.min(MAX)", ""),
            ("min(MAX_FEE, a)", ""),
            ("a.scale(MIN_FEE)", ""),
            ("require!(a <= MAX_FEE, E)", "a <= u64::MAX"),
            ("let own_MAX: u64 = 9; a.min(own_MAX)", ""),
            ("invoke_with(a)", "u64::MAX"),
            ("invoke_with(small)", ""),
            ("let own = a; invoke_with(own)", ""),
            ("list[key as usize]", "usize::MAX"),
            ("list[price]", ""),
            ("let own = key; list[own as usize]", ""),
            ("for own in list { list[*own as usize] }", ""),
        ],
    );
    assert_mutants(
        "oracle_staleness",
        "const MAX_AGE: u32 = 9; const STALE_AFTER: u16 = 9; fn f() { $; }",
        &[
            ("age < MAX_AGE as i64", "1_000_000_000"),
            ("then + MAX_AGE", "1_000_000_000"),
            ("then.checked_add(STALE_AFTER)", "u16::MAX"),
            ("feed.get_value(MAX_AGE)", "1_000_000_000"),
            ("age == MAX_AGE", ""),
            ("require_eq!(age, MAX_AGE)", ""),
        ],
    );
}
