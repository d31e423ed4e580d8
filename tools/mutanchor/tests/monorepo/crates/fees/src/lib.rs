pub fn on(amount: u64) -> u64 {
    amount / units::PERCENT
}
