//! Comments and settings that suppress mutants.

use crate::support::{Project, lines, places, records};

const WITHDRAW: &str = "programs/vault/src/instructions/withdraw.rs";
const GUARD: &str = "require!(amount <= self.vault.limit, VaultError::OverLimit);";
const IGNORE: &str = "// mutanchor: ignore -- known";

/// The operators of the ignored mutants, after an edit in which `@` is the old text and `<>` a comment.
fn ignored_after(old: &str, new: &str) -> Vec<String> {
    let project = Project::demo("vault");
    project.replace(WITHDRAW, old, &new.replace('@', old).replace("<>", IGNORE));
    let mut mutants = project.mutants();
    mutants.retain(|mutant| mutant["ignored"] == "known");
    mutants.iter().map(|mutant| mutant["operator"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_comment_is_about_its_line_or_what_follows_it() {
    assert_eq!(ignored_after(GUARD, "@ <>"), ["guard_drop", "comparison_flip"]);
    assert_eq!(
        ignored_after(GUARD, "<>\r\n// More words.\r\n@"),
        ["guard_drop", "comparison_flip"]
    );
    assert_eq!(
        ignored_after(GUARD, "@ /* mutanchor: ignore comparison_flip -- known */"),
        ["comparison_flip"]
    );
    assert_eq!(
        ignored_after(GUARD, "// mutanchor: ignore [guard_drop, mut_drop] -- known\n@"),
        ["guard_drop"]
    );
    assert_eq!(ignored_after("has_one = owner,", "<>\n@"), ["authority_check_drop"]);
    assert_eq!(ignored_after("has_one = owner,", "@ <>"), ["authority_check_drop"]);
}

#[test]
fn a_comment_on_a_field_or_an_item_is_about_all_of_it() {
    let field = ignored_after("#[account(\n", "<>\n@");
    assert_eq!(field, ["mut_drop", "authority_check_drop", "pda_check_drop"]);
    for placed in ["<>\n@", "/<>\n@", "@ <>"] {
        assert_eq!(ignored_after("pub vault: Account<'info, Vault>,", placed), field, "{placed}");
    }
    assert_eq!(ignored_after("impl Withdraw<'_> {", "<>\n@").len(), 6);
    assert_eq!(ignored_after("impl Withdraw<'_> {", "@ <>").len(), 6);

    let project = Project::demo("vault");
    project.replace(
        "programs/vault/src/instructions.rs",
        "pub mod withdraw;",
        &format!("{IGNORE}\npub mod withdraw;"),
    );
    assert!(
        project
            .mutants()
            .iter()
            .all(|mutant| mutant["ignored"].is_string() == (mutant["file"] == WITHDRAW))
    );
}

#[test]
fn a_comment_before_a_method_a_statement_or_an_arm_ends_where_that_does() {
    for code in [
        "impl A {\n<>\nfn a() {$} fn b() {$} }",
        "trait A {\n<>\nfn a() {$} fn b() {$} }",
        "fn a() {\n<>\nif b {$}require!(c, E); }",
        "fn a() { match b {\n<>\n1 => {$} _ => {$} } }",
        "fn a() { *b = c; require!(\nd, E); <>\n$ }",
    ] {
        let code = code.replace('$', "\nrequire!(e, E);\n") + "\n@";
        assert_eq!(ignored_after("impl Withdraw<'_> {", &code), ["guard_drop"], "{code}");
    }
    let in_file = places(&Project::demo("vault").select("--file withdraw.rs"));
    let first = "use anchor_lang::prelude::*;";
    assert_eq!(ignored_after(first, "//! mutanchor: ignore -- known\n@").len(), in_file.len());
}

#[test]
fn a_string_or_a_path_is_no_suppression() {
    assert!(ignored_after(GUARD, "// mutanchor::run\n@").is_empty());
    assert!(ignored_after(GUARD, "// See mutanchor: ignore -- known\n@").is_empty());
    assert!(ignored_after(GUARD, "msg!(\"<>\"); @").is_empty());
}

#[test]
fn a_setting_suppresses_what_fits_all_its_keys() {
    let project = Project::demo("vault");
    let setting = "[[ignore]]\nreason = 'known'\nfiles = ['instructions/']\ninstructions = ['close', 'set_limit']\ncode = 'has_one=owner'";
    project.write("mutanchor.toml", setting);
    let mut mutants = project.mutants();
    mutants.retain(|mutant| mutant["ignored"] == "known");
    assert_eq!(
        places(&mutants),
        ["close.rs:12 authority_check_drop", "set_limit.rs:8 authority_check_drop"]
    );
}

#[test]
fn a_suppression_that_matches_nothing_is_reported_and_a_wrong_one_refused() {
    let run = |comment: &str, settings: &str| {
        let project = Project::demo("vault");
        project.replace(WITHDRAW, GUARD, &format!("{GUARD} {comment}"));
        project.write("mutanchor.toml", settings);
        project.run("mutanchor run --dry-run --operator mut_drop")
    };
    assert_eq!(run("// mutanchor: ignore swap_comparison -- not selected", "").stderr, "");
    let stale = run(
        "// mutanchor: ignore cpi_drop -- gone",
        "[[ignore]]\nreason = 'gone'\nfiles = ['old.rs']",
    )
    .stderr;
    assert!(
        stale.contains("withdraw.rs:24 matches no mutant")
            && stale.contains("number 1 of mutanchor.toml matches no"),
        "{stale}"
    );
    for wrong in ["ignore", "ignore --", "skip -- known"] {
        run(&format!("// mutanchor: {wrong}"), "").refuses(1, &["withdraw.rs:24", "-- reason"]);
    }
    run("// mutanchor: ignore gaurd_drop -- typo", "")
        .refuses(1, &["withdraw.rs:24", "`guard_drop`"]);
    run("", "[[ignore]]\nreason = 'all'").refuses(1, &["would suppress every mutant"]);
    run("", "[[ignore]]\nfiles = ['*.rs']").refuses(1, &["reason"]);
}

#[test]
fn an_ignored_mutant_is_not_built_and_stays_in_the_report() {
    let project = Project::demo("vault");
    project.replace(WITHDRAW, GUARD, &format!("{GUARD} {IGNORE}"));
    let mutants = lines(&project.select("--file withdraw.rs --operator guard_drop")[1..]);
    let verdicts = project.pipe(&mutants, "mutanchor-build --toolchain stock | mutanchor-exec");
    assert_eq!(records(&verdicts)[0]["verdict"], "ignored");
    let report =
        project.pipe(&verdicts, "mutanchor-score --max-survivors 0 --partial | mutanchor-render");
    assert!(
        report.contains(&format!("\nIGNORED {WITHDRAW}:24")) && report.contains("\n  known\n"),
        "{report}"
    );
}
