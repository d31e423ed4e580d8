//! What the operators make of a program that has a site for each.

use std::collections::HashSet;

use mutanchor_mutate::{OPERATORS, Set};
use mutanchor_records::Edit;

use crate::support::{PROGRAM, faults_for, faults_of};

#[test]
fn each_operator_makes_its_mutants() {
    let faults = faults_of(PROGRAM);
    for operator in OPERATORS.into_iter().filter(|operator| operator.set != Set::Tests) {
        let mut listing = String::new();
        for fault in faults.iter().filter(|fault| fault.operator == operator.id) {
            assert_eq!((&*fault.bug_class, fault.area), (operator.bug_class, operator.area));
            listing += &format!("{}:{} {}\n", fault.line, fault.column, fault.description);
            for edit in &fault.edits {
                listing += &format!(
                    "  {:?} -> {:?} {:?}\n",
                    &PROGRAM[edit.range()],
                    edit.replacement,
                    edit.probe
                );
            }
            listing += &format!("  {}\n  {}\n", fault.attack, fault.missing_test);
            listing.extend(
                fault
                    .masked_by
                    .iter()
                    .chain(&fault.equivalent)
                    .map(|reason| format!("  ({reason})\n")),
            );
        }
        assert!(!listing.is_empty(), "{}", operator.id);
        insta::assert_snapshot!(operator.id, listing);
    }
}

#[test]
fn zeroing_is_left_alone_where_anchor_ignores_it() {
    let unzeroed = |anchor| {
        let faults = faults_for(anchor, PROGRAM).into_iter();
        faults
            .filter(|fault| fault.original == "true" && fault.operator == "realloc_check_drop")
            .count()
    };
    assert_eq!([unzeroed("=0.30.1"), unzeroed("^0.32.1"), unzeroed("^1")], [2, 1, 1]);
}

#[test]
fn each_diff_applies_with_the_result_of_its_edits() {
    let one_line = "\u{feff}fn f() { require!(a, E); }";
    for text in [PROGRAM, &PROGRAM.replace('\n', "\r\n"), one_line] {
        for fault in faults_of(text) {
            let patch = diffy::Patch::from_str(&fault.diff).unwrap();
            assert!(patch.hunks()[0].old_range().range().contains(&fault.line), "{}", fault.diff);
            assert_eq!(
                diffy::apply(text, &patch).ok(),
                Edit::apply(text, 0..text.len(), &fault.edits)
            );
        }
    }
}

#[test]
fn no_two_mutants_make_the_same_program() {
    let (faults, mut programs) = (faults_of(PROGRAM), HashSet::new());
    for fault in &faults {
        assert!(
            programs.insert(Edit::apply(PROGRAM, 0..PROGRAM.len(), &fault.edits)),
            "{}",
            fault.diff
        );
    }
    assert_eq!(HashSet::<_>::from_iter(faults.iter().map(|fault| &fault.key)).len(), faults.len());
}

#[test]
fn mutants_come_in_source_order_and_then_in_that_of_the_table() {
    let rank = |id: &str| OPERATORS.iter().position(|operator| operator.id == id);
    let faults = faults_of(PROGRAM);
    assert!(faults.is_sorted_by_key(|fault| (fault.edits[0].start, rank(&fault.operator))));
}

#[test]
fn long_code_is_cut_short_in_a_sentence() {
    let is_cut = |length| {
        let guard = format!("fn f() {{ require!({}, E); }}", "a".repeat(length));
        faults_of(&guard)[0].description.contains("a...`")
    };
    assert_eq!([120, 121].map(is_cut), [false, true]);
}
