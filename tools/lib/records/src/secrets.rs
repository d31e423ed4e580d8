//! Keeps keys and tokens out of what is printed, reported or shared.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::env;
use std::sync::{LazyLock, RwLock};

use camino::Utf8Path;
use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

use crate::{Store, Tree};

const REDACTED: &str = "[redacted]";
/// A shorter value would be found in ordinary text.
const SHORTEST: usize = 8;
/// From this length, a word of letters and digits is taken for a token, whatever its variable is named.
const MIN_TOKEN_LENGTH: usize = 16;
/// As in `.env.example`, whose values are placeholders.
const TEMPLATE_NAME_PARTS: [&str; 4] = ["dist", "example", "sample", "template"];
/// A variable holds a secret if its name contains one of these, in any case.
const SECRET_NAME_PARTS: [&str; 7] =
    ["CREDENTIAL", "KEY", "MNEMONIC", "PASSW", "PHRASE", "SECRET", "TOKEN"];
/// Or if its last word is one of these, which are also parts of other words.
const SECRET_NAME_SUFFIXES: [&str; 8] =
    ["AUTH", "COOKIE", "DSN", "JWT", "PASS", "PAT", "PK", "WEBHOOK"];

/// What is a secret by its form alone.
const FORMS: [&str; 8] = [
    // A keypair, as numbers and in base 58.
    r"\[\s*(?:\d{1,3}\s*,\s*){63}\d{1,3}\s*,?\s*\]",
    r"\b[1-9A-HJ-NP-Za-km-z]{86,88}\b",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=\\]{40,}",
    r"://[\w.%-]+:[\w.%!*~-]{4,}@",
    r"(?i)[?&](?:api|access)?[-_]?(?:key|token|secret|auth)=[\w.%-]{8,}",
    r"(?:alchemy|ankr|chainstack|getblock|helius|infura|quiknode|rpcpool)[\w.-]*(?:/\w{1,12})*/[0-9A-Za-z_-]{24,}\b(?:/?[^\w.-]|/?$)",
    r"\b(?:gh[opsur]_|github_pat_|npm_|sk-|xox[bp]-)[\w-]{30,}",
    r"\bBearer [\w.=-]{20,}",
];

static FORM: LazyLock<Regex> = LazyLock::new(|| {
    RegexBuilder::new(&FORMS.join("|")).unicode(false).build().expect("the patterns are fixed")
});

/// The longest sorts first, since it may hold a shorter.
type Value = (Reverse<usize>, String);

/// Which known values to look for. A later scope includes the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Those that are secret even where source quotes them.
    Credentials,
    /// Also the other values of secret files, such as `production` or an address, which source may well contain.
    All,
}

/// The values of secret variables and files, each with the narrowest scope that has it.
static VALUES: LazyLock<RwLock<BTreeMap<Value, Scope>>> = LazyLock::new(|| {
    let variables = env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let entries = variables
        .filter(|(name, _)| is_secret_variable(name))
        .filter_map(|(name, value)| Some((entry(&value)?, classify_value(&name, &value))));
    RwLock::new(entries.collect())
});

fn classify_value(name: &str, value: &str) -> Scope {
    let is_address = bs58::decode(value).into_vec().is_ok_and(|bytes| bytes.len() == 32);
    let is_token = |word: &str| {
        word.len() >= MIN_TOKEN_LENGTH
            && word.contains(|c: char| c.is_ascii_digit())
            && word.contains(|c: char| c.is_ascii_alphabetic())
    };
    let has_token = value.split(['/', ':', '.', '?', '=', '&']).any(is_token);
    if !is_address && (is_secret_variable(name) || has_token) {
        Scope::Credentials
    } else {
        Scope::All
    }
}

fn is_secret_variable(name: &str) -> bool {
    let name = name.to_uppercase();
    let last_word = name.rsplit('_').next().unwrap_or_default();
    SECRET_NAME_PARTS.iter().any(|part| name.contains(part))
        || SECRET_NAME_SUFFIXES.contains(&last_word)
}

fn entry(value: &str) -> Option<Value> {
    (value.len() >= SHORTEST).then(|| (Reverse(value.len()), value.into()))
}

/// Whether a file's name says that it holds secrets.
pub fn is_secret_file(path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.starts_with(".env")
        || name == ".npmrc"
        || matches!(path.extension(), Some("env" | "pem" | "key"))
}

/// Whether there is something here that has the form of a secret.
pub fn has_secret_form(bytes: &[u8]) -> bool {
    FORM.is_match(bytes)
}

/// From now on, the values of `scope` in a project's secret files are known too.
pub fn learn(tree: &Tree, store: &Store, scope: Scope) {
    for (path, file) in tree.files.iter().filter(|(path, _)| is_secret_file(path)) {
        store.get(&file.content).iter().for_each(|bytes| learn_file(path, bytes, scope));
    }
}

/// The same for one secret file.
pub fn learn_file(path: &Utf8Path, bytes: &[u8], scope: Scope) {
    let is_template = path
        .file_name()
        .unwrap_or_default()
        .split('.')
        .any(|part| TEMPLATE_NAME_PARTS.contains(&part));
    let mut values = VALUES.write().unwrap();
    for line in String::from_utf8_lossy(bytes).lines() {
        let (name, value) =
            line.split_once('=').filter(|(_, value)| value.len() > 1).unwrap_or(("", line));
        let value = value.split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        let own_scope = if is_template { Scope::All } else { classify_value(name.trim(), value) };
        if let Some(key) = entry(value).filter(|_| own_scope <= scope && !value.starts_with('#')) {
            let known_scope = values.entry(key).or_insert(own_scope);
            *known_scope = own_scope.min(*known_scope);
        }
    }
}

/// Whether `bytes` has a known value of `scope`, or anything in the form of a secret.
pub fn are_in(bytes: &[u8], scope: Scope) -> bool {
    has_secret_form(bytes)
        || VALUES.read().unwrap().iter().any(|((_, value), own_scope)| {
            *own_scope <= scope && memmem::find(bytes, value.as_bytes()).is_some()
        })
}

/// The text without any secret that is known or has a known form.
pub fn redact(text: &str) -> String {
    redact_scope(text, Scope::All)
}

/// The same, but with the known values outside `scope` left in.
pub fn redact_scope(text: &str, scope: Scope) -> String {
    let values = VALUES.read().unwrap();
    let selected = values.iter().filter(|(_, own_scope)| **own_scope <= scope);
    let text =
        selected.fold(text.to_owned(), |text, ((_, value), _)| text.replace(value, REDACTED));
    String::from_utf8_lossy(&FORM.replace_all(text.as_bytes(), REDACTED.as_bytes())).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_variables_are_recognised_by_any_part_of_their_name() {
        for name in
            ["PGPASSWORD", "HELIUS_APIKEY", "npm_config__authToken", "DB_PASS", "SEED_PHRASE"]
        {
            assert!(is_secret_variable(name), "{name}");
        }
        for name in ["PATH", "PWD", "SSH_AUTH_SOCK", "GIT_AUTHOR_NAME", "CARGO_PKG_NAME", "BYPASS"]
        {
            assert!(!is_secret_variable(name), "{name}");
        }
    }

    #[test]
    fn words_addresses_and_plain_urls_are_not_credentials() {
        for (name, value, expected) in [
            ("DB_PASSWORD", "correct horse", true),
            ("RPC", "https://rpc.invalid/0f0f0f0f-0f0f-0f0f", true),
            ("NODE_ENV", "production", false),
            ("RPC", "http://127.0.0.1:8899", false),
            ("TOKEN_PROGRAM", "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA", false),
        ] {
            assert_eq!(classify_value(name, value) == Scope::Credentials, expected, "{value}");
        }
    }

    #[test]
    fn each_form_is_redacted_and_ordinary_text_is_not() {
        let (token, keypair) = ("a1B2".repeat(9), format!("{:#?}", [211_u8; 64]));
        for secret in [
            keypair.clone(),
            keypair.replace([' ', '\n'], ""),
            "a1B2".repeat(22),
            format!("https://rpc.example.com/?api-key={token}"),
            format!("https://user:{token}@example.com"),
            format!("wss://name.solana-mainnet.quiknode.pro/{token}/"),
            format!("https://solana.g.alchemy.com/v2/{token}"),
            format!("ghp_{token}"),
            format!("Authorization: Bearer {token}"),
        ] {
            let redacted = redact(&format!("before {secret} after"));
            assert!(!redacted.contains("a1B2") && !redacted.contains("211"), "{redacted}");
            assert!(redacted.starts_with("before ") && redacted.ends_with("after"), "{redacted}");
        }
        let plain = format!(
            "{:?} Vau1t11111111111111111111111111111111111111 https://example.com/?page=123456789",
            [1; 32]
        );
        assert_eq!(redact(&plain), plain);
    }
}
