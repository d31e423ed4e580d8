//! Each language's edits, against snapshots and properties.

use std::fmt::Write;
use std::ops::Range;

use mutanchor_languages::{LANGUAGES, Language, Parsed};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Extensions and texts.
const SOURCES: [(&str, &str); 5] = [
    ("ts", include_str!("fixtures/ledger.ts.txt")),
    ("js", include_str!("fixtures/cart.js.txt")),
    ("py", include_str!("fixtures/stock.py.txt")),
    ("go", include_str!("fixtures/queue.go.txt")),
    ("rb", include_str!("fixtures/account.rb.txt")),
];
const TESTS: [(&str, &str); 2] = [
    ("ts", include_str!("fixtures/vault.test.ts.txt")),
    ("py", include_str!("fixtures/test_vault.py.txt")),
];

fn language(extension: &str) -> &'static Language {
    Language::of_extension(extension).unwrap()
}

fn parse<'a>(extension: &str, text: &'a str) -> Parsed<'a> {
    let parsed = language(extension).parse(text, extension);
    parsed.unwrap_or_else(|line| panic!("a syntax error on line {line} of:\n{text}"))
}

fn apply(text: &str, span: &Range<usize>, replacement: &str) -> String {
    [&text[..span.start], replacement, &text[span.end..]].concat()
}

fn line(text: &str, span: &Range<usize>) -> usize {
    text[..span.start].matches('\n').count() + 1
}

fn show(text: &str, span: &Range<usize>, replacement: &str) -> String {
    let flat = |code: &str| Vec::from_iter(code.split_whitespace()).join(" ");
    format!("{} => {}", flat(&text[span.clone()]), flat(replacement)).trim_end().into()
}

/// The text of each mutant that one operator makes.
fn mutants(extension: &str, text: &str, operator: &str) -> Vec<String> {
    let changes = parse(extension, text).changes().into_iter().filter(|it| it.operator == operator);
    changes.map(|change| apply(text, &change.span, &change.replacement)).collect()
}

#[test]
fn each_language_makes_its_changes() {
    for (extension, text) in SOURCES {
        let mut listing = String::new();
        for change in parse(extension, text).changes() {
            let (line, operator) = (line(text, &change.span), change.operator);
            let function = change.function.unwrap_or("-".into());
            let edit = show(text, &change.span, &change.replacement);
            writeln!(listing, "{line:2} {function:11} {operator:21} {edit}").unwrap();
        }
        insta::assert_snapshot!(language(extension).name, listing);
    }
}

#[test]
fn each_listed_operator_occurs_in_its_fixture() {
    for (extension, text) in SOURCES {
        let mut made =
            Vec::from_iter(parse(extension, text).changes().iter().map(|it| it.operator));
        let mut listed = language(extension).operators();
        made.sort();
        made.dedup();
        listed.sort();
        assert_eq!(made, listed, "{extension}");
    }
}

#[test]
fn steps_are_removed_from_tests() {
    for (extension, text) in TESTS {
        let mut listing = String::new();
        for removal in parse(extension, text).removals() {
            parse(extension, &apply(text, &removal.span, &removal.replacement));
            let (line, test) = (line(text, &removal.span), removal.test.join(" > "));
            let edit = show(text, &removal.span, &removal.replacement);
            writeln!(listing, "{line:2} [{test}] {} {edit}", removal.operator).unwrap();
        }
        insta::assert_snapshot!(format!("{}_removals", language(extension).name), listing);
    }
}

#[test]
fn javascript_has_the_removals_of_typescript() {
    let (_, text) = TESTS[0];
    assert_eq!(parse("js", text).removals(), parse("ts", text).removals());
}

#[test]
fn code_without_tests_has_no_removals() {
    for (extension, text) in SOURCES {
        assert_eq!(parse(extension, text).removals(), []);
    }
}

#[test]
fn changes_keep_the_number_of_lines() {
    for (extension, text) in SOURCES {
        for change in parse(extension, text).changes() {
            let mutant = apply(text, &change.span, &change.replacement);
            assert_eq!(mutant.lines().count(), text.lines().count(), "{change:?}");
        }
    }
}

#[test]
fn a_replacement_does_not_merge_with_its_neighbours() {
    assert_eq!(mutants("js", "()=>{return[a]}", "null_return"), ["()=>{return null}"]);
    assert_eq!(mutants("py", "a if(b)else c", "flip_conditional"), ["a if not ((b))else c"]);
    assert_eq!(mutants("rb", "a if(b)", "flip_conditional"), ["a if !((b))"]);
    assert_eq!(mutants("js", "x = a+-b", "swap_arithmetic"), ["x = a- -b"]);
    assert_eq!(mutants("go", "var x = a>-b\n", "swap_comparison"), ["var x = a< -b\n"]);
}

#[test]
fn a_shadowed_go_parameter_has_no_known_zero() {
    let plain = "func f(a *T) { g(a) }\n";
    assert_eq!(mutants("go", plain, "replace_arg_with_null"), ["func f(a *T) { g(nil) }\n"]);
    let shadowed = "func f(a *T) { for a := range b { g(a) } }\n";
    assert!(mutants("go", shadowed, "replace_arg_with_null").is_empty());
}

#[test]
fn the_extension_picks_tsx() {
    let text = "const view = <b hidden={true}>1</b>;";
    assert_eq!(mutants("tsx", text, "swap_boolean"), ["const view = <b hidden={false}>1</b>;"]);
    assert!(language("ts").parse(text, "ts").is_err());
}

#[test]
fn a_syntax_error_gives_its_line() {
    for language in &LANGUAGES {
        let parsed = language.parse("a = 1\nb = 2\nc = 3 ) 4\nd = 5\n", language.extensions[0]);
        assert_eq!(parsed.err(), Some(3), "{language:?}");
    }
}

#[test]
fn comments_are_found_but_not_in_strings() {
    for (extension, mark) in [("ts", "//"), ("js", "//"), ("py", "#"), ("go", "//"), ("rb", "#")] {
        let text = format!("\u{feff}a = \"{mark} é\" {mark} one\r\n{mark} two\r\n");
        let comments = parse(extension, &text).comments();
        let found = Vec::from_iter(comments.into_iter().map(|span| &text[span]));
        assert_eq!(found, [format!("{mark} one"), format!("{mark} two")]);
    }
}

#[test]
fn the_canary_follows_what_must_come_first() {
    let cases = [
        ("js", "#!/bin/node\n'use strict'\n", "run()\n"),
        ("ts", "\u{feff}/// <reference types=\"node\" />\r\n", "import a from 'a';\r\n"),
        ("py", "# coding: utf-8\n'Doc.'\nfrom __future__ import annotations\n", "def f(): pass\n"),
        ("py", "# Only a comment.", ""),
        ("py", "", ""),
        ("go", "package a\n\nimport \"b\"\n\nvar c = b.D // end", ""),
        ("rb", "# frozen_string_literal: true\n", "class A; end\n"),
    ];
    for (extension, before, after) in cases {
        let text = format!("{before}{after}");
        let (span, code) = parse(extension, &text).canary();
        assert_eq!(span, before.len()..before.len(), "{text}");
        let edited = apply(&text, &span, &code);
        let comments = parse(extension, &edited).comments();
        assert!(comments.into_iter().all(|span| !edited[span].contains("canary")), "{edited}");
    }
}

#[test]
fn test_files_are_known_by_their_paths() {
    let cases = [
        ("typescript", "a.test.ts src/a.spec.tsx tests/a.ts", "src/latest.ts contests/a.ts"),
        ("javascript", r"src/__tests__/a.js test\a.mjs test.js", "src/attest.js src/spec.js"),
        ("python", "test_a.py a/b_test.py conftest.py tests/a.py", "testing.py test_a/b.py"),
        ("go", "a_test.go testdata/a.go", "test.go latest.go"),
        ("ruby", "a_spec.rb a_test.rb spec/helper.rb", "lib/spec.rb lib/contest.rb"),
    ];
    for (name, tests, others) in cases {
        let language = Language::named(name).unwrap();
        tests.split(' ').for_each(|path| assert!(language.is_test_file(path), "{path}"));
        others.split(' ').for_each(|path| assert!(!language.is_test_file(path), "{path}"));
    }
}

/// An expression that all five languages accept, with and without spaces around its signs.
fn expression() -> impl Strategy<Value = String> {
    let leaves = ["a", "0", "1", "-b", "+1", "\"é\"", "\"\"", "c.d", "e[0]"];
    let leaf = prop::sample::select(leaves.to_vec()).prop_map(String::from);
    leaf.prop_recursive(3, 12, 2, |inner| {
        let sign = prop::sample::select(vec!["+", "-", "*", "/", "<", ">", "<=", "==", "!="]);
        let gap = prop::sample::select(vec!["", " "]);
        prop_oneof![
            3 => (inner.clone(), sign, gap, inner.clone())
                .prop_map(|(left, sign, gap, right)| format!("({left}{gap}{sign}{gap}{right})")),
            1 => (inner.clone(), inner).prop_map(|(one, two)| format!("f({one},\n{two})")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(24) })]

    #[test]
    fn each_change_to_random_code_parses_and_differs(a in expression(), b in expression(), c in expression()) {
        let braces = format!("{{\nif ({a}) {{\nreturn {b}\n}}\ng({c})\nreturn {a}\n}}\n");
        let texts = [
            ("ts", format!("function h(a: number) {braces}")),
            ("js", format!("function h(a) {braces}")),
            ("go", format!("package p\nfunc h(a int) int {braces}")),
            ("py", format!("def h(a):\n\tif {a}:\n\t\treturn {b}\n\tg({c}); return {a}\n")),
            ("rb", format!("def h(a)\n  return {b} if {a}\n  g({c})\n  {a}\nend\n")),
        ];
        for (extension, text) in texts {
            // Some of them, such as `a--b`, are not valid in every language.
            let Ok(parsed) = language(extension).parse(&text, extension) else { continue };
            let changes = parsed.changes();
            prop_assert!(changes.is_sorted_by_key(|change| change.span.start));
            for change in changes {
                let mutant = apply(&text, &change.span, &change.replacement);
                prop_assert_ne!(&mutant, &text);
                parse(extension, &mutant);
            }
        }
    }

    #[test]
    fn the_way_a_file_is_saved_changes_no_mutant(source in 0..SOURCES.len(), mark: bool, crlf: bool, tabs: bool) {
        let (extension, plain) = SOURCES[source];
        let mut text = format!("{}{plain}", if mark { "\u{feff}" } else { "" });
        if crlf {
            text = text.replace('\n', "\r\n");
        }
        if tabs {
            text = text.replace("    ", "\t");
        }
        let places = |text: &str| {
            let changes = parse(extension, text).changes();
            Vec::from_iter(changes.iter().map(|change| (change.operator, line(text, &change.span))))
        };
        prop_assert_eq!(places(&text), places(plain));
        for change in parse(extension, &text).changes() {
            let mutant = apply(&text, &change.span, &change.replacement);
            prop_assert_ne!(&mutant, &text);
            parse(extension, &mutant);
        }
    }
}

#[test]
fn an_unclosed_heredoc_word_is_a_syntax_error() {
    let text = format!("a = 1\nb(<<`TEXT)\n{}", "words\n".repeat(50));
    assert_eq!(Language::named("ruby").unwrap().parse(&text, "rb").err(), Some(2));
}

#[test]
fn nesting_past_the_limit_is_refused_with_its_line() {
    let refusal = |terms| {
        language("js").parse(&format!("\nx = {}", vec!["a"; terms].join(" + ")), "js").err()
    };
    assert_eq!([990, 100_000].map(refusal), [None, Some(2)]);
}
