//! The verdicts that a team has accepted, and how a run differs from them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::{Area, FORMAT_VERSION, Fault, Hash, Outcome, Verdict};
use serde::{Deserialize, Serialize};

/// A mutant, without anything that moving its lines would change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Known {
    file: Utf8PathBuf,
    program: String,
    instructions: Vec<String>,
    area: Area,
    operator: String,
    original: String,
    key: Hash,
    /// Whether its code is a security check, which must not vanish.
    check: bool,
}

#[derive(Serialize, Deserialize)]
struct Line {
    v: u32,
    verdict: Outcome,
    #[serde(flatten)]
    mutant: Known,
}

/// Every security mutant of some programs, selected or not.
pub struct Inventory {
    mutants: Vec<Known>,
    programs: BTreeSet<String>,
    has_general: bool,
}

pub struct Baseline(BTreeMap<Hash, Line>);

impl Known {
    fn of(fault: &Fault) -> Self {
        let mut instructions = fault.instructions.clone();
        instructions.sort();
        Self {
            file: fault.file.clone(),
            program: fault.program.clone(),
            instructions,
            area: fault.area,
            operator: fault.operator.clone(),
            original: Vec::from_iter(fault.original.split_whitespace()).join(" "),
            key: fault.key.clone(),
            check: fault.is_check() && fault.area != Area::Other,
        }
    }

    /// What stays the same when code is reformatted, or goes to another function or file.
    fn likeness(&self) -> (String, Vec<String>, String, String) {
        (
            self.program.clone(),
            self.instructions.clone(),
            self.operator.clone(),
            self.original.replace([' ', ','], ""),
        )
    }
}

impl Inventory {
    /// That of the programs which these faults are in.
    pub fn of<'a>(faults: impl IntoIterator<Item = &'a Fault>) -> Self {
        let mut has_general = false;
        let known = |fault: &Fault| {
            has_general |= fault.area == Area::Other;
            Known::of(fault)
        };
        let mutants = Vec::from_iter(faults.into_iter().map(known));
        Self {
            programs: mutants.iter().map(|mutant| mutant.program.clone()).collect(),
            mutants,
            has_general,
        }
    }

    /// Adds programs that may have no mutant left.
    pub fn with_programs(mut self, programs: impl IntoIterator<Item = String>) -> Self {
        self.programs.extend(programs);
        self
    }
}

impl Baseline {
    pub fn read(path: &Utf8Path, may_be_new: bool) -> Result<Self> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound && may_be_new => String::new(),
            text => text.map_err(|error| {
                anyhow::anyhow!(
                    "cannot read the baseline {path}: {error}\n--update-baseline writes one."
                )
            })?,
        };
        let mut lines = BTreeMap::new();
        for line in
            serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter()
        {
            let line: Line = line.with_context(|| format!("{path} is not a baseline"))?;
            ensure!(
                line.v == FORMAT_VERSION,
                "{path} has format version {}, and this tool reads version {FORMAT_VERSION}",
                line.v
            );
            lines.insert(line.mutant.key.clone(), line);
        }
        Ok(Self(lines))
    }

    /// One line for each mutant, in an order that keeps a review's diff small.
    pub fn write(&self, path: &Utf8Path) -> Result<()> {
        let mut lines = Vec::from_iter(self.0.values());
        lines.sort_by_key(|line| &line.mutant);
        let write = || -> Result<()> {
            let directory = Utf8Path::new(".").join(path).with_file_name("");
            fs::create_dir_all(&directory)?;
            let mut file = tempfile::Builder::new()
                .permissions(fs::Permissions::from_mode(0o644))
                .tempfile_in(directory)?;
            let text: String = lines
                .iter()
                .map(|line| Ok(serde_json::to_string(line)? + "\n"))
                .collect::<Result<_>>()?;
            file.write_all(text.as_bytes())?;
            Ok(file.persist(path).map(drop)?)
        };
        write().with_context(|| format!("cannot write the baseline {path}"))
    }

    /// Takes in a run. Returns what got worse, and what else a reviewer should know.
    pub fn advance(
        &mut self,
        verdicts: &[Verdict],
        inventory: Option<&Inventory>,
    ) -> (Vec<String>, Vec<String>) {
        let (mut failures, mut notes) = (Vec::new(), Vec::new());
        match inventory {
            Some(inventory) => failures.extend(self.follow(inventory).into_iter().map(|Known { file, original, instructions, .. }| {
                format!("A check has vanished from {file} ({}): {original}", instructions.join(", "))
            })),
            None => notes.push("These verdicts are of a part of the program, so they do not show whether a check has vanished. `mutanchor ci` does.".into()),
        }
        for Verdict { fault, verdict, .. } in verdicts {
            let line = Line { v: FORMAT_VERSION, verdict: *verdict, mutant: Known::of(fault) };
            let name = format!("{} {} {}", fault.place(), fault.operator, fault.short_key());
            match (self.0.insert(fault.key.clone(), line).map(|old| old.verdict), *verdict) {
                (Some(before), now) if before == now => {}
                (_, Outcome::Ignored) => notes.push(format!(
                    "Newly suppressed: {name}: {}",
                    fault.ignored.as_deref().unwrap_or_default()
                )),
                (Some(Outcome::Killed), now) => {
                    failures.push(format!("Killed before, and now {now}: {name}"))
                }
                (before, now) if now.is_missed() && !before.is_some_and(Outcome::is_missed) => {
                    failures.push(format!("Newly missed ({now}): {name}"))
                }
                _ => {}
            }
        }
        (failures, notes)
    }

    /// Gives mutants that have moved their new keys, and drops those that are gone. Returns the checks among those.
    fn follow(&mut self, inventory: &Inventory) -> Vec<Known> {
        let present = BTreeSet::from_iter(inventory.mutants.iter().map(|mutant| &mutant.key));
        let mut newcomers: HashMap<_, Vec<_>> = HashMap::new();
        for mutant in
            inventory.mutants.iter().rev().filter(|mutant| !self.0.contains_key(&mutant.key))
        {
            newcomers.entry(mutant.likeness()).or_default().push(mutant);
        }
        let is_absent = |key: &Hash, line: &mut Line| {
            let was_looked_for = inventory.programs.contains(&line.mutant.program)
                && (line.mutant.area != Area::Other || inventory.has_general);
            was_looked_for && !present.contains(key)
        };
        let mut vanished = Vec::new();
        for (_, line) in Vec::from_iter(self.0.extract_if(.., is_absent)) {
            match newcomers.get_mut(&line.mutant.likeness()).and_then(Vec::pop) {
                Some(moved) => {
                    drop(self.0.insert(moved.key.clone(), Line { mutant: moved.clone(), ..line }))
                }
                None => vanished.extend(line.mutant.check.then_some(line.mutant)),
            }
        }
        vanished.sort();
        vanished
    }
}
