//! The exec stage as a tool.

use mutanchor::{Common, emit, input};
use mutanchor_records::stream;

/// Reads `build` lines, runs the project's tests on each, and writes `verdict` lines
#[derive(clap::Parser)]
#[command(name = "mutanchor-exec", version)]
struct Args {
    #[command(flatten)]
    exec: mutanchor_exec::ExecArgs,
    #[command(flatten)]
    common: Common,
}

fn main() -> std::process::ExitCode {
    mutanchor::main(|args: Args| {
        let (builds, store) = (stream::read(input()?)?, args.common.open()?);
        emit(&mutanchor_exec::exec(&builds, &args.exec, &store)?)?;
        args.common.trim(&store)
    })
}
