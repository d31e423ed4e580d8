//! Code that does not compile, told apart from a machine that cannot compile.

use anyhow::Result;
use camino::Utf8PathBuf;
use mutanchor_records::{Exit, secrets};
use mutanchor_sandbox::process::Finished;
use serde::{Deserialize, Serialize};

/// The outcome of compiling code that may be wrong.
pub type Compiled<T> = std::result::Result<T, Rejection>;

/// The compiler refused the code.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rejection {
    /// There is at least one.
    pub errors: Vec<CompileError>,
    /// What the compiler printed, from its first error on.
    pub output: String,
}

/// One error.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct CompileError {
    /// Its first line.
    pub message: String,
    /// Its file, line and column.
    pub place: Option<(Utf8PathBuf, usize, usize)>,
    /// The function that the back end refused.
    pub function: Option<String>,
}

const SHOWN_LINES: usize = 60;
const SHOWN_BYTES: usize = 400;

impl Rejection {
    /// Reads a failed build. Without an error in some source file, no mutant was at fault.
    pub fn of_failed(build: &Finished) -> Result<Self> {
        let lines = Vec::from_iter(build.stderr.lines());
        let located =
            lines.windows(2).filter(|pair| pair[0].starts_with("error")).filter_map(|pair| {
                let mut parts = pair[1].trim_start().strip_prefix("--> ")?.rsplitn(3, ':');
                let (column, line, file) =
                    (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?);
                Some(CompileError {
                    message: secrets::redact(pair[0]),
                    place: Some((file.into(), line, column)),
                    function: None,
                })
            });
        let output = Self::output_of(build);
        let errors = Vec::from_iter(located);
        if errors.is_empty() {
            return Err(Exit::BrokenProject.because(format!(
                "the project does not build here, whatever the mutant\n{output}"
            )));
        }
        Ok(Self { errors, output })
    }

    /// What a failed build printed, from its first error on.
    pub(crate) fn output_of(build: &Finished) -> String {
        let printed = secrets::redact(&build.stderr);
        let lines = Vec::from_iter(printed.lines());
        let first = lines
            .iter()
            .position(|line| line.starts_with("error"))
            .unwrap_or(lines.len().saturating_sub(SHOWN_LINES));
        // A linker's command line runs to many screens.
        let shown = lines[first..].iter().take(SHOWN_LINES);
        Vec::from_iter(shown.map(|line| &line[..line.floor_char_boundary(SHOWN_BYTES)])).join("\n")
    }

    /// The back end refused these functions.
    pub(crate) fn of_functions(refused: impl IntoIterator<Item = (String, String)>) -> Self {
        let error =
            |(function, message)| CompileError { message, place: None, function: Some(function) };
        let errors = Vec::from_iter(refused.into_iter().map(error));
        let output = Vec::from_iter(errors.iter().map(|error| error.message.as_str())).join("\n");
        Self { errors, output }
    }

    /// The first error in one line.
    pub fn summary(&self) -> String {
        match &self.errors[0] {
            CompileError { message, place: Some((file, line, _)), .. } if file.is_relative() => {
                format!("{file}:{line}: {message}")
            }
            CompileError { message, .. } => message.clone(),
        }
    }

    /// The error for when the refused code was not mutated.
    pub fn of_original(&self, what: &str) -> anyhow::Error {
        Exit::BrokenProject.because(format!(
            "{what} without any mutation\n{}\nFix that, and run again.",
            self.output
        ))
    }
}
