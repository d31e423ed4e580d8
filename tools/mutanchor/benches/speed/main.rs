//! The speed targets, each measured beside what it is compared with. docs/measurements.md has the method.

mod marginal;
mod project;
mod scale;
#[path = "../../tests/support/mod.rs"]
mod support;
mod timing;

use camino::Utf8PathBuf;
use clap::Parser;

#[derive(Parser)]
struct Args {
    #[command(subcommand)]
    benchmark: Option<Benchmark>,
    /// Cargo passes this.
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    /// Whole runs against a plain build and test, from nothing and after an edit
    Project {
        /// A Cargo workspace [default: the lending demo]
        directory: Option<Utf8PathBuf>,
        /// Its program
        #[arg(short, long, default_value = "lending")]
        package: String,
    },
    /// One more mutant here, in the mutanchor 0.2.0 crate and in cargo-mutants
    Marginal { mutanchor_0_2: Utf8PathBuf, cargo_mutants: Utf8PathBuf },
    /// The stages that compile nothing, on a generated program
    Scale,
}

fn main() {
    match Args::parse().benchmark {
        Some(Benchmark::Project { directory, package }) => project::measure(directory, &package),
        Some(Benchmark::Marginal { mutanchor_0_2, cargo_mutants }) => {
            marginal::measure(&mutanchor_0_2, &cargo_mutants)
        }
        Some(Benchmark::Scale) => scale::measure(),
        None => {
            project::measure(None, "lending");
            scale::measure();
        }
    }
}
