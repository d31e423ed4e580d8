//! What the binaries share: their common flags, their output and how they end.

pub mod driver;
pub mod tools;

use std::fs;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use camino::Utf8Path;
use mutanchor_records::{
    Batch, Exit, FORMAT_VERSION, Failure, Record, Score, Store, StoreArgs, stream,
};
use mutanchor_sandbox::{cleaning, process, progress};

const GIB: f64 = (1 << 30) as f64;

/// The flags of every tool that uses the store.
#[derive(Clone, Debug, clap::Args)]
struct Common {
    #[command(flatten)]
    store: StoreArgs,
    /// Show each command that is run
    #[arg(short, long, global = true)]
    verbose: bool,
}

impl Common {
    /// Applies the flags, and opens the store.
    fn open(&self) -> Result<Store> {
        progress::set_verbose(self.verbose);
        self.store.open(env!("RELEASE"))
    }

    /// Keeps the store within its limit, after work that may have added to it.
    fn trim(&self, store: &Store) -> Result<()> {
        cleaning::trim(store, (self.store.cache_limit * GIB) as u64)
    }
}

/// Runs a tool, and turns its error into a message and an exit status.
pub fn main<Args: clap::Parser>(tool: impl FnOnce(Args) -> Result<()>) -> ExitCode {
    mutanchor_records::set_tool(env!("VERSION"));
    let run = || stacker::grow(mutanchor_syntax::STACK_BYTES, || tool(arguments()));
    let Err(error) = process::end_children_with_us().and_then(|()| run()) else {
        return ExitCode::SUCCESS;
    };
    let message = format!("{error:#}");
    progress::say(&format!("error: {}", message.replace('\n', "\n  ")));
    ExitCode::from(error.downcast_ref::<Failure>().map_or(Exit::Error, |failure| failure.exit) as u8)
}

/// Finding the toolchain takes a moment, so the version is completed only when it is asked for.
fn arguments<Args: clap::Parser>() -> Args {
    Args::try_parse().unwrap_or_else(|error| {
        if error.kind() != clap::error::ErrorKind::DisplayVersion {
            error.exit();
        }
        let toolchain = mutanchor_toolchain::Choice::Auto.description().unwrap_or("none".into());
        let name = Args::command().get_name().to_owned();
        let said = print(&format!(
            "{name} {}, format {FORMAT_VERSION}, toolchain {toolchain}\n",
            env!("VERSION")
        ));
        std::process::exit(said.is_err().into())
    })
}

/// Says what the gate has noted, and fails if it did.
fn conclude(score: &Score) -> Result<()> {
    let notes = score.gate.iter().flat_map(|gate| &gate.notes);
    notes.for_each(|note| progress::say(&format!("note: {note}")));
    mutanchor_score::enforce(score)
}

/// Standard input, which has to be a pipe or a file.
fn input() -> Result<io::Stdin> {
    match io::stdin().is_terminal() {
        true => Err(Exit::Usage.because("this tool reads lines on standard input\nPipe the stage before it into it, or use `mutanchor run`.")),
        false => Ok(io::stdin()),
    }
}

/// Writes records to standard output.
fn emit<R: Record>(batch: &Batch<R>) -> Result<()> {
    unless_closed(stream::write(io::stdout().lock(), batch))
}

/// Writes text to standard output.
fn print(text: &str) -> Result<()> {
    unless_closed(io::stdout().write_all(text.as_bytes()))
}

/// Writes a file, and any directory that it needs.
fn write(path: &Utf8Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let written =
        fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, contents));
    written.with_context(|| format!("cannot write {path}"))
}

/// A reader such as `head` may leave early.
fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}
