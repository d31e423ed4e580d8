//! The faults of code outside a program: client code, and tests.

mod rust_tests;

use std::ops::Range;

use mutanchor_languages::{CANARY_WORDS, Change, Language, MOST_LEVELS, Removal};
use mutanchor_records::{Edit, Fault, Hash, Keys, Source, Subject};
use mutanchor_sandbox::progress;
use mutanchor_syntax::{Crate, TextFile, range};
use rayon::prelude::*;

use crate::candidate::{Explanation, quote};
use crate::fault::identity;
use crate::{Loaded, OPERATORS, Operator};

/// In the order of their files.
pub fn faults(Loaded { source, project, crates, texts, .. }: &Loaded) -> Vec<Fault> {
    let (source, subject) = (*source, project.subject);
    let mut faults: Vec<_> = texts
        .par_iter()
        .flat_map(|(file, language)| in_text(source, subject, file, language))
        .collect();
    for (library, code) in source.libraries.iter().zip(crates) {
        let own = match subject {
            Subject::Program => in_client_crate(source, &library.name, code),
            Subject::Tests => in_test_crate(source, code, project.programs.is_empty()),
        };
        faults.extend(own.into_iter().filter(|fault| source.files.contains_key(&fault.file)));
    }
    faults.sort_by(|one, other| one.file.cmp(&other.file));
    faults
}

fn in_client_crate(source: &Source, name: &str, code: &Crate) -> Vec<Fault> {
    let alarm = format!(" if true {{ panic!({CANARY_WORDS:?}) }}");
    let whole = Source { libraries_only: false, ..source.clone() };
    let functions =
        Vec::from_iter(code.functions().into_iter().map(|one| (&one.module.file, range(one.body))));
    let complete = |fault: Fault| {
        let mut around = functions
            .iter()
            .filter(|(file, body)| file.path == fault.file && body.contains(&fault.edits[0].start));
        let canary =
            around.next().map(|(file, body)| file.edit(body.start + 1..body.start + 1, &alarm));
        // Two crates may have the same function.
        Fault { canary, key: Hash::of(&(name, &fault.key)), ..fault }
    };
    crate::faults(&whole, code, &[], true).into_iter().map(complete).collect()
}

/// With a switch, a trace tells whether a step runs, and no canary is needed.
fn in_test_crate(source: &Source, code: &Crate, needs_canary: bool) -> Vec<Fault> {
    let (mut keys, mut faults) = (Keys::default(), Vec::new());
    for function in code.functions() {
        let mut planter = Planter { source, file: &function.module.file, keys: &mut keys };
        faults.extend(rust_tests::removals(&function).into_iter().map(|removal| {
            let fault = planter.removal(removal);
            Fault { canary: fault.canary.filter(|_| needs_canary), ..fault }
        }));
    }
    faults
}

fn in_text(
    source: &Source,
    subject: Subject,
    file: &TextFile,
    language: &'static Language,
) -> Vec<Fault> {
    let parsed = match language.parse(&file.text, file.path.extension().unwrap_or_default()) {
        Ok(parsed) => parsed,
        // The grammar may be behind the language, so this need not be the user's mistake.
        Err(line) => {
            progress::say(&format!(
                "warning: {}:{line} does not parse as {} within {MOST_LEVELS} levels, so the file has no mutants",
                file.path, language.name
            ));
            return Vec::new();
        }
    };
    let mut planter = Planter { source, file, keys: &mut Keys::default() };
    if !subject.is_program() {
        return parsed.removals().into_iter().map(|removal| planter.removal(removal)).collect();
    }
    let (span, canary) = parsed.canary();
    let canary = file.edit(span, canary);
    parsed.changes().into_iter().map(|change| planter.change(change, &canary)).collect()
}

struct Planter<'a> {
    source: &'a Source,
    file: &'a TextFile,
    keys: &'a mut Keys,
}

impl Planter<'_> {
    fn plant(
        &mut self,
        id: &str,
        place: &str,
        span: Range<usize>,
        replacement: String,
    ) -> (Operator, Fault) {
        let operator = OPERATORS
            .into_iter()
            .find(|operator| operator.id == id)
            .expect("the queries name only these");
        let (file, program, edit) =
            (self.file, &self.source.program, self.file.edit(span, replacement));
        let key =
            self.keys.next(identity(id, program, &format!("{} {place}", file.path), file, &edit));
        let fault = Fault {
            operator: id.into(),
            bug_class: operator.bug_class.into(),
            severity: operator.severity,
            program: program.clone(),
            diff: file.diff(&[&edit]).expect("an operator's edit fits its file"),
            ..file.fault(vec![edit], key, self.source.project.clone())
        };
        (operator, fault)
    }

    fn change(
        &mut self,
        Change { operator, span, replacement, function }: Change,
        canary: &Edit,
    ) -> Fault {
        let (operator, fault) =
            self.plant(operator, function.as_deref().unwrap_or_default(), span, replacement);
        let place = quote(function.as_deref().or(self.file.path.file_name()).unwrap_or_default());
        let description = match fault.original.trim() {
            "" => format!("{} is added.", quote(&fault.mutated)),
            original => format!("{} becomes {}.", quote(original), quote(&fault.mutated)),
        };
        let Explanation { description, attack, missing_test } =
            Explanation::general(operator, description, &format!("runs {place}"), &place);
        Fault { description, attack, missing_test, canary: Some(canary.clone()), ..fault }
    }

    fn removal(&mut self, Removal { operator, span, replacement, test, canary }: Removal) -> Fault {
        let canary = (!canary.is_empty()).then(|| self.file.edit(span.clone(), canary));
        let (_, fault) = self.plant(operator, &test.join(" "), span, replacement);
        let name = quote(test.last().map_or("", String::as_str));
        Fault {
            subject: Subject::Tests,
            description: format!("{} is removed.", quote(&fault.original)),
            attack: format!("{name} passes without this step, so it may not test what it claims."),
            missing_test: "Have it expect the exact error or result that the step leads to. If nothing needs the step, remove it.".into(),
            test,
            canary,
            ..fault
        }
    }
}
