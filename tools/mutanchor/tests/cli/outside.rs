//! The mutants of tests and of client code.

use serde_json::Value;

use crate::support::{Project, places, records};

fn mutants(project: &Project, flags: &str) -> Vec<Value> {
    records(&project.pipe("", &format!("mutanchor-locate {flags} | mutanchor-mutate")))
}

/// The fields that do not depend on a hash.
fn described(mutants: &[Value]) -> String {
    let fields = "program subject operator bug_class severity description attack missing_test diff test canary";
    let field = |mutant: &Value, name| format!("{name}: {}\n", mutant[name]);
    let describe = |mutant| String::from_iter(fields.split(' ').map(|name| field(mutant, name)));
    Vec::from_iter(mutants.iter().map(describe)).join("\n")
}

#[test]
fn client_code_and_its_tests_get_words_and_a_canary() {
    let project = Project::with_files(&[
        ("sdk/fee.js", "function fee(a) {\n  a *= rate;\n}\n"),
        ("sdk/fee.test.js", "it('pays', () => {\n  pay();\n  assert(paid);\n});\n"),
        ("sdk/Cargo.toml", "[package]\nname = 'sdk'\nedition = '2021'\n"),
        ("sdk/src/lib.rs", "mod more;\nfn first() {                }\nfn fee() -> Fee { a + b }\n"),
        ("sdk/src/more.rs", "fn other() -> Fee { a < b }\n"),
        ("sdk/src/main.rs", "fn fee() -> Fee { a + b }\n"),
        (
            "sdk/tests/fee.rs",
            "#[test] fn pays() { pay(); let it = new().with_fee(1); assert!(it); }\n",
        ),
    ]);
    let all =
        ["--dirs sdk", "--dirs sdk --subject tests"].map(|flags| mutants(&project, flags)).concat();
    let mut keys = Vec::from_iter(all.iter().map(|mutant| mutant["key"].as_str()));
    keys.sort();
    assert!(keys.windows(2).all(|pair| pair[0] != pair[1]));
    insta::assert_snapshot!(described(&all));
}

#[test]
fn a_comment_in_another_language_is_about_its_line_or_the_next() {
    let ignore = "# mutanchor: ignore -- known";
    let code = format!("a = b + c  {ignore}\n{ignore}\nd = e + f\ng = h + i\n");
    let mut all = mutants(&Project::with_files(&[("sdk/fee.py", &code)]), "--dirs sdk");
    all.retain(|mutant| mutant["ignored"] == "known" && mutant["operator"] == "swap_arithmetic");
    assert_eq!(places(&all), ["fee.py:1 swap_arithmetic", "fee.py:3 swap_arithmetic"]);
}

#[test]
fn the_steps_of_a_rust_test_leave_its_assertions_and_funding() {
    let project = Project::demo("vault");
    project.write(
        "programs/vault/tests/basics.rs",
        r#"fn helper() { not_a_test(); last(); }
        #[test] #[ignore] fn skipped() { step(); last(); }
        mod inner { #[test] fn any_error() -> Result<()> {
            let mut svm = LiteSVM::new().with_sigverify(false).other(1);
            svm.airdrop(&user, 1).unwrap();
            svm.expire_blockhash();
            warp(&mut svm, 9);
            call.accounts[0].is_signer = false;
            for _ in 0..2 { send(&mut svm).expect("it works"); total += 1; }
            send(&mut svm).unwrap_err();
            check_balance(&svm);
            verify(&svm).await?;
            println!("done");
            plain = 3;
            fn local() { not_a_step(); }
            last()?;
            Ok(())
        } }
        #[test] fn exact_error() { warp(&mut svm, 9); pause(); fails(send(), VaultError::Locked); }
        #[test] fn ends_in_a_call() { first(); last() }"#,
    );
    let steps =
        project.pipe("", "mutanchor-locate --subject tests | mutanchor-mutate --file basics.rs");
    assert!(!steps.contains("canary"));
    let shown =
        |step: &Value| format!("{} {} {}", step["test"], step["operator"], step["original"]);
    insta::assert_snapshot!(Vec::from_iter(records(&steps).iter().map(shown)).join("\n"));
}
