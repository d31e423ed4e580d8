//! The table of languages.

use std::fmt;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use tree_sitter::Query;

use crate::{CHANGES, Parsed};

/// A language that can be mutated.
pub struct Language {
    /// Its name, in lower case.
    pub name: &'static str,
    /// The extensions of its files, without the dot.
    pub extensions: &'static [&'static str],
    grammar: Grammar,
    /// An extension that needs a grammar of its own.
    dialect: Option<(&'static str, Grammar)>,
    query: &'static str,
    /// Matches the path of a test file.
    tests: (&'static str, OnceLock<Regex>),
    /// The characters that a line break may always precede.
    pub(crate) breaks_before: &'static str,
    /// Top-level code that fails when the file is loaded.
    pub(crate) canary: &'static str,
    /// A statement that shows that it ran, even if the test catches errors.
    pub(crate) alarm: &'static str,
    /// Matches what its compiler prints of code that it refuses.
    rejection: Option<&'static str>,
    /// Matches text on which its grammar would abort the process.
    fatal: Option<LazyLock<Regex>>,
}

/// A grammar, and the query compiled for it. Compiling is slow, so it waits for the first use.
struct Grammar(fn() -> tree_sitter::Language, OnceLock<Query>);

const fn grammar(load: fn() -> tree_sitter::Language) -> Grammar {
    Grammar(load, OnceLock::new())
}

const SCRIPT_TESTS: &str =
    r"(^|/)(__tests__|__mocks__|tests?|spec)/|(^|[/._-])test\.\w+$|\.spec\.\w+$";

// TypeScript would take what follows a bare `throw` for unreachable, and stop narrowing its types.
const SCRIPT_CANARY: &str = r#"if (1) throw new Error("mutanchor canary");"#;

const SCRIPT_ALARM: &str = r#"process._rawDebug("mutanchor canary");"#;
/// `tsc` checks JavaScript too.
const TYPE_ERROR: &str = r"\bTSError\b|error.{0,16} TS\d{4}|Transform failed";
/// Ruby's scanner keeps the length of a heredoc's word in one byte, which an unclosed quote overflows.
const LONG_HEREDOC: &str = r#"[^"'`]<<[-~]?("[^"]{256}|'[^']{256}|`[^`]{256}|(?-u:\w){256})"#;

/// What a canary prints, if it does not end the test.
pub const CANARY_WORDS: &str = "mutanchor canary";

/// Every language.
pub static LANGUAGES: [Language; 5] = [
    Language {
        name: "typescript",
        extensions: &["ts", "tsx", "mts", "cts"],
        grammar: grammar(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        dialect: Some(("tsx", grammar(|| tree_sitter_typescript::LANGUAGE_TSX.into()))),
        query: concat!(
            include_str!("../queries/typescript.scm"),
            include_str!("../queries/javascript.scm")
        ),
        tests: (SCRIPT_TESTS, OnceLock::new()),
        breaks_before: ";,.)]}",
        canary: SCRIPT_CANARY,
        alarm: SCRIPT_ALARM,
        rejection: Some(TYPE_ERROR),
        fatal: None,
    },
    Language {
        name: "javascript",
        extensions: &["js", "jsx", "mjs", "cjs"],
        grammar: grammar(|| tree_sitter_javascript::LANGUAGE.into()),
        dialect: None,
        query: include_str!("../queries/javascript.scm"),
        tests: (SCRIPT_TESTS, OnceLock::new()),
        breaks_before: ";,.)]}",
        canary: SCRIPT_CANARY,
        alarm: SCRIPT_ALARM,
        rejection: Some(TYPE_ERROR),
        fatal: None,
    },
    Language {
        name: "python",
        extensions: &["py"],
        grammar: grammar(|| tree_sitter_python::LANGUAGE.into()),
        dialect: None,
        query: include_str!("../queries/python.scm"),
        tests: (r"(^|/)(tests?/|(test_[^/]*|[^/]*_test|tests?|conftest)\.py$)", OnceLock::new()),
        breaks_before: "#)]}",
        canary: r#"raise RuntimeError("mutanchor canary")"#,
        alarm: r#"__import__("os")._exit(1)"#,
        rejection: None,
        fatal: None,
    },
    Language {
        name: "go",
        extensions: &["go"],
        grammar: grammar(|| tree_sitter_go::LANGUAGE.into()),
        dialect: None,
        query: include_str!("../queries/go.scm"),
        tests: (r"(^|/)(testdata|tests?)/|_test\.go$", OnceLock::new()),
        breaks_before: "",
        canary: r#"func init() { panic("mutanchor canary") }"#,
        alarm: "",
        rejection: Some(r"\[(build|setup) failed\]|(?m)^\S+\.go:\d+:\d+: "),
        fatal: None,
    },
    Language {
        name: "ruby",
        extensions: &["rb"],
        grammar: grammar(|| tree_sitter_ruby::LANGUAGE.into()),
        dialect: None,
        query: include_str!("../queries/ruby.scm"),
        tests: (r"(^|/)((tests?|spec)/|test_[^/]*\.rb$)|_(spec|test)\.rb$", OnceLock::new()),
        breaks_before: "#",
        canary: r#"raise "mutanchor canary""#,
        alarm: "",
        rejection: None,
        fatal: Some(LazyLock::new(|| Regex::new(LONG_HEREDOC).expect("the pattern is valid"))),
    },
];

impl Language {
    /// The language with this name.
    pub fn named(name: &str) -> Option<&'static Language> {
        LANGUAGES.iter().find(|language| language.name == name)
    }

    /// The language of the files with this extension, given without the dot.
    pub fn of_extension(extension: &str) -> Option<&'static Language> {
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    /// Whether the language's conventions make this a test file.
    ///
    /// Directories such as `tests/` count, so give the path from the project's root.
    pub fn is_test_file(&self, path: &str) -> bool {
        let (pattern, compiled) = &self.tests;
        let tests = compiled.get_or_init(|| Regex::new(pattern).expect("the pattern is valid"));
        tests.is_match(&path.replace('\\', "/"))
    }

    /// Whether a command's output shows that the code did not compile, so that no test has run.
    pub fn is_rejection(&self, output: &str) -> bool {
        let pattern =
            self.rejection.map(|pattern| Regex::new(pattern).expect("the pattern is valid"));
        pattern.is_some_and(|pattern| pattern.is_match(output))
    }

    /// Whether [`Parsed::removals`] knows its tests.
    pub fn has_removals(&self) -> bool {
        !self.alarm.is_empty()
    }

    /// The ids of the operators that [`Parsed::changes`] applies to it.
    pub fn operators(&self) -> Vec<&'static str> {
        CHANGES.into_iter().filter(|id| self.query.contains(&format!("@{id}"))).collect()
    }

    /// Parses a file, or gives the line of its first syntax error or of too deep a nesting, from 1.
    ///
    /// `extension` tells TSX from TypeScript.
    pub fn parse<'a>(&'static self, text: &'a str, extension: &str) -> Result<Parsed<'a>, usize> {
        if let Some(found) = self.fatal.as_ref().and_then(|fatal| fatal.find(text)) {
            return Err(text[..found.start()].matches('\n').count() + 1);
        }
        let Grammar(load, query) = match &self.dialect {
            Some((own, grammar)) if *own == extension => grammar,
            _ => &self.grammar,
        };
        let query = query.get_or_init(|| {
            Query::new(&load(), self.query)
                .unwrap_or_else(|error| panic!("the {} query is invalid: {error}", self.name))
        });
        Parsed::new(self, load(), query, text)
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name)
    }
}
