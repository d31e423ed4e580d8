//! `mutanchor verify`: a stream against its own hashes, and the store against the stream.

use std::collections::BTreeSet;
use std::fs::File;

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use mutanchor_records::stream::{self, Any};
use mutanchor_records::{Artifacts, Fault, Hash, Project, Score, Source, Store, Tree, Verdict};

use crate::{input, print};

const MOST_SHOWN: usize = 20;

struct Check<'a> {
    store: &'a Store,
    objects: BTreeSet<Hash>,
    faults: Vec<String>,
    line: usize,
}

pub fn verify(file: Option<&Utf8Path>, store: &Store) -> Result<()> {
    let records = match file {
        Some(path) => {
            stream::read_any(File::open(path).with_context(|| format!("cannot read {path}"))?)
        }
        None => stream::read_any(input()?),
    }?;
    let mut check = Check { store, objects: BTreeSet::new(), faults: Vec::new(), line: 0 };
    let (count, mut unscored) = (records.len(), Vec::new());
    for (line, record) in records {
        check.line = line;
        match record {
            Any::Source(source) => {
                check.hash(
                    "id",
                    &source.id,
                    Source::id_of(&source.project, &source.program, &source.files),
                );
                check.project(&source.project);
            }
            Any::Mutant(mutant) => check.fault("id", &mutant.id, &mutant.fault),
            Any::Build(build) => {
                check.hash("id", &build.id, build.due_id());
                check.fault("mutant", &build.mutant, &build.fault);
                let switched = build.switch.iter().map(|switch| &switch.artifacts);
                switched.chain(&build.isolated).for_each(|artifacts| check.artifacts(artifacts));
            }
            Any::Verdict(verdict) => {
                check.hash(
                    "id",
                    &verdict.id,
                    Verdict::id_of(&verdict.build, verdict.settings.as_ref(), verdict.verdict),
                );
                check.fault("mutant", &verdict.mutant, &verdict.fault);
                unscored.push(*verdict);
            }
            Any::Score(score) => {
                check.hash("id", &score.id, Score::id_of(&unscored, score.gate.as_ref()));
                unscored.clear();
            }
        }
    }
    let Check { faults, objects, .. } = check;
    let shown = faults[..faults.len().min(MOST_SHOWN)].join("\n");
    ensure!(
        faults.is_empty(),
        "the stream and the store do not agree. Mismatches: {}\n{shown}",
        faults.len()
    );
    print(&format!(
        "Records: {count}. Objects in the store: {}. All match their hashes.\n",
        objects.len()
    ))
}

impl Check<'_> {
    fn hash(&mut self, field: &str, found: &Hash, due: Hash) {
        if *found != due {
            self.faults
                .push(format!("line {}: `{field}` is not the hash of what it covers", self.line));
        }
    }

    fn fault(&mut self, field: &str, found: &Hash, fault: &Fault) {
        self.hash(field, found, Hash::of(fault));
        self.project(&fault.project);
    }

    /// `None` if it has been read before, or cannot be.
    fn object<T>(
        &mut self,
        hash: &Hash,
        read: impl FnOnce(&Store, &Hash) -> Result<T>,
    ) -> Option<T> {
        let read = self.objects.insert(hash.clone()).then(|| read(self.store, hash))?;
        let note = |error: anyhow::Error| {
            format!("line {}: {}", self.line, error.to_string().lines().next().unwrap_or_default())
        };
        read.map_err(note).map_err(|fault| self.faults.push(fault)).ok()
    }

    fn project(&mut self, hash: &Hash) {
        self.object(hash, Store::get_json::<Project>)
            .into_iter()
            .for_each(|project| self.tree(&project.tree));
    }

    fn tree(&mut self, hash: &Hash) {
        for file in self
            .object(hash, Store::get_json::<Tree>)
            .into_iter()
            .flat_map(|tree| tree.files.into_values())
        {
            self.object(&file.content, Store::get);
        }
    }

    fn artifacts(&mut self, artifacts: &Artifacts) {
        self.tree(&artifacts.tree);
        artifacts.programs.values().for_each(|program| drop(self.object(program, Store::get)));
    }
}
