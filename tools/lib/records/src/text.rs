//! Users' text, as it may be written to a terminal or a CI log.

/// Replaces each control character but a newline or a tab, so that `text` cannot drive a terminal.
pub fn make_printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}
