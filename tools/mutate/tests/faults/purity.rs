//! Which checks are free of side effects. A wrong "pure" would skip a test that kills.

use mutanchor_records::Probe;

use crate::support::{assert_rows, faults_of};

const HELPERS: &str = "
    fn is_small(a: u64) -> bool { a < 9 }
    fn validate(a: u64) -> Result<()> { require!(a < 9, E); Ok(()) }
    fn transfer(a: u64) -> bool { true }
    fn check_and_count(a: u64) -> bool { COUNT.set(a) }
    fn check_mut(a: &mut u64) -> bool { true }
    fn check_again(a: u64) -> bool { check_again(a) }
    impl S {
        fn check_shared(&self) -> bool { true }
        fn check_exclusive(&mut self) -> bool { true }
        fn check_typed(self: &mut Self) -> bool { true }
    }";

fn purity(condition: &str) -> String {
    let faults = faults_of(&format!("fn f() {{ require!({condition}, E); }}\n{HELPERS}"));
    match faults[0].edits[0].probe {
        Probe::Fails => "pure".into(),
        Probe::FailsOrActs => "acts".into(),
        _ => faults[0].diff.clone(),
    }
}

#[test]
fn only_what_is_known_to_read_is_pure() {
    assert_rows(
        purity,
        &[
            ("a > 0 && b.is_some()", "pure"),
            ("matches!(a, 1)", "pure"),
            ("validate(a).is_ok()", "pure"),
            ("list.iter().all(is_small)", "pure"),
            ("unknown(a)", "acts"),
            ("unknown!(a)", "acts"),
            ("{ a += 1; true }", "acts"),
            ("is_open(&mut a)", "acts"),
            ("transfer(a)", "acts"),
            ("check_and_count(a)", "acts"),
            ("check_mut(a)", "acts"),
            ("check_again(a)", "acts"),
            ("s.check_shared()", "pure"),
            ("s.check_exclusive()", "acts"),
            ("s.check_typed()", "acts"),
            ("list.iter().all(check_and_count)", "acts"),
            ("items.all(is_small)", "acts"),
            ("list.iter().next()", "acts"),
        ],
    );
}
