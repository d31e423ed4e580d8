//! What holds of every mutant of generated code.

use mutanchor_records::{Edit, Fault};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{PROGRAM, faults_of};

/// The mutant parses, has other tokens than the original, and keeps every byte outside its edits.
fn assert_sound(text: &str, fault: &Fault) {
    let mutated = Edit::apply(text, 0..text.len(), &fault.edits).unwrap();
    let parsed =
        syn::parse_file(&mutated).unwrap_or_else(|error| panic!("{error}\n{}", fault.diff));
    assert!(parsed != syn::parse_file(text).unwrap(), "{}", fault.diff);
    let mut edits = Vec::from_iter(&fault.edits);
    edits.sort_by_key(|edit| edit.start);
    let (mut rest, mut done) = (mutated.as_str(), 0);
    for edit in edits {
        rest = rest
            .strip_prefix(&text[done..edit.start])
            .unwrap()
            .strip_prefix(&edit.replacement)
            .unwrap();
        done = edit.end;
    }
    assert_eq!(rest, &text[done..]);
    let conditions = fault.edits.iter().filter_map(|edit| edit.probe.condition());
    conditions.for_each(|condition| {
        assert!(syn::parse_str::<syn::Expr>(condition).is_ok(), "{condition}")
    });
}

fn one_of(choices: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::sample::select(choices).prop_map(String::from)
}

/// Fills a template's `$A` and `$B`.
fn filled(
    templates: &'static [&'static str],
    a: impl Strategy<Value = String>,
    b: impl Strategy<Value = String>,
) -> impl Strategy<Value = String> {
    (one_of(templates), a, b)
        .prop_map(|(template, a, b)| template.replace("$A", &a).replace("$B", &b))
}

fn number() -> BoxedStrategy<String> {
    let leaves = one_of(&[
        "amount",
        "0",
        "1",
        "7_u64",
        "MAX_FEE",
        "book.total",
        "*other",
        "max_age",
        "book.slots[slot as usize]",
    ]);
    let shapes = &[
        "$A + $B",
        "$A - $B",
        "$A * $B",
        "$A / $B",
        "($A) as u64",
        "($A).checked_add($B).unwrap()",
        "($A).safe_mul($B)?",
        "($A).saturating_sub($B)",
        "($A).div_ceil($B)",
        "($A).checked_div($B).ok_or(E::No)?",
        "($A).min(MAX_FEE)",
        "u64::try_from($A)?",
        "($A).try_into().unwrap()",
        "scale($A, /* é */ Some($B))",
        "match $A { 0 => 1, _ => $B }",
    ];
    leaves.prop_recursive(3, 8, 2, move |inner| filled(shapes, inner.clone(), inner)).boxed()
}

fn condition() -> BoxedStrategy<String> {
    let comparisons = filled(
        &["($A) < $B", "$A <= $B", "$A > $B", "$A >= MAX_FEE", "$A == $B", "$A != $B", "true"],
        number(),
        number(),
    );
    comparisons
        .prop_recursive(2, 4, 2, |inner| {
            filled(&["$A && $B", "$A || $B", "!($A)", "($A) && $B"], inner.clone(), inner)
        })
        .boxed()
}

fn statement() -> impl Strategy<Value = String> {
    let shapes = &[
        "require!($A, E::No);",
        "if $A { return err!(E::No); }",
        "if $A { return Ok(()); }",
        "book.total = $B;",
        "book.total -= $B;",
        "let amount = $B;",
        "require_gt!($B, 3);",
        "while $A { step($B)?; }",
        "invoke(&pay($B), &[])?;",
        "let f = |x| $B;",
        "match kind { Kind::A => require!($A, E::No), _ => book.total += $B }",
    ];
    filled(shapes, condition(), number())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(48) })]

    #[test]
    fn each_mutant_of_random_code_parses_differs_and_changes_only_its_spans(body in prop::collection::vec(statement(), 1..4), constraint in condition()) {
        let text = format!(
            "const MAX_FEE: u64 = 9; #[account] struct Book {{ total: u64, slots: [u64; 2] }}
            #[derive(Accounts)] struct S<'info> {{ #[account(mut, constraint = {constraint})] book: Account<'info, Book> }}
            fn f(book: &mut Book, amount: u64, other: &u64, slot: u8) -> Result<()> {{\n{}\nOk(()) }}",
            body.join("\n")
        );
        let faults = faults_of(&text);
        prop_assert!(!faults.is_empty());
        faults.iter().for_each(|fault| assert_sound(&text, fault));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(4) })]

    #[test]
    fn the_way_a_file_is_saved_changes_no_mutant(mark: bool, crlf: bool, tabs: bool, comments in prop::collection::vec(0..80_usize, 0..9)) {
        let mut lines = Vec::from_iter(PROGRAM.lines().map(|line| if tabs { line.replace("    ", "\t") } else { line.into() }));
        for line in comments {
            if lines[line].contains("require") || lines[line].contains("pub ") {
                lines[line].insert_str(0, "/* 名前 é */");
            }
        }
        let text = format!("{}{}", if mark { "\u{feff}" } else { "" }, lines.join(if crlf { "\r\n" } else { "\n" }));
        let (saved, clean) = (faults_of(&text), faults_of(PROGRAM));
        let identities = |faults: &[Fault]| Vec::from_iter(faults.iter().map(|fault| (fault.key.clone(), fault.line)));
        prop_assert_eq!(identities(&saved), identities(&clean));
        for fault in saved {
            assert_sound(&text, &fault);
            let from_column = String::from_iter(lines[fault.line - 1].chars().skip(fault.column - 1));
            prop_assert!(from_column.starts_with(fault.original.lines().next().unwrap()));
        }
    }
}
