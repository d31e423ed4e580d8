//! What a TypeScript or JavaScript file uses, itself or through the files that it imports.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::relative;
use regex::Regex;

use crate::outside::module_files;
use crate::snapshot::{Snapshot, is_javascript};

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']"#)
        .expect("the pattern is fixed")
});

/// Something that shows in a file's text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Cluster,
    Idl,
    Random,
}

const SIGNS: [(Sign, &[&str]); 3] = [
    (
        Sign::Cluster,
        &["Provider.env(", "Provider.local(", ".workspace", "new Connection(", "createSolanaRpc("],
    ),
    (Sign::Idl, &["target/idl", "target/types", ".workspace"]),
    (Sign::Random, &["Math.random(", "fast-check"]),
];

/// A file, with all that it imports.
pub struct TestFile {
    pub path: Utf8PathBuf,
    pub imports: Vec<Utf8PathBuf>,
    pub packages: BTreeSet<String>,
    pub signs: BTreeSet<Sign>,
}

/// One file alone. It names others by their place among all.
struct Module<'a> {
    imports: Vec<usize>,
    packages: Vec<&'a str>,
    signs: Vec<Sign>,
}

/// Reads each file once, since many tests share one large client.
pub fn follow(tests: &[&Utf8Path], snapshot: &Snapshot) -> Vec<TestFile> {
    let files = Vec::from_iter(snapshot.texts.iter().filter(|(path, _)| is_javascript(path)));
    let places: HashMap<&str, usize> =
        files.iter().map(|(path, _)| path.as_str()).zip(0..).collect();
    let read = |place: usize| {
        let (path, text) = files[place];
        let named = IMPORT.captures_iter(text).filter_map(|import| Some(import.get(1)?.as_str()));
        let (own, packages): (Vec<_>, _) = named.partition(|name| name.starts_with('.'));
        let resolve = |name| {
            let named = relative(&snapshot.root.join(path.with_file_name(name)), snapshot.root);
            module_files(&named).find_map(|file| places.get(file.as_str()).copied())
        };
        let signs = SIGNS.iter().filter(|(_, words)| words.iter().any(|word| text.contains(word)));
        Module {
            imports: own.into_iter().filter_map(resolve).collect(),
            packages,
            signs: signs.map(|(sign, _)| *sign).collect(),
        }
    };
    let mut modules = HashMap::new();
    let with_imports = |path: &&Utf8Path| {
        let (mut packages, mut signs) = (BTreeSet::<&str>::new(), BTreeSet::new());
        let (mut seen, mut pending) = (HashSet::new(), vec![places[path.as_str()]]);
        while let Some(place) = pending.pop() {
            let module = modules.entry(place).or_insert_with(|| read(place));
            packages.extend(&module.packages);
            signs.extend(&module.signs);
            pending.extend(module.imports.iter().filter(|import| seen.insert(**import)));
        }
        TestFile {
            path: path.to_path_buf(),
            imports: seen.into_iter().map(|place| files[place].0.clone()).collect(),
            packages: packages.into_iter().map(String::from).collect(),
            signs,
        }
    };
    tests.iter().map(with_imports).collect()
}

impl TestFile {
    pub fn has_vm(&self) -> bool {
        self.packages.iter().any(|name| name.contains("litesvm") || name.contains("bankrun"))
    }
}
