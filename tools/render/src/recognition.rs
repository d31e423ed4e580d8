//! Tells a report of Mutanchor's from a user's file of the same name.

use serde::Deserialize;
use serde_json::Value;

use crate::Format;

/// The fields that identify each JSON format.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    tool: Option<String>,
    format_version: Option<u32>,
    total_mutants: Option<usize>,
    framework: Value,
    runs: Value,
}

impl Format {
    /// Whether `contents` is a report in this format, of any release.
    pub fn matches_contents(self, contents: &str) -> bool {
        let parse_header = || serde_json::from_str::<Header>(contents).unwrap_or_default();
        let last_line = contents.lines().last().unwrap_or_default();
        match self {
            Self::Json | Self::Dashboard => {
                let Header { tool, format_version, total_mutants, .. } = parse_header();
                tool.is_some() && format_version.is_some() && total_mutants.is_some()
            }
            Self::Sarif => parse_header().runs[0]["tool"]["driver"]["name"] == "Mutanchor",
            Self::Stryker => parse_header().framework["name"] == "Mutanchor",
            Self::Html => {
                contents.starts_with("<!doctype html>")
                    && contents.contains("\n<p class=\"hint\">Mutanchor ")
            }
            Self::Markdown => {
                contents.starts_with("## Mutanchor") && last_line.starts_with("Mutanchor ")
            }
            Self::Terminal => contents.starts_with("Mutanchor "),
            Self::Github => last_line.starts_with("::debug::Mutanchor "),
        }
    }
}
