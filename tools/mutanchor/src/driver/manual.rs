//! Shell completions and man pages, from the definitions of the flags.

use anyhow::{Context, Result};
use camino::Utf8Path;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::print;
use crate::tools::{Build, Exec, Locate, Mutate, Prove, Render, Score};

fn commands() -> [Command; 8] {
    [
        Cli::command(),
        Locate::command(),
        Mutate::command(),
        Build::command(),
        Exec::command(),
        Prove::command(),
        Score::command(),
        Render::command(),
    ]
}

/// Prints the script of one tool.
pub fn completions(shell: Shell, tool: &str) -> Result<()> {
    let command = commands().into_iter().find(|command| command.get_name() == tool);
    let mut command = command.with_context(|| format!("there is no tool `{tool}`"))?;
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, tool, &mut script);
    print(&String::from_utf8(script)?)
}

/// The page of `mutanchor build` would have the name of the tool's, so the driver's pages are named with dots.
pub fn write_pages(directory: &Utf8Path) -> Result<()> {
    let [driver, tools @ ..] = commands();
    let driver = driver.disable_help_subcommand(true).mut_subcommands(|command| {
        let name = format!("mutanchor.{}", command.get_name());
        command.display_name(name)
    });
    let write = || {
        std::fs::create_dir_all(directory)?;
        tools
            .into_iter()
            .chain([driver])
            .try_for_each(|command| clap_mangen::generate_to(command, directory))
    };
    write().with_context(|| format!("cannot write man pages to {directory}"))
}
