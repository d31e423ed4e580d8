//! The render stage as a tool.

use mutanchor::{input, print};
use mutanchor_records::stream;
use mutanchor_render::{Format, Report};

/// Reads what mutanchor-score writes, and writes a report
#[derive(clap::Parser)]
#[command(name = "mutanchor-render", version)]
struct Args {
    /// The kind of report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn main() -> std::process::ExitCode {
    mutanchor::main(|args: Args| {
        let (verdicts, score) = stream::read_scored(input()?)?;
        print(&Report { verdicts, score }.render(args.format)?)
    })
}
