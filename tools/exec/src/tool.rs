//! `--tool`: hands each verdict to a user's command, without holding up the tests.

use std::process::Command;
use std::str::FromStr;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use mutanchor_records::{Line, Verdict};
use mutanchor_sandbox::process::{self, End};
use mutanchor_sandbox::progress::{self, count};

const LIMIT: Duration = Duration::from_secs(60);

/// A command's words. No shell ever sees them.
#[derive(Clone, Debug)]
pub struct Tool(Vec<String>);

impl FromStr for Tool {
    type Err = anyhow::Error;

    fn from_str(line: &str) -> Result<Self> {
        let words = shlex::split(line).unwrap_or_default();
        ensure!(!words.is_empty(), "it is empty, or has an unclosed quote");
        ensure!(which::which(&words[0]).is_ok(), "there is no program `{}`", words[0]);
        Ok(Self(words))
    }
}

impl Tool {
    /// Starts the command once for each verdict, until there are no more.
    pub fn serve(&self, verdicts: Receiver<Verdict>) {
        let mut failures = 0;
        for verdict in verdicts {
            if let Err(error) = self.send(&verdict) {
                failures += 1;
                // Its arguments may hold a token.
                progress::say(&format!(
                    "warning: {} failed on the verdict at {}: {error:#}",
                    self.0[0],
                    verdict.fault.place()
                ));
            }
        }
        if failures > 0 {
            progress::say(&format!(
                "warning: --tool failed on {}; the output has them all",
                count(failures, "verdict")
            ));
        }
    }

    fn send(&self, verdict: &Verdict) -> Result<()> {
        let line = serde_json::to_string(&Line::from(verdict))? + "\n";
        let finished =
            process::feed(Command::new(&self.0[0]).args(&self.0[1..]), line.as_bytes(), LIMIT)?;
        let said = finished.stderr.lines().last().unwrap_or_default().escape_debug();
        match finished.end {
            End::Exited(0) => Ok(()),
            End::Exited(code) => bail!("it exited with {code}. {said}"),
            End::TimedOut => bail!("it took over {} s", LIMIT.as_secs()),
            _ => bail!("it was ended by a signal"),
        }
    }
}
