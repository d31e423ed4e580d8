//! The score stage as a tool.

use mutanchor::{emit, input};
use mutanchor_records::stream;

/// Reads `verdict` lines, and writes them, then their `score`
#[derive(clap::Parser)]
#[command(name = "mutanchor-score", version)]
struct Args {
    #[command(flatten)]
    gate: mutanchor_score::GateArgs,
}

fn main() -> std::process::ExitCode {
    mutanchor::main(|args: Args| {
        let verdicts = stream::read_verdicts(input()?)?;
        let score = mutanchor_score::score(&verdicts, &args.gate)?;
        emit(&verdicts)?;
        emit(&vec![score.clone()].into())?;
        mutanchor_score::enforce(&score)
    })
}
