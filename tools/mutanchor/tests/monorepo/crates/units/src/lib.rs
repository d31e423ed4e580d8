pub const PERCENT: u64 = 100;
