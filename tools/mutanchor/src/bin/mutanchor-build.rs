//! The build stage as a tool.

fn main() -> std::process::ExitCode {
    mutanchor::main(mutanchor::tools::Build::run)
}
