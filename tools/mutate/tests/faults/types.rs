//! The types that are worked out from the source, as the zero that replaces an argument shows them.

use crate::support::{assert_rows, faults_of};

const DECLARATIONS: &str = "
    type Amount = u32;
    type PoolResult<T> = Result<T, Error>;
    struct TallyResult { count: u8 }
    struct Pool { total: u64, list: Vec<u8>, pair: [i16; 2], maybe: Option<u32> }
    impl Pool {
        const MAX: i32 = 1;
        fn new() -> Self { todo!() }
        fn get() -> u8 { todo!() }
        fn share(&self) -> Result<u128> { todo!() }
    }
    mod one { fn from(a: u64) -> u8 { todo!() } fn try_from(a: u64) -> i8 { todo!() } fn twice() -> u8 { todo!() } }
    mod other { fn from(a: u64) -> u8 { todo!() } fn twice() -> u16 { todo!() } }";

/// That of the argument of `probe` in a method's body.
fn probed(body: &str) -> String {
    let text = format!("{DECLARATIONS} impl Pool {{ fn f(&self, a: u64, b: &i8) {{ {body} }} }}");
    let start = text.find("probe(").unwrap() + "probe(".len();
    let faults = faults_of(&text).into_iter();
    let mut zeros = faults.filter(|fault| fault.edits[0].start == start);
    zeros.find_map(|fault| fault.mutated.strip_prefix("0_").map(String::from)).unwrap_or_default()
}

#[test]
fn a_written_type_is_read_through_aliases_and_wrappers() {
    assert_rows(
        probed,
        &[
            ("let x: Amount = y; probe(x)", "u32"),
            ("let x: &[u8] = y; probe(x[0])", "u8"),
            ("let x: Box<u8> = y; probe(x)", "u8"),
            ("let x: Wrapping<u8> = y; probe(x)", ""),
            ("let x: <Pool as Token>::Amount = y; probe(x)", ""),
            ("let x: PoolResult<u8> = y; probe(x?)", "u8"),
            ("let x: ForeignResult<u8> = y; probe(x?)", "u8"),
            ("let x: TallyResult = y; probe(x.count)", "u8"),
            ("let x: Self = y; probe(x.total)", "u64"),
        ],
    );
}

#[test]
fn an_expression_has_the_type_of_its_parts() {
    assert_rows(
        |code| probed(&format!("probe({code})")),
        &[
            ("self.pair[0]", "i16"),
            ("self.pair[..][0]", "i16"),
            ("7_u8 + 1", "u8"),
            ("1 + a", "u64"),
            ("unknown * a", "u64"),
            ("unknown + 1", ""),
            ("*b", "i8"),
            ("-*b", "i8"),
            ("a << 1", "u64"),
            ("u8::MAX", "u8"),
            ("i8::MIN", "i8"),
            ("u8::BITS", ""),
            ("Pool::MAX", "i32"),
            ("Self { total }.total", "u64"),
            ("Self::new().total", "u64"),
            ("self.share()?", "u128"),
            ("u16::from(x)", "u16"),
            ("u16::try_from(x)?", "u16"),
            ("one::from(x)", "u8"),
            ("one::try_from(x)", "i8"),
            ("twice()", ""),
            ("Clock::get()?.slot", "u64"),
            ("Pool::get()", "u8"),
            ("b.clone()", "i8"),
            ("self.load()?.total", "u64"),
            ("self.as_ref().total", "u64"),
            ("x.len()", "usize"),
            ("x.lamports()", "u64"),
            ("x.min(a)", "u64"),
            ("self.list.iter().max()?", ""),
            ("a.pow(2)", "u64"),
            ("a.checked_pow(2)?", "u64"),
            ("self.maybe.ok_or(E)?", "u32"),
            ("*self.list.first()?", "u8"),
        ],
    );
}

#[test]
fn a_variable_has_the_type_of_its_nearest_binding() {
    assert_rows(
        probed,
        &[
            ("{ let a = 1_u8; probe(a) }", "u8"),
            ("{ let a = 1_u8; } probe(a)", "u64"),
            ("let (a, _) = pair; probe(a)", ""),
            ("let whole @ Part(a) = *b; probe(a)", ""),
            ("if let Some(x) = self.maybe { probe(x) }", "u32"),
            ("if let Other(x) = self.maybe { probe(x) }", ""),
            ("match self.maybe { Some(x) => probe(x) }", "u32"),
            ("for x in self.list.iter() { probe(*x) }", "u8"),
            ("fn inner() { probe(a) }", ""),
            ("fn inner() { probe(a as u8) }", "u8"),
        ],
    );
}

#[test]
fn logs_errors_lengths_and_inactive_code_are_left_alone() {
    assert_rows(
        probed,
        &[
            ("sol_log_64(probe(a))", ""),
            ("log(probe(a))", ""),
            ("Err(probe(a))", ""),
            ("x.ok_or(probe(a))", ""),
            ("probe(a).ok_or(E)", "u64"),
            ("[probe(a); 2]", "u64"),
            ("[0; probe(a)]", ""),
            ("Pool { total: probe(a) }", "u64"),
            ("Pool { #[cfg(test)] total: probe(a) }", ""),
            ("match x { #[cfg(test)] _ => probe(a) }", ""),
        ],
    );
}
