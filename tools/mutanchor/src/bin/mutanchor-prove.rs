//! The prove stage as a tool.

fn main() -> std::process::ExitCode {
    mutanchor::main(mutanchor::tools::Prove::run)
}
