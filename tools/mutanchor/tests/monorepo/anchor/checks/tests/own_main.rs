fn main() {
    assert!(!checks::can_buy(1000));
}
