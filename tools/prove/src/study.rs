//! One recording, read: its programs, their interface, and what the tests did with them.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use memchr::memmem;
use mutanchor_records::{Hash, Project, Recording, Store, Tree};
use mutanchor_toolchain::protocol::{OFF, SETTING_OFFSET, SWITCH_WHEN_OFF};
use mutanchor_toolchain::wire::Key;

use crate::history::History;
use crate::interface::Interface;
use crate::package::Package;
use crate::suggest;

/// Captures past this are left unread, to bound memory.
const MOST_BYTES: usize = 128 << 20;

/// A program that the tests' transactions use.
pub struct Loaded {
    pub address: Key,
    bytes: Vec<u8>,
    switches: Vec<usize>,
    pub origin: Origin,
}

pub enum Origin {
    /// The workspace builds it, under this name.
    Built(String),
    /// It is this file of the project.
    File(Utf8PathBuf),
    /// LiteSVM has it, or the tests get it from outside the project.
    Elsewhere,
}

impl Loaded {
    pub fn has_switch(&self) -> bool {
        !self.switches.is_empty()
    }

    pub fn bytes(&self, setting: u32) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for start in &self.switches {
            bytes[*start..][..4].copy_from_slice(&setting.to_le_bytes());
        }
        bytes
    }
}

pub struct Study {
    pub programs: Vec<Loaded>,
    pub interface: Interface,
    pub history: History,
    /// The manifest of the package in which a generated test belongs.
    pub manifest: Utf8PathBuf,
    /// The `use` lines of such a test.
    pub imports: String,
}

impl Study {
    pub fn new(recording: &Recording, project: &Project, store: &Store) -> Result<Self> {
        let tree: Tree = store.get_json(&project.tree)?;
        let load = |(address, hash): (&String, &Hash)| {
            let address =
                hex::FromHex::from_hex(address).context("a captured program has no address")?;
            let bytes = store.get(hash)?;
            let marks = memmem::find_iter(&bytes, &SWITCH_WHEN_OFF[..SETTING_OFFSET]);
            let switches = marks.map(|start| start + SETTING_OFFSET).collect();
            let mut loaded = Loaded { address, bytes, switches, origin: Origin::Elsewhere };
            let hash = Hash::of_bytes(&loaded.bytes(OFF));
            if let Some((name, _)) = recording.built.iter().find(|(_, built)| **built == hash) {
                loaded.origin = Origin::Built(name.clone());
            } else if let Some((path, _)) = tree.files.iter().find(|(_, file)| file.content == hash)
            {
                loaded.origin = Origin::File(path.clone());
            }
            Ok(loaded)
        };
        let programs: Vec<_> = recording.programs.iter().map(load).collect::<Result<_>>()?;
        let addresses =
            BTreeMap::from_iter(programs.iter().filter_map(|program| match &program.origin {
                Origin::Built(name) => Some((name, program.address)),
                _ => None,
            }));

        let programs_first =
            project.programs.iter().map(|one| (addresses.get(&one.name).copied(), &one.manifest));
        let libraries = project.libraries.iter().map(|library| (None, &library.manifest));
        let packages = programs_first.chain(libraries).map(|(address, manifest)| {
            let directory = manifest.with_file_name("");
            let is_source = |path: &&Utf8PathBuf| {
                let within = path.strip_prefix(&directory);
                path.extension() == Some("rs")
                    && within.is_ok_and(|within| !within.starts_with("tests"))
            };
            Package::new(
                address,
                tree.files.keys().filter(is_source).flat_map(|path| tree.read(store, path)),
            )
        });
        let interface = Interface(packages.collect());

        let (own, mut history, mut read) =
            (HashSet::from_iter(addresses.into_values()), History::default(), 0);
        for (test, calls) in &recording.tests {
            let calls = store.get(calls)?;
            history.add_test(test, &calls, &own, &interface);
            read += calls.len();
            if read > MOST_BYTES {
                break;
            }
        }
        let imports = suggest::imports(&tree.read(store, &recording.manifest)?);
        Ok(Self { programs, interface, history, manifest: recording.manifest.clone(), imports })
    }

    /// The name of the workspace's program at this address.
    pub fn program_name(&self, address: &Key) -> Option<&str> {
        match &self.programs.iter().find(|program| program.address == *address)?.origin {
            Origin::Built(name) => Some(name),
            _ => None,
        }
    }
}
