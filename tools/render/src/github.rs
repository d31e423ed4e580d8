//! Workflow commands, which GitHub Actions shows on the lines of a pull request.

use mutanchor_records::{Severity, Verdict, make_printable};

use crate::priority::{get_effective_severity, rank_results};
use crate::{Report, Sources, survivor};

/// The runner turns a step's first 10 commands of each level into annotations, and only logs the rest.
const MAX_ANNOTATIONS_PER_LEVEL: usize = 10;

fn escape_message(text: &str) -> String {
    make_printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}

fn is_warning(verdict: &Verdict) -> bool {
    get_effective_severity(verdict) >= Severity::High
}

/// The command for `verdict`. The log omits a command's properties, so the message starts with the location.
fn format_command(level: &str, verdict: &Verdict, sources: &Sources) -> String {
    let fault = &verdict.fault;
    let path = sources.path(&fault.file);
    let title = format!(
        "{} ({}): {} ({})",
        survivor::label(verdict),
        survivor::weight(verdict),
        fault.bug_class,
        fault.short_key()
    );
    let message =
        format!("{path}:{}: {}\n{}", fault.line, fault.description, survivor::explanation(verdict));
    format!(
        "::{level} file={},line={},endLine={},title={}::{}\n",
        escape_property(path.as_str()),
        fault.line,
        fault.end_line,
        escape_property(&title),
        escape_message(&message)
    )
}

fn format_overflow_notice(shown_count: usize, total_count: usize) -> String {
    let hidden_count = total_count - shown_count;
    format!(
        "::notice title=Mutanchor%3A {hidden_count} more results are not annotated::\
         GitHub limits the annotations of a step, so only the worst {shown_count} of {total_count} results are shown. \
         The other {hidden_count} are in this step's log, and in report.html and report.json.\n"
    )
}

/// A command for every result, ordered so that GitHub annotates those with the highest priority.
pub fn render_annotations(report: &Report, sources: &Sources) -> String {
    let results = rank_results(report);
    let warning_count = results
        .iter()
        .take(MAX_ANNOTATIONS_PER_LEVEL)
        .take_while(|verdict| is_warning(verdict))
        .count();
    let mut shown_count = warning_count + MAX_ANNOTATIONS_PER_LEVEL;
    let mut output = String::new();
    if results.len() > shown_count {
        // This notice is one of the 10. It comes first so that the runner never discards it.
        shown_count -= 1;
        output += &format_overflow_notice(shown_count, results.len());
    }
    for (index, verdict) in results.iter().enumerate() {
        // Once the warnings are used up, a severe result is only shown as a notice.
        let uses_notice_slot = (warning_count..shown_count).contains(&index);
        let level = if is_warning(verdict) && !uses_notice_slot { "warning" } else { "notice" };
        output += &format_command(level, verdict, sources);
    }
    output + &format!("::debug::{}\n", escape_message(&report.provenance()))
}
