//! Mutation testing for Solana Anchor programs.

fn main() -> std::process::ExitCode {
    mutanchor::main(mutanchor::driver::Cli::run)
}
