//! A build whose tests have run without a mutant, and the verdicts that it gives.

use std::collections::BTreeSet;
use std::sync::Mutex;

use anyhow::Result;
use mutanchor_records::{
    Artifacts, Build, Capture, Evidence, Hash, Judged, Outcome, Output, Visibility,
};
use mutanchor_sandbox::progress::Task;
use mutanchor_toolchain::Compiled;
use mutanchor_toolchain::protocol::OFF;

use crate::baseline::Baseline;
use crate::edited::Editor;
use crate::judge::{self, Finding, Findings};
use crate::memory::Judgement;
use crate::rig::Rig;
use crate::setup::Setup;
use crate::{canary, recording};

/// A rig whose tests have run once, with no mutant on.
pub struct Measured<'a> {
    pub rig: Rig<'a>,
    pub baseline: Baseline,
    /// The programs that tests load, once the canary has shown which.
    loaded: BTreeSet<String>,
    /// It is stored when a mutant is first missed.
    recording: Mutex<Option<Option<Hash>>>,
    editor: Editor,
}

impl<'a> Measured<'a> {
    pub fn new(setup: &'a Setup, artifacts: &Artifacts) -> Result<Compiled<Self>> {
        let task = Task::start("Preparing the tests");
        let rig = Rig::new(setup, artifacts)?;
        drop(task);
        Ok(match rig {
            Ok(rig) => Ok(Self {
                baseline: Baseline::measure(&rig)?,
                editor: Editor::default(),
                rig,
                loaded: BTreeSet::new(),
                recording: Mutex::default(),
            }),
            Err(rejection) => Err(rejection),
        })
    }

    pub fn check_canary(&mut self) -> Result<()> {
        self.loaded = canary::check(&self.rig, &mut self.baseline)?;
        Ok(())
    }

    fn recording(&self) -> Result<Option<Hash>> {
        let mut stored = self.recording.lock().unwrap();
        if stored.is_none() {
            *stored = Some(recording::save(&self.rig, &self.baseline)?);
        }
        Ok(stored.clone().flatten())
    }

    /// `None` if the mutant has to be judged alone.
    pub fn judge(&self, build: &Build) -> Result<Option<Judgement>> {
        let Some(switch) =
            build.switch.as_ref().filter(|_| build.isolated.is_none() && build.error.is_none())
        else {
            return Ok(None);
        };
        let findings =
            judge::switched(&self.rig, &self.baseline.passing, switch.slot, &build.fault)?;
        let is_decided = match findings.weightiest {
            Finding::Killed(_) | Finding::Rejected(_) => true,
            Finding::Disturbed => false,
            Finding::Passed | Finding::TimedOut(_) => self.baseline.failing.is_empty(),
        };
        is_decided.then(|| self.conclude(build, findings, Judged::Switch, Some(self))).transpose()
    }

    pub fn judge_edited(&self, build: &Build) -> Result<Judgement> {
        self.rig.worker().set_switch(OFF)?;
        let findings = self.editor.judge(&self.rig, &self.baseline.passing, &build.fault)?;
        self.conclude(build, findings, Judged::Isolated, None)
    }

    /// The trace only tells `survived` from `no_coverage`.
    pub fn conclude(
        &self,
        build: &Build,
        findings: Findings,
        judged: Judged,
        traced: Option<&Measured>,
    ) -> Result<Judgement> {
        let trace = traced.zip(build.switch.as_ref()).map(|(traced, switch)| {
            let mut trace = judge::coverage(&traced.baseline.passing, switch.slot, &build.fault);
            trace.untraced += traced.baseline.failing.len();
            trace
        });
        let mut evidence = Evidence {
            judged: Some(judged),
            tests_run: findings.tests_run,
            trace,
            ..Evidence::default()
        };
        if let Some((test, text)) = findings.output {
            let text = self.rig.setup.store.put(text.as_bytes(), Visibility::Private)?;
            evidence.output = Some(Output { test, text });
        }
        let is_in_program = build.fault.subject.is_program() && !self.rig.programs.is_empty();
        let is_loaded = if is_in_program {
            self.loaded.contains(&build.fault.program)
        } else {
            evidence.tests_run > 0
        };
        let may_be_reached = is_loaded && trace.is_none_or(|trace| trace.untraced > 0);
        let outcome = match findings.weightiest {
            Finding::Rejected(cause) => return Ok(build_failed(cause)),
            Finding::Killed(killer) => {
                evidence.killer = Some(killer);
                Outcome::Killed
            }
            Finding::TimedOut(test) => {
                evidence.reason = Some(format!("{test} did not finish"));
                Outcome::Timeout
            }
            _ if build.fault.equivalent.is_some() => {
                evidence.reason.clone_from(&build.fault.equivalent);
                Outcome::Equivalent
            }
            _ if may_be_reached || trace.is_some_and(|trace| trace.reached > 0) => {
                Outcome::Survived
            }
            _ if build.fault.subject.is_program() => Outcome::NoCoverage,
            _ => {
                evidence.reason = Some("No test that runs comes to this step.".into());
                Outcome::Ignored
            }
        };
        if let (Some(traced), Some(switch), true) = (traced, &build.switch, outcome.is_missed()) {
            evidence.capture =
                traced.recording()?.map(|recording| Capture { recording, slot: switch.slot });
        }
        Ok((outcome, evidence))
    }
}

pub fn build_failed(reason: String) -> Judgement {
    (Outcome::BuildFailed, Evidence { reason: Some(reason), ..Evidence::default() })
}
