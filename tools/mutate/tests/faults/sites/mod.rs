//! The forms of code that each operator takes, and those that it leaves alone.

mod checks;
mod effects;
mod general;
mod numbers;

use mutanchor_mutate::faults;
use mutanchor_records::{Library, Source};
use mutanchor_syntax::Cfg;

use crate::support::{assert_rows, faults_of, load, source_of};

/// Each row fills the template's `$`, and has the new text of each of the operator's mutants, with `-` for none.
#[track_caller]
fn assert_mutants(operator: &str, template: &str, rows: &[(&str, &str)]) {
    let mutants = |part: &str| {
        let mut faults = faults_of(&template.replace('$', part));
        faults.retain(|fault| fault.operator == operator);
        let texts =
            faults.iter().map(|fault| if fault.mutated.is_empty() { "-" } else { &fault.mutated });
        Vec::from_iter(texts).join(" | ")
    };
    assert_rows(mutants, rows);
}

#[test]
fn a_library_is_mutated_only_if_it_is_chosen_and_where_an_instruction_runs_it() {
    let guard = |name| format!("fn {name}() {{ require!({name}, E); }}");
    let mut code = load(&guard("own"));
    for name in ["chosen", "spared"] {
        let text = guard(name) + &guard("unused");
        code.add_library(name, name.into(), Cfg::default(), &|_| Some(Ok(text.clone()))).unwrap();
    }
    let library = |name: &str| Library {
        name: name.into(),
        root: name.into(),
        features: Vec::new(),
        mutated: name == "chosen",
    };
    let guards = |libraries_only| {
        let source = Source {
            libraries: vec![library("chosen"), library("spared")],
            libraries_only,
            ..source_of(&code)
        };
        Vec::from_iter(faults(&source, &code, &[], false).into_iter().map(|fault| fault.original))
    };
    assert_eq!(guards(false), ["require!(chosen, E);", "require!(own, E);"]);
    assert_eq!(guards(true), ["require!(chosen, E);"]);
}
