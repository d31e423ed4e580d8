//! Source code, its comments, and diffs of it.

use std::fs;

use camino::Utf8Path;
use mutanchor_languages::LANGUAGES;
use mutanchor_mutate::{MutateArgs, Set, mutate};
use mutanchor_records::{Edit, Fault, Hash, Project, Source, StoreArgs, Subject, Tree, Visibility};
use mutanchor_syntax::SourceFile;

const RUST_FILE: &str = "src/lib.rs";

/// The mutants of a project that is one file: a program, unless it has a language.
fn faults(
    path: &str,
    text: &str,
    language: Option<(&str, Subject)>,
    diff: Option<&[u8]>,
) -> Vec<Fault> {
    let directory = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(directory.path()).unwrap();
    let store = StoreArgs { cache: Some(root.into()), cache_limit: 1.0 }.open("").unwrap();
    let mut tree = Tree::default();
    tree.write(&store, path.into(), text).unwrap();
    let subject = language.map_or(Subject::Program, |(_, subject)| subject);
    let project = Project::plain(tree.save(&store).unwrap(), subject, Default::default());
    let project: Hash = store.put_json(&project, Visibility::Public).unwrap();
    let files = language.iter().map(|(name, _)| (path.into(), name.to_string())).collect();
    let source = Source {
        root: path.into(),
        libraries_only: false,
        ..Source::of_files(project, subject, files, Vec::new())
    };
    let in_diff = diff.map(|diff| {
        fs::write(root.join("diff"), diff).unwrap();
        root.join("diff")
    });
    let args = MutateArgs { set: Set::All, in_diff, ..MutateArgs::default() };
    let mutants = mutate(&[source], &args, &store).into_iter().flat_map(|batch| batch.records);
    mutants.map(|mutant| mutant.fault).collect()
}

fn mutated(text: &str, fault: &Fault) -> String {
    Edit::apply(text, 0..text.len(), &fault.edits).expect("the edits fit")
}

pub fn program(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    if SourceFile::parse(RUST_FILE.into(), text.into()).is_ok() {
        for fault in faults(RUST_FILE, text, None, None) {
            assert_ne!(mutated(text, &fault), text, "{}", fault.operator);
        }
    }
}

/// The input's length chooses the language and the subject, so that any source file is a seed.
pub fn client(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let language = &LANGUAGES[bytes.len() % LANGUAGES.len()];
    let subject = [Subject::Program, Subject::Tests][bytes.len() % 2];
    let path = format!("code.{}", language.extensions[0]);
    for fault in faults(&path, text, Some((language.name, subject)), None) {
        assert_ne!(mutated(text, &fault), text, "{}", fault.operator);
    }
}

pub fn diff(bytes: &[u8]) {
    let found = faults(RUST_FILE, "fn f() {\n    a + b\n}\n", None, Some(bytes));
    assert!(found.len() <= 1);
}
