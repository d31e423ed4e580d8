//! The faults of a program that is one file.

use mutanchor_mutate::faults;
use mutanchor_records::{Area, Fault, Hash, Instruction, Item, Source};
use mutanchor_syntax::{Cfg, Crate};

pub const PROGRAM: &str = include_str!("program.txt");

pub fn load(text: &str) -> Crate {
    Crate::load("lib.rs".into(), Cfg::default(), &|_| Some(Ok(text.into()))).unwrap()
}

/// One instruction runs every function but `unused`, and has every accounts struct.
pub fn source_of(code: &Crate) -> Source {
    let item = |name: &syn::Ident, full_name| Item {
        name: full_name,
        file: "lib.rs".into(),
        line: name.span().start().line,
    };
    let functions = code
        .functions()
        .into_iter()
        .filter(|function| function.name() != "unused")
        .map(|function| item(&function.signature.ident, function.full_name()));
    let structs = mutanchor_syntax::accounts_structs(&code.modules[0].file.syntax);
    let accounts =
        structs.into_iter().map(|accounts| item(&accounts.ident, accounts.ident.to_string()));
    let handler = Item { name: "call".into(), file: "lib.rs".into(), line: 0 };
    let hash = Hash::of_bytes(b"");
    Source {
        id: hash.clone(),
        project: hash,
        program: "pool".into(),
        anchor: "^0.31.1".into(),
        root: "lib.rs".into(),
        features: Vec::new(),
        libraries: Vec::new(),
        libraries_only: false,
        files: Default::default(),
        instructions: vec![Instruction {
            name: "call".into(),
            handler,
            accounts: accounts.collect(),
            helpers: functions.collect(),
        }],
    }
}

pub fn faults_for(anchor: &str, text: &str) -> Vec<Fault> {
    let code = load(text);
    faults(&Source { anchor: anchor.into(), ..source_of(&code) }, &code, &["ensure".into()], true)
}

pub fn faults_of(text: &str) -> Vec<Fault> {
    faults_for("^0.31.1", text)
}

/// Shows every row in which the function's answer to the left is not the right.
#[track_caller]
pub fn assert_rows(answer: impl Fn(&str) -> String, rows: &[(&str, &str)]) {
    let wrong = |(input, expected): &(&str, &str)| {
        let found = answer(input);
        (found != *expected).then(|| format!("{input}\n  gives {found:?}, not {expected:?}\n"))
    };
    let wrong = String::from_iter(rows.iter().filter_map(wrong));
    assert!(wrong.is_empty(), "{wrong}");
}

/// `equivalent`, `masked` or `plain`, for the last security mutant that replaces text starting so.
pub fn label(text: &str, original: &str) -> &'static str {
    let faults = faults_of(text);
    let is_it = |fault: &&Fault| fault.original.starts_with(original) && fault.area != Area::Other;
    match faults.iter().rfind(is_it).map(|fault| (&fault.equivalent, &fault.masked_by)) {
        None => "absent",
        Some((Some(_), _)) => "equivalent",
        Some((_, Some(_))) => "masked",
        _ => "plain",
    }
}

/// Each row fills the template's `$`.
#[track_caller]
pub fn assert_labels(template: &str, original: &str, rows: &[(&str, &str)]) {
    assert_rows(|part| label(&template.replace('$', part), original).into(), rows);
}

pub fn with_accounts(fields: &str, handler: &str) -> String {
    format!(
        "#[account] struct Vault {{ owner: Pubkey }}
        #[derive(Accounts)] struct Use<'info> {{ {fields} }}
        fn handle(ctx: Context<Use>) {{ {handler} }}"
    )
}
