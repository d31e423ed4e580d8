#![cfg(feature = "test-sbf")]

#[test]
fn the_shop_sells_unless_the_amount_is_zero_or_unlucky() {
    assert_eq!([5, 0, 13].map(checks::can_buy), [true, false, false]);
}
