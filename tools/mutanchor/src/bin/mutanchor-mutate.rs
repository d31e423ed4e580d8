//! The mutate stage as a tool.

use mutanchor::{Common, emit, input};
use mutanchor_records::stream;

/// Reads `source` lines, and writes a `mutant` line for each fault
#[derive(clap::Parser)]
#[command(name = "mutanchor-mutate", version)]
struct Args {
    #[command(flatten)]
    mutate: mutanchor_mutate::MutateArgs,
    #[command(flatten)]
    common: Common,
}

fn main() -> std::process::ExitCode {
    mutanchor::main(|args: Args| {
        let sources = stream::read(input()?)?;
        emit(&mutanchor_mutate::mutate(&sources.records, &args.mutate, &args.common.open()?)?)
    })
}
