//! The locate stage as a tool.

use mutanchor::{Common, emit};

/// Snapshots an Anchor workspace, and writes a `source` line for each program
#[derive(clap::Parser)]
#[command(name = "mutanchor-locate", version)]
struct Args {
    #[command(flatten)]
    locate: mutanchor_locate::LocateArgs,
    #[command(flatten)]
    common: Common,
}

fn main() -> std::process::ExitCode {
    mutanchor::main(|args: Args| {
        let located = mutanchor_locate::locate(&args.locate, &[], &args.common.open()?)?;
        emit(&located.sources.into())
    })
}
