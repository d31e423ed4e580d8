//! The `mutanchor` command: the stages, composed in one process.

mod manual;
mod named;
mod project;
mod report;
mod run;
mod verify;

use anyhow::Result;
use camino::Utf8PathBuf;
use mutanchor_build::ToolchainArgs;
use mutanchor_exec::ExecArgs;
use mutanchor_languages::LANGUAGES;
use mutanchor_locate::{LocateArgs, locate};
use mutanchor_records::Source;
use mutanchor_sandbox::cleaning;
use mutanchor_score::GateArgs;

use self::named::{Named, Suggest};
use self::project::{build, doctor};
use self::report::{LAST_REPORT, show};
use self::run::{RunArgs, run};
use crate::tools::RenderArgs;
use crate::{Common, GIB, print};

/// Mutation testing for Solana Anchor programs
#[derive(clap::Parser)]
#[command(name = "mutanchor", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show where each instruction's code is, and which suites test it
    Init(LocateArgs),
    /// Show what was found, which toolchain and tests will be used, and what is in the way
    Doctor {
        #[command(flatten)]
        program: LocateArgs,
        #[command(flatten)]
        toolchain: ToolchainArgs,
    },
    /// Plant each fault, run the tests, and report the faults that they miss
    Run {
        #[command(flatten)]
        run: RunArgs,
        /// List the mutants, and build nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// As `run`, then exit with 3 if the gate fails [default: --max-survivors 0]
    Ci {
        #[command(flatten)]
        run: RunArgs,
        #[command(flatten)]
        gate: GateArgs,
    },
    /// Print the report of an earlier run in any format
    Report {
        /// What that run wrote
        #[arg(default_value = LAST_REPORT)]
        report: Utf8PathBuf,
        #[command(flatten)]
        render: RenderArgs,
        /// Where to write the page [default: report.html beside REPORT, unless --format is given]
        #[arg(long, value_name = "FILE")]
        html: Option<Utf8PathBuf>,
    },
    /// Show one mutant with its evidence, and what a test printed on it
    Inspect(Named),
    /// Build one mutant alone from the project as it is now, and run the tests on it
    Reproduce {
        #[command(flatten)]
        mutant: Named,
        #[command(flatten)]
        toolchain: ToolchainArgs,
        #[command(flatten)]
        exec: ExecArgs,
    },
    /// Print a LiteSVM test for each mutant that has a witness, or for one
    Suggest(Suggest),
    /// Print a tool's completion script
    Completions {
        /// For this shell
        shell: clap_complete::Shell,
        /// Such as mutanchor-mutate
        #[arg(default_value = "mutanchor")]
        tool: String,
    },
    /// Write the man pages of all tools
    Man {
        /// Into this directory
        directory: Utf8PathBuf,
    },
    /// Check the hashes of a stream, and that the store has all that it names, undamaged
    Verify {
        /// Lines of any kinds [default: standard input]
        file: Option<Utf8PathBuf>,
    },
    /// Empty the store
    Clean,
    /// List the kinds of fault
    ListOperators {
        /// As a JSON array
        #[arg(long)]
        json: bool,
    },
    /// List the languages that --dirs can mutate
    ListLanguages,
    /// Build the unmutated programs into target/deploy, so that the tests can run by themselves
    Build {
        #[command(flatten)]
        program: LocateArgs,
        #[command(flatten)]
        toolchain: ToolchainArgs,
    },
}

impl Cli {
    /// Carries out the command.
    pub fn run(self) -> Result<()> {
        let common = &self.common;
        match self.command {
            Command::Init(program) => {
                let located = locate(&program, &[], &common.open()?)?;
                print(&mutanchor_render::program_map(&located.sources, &located.project))
            }
            Command::Doctor { program, toolchain } => doctor(common, &program, &toolchain),
            Command::Run { run: args, dry_run } => {
                run(common, &args, dry_run, &GateArgs::default())
            }
            Command::Ci { run: args, mut gate } => {
                gate.max_survivors = gate.max_survivors.or((!gate.is_asked_for()).then_some(0));
                run(common, &args, false, &gate)
            }
            Command::Report { report, render, html } => {
                show(common, &report, render, html.as_deref())
            }
            Command::Completions { shell, tool } => manual::completions(shell, &tool),
            Command::Man { directory } => manual::write_pages(&directory),
            Command::Inspect(mutant) => mutant.inspect(&common.open()?),
            Command::Reproduce { mutant, toolchain, exec } => {
                mutant.reproduce(toolchain, &exec, &common.open()?)
            }
            Command::Suggest(suggest) => suggest.run(&common.open()?),
            Command::Verify { file } => verify::verify(file.as_deref(), &common.open()?),
            Command::Clean => {
                let store = common.open()?;
                let freed = cleaning::clean(&store)? as f64 / GIB;
                print(&format!("Removed {freed:.2} GiB from {}.\n", store.root()))
            }
            Command::ListOperators { json: false } => print(&mutanchor_mutate::listing()),
            Command::ListOperators { json: true } => {
                print(&(serde_json::to_string_pretty(&mutanchor_mutate::OPERATORS[..])? + "\n"))
            }
            Command::ListLanguages => print(&languages()),
            Command::Build { program, toolchain } => build(common, &program, &toolchain),
        }
    }
}

fn languages() -> String {
    let others = LANGUAGES
        .iter()
        .map(|language| (language.name, language.extensions.join(" "), language.has_removals()));
    let line = |(name, extensions, has_removals)| {
        format!(
            "{name:10}  {extensions:14}  code{}\n",
            if has_removals { " and tests" } else { "" }
        )
    };
    others.chain([(Source::RUST, "rs".into(), true)]).map(line).collect()
}
