//! The integer operations that LLVM's BPF back end cannot select, written with those that it can.
//!
//! Nothing here may multiply or divide 128-bit values, shift them by a variable, or panic.

const LOW: u64 = u32::MAX as u64;

#[inline(always)]
fn halves(value: u128) -> (u64, u64) {
    ((value >> 64) as u64, value as u64)
}

#[inline(always)]
fn join(high: u64, low: u64) -> u128 {
    ((high as u128) << 64) | low as u128
}

/// A division without the check for zero, which callers have made.
#[inline(always)]
fn quotient(a: u64, b: u64) -> u64 {
    match core::num::NonZeroU64::new(b) {
        Some(b) => a / b,
        None => 0,
    }
}

#[inline(always)]
fn negate_if(negative: bool, value: u128) -> u128 {
    if negative { value.wrapping_neg() } else { value }
}

fn product(a: u64, b: u64) -> u128 {
    join(multiply_high(a, b), a.wrapping_mul(b))
}

fn multiply_high(a: u64, b: u64) -> u64 {
    let (a1, a0, b1, b0) = (a >> 32, a & LOW, b >> 32, b & LOW);
    let first = a1 * b0 + ((a0 * b0) >> 32);
    let second = a0 * b1 + (first & LOW);
    a1 * b1 + (first >> 32) + (second >> 32)
}

/// One 32-bit digit of Knuth's algorithm D, and the remainder. The top bit of `divisor` is set.
fn divide_digit(remainder: u64, next: u64, divisor: u64) -> (u64, u64) {
    let (upper, lower) = (divisor >> 32, divisor & LOW);
    let mut digit = quotient(remainder, upper);
    let mut rest = remainder - digit * upper;
    while rest <= LOW && (digit > LOW || digit * lower > (rest << 32 | next)) {
        digit -= 1;
        rest += upper;
    }
    (digit, (remainder << 32 | next).wrapping_sub(digit.wrapping_mul(divisor)))
}

/// Divides two words by one that is greater than `high`.
fn divide_words(high: u64, low: u64, divisor: u64) -> u64 {
    let shift = divisor.leading_zeros() as u64;
    let (high, low) = halves(__sbf_shl_128(join(high, low), shift as u128));
    let (first, remainder) = divide_digit(high, low >> 32, divisor << shift);
    first << 32 | divide_digit(remainder, low & LOW, divisor << shift).0
}

/// `a * b`, wrapping.
#[unsafe(no_mangle)]
pub fn __sbf_mul_128(a: u128, b: u128) -> u128 {
    let ((a1, a0), (b1, b0)) = (halves(a), halves(b));
    let cross = a1.wrapping_mul(b0).wrapping_add(a0.wrapping_mul(b1));
    join(multiply_high(a0, b0).wrapping_add(cross), a0.wrapping_mul(b0))
}

/// The upper half of the 256-bit `a * b`.
#[unsafe(no_mangle)]
pub fn __sbf_mul_high_128(a: u128, b: u128) -> u128 {
    let ((a1, a0), (b1, b0)) = (halves(a), halves(b));
    let first = product(a1, b0) + multiply_high(a0, b0) as u128;
    let second = product(a0, b1) + first as u64 as u128;
    product(a1, b1) + (first >> 64) + (second >> 64)
}

/// Whether `a * b` overflows.
#[unsafe(no_mangle)]
pub fn __sbf_umul_overflows_64(a: u64, b: u64) -> bool {
    (a | b) > LOW && multiply_high(a, b) != 0
}

/// Whether `a * b` overflows.
#[unsafe(no_mangle)]
pub fn __sbf_smul_overflows_64(a: i64, b: i64) -> bool {
    let limit = i64::MAX as u64 + ((a ^ b) < 0) as u64;
    let (a, b) = (a.unsigned_abs(), b.unsigned_abs());
    __sbf_umul_overflows_64(a, b) || a * b > limit
}

/// Whether `a * b` overflows.
#[unsafe(no_mangle)]
pub fn __sbf_umul_overflows_128(a: u128, b: u128) -> bool {
    let ((a1, a0), (b1, b0)) = (halves(a), halves(b));
    (a1 != 0 && b1 != 0)
        || __sbf_umul_overflows_64(a1, b0)
        || __sbf_umul_overflows_64(a0, b1)
        || multiply_high(a0, b0) > !(a1 * b0 + a0 * b1)
}

/// Whether `a * b` overflows.
#[unsafe(no_mangle)]
pub fn __sbf_smul_overflows_128(a: i128, b: i128) -> bool {
    let limit = i128::MAX as u128 + ((a ^ b) < 0) as u128;
    let (a, b) = (a.unsigned_abs(), b.unsigned_abs());
    __sbf_umul_overflows_128(a, b) || __sbf_mul_128(a, b) > limit
}

/// `a / b`.
#[unsafe(no_mangle)]
pub fn __sbf_udiv_128(a: u128, b: u128) -> u128 {
    let ((a1, a0), (b1, b0)) = (halves(a), halves(b));
    if a1 | b1 == 0 {
        return quotient(a0, b0) as u128;
    }
    if b1 == 0 {
        let high = quotient(a1, b0);
        return join(high, divide_words(a1 - high * b0, a0, b0));
    }
    // The divisor's top 64 bits give an estimate that is right or one too large.
    let shift = b1.leading_zeros();
    let (half1, half0) = halves(a >> 1);
    let top = halves(__sbf_shl_128(b, shift as u128)).0;
    let estimate = divide_words(half1, half0, top) >> (63 - shift);
    let at_least = estimate.saturating_sub(1) as u128;
    at_least + (a - __sbf_mul_128(at_least, b) >= b) as u128
}

/// `a % b`.
#[unsafe(no_mangle)]
pub fn __sbf_urem_128(a: u128, b: u128) -> u128 {
    a - __sbf_mul_128(__sbf_udiv_128(a, b), b)
}

/// `a / b`.
#[unsafe(no_mangle)]
pub fn __sbf_sdiv_128(a: i128, b: i128) -> u128 {
    negate_if((a ^ b) < 0, __sbf_udiv_128(a.unsigned_abs(), b.unsigned_abs()))
}

/// `a % b`.
#[unsafe(no_mangle)]
pub fn __sbf_srem_128(a: i128, b: i128) -> u128 {
    negate_if(a < 0, __sbf_urem_128(a.unsigned_abs(), b.unsigned_abs()))
}

/// `a / b`.
#[unsafe(no_mangle)]
pub fn __sbf_sdiv_64(a: i64, b: i64) -> i64 {
    let magnitude = quotient(a.unsigned_abs(), b.unsigned_abs()) as i64;
    if (a ^ b) < 0 { magnitude.wrapping_neg() } else { magnitude }
}

/// `a % b`.
#[unsafe(no_mangle)]
pub fn __sbf_srem_64(a: i64, b: i64) -> i64 {
    a.wrapping_sub(__sbf_sdiv_64(a, b).wrapping_mul(b))
}

/// `a << by`.
#[unsafe(no_mangle)]
pub fn __sbf_shl_128(a: u128, by: u128) -> u128 {
    let (high, low) = halves(a);
    match by as u64 & 127 {
        0 => a,
        by @ 1..64 => join(high << by | low >> (64 - by), low << by),
        by => join(low << (by - 64), 0),
    }
}

/// `a >> by`.
#[unsafe(no_mangle)]
pub fn __sbf_lshr_128(a: u128, by: u128) -> u128 {
    let (high, low) = halves(a);
    match by as u64 & 127 {
        0 => a,
        by @ 1..64 => join(high >> by, low >> by | high << (64 - by)),
        by => join(0, high >> (by - 64)),
    }
}

/// `a >> by`, keeping the sign.
#[unsafe(no_mangle)]
pub fn __sbf_ashr_128(a: i128, by: u128) -> u128 {
    let sign = (a >> 127) as u128;
    __sbf_lshr_128(a as u128 ^ sign, by) ^ sign
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every width, with the runs of zeros and ones at which carries and estimates go wrong.
    fn operands() -> Vec<u128> {
        let mut seed = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835_u128;
        let mut values = Vec::new();
        for shift in 0..128 {
            seed = seed.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645) + 1;
            let power = 1 << shift;
            values.extend([
                power,
                power - 1,
                power + 1,
                !(power - 1),
                seed >> shift,
                seed << shift,
            ]);
        }
        values
    }

    #[test]
    fn every_operation_agrees_with_the_hosts() {
        let values = operands();
        for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            let (x, y, by) = (a as i128, b as i128, (b % 128) as u32);
            let (p, q) = (a as i64, b as i64);
            assert_eq!(__sbf_mul_128(a, b), a.wrapping_mul(b));
            assert_eq!(__sbf_mul_high_128(a, b), a.carrying_mul(b, 0).1);
            assert_eq!(__sbf_umul_overflows_128(a, b), a.checked_mul(b).is_none());
            assert_eq!(__sbf_smul_overflows_128(x, y), x.checked_mul(y).is_none());
            assert_eq!(
                __sbf_umul_overflows_64(p as u64, q as u64),
                (p as u64).overflowing_mul(q as u64).1
            );
            assert_eq!(__sbf_smul_overflows_64(p, q), p.checked_mul(q).is_none());
            assert_eq!(__sbf_shl_128(a, by.into()), a << by);
            assert_eq!(__sbf_lshr_128(a, by.into()), a >> by);
            assert_eq!(__sbf_ashr_128(x, by.into()) as i128, x >> by);
            if let Some(expected) = a.checked_div(b) {
                assert_eq!(__sbf_udiv_128(a, b), expected, "{a} / {b}");
                assert_eq!(__sbf_urem_128(a, b), a % b);
                assert_eq!(__sbf_sdiv_128(x, y) as i128, x.wrapping_div(y));
                assert_eq!(__sbf_srem_128(x, y) as i128, x.wrapping_rem(y));
            }
            if q != 0 {
                assert_eq!(__sbf_sdiv_64(p, q), p.wrapping_div(q));
                assert_eq!(__sbf_srem_64(p, q), p.wrapping_rem(q));
            }
        }
    }
}
