//! The build without switches, against which a mutant is judged alone.

use anyhow::{Context, Result};
use mutanchor_records::{Artifacts, Build, Judged, Outcome};
use mutanchor_sandbox::progress::Task;
use mutanchor_toolchain::{Compiler, Rejection};

use crate::judge::{self, Finding};
use crate::measured::{Measured, build_failed};
use crate::memory::Judgement;
use crate::rig::Rig;
use crate::setup::Setup;

/// It is made only when something needs it.
pub struct Original<'a> {
    /// A project without programs has none.
    compiler: Option<Compiler>,
    pub measured: Measured<'a>,
}

impl<'a> Original<'a> {
    pub fn new(setup: &'a Setup) -> Result<Self> {
        let Setup { store, project, toolchain, .. } = setup;
        let task =
            (!project.programs.is_empty()).then(|| Task::start("Building the original program"));
        let compiler =
            task.as_ref().map(|_| Compiler::new(store, project.clone(), *toolchain)).transpose()?;
        let plain = Artifacts { tree: project.tree.clone(), programs: Default::default() };
        let artifacts = compiler.as_ref().map_or(Ok(&plain), Compiler::original)?;
        drop(task);
        let mut measured = Measured::new(setup, artifacts)?
            .map_err(|rejection| rejection.of_original("the tests do not compile"))?;
        measured.baseline.require_passing()?;
        measured.check_canary()?;
        Ok(Self { compiler, measured })
    }

    pub fn judge(&self, build: &Build, traced: Option<&Measured>) -> Result<Judgement> {
        let Measured { rig: original, baseline, .. } = &self.measured;
        let compiler =
            self.compiler.as_ref().context("a project without programs compiles nothing")?;
        let artifacts = match &build.isolated {
            Some(artifacts) => Ok(artifacts.clone()),
            None => compiler.isolated(&build.fault)?,
        };
        let unmutated = &compiler.original()?.programs;
        let is_identical = build.fault.subject.is_program()
            && artifacts.as_ref().is_ok_and(|built| built.programs == *unmutated);
        let mutant = match artifacts {
            Ok(artifacts) => Rig::new(original.setup, &artifacts)?,
            Err(rejection) => Err(rejection),
        };
        // Tests that do not compile have killed nothing.
        let mutant = match mutant {
            Ok(mutant) => mutant,
            Err(rejection) => return Ok(build_failed(rejection.summary())),
        };
        let findings = judge::isolated(&mutant, original, &baseline.passing, &build.fault)?;
        if let Finding::Killed(_) = findings.weightiest
            && let Some(rejection) = hidden_rejection(&mutant, original)
        {
            return Ok(build_failed(rejection.summary()));
        }
        let (mut outcome, mut evidence) =
            self.measured.conclude(build, findings, Judged::Isolated, traced)?;
        if is_identical && matches!(outcome, Outcome::Survived | Outcome::NoCoverage) {
            evidence.reason = Some("It compiles to the same bytes as the original program.".into());
            // Under the switch nothing shows this, and the strategies have to agree.
            if build.switch.is_none() {
                outcome = Outcome::Equivalent;
            }
        }
        Ok((outcome, evidence))
    }
}

/// A command's exit status does not tell a failed test from Rust tests that the mutant kept from compiling.
fn hidden_rejection(mutant: &Rig, original: &Rig) -> Option<Rejection> {
    let setup = mutant.setup;
    if setup.command.is_empty() || setup.project.suites.is_empty() {
        return None;
    }
    let rejection = mutant.compile().ok()?.err()?;
    matches!(original.compile(), Ok(Ok(_))).then_some(rejection)
}
