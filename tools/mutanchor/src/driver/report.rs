//! `report`: what an earlier run wrote, in any format.

use std::fs;

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use mutanchor_render::{Format, Report, Sources};

use crate::tools::RenderArgs;
use crate::{Common, print, write};

pub const LAST_REPORT: &str = "target/mutanchor/report.json";

pub fn read_report(json: &Utf8Path) -> Result<Report> {
    let text = fs::read_to_string(json).with_context(|| {
        format!("cannot read {json}, which `mutanchor run` writes only if it finishes")
    })?;
    Report::from_json(&text).with_context(|| format!("{json} is not a report of this Mutanchor"))
}

pub fn show(
    common: &Common,
    json: &Utf8Path,
    args: RenderArgs,
    html: Option<&Utf8Path>,
) -> Result<()> {
    let report = read_report(json)?;
    let sources = Sources::new(&report, common.store.existing(), args.path_prefix);
    print(&report.render(args.format, &sources)?)?;
    let beside = (args.format == Format::Terminal).then(|| json.with_file_name("report.html"));
    let Some(path) = html.or(beside.as_deref()) else { return Ok(()) };
    check_replaceable(path, Format::Html, "--html")?;
    write(path, report.render(Format::Html, &sources)?)
}

/// Fails if `path` is a file with contents other than a report in `format`. `flag` selects another path.
pub fn check_replaceable(path: &Utf8Path, format: Format, flag: &str) -> Result<()> {
    if path.is_file() {
        let contents = fs::read(path).with_context(|| format!("cannot read {path}"))?;
        ensure!(
            contents.is_empty() || format.matches_contents(&String::from_utf8_lossy(&contents)),
            "{path} is not a report of Mutanchor's, and would be overwritten\nMove it, or give another {flag}."
        );
    }
    Ok(())
}
