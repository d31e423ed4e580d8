//! Stores the transactions that the tests sent, for the prove stage.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use mutanchor_records::{Hash, Recording, Visibility};

use crate::baseline::Baseline;
use crate::harness::Harness;
use crate::rig::Rig;

/// `None` if no test sent any to a LiteSVM that captures.
pub fn save(rig: &Rig, baseline: &Baseline) -> Result<Option<Hash>> {
    let put = |bytes: &[u8]| rig.setup.store.put(bytes, Visibility::Private);
    let captured = Vec::from_iter(baseline.passing.iter().filter(|test| !test.calls.is_empty()));
    let Some(first) = captured.first() else { return Ok(None) };
    let Harness::Cargo { suite, executable } = &rig.target(&first.test)?.harness else {
        return Ok(None);
    };
    let mut programs = BTreeMap::new();
    for worker in &rig.workers {
        for file in worker.captured_programs().read_dir_utf8().into_iter().flatten() {
            let file = file?;
            if !programs.contains_key(file.file_name()) {
                programs.insert(file.file_name().to_owned(), put(&fs::read(file.path())?)?);
            }
        }
    }
    let tests = captured.iter().map(|passing| Ok((passing.test.to_string(), put(&passing.calls)?)));
    let recording = Recording {
        replayer: put(&fs::read(rig.worker().sandbox.root().join(executable))?)?,
        manifest: suite.manifest.clone(),
        built: rig.artifacts.programs.clone(),
        programs,
        tests: tests.collect::<Result<_>>()?,
    };
    rig.setup.store.put_json(&recording, Visibility::Private).map(Some)
}
