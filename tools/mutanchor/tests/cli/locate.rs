use serde_json::json;

use crate::support::{Project, files_below, records, store};

const MANIFEST: &str = "[package]\nname = 'bank'\nversion = '0.1.0'\nedition = '2021'\n\
    [features]\ndefault = ['fees']\nfees = []\nextra = []\n[dependencies]\nanchor-lang = '1'\n";
const PROGRAM: &str =
    "#[program] mod bank { pub fn pay(ctx: Context<Pay>) -> Result<()> { require!(a > b, E); } }";

fn map(files: &[(&str, &str)]) -> String {
    Project::with_files(&[&[("Cargo.toml", MANIFEST)], files].concat())
        .run("mutanchor init")
        .success()
}

#[test]
fn init_shows_each_instructions_code_and_the_suites() {
    insta::assert_snapshot!(Project::demo("registry").run("mutanchor init").success());
}

#[test]
fn modules_are_found_by_rusts_rules() {
    let root = "#[cfg(feature = \"extra\")] mod absent; #[cfg(test)] mod also_absent;\n\
        mod flat; mod folder; #[cfg(feature = \"fees\")] #[path = \"../other/place.rs\"] mod moved;\n\
        mod inline { pub mod inner; }\n\
        #[program] mod bank { use super::*; pub fn pay(ctx: Context<Pay>) -> Result<()> {\n\
        flat::child::a(); folder::child::b(); moved::child::c(); inline::inner::d() } }";
    insta::assert_snapshot!(map(&[
        ("src/lib.rs", root),
        ("src/flat.rs", "pub mod child;"),
        ("src/flat/child.rs", "pub fn a() {}"),
        ("src/folder/mod.rs", "pub mod child;"),
        ("src/folder/child.rs", "pub fn b() {}"),
        ("other/place.rs", "pub mod child;"),
        ("other/child.rs", "pub fn c() {}"),
        ("src/inline/inner.rs", "pub fn d() {}"),
        ("src/undeclared.rs", "this is never parsed ("),
    ]));
}

#[test]
fn functions_of_one_name_are_told_apart_by_imports_and_types() {
    let root = "mod instructions { pub mod pay; pub mod refund; pub use pay::*; pub use refund::*; }\n\
        use instructions::*; mod math;\n\
        #[program] mod bank { use super::*;\n\
        pub fn pay(ctx: Context<Pay>) -> Result<()> { pay::handler(ctx) }\n\
        #[access_control(math::allowed(&ctx))]\n\
        pub fn refund(ctx: Context<Refund>) -> Result<()> { ctx.accounts.apply() } }";
    let pay = "use crate::math::{fee as charge, Ledger};\n\
        #[derive(Accounts)] pub struct Pay<'info> { #[account(constraint = ledger.is_open())] ledger: Box<Account<'info, Ledger>> }\n\
        impl Pay<'_> { fn apply(&self) { require!(charge() > 0, E); } }\n\
        pub fn handler(ctx: Context<Pay>) -> Result<()> { let accounts = &ctx.accounts; accounts.apply() }";
    let refund = "#[derive(Accounts)] pub struct Refund<'info> { pay: super::Pay<'info> }\n\
        impl Refund<'_> { fn apply(&self) { Self::log() }\n fn log() {} }\n\
        pub fn handler() {}";
    let math = "pub fn fee() {}\npub fn allowed() {}\npub struct Ledger;\nimpl Ledger { fn is_open(&self) {} }\npub fn unused() {}";
    insta::assert_snapshot!(map(&[
        ("src/lib.rs", root),
        ("src/instructions/pay.rs", pay),
        ("src/instructions/refund.rs", refund),
        ("src/math.rs", math)
    ]));
}

#[test]
fn many_modules_that_import_each_other_are_resolved() {
    let module = |n| format!("pub mod m{n} {{ use crate::*; use crate::fee; }} pub use m{n}::*;");
    let root = String::from_iter((0..40).map(module))
        + "mod math { pub fn fee() {} } pub use math::*;\n\
        #[program] mod bank { pub fn pay(ctx: Context<Pay>) { crate::m7::fee() } }";
    assert!(map(&[("src/lib.rs", &root)]).contains("calls     src/lib.rs:1  math::fee"));
}

#[test]
fn the_directory_selects_the_programs() {
    let project = Project::with_files(&[
        ("Cargo.toml", "[workspace]\nmembers = ['programs/*']"),
        ("programs/bank/Cargo.toml", MANIFEST),
        ("programs/bank/src/lib.rs", PROGRAM),
        ("programs/shop/Cargo.toml", &MANIFEST.replace("bank", "shop")),
        ("programs/shop/src/lib.rs", PROGRAM),
    ]);
    let locate = |directory: &str| project.pipe("", &format!("mutanchor-locate {directory}"));
    let programs = |directory| {
        Vec::from_iter(records(&locate(directory)).iter().map(|source| source["program"].clone()))
    };
    assert_eq!(programs("."), ["bank", "shop"]);
    assert_eq!(programs("programs/shop/src"), ["shop"]);
    let first_line = locate(".").lines().next().unwrap().to_owned();
    project.feed("mutanchor-mutate", &first_line).refuses(1, &["0 `source` lines for `shop`"]);
}

#[test]
fn an_idl_that_disagrees_is_reported_and_changes_nothing() {
    let project = Project::demo("vault");
    let without_idl = project.run("mutanchor-locate");
    assert_eq!(without_idl.stderr, "");
    let named = |names: &[&str]| Vec::from_iter(names.iter().map(|name| json!({ "name": name })));
    let instruction = |name, accounts, args| json!({ "name": name, "accounts": named(accounts), "args": named(args) });
    let idl = json!({ "instructions": [
        instruction("setLimit", &["owner", "vault"], &["limit"]),
        instruction("withdraw", &["vault"], &[]),
        instruction("drain", &[], &[]),
    ]});
    project.write("target/idl/vault.json", &idl.to_string());
    let with_idl = project.run("mutanchor-locate");
    for words in [
        "has the instruction `drain`, which the source lacks",
        "lacks the instruction `deposit`",
        "gives `withdraw` 0 arguments, and the source 1",
        "gives `withdraw` the accounts [vault], and the source [owner, vault]",
    ] {
        assert!(with_idl.stderr.contains(words), "{}", with_idl.stderr);
    }
    assert!(!with_idl.stderr.contains("set_limit"), "{}", with_idl.stderr);
    assert_eq!(with_idl.success(), without_idl.success());
}

#[test]
fn secrets_and_ignored_files_stay_out_of_the_public_store() {
    let keypair = json!(Vec::from_iter(100..164)).to_string();
    let private = [
        (".env", "RPC=https://example.com/?key=hunter2"),
        ("notes.txt", "ignored by git"),
        ("wallet.json", &keypair),
    ];
    let project = Project::with_files(
        &[
            &[("Cargo.toml", MANIFEST), ("src/lib.rs", PROGRAM), (".gitignore", "notes.txt")],
            &private[..],
        ]
        .concat(),
    );
    let outside = ("../outside", "reached through a link");
    project.write(outside.0, outside.1);
    std::os::unix::fs::symlink(outside.0, project.root.join("link")).unwrap();
    project.run("mutanchor-locate").success();
    for (name, text) in private.into_iter().chain([outside]) {
        let object = |part: &str| {
            store()
                .join(part)
                .join("objects")
                .join(mutanchor_records::Hash::of_bytes(text.as_bytes()).as_str())
        };
        assert!(object("private").exists() && !object("public").exists(), "{name}");
    }
}

#[test]
fn a_dry_run_lists_mutants_and_writes_nothing() {
    let project = Project::with_files(&[("Cargo.toml", MANIFEST), ("src/lib.rs", PROGRAM)]);
    let before = files_below(&project.root);
    let listed = project.run("mutanchor run --dry-run --skip guard_drop").success();
    assert_eq!(
        listed,
        "src/lib.rs:1  comparison_flip  (pay)  80caffa80f\n  - a > b\n  + a >= b\nMutants: 1. None was built or tested.\n"
    );
    assert_eq!(files_below(&project.root), before);
    assert!(!project.root.join("target").exists());
}

#[test]
fn a_directory_that_is_no_anchor_project_is_refused() {
    let fix = "Give the directory that holds Anchor.toml";
    Project::with_files(&[]).run("mutanchor run").refuses(1, &["no Cargo.toml", fix]);
    Project::with_files(&[]).run("mutanchor run nowhere").refuses(1, &["cannot open nowhere"]);
    let plain = Project::with_files(&[("Cargo.toml", MANIFEST), ("src/lib.rs", "pub fn add() {}")]);
    plain.run("mutanchor run").refuses(1, &["#[program] module", fix]);
}

#[test]
fn a_syntax_error_is_refused_with_its_place() {
    let project = Project::demo("vault");
    project.replace(
        "programs/vault/src/state.rs",
        "let balance = self.balance.checked_add",
        "let = self.balance.checked_add",
    );
    project
        .run("mutanchor run")
        .refuses(1, &["syntax error at programs/vault/src/state.rs:21:13", "cargo check"]);
    project.write("programs/vault/src/state.rs", "fn open() {");
    project.run("mutanchor run").refuses(1, &["state.rs:1:11: an unclosed or unmatched bracket"]);
}

#[test]
fn a_module_without_a_file_or_inside_itself_is_refused() {
    let with_root = |root| {
        Project::with_files(&[("Cargo.toml", MANIFEST), ("src/lib.rs", root)]).run("mutanchor init")
    };
    with_root("\nmod gone;")
        .refuses(1, &["src/lib.rs:2 declares the module `gone`", "Create src/gone.rs"]);
    with_root("#[path = \"lib.rs\"] mod again;").refuses(1, &["a module of itself"]);
}
