//! Decides whether the verdicts pass.

use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use mutanchor_records::{Exit, Gate, Score, Totals, Verdict};

use crate::baseline::{Baseline, Inventory};

/// What the verdicts have to meet.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct GateArgs {
    /// Fail if more than this many mutants survive, have no coverage or time out
    #[arg(long, value_name = "N")]
    pub max_survivors: Option<usize>,
    /// Do not count timeouts towards --max-survivors
    #[arg(long)]
    pub survivors_only: bool,
    /// Fail if the score is below this, such as 80% or 0.8
    #[arg(long, value_name = "SCORE", value_parser = fraction)]
    pub min_score: Option<f64>,
    /// Fail on a new survivor, a lost kill or a vanished check, against the verdicts in this file
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<Utf8PathBuf>,
    /// Accept these verdicts, and write them to the baseline
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// Accept a stream that lacks some of its shards, and let the gate judge one that lacks mutants
    #[arg(long)]
    pub partial: bool,
}

fn fraction(text: &str) -> Result<f64> {
    let number: f64 = text.trim_end_matches('%').parse()?;
    ensure!((0.0..=100.0).contains(&number), "a score is from 0% to 100%");
    Ok(if text.ends_with('%') || number > 1.0 { number / 100.0 } else { number })
}

impl GateArgs {
    /// Whether there is a gate at all.
    pub fn is_asked_for(&self) -> bool {
        self.max_survivors.is_some() || self.min_score.is_some() || self.baseline.is_some()
    }

    /// Fails on a baseline that cannot be used, before a run takes its time.
    pub fn check(&self) -> Result<()> {
        self.baseline
            .iter()
            .try_for_each(|path| Baseline::read(path, self.update_baseline).map(drop))
    }
}

pub fn judge(
    verdicts: &[Verdict],
    (totals, findings): (&Totals, usize),
    missing: usize,
    args: &GateArgs,
    inventory: Option<&Inventory>,
) -> Result<Option<Gate>> {
    let (mut reasons, mut notes) = (Vec::new(), Vec::new());
    if missing > 0 && !args.partial {
        reasons.push(format!("The stream is partial: it lacks {missing} of its mutants. Pass them all, or accept that with --partial."));
    }
    if let Some(path) = &args.baseline {
        let mut baseline = Baseline::read(path, args.update_baseline)?;
        let is_whole = missing == 0
            && verdicts.iter().all(|verdict| !verdict.position.narrowed)
            && !verdicts.is_empty();
        let own = is_whole.then(|| Inventory::of(verdicts.iter().map(|verdict| &verdict.fault)));
        let (failures, remarks) = baseline.advance(verdicts, inventory.or(own.as_ref()));
        notes.extend(remarks);
        if args.update_baseline && reasons.is_empty() {
            baseline.write(path)?;
        } else {
            reasons.extend(failures);
        }
    }
    let missed = totals.missed() - if args.survivors_only { totals.timeout } else { 0 };
    if let Some(allowed) = args.max_survivors.filter(|allowed| missed > *allowed) {
        reasons.push(format!(
            "The tests miss {missed} of the mutants, and --max-survivors allows {allowed}."
        ));
    }
    if let Some(allowed) = args.max_survivors.filter(|allowed| findings > *allowed) {
        reasons.push(format!(
            "Tests pass without {findings} of their steps, and --max-survivors allows {allowed}."
        ));
    }
    if let Some((score, least)) =
        totals.score.zip(args.min_score).filter(|(score, least)| score + 1e-12 < *least)
    {
        reasons.push(format!(
            "The score is {:.2}%, and --min-score asks for {:.2}%.",
            score * 100.0,
            least * 100.0
        ));
    }
    Ok(args.is_asked_for().then_some(Gate { passed: reasons.is_empty(), reasons, notes }))
}

/// The error that ends a tool whose gate failed. Callers write their output first.
pub fn enforce(score: &Score) -> Result<()> {
    match score.gate.as_ref().filter(|gate| !gate.passed) {
        Some(gate) => {
            Err(Exit::GateFailed.because(format!("the gate failed\n{}", gate.reasons.join("\n"))))
        }
        None => Ok(()),
    }
}
