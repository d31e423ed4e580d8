//! Runs one test in a sandbox that is ready, until a run has ended by itself.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_sandbox::Sandbox;
use mutanchor_sandbox::process::{self, End, Finished};
use mutanchor_toolchain::Trace;
use mutanchor_toolchain::protocol::{CANARY_VARIABLE, TRACE, TRACE_FILE_VARIABLE};
use mutanchor_toolchain::wire::{CALLS_VARIABLE, INTERPRET_VARIABLE, PROGRAMS_VARIABLE};

use crate::harness::{self, Harness, OUT_DIR_VARIABLES, Target, node};
use crate::run::Run;
use crate::setup::Setup;

/// How often a test is started, if something else on the machine keeps ending it.
const ATTEMPTS: usize = 3;
/// Mollusk, solana-program-test and bankrun set the log level from `RUST_LOG`.
const PROGRAM_LOGS: &str = "solana_runtime::message_processor::stable_log=debug";

/// What to run.
pub struct Request<'a> {
    pub target: &'a Target,
    pub arguments: Vec<&'a str>,
    /// Whether the run is to have a trace.
    pub listen: bool,
    /// Whether its transactions are to be kept.
    pub capture: bool,
    /// See `Test`.
    pub on_host: bool,
    pub interprets: bool,
    /// A file of the project, and the text that it has for this run alone.
    pub edited: Option<(&'a Utf8Path, &'a str)>,
    /// The title of the one test to run, where the harness cannot be given its exact name.
    pub only: Option<&'a str>,
}

impl<'a> Request<'a> {
    pub fn new(target: &'a Target) -> Self {
        Self {
            target,
            arguments: Vec::new(),
            listen: false,
            capture: false,
            on_host: false,
            interprets: false,
            edited: None,
            only: None,
        }
    }
}

pub struct Launch<'a> {
    pub setup: &'a Setup,
    pub sandbox: &'a Sandbox,
    pub request: &'a Request<'a>,
    /// That of the switch.
    pub setting: u32,
    /// The programs that are to fail at once, joined by commas.
    pub canaries: String,
    pub captured_programs: Utf8PathBuf,
}

fn write(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {path}"))
}

impl Launch<'_> {
    pub fn run(&self, mut command: Command) -> Result<Run> {
        self.configure(&mut command)?;
        let Some((file, text)) = self.request.edited else { return self.persist(&mut command) };
        let path = self.sandbox.path(file);
        let original = fs::read(&path).with_context(|| format!("cannot read {path}"))?;
        write(&path, text.as_bytes())?;
        let run = self.persist(&mut command);
        // A command gets all files anew, and may have left a link here.
        if let Harness::Node(_) = self.request.target.harness {
            fs::remove_file(&path).with_context(|| format!("cannot remove {path}"))?;
            write(&path, &original)?;
        }
        run
    }

    fn trace_file(&self) -> Utf8PathBuf {
        self.sandbox.root().join("trace")
    }

    fn calls_file(&self) -> Utf8PathBuf {
        self.sandbox.root().join("calls")
    }

    fn listens_to_node(&self) -> bool {
        self.request.listen && !self.request.target.is_cargo()
    }

    fn configure(&self, command: &mut Command) -> Result<()> {
        let Self { setup, sandbox, request, .. } = self;
        let package = match &request.target.harness {
            Harness::Cargo { suite, .. } => Some(suite.package.as_str()),
            _ => None,
        };
        command.args(&request.arguments).env("RUST_BACKTRACE", "0");
        command.env("CARGO_TARGET_DIR", sandbox.target()).env(CANARY_VARIABLE, &self.canaries);
        harness::name_programs(command, sandbox, &setup.project, package);
        for name in OUT_DIR_VARIABLES.into_iter().filter(|_| request.on_host) {
            command.env_remove(name);
        }
        command.envs(request.interprets.then_some((INTERPRET_VARIABLE, "1")));
        if request.listen {
            command.env(TRACE_FILE_VARIABLE, self.trace_file()).env("RUST_LOG", PROGRAM_LOGS);
        }
        if request.capture {
            fs::create_dir_all(&self.captured_programs)?;
            command.env(CALLS_VARIABLE, self.calls_file());
            command.env(PROGRAMS_VARIABLE, &self.captured_programs);
        }
        if self.listens_to_node() {
            node::listen(command, sandbox, self.setting == TRACE)?;
        }
        Ok(())
    }

    /// Starts the test again while its end says more of the machine than of the program.
    fn persist(&self, command: &mut Command) -> Result<Run> {
        let source = &self.request.target.source;
        for _ in 0..ATTEMPTS {
            let shared = self.setup.machine.read().unwrap();
            let mut run = self.once(command)?;
            drop(shared);
            if run.end == End::TimedOut {
                // The other tests may have slowed it.
                let _alone = self.setup.machine.write().unwrap();
                run = self.once(command)?;
            }
            ensure!(
                !run.lacked_disk(),
                "a test of {source} has run out of disk space\nFree some, and run again."
            );
            if !run.was_interrupted() {
                return Ok(run);
            }
        }
        bail!(
            "something else on this machine keeps ending a test of {source}\nIt may be short of memory: try fewer --jobs."
        )
    }

    fn once(&self, command: &mut Command) -> Result<Run> {
        let (target, trace_file) = (self.request.target, self.trace_file());
        let calls_file = self.request.capture.then(|| self.calls_file());
        calls_file.iter().chain([&trace_file]).try_for_each(|file| write(file, b""))?;
        let start = Instant::now();
        let Finished { end, stdout, stderr } = process::run(command, Some(self.setup.limit()))?;
        let aborted = end == End::Crashed && matches!(target.harness, Harness::Node(_));
        let mut logs = String::from_utf8_lossy(&fs::read(trace_file)?).into_owned();
        if self.listens_to_node() {
            logs = node::trace_text(&logs, &stderr);
        }
        let calls = calls_file.map(fs::read).transpose()?.unwrap_or_default();
        let (trace, duration) = (Trace::parse(&logs), start.elapsed());
        let run = Run { end, aborted, stdout, stderr, trace, calls, duration };
        Ok(if run.lacks_only_coverage() { Run { end: End::Exited(0), ..run } } else { run })
    }
}
