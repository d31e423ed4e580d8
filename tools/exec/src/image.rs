//! A file that may hold programs, and the places in it that workers overwrite.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use memchr::memmem;
use mutanchor_toolchain::protocol::{SETTING_OFFSET, SWITCH_WHEN_OFF};
use object::{Object, ObjectSegment};

const INSTRUCTION_SIZE: usize = 8;
const CALL: u8 = 0x85;
const LDDW: u8 = 0x18;
/// The opcode of the second slot of an `lddw`.
const LDDW_CONTINUATION: u8 = 0;
/// `mov r0, 0xca7a`.
const SET_ERROR_CODE: [u8; INSTRUCTION_SIZE] = [0xb7, 0, 0, 0, 0x7a, 0xca, 0, 0];
/// `ja +0` and `exit`, less the immediate operand that neither reads.
const NO_OPERATION: [u8; 4] = [0x05, 0, 0, 0];
const EXIT: [u8; 4] = [0x95, 0, 0, 0];

/// A `.so`.
pub struct ProgramImage {
    pub name: String,
    pub bytes: Vec<u8>,
    /// File offset of the entry point.
    entry: usize,
    /// Written over the entry point, it makes every call fail.
    pub canary: Vec<u8>,
}

impl ProgramImage {
    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let (entry, canary) = find_entry_offset(&bytes)
            .and_then(|entry| Some((entry, create_canary(bytes.get(entry..)?)?)))
            .with_context(|| format!("{name}.so is not an sBPF program"))?;
        Ok(Self { name: name.to_owned(), bytes, entry, canary })
    }

    /// What the canary overwrites.
    pub fn entry_code(&self) -> &[u8] {
        &self.bytes[self.entry..][..self.canary.len()]
    }
}

/// Reads the program headers, since an sBPF v3 program need not have sections.
fn find_entry_offset(bytes: &[u8]) -> Option<usize> {
    let file = object::File::parse(bytes).ok()?;
    file.segments().find_map(|segment| {
        let (start, size) = segment.file_range();
        let offset = file.entry().checked_sub(segment.address())?;
        (offset < size).then(|| (start + offset) as usize)
    })
}

/// Instructions that return the canary's error code, to write over the start of `code`.
///
/// They cover whole instructions. A loader may relocate the immediate of a `call` or an `lddw`,
/// so those immediates are kept, and the error code goes in another slot.
fn create_canary(code: &[u8]) -> Option<Vec<u8>> {
    let slots = code.as_chunks::<INSTRUCTION_SIZE>().0;
    let error_index =
        slots.iter().position(|slot| !matches!(slot[0], CALL | LDDW | LDDW_CONTINUATION))?;
    let exit_slot_count = if slots.get(error_index + 1)?[0] == LDDW { 2 } else { 1 };
    let mut canary = slots.get(..=error_index + exit_slot_count)?.to_vec();
    for (index, slot) in canary.iter_mut().enumerate() {
        match index.cmp(&error_index) {
            Ordering::Less => slot[..4].copy_from_slice(&NO_OPERATION),
            Ordering::Equal => *slot = SET_ERROR_CODE,
            Ordering::Greater => slot[..4].copy_from_slice(&EXIT),
        }
    }
    Some(canary.into_flattened())
}

/// Offsets in a `.so`, or in a test executable, which has a switch of its own and may have included programs.
#[derive(Clone)]
pub struct Offsets {
    pub settings: Vec<usize>,
    pub entries: BTreeMap<String, Vec<usize>>,
}

impl Offsets {
    pub fn find(bytes: &[u8], programs: &[ProgramImage]) -> Self {
        let entries = |program: &ProgramImage| {
            memmem::find_iter(bytes, &program.bytes).map(|start| start + program.entry).collect()
        };
        Self {
            settings: memmem::find_iter(bytes, &SWITCH_WHEN_OFF)
                .map(|start| start + SETTING_OFFSET)
                .collect(),
            entries: programs
                .iter()
                .map(|program| (program.name.clone(), entries(program)))
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use solana_sbpf::program::{FunctionRegistry, SBPFVersion};
    use solana_sbpf::verifier::{RequisiteVerifier, Verifier};
    use solana_sbpf::vm::Config;

    use super::*;

    const MOVE: &[u8] = &[0xbf, 0x12, 0, 0, 0, 0, 0, 0];
    const LOAD_ADDRESS: &[u8] = &[LDDW, 1, 0, 0, 0x20, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    const CALL_SYSCALL: &[u8] = &[CALL, 0, 0, 0, 0xff, 0xff, 0xff, 0xff];
    const RETURN: &[u8] = &[0x95, 0, 0, 0, 0, 0, 0, 0];

    #[test]
    fn canary_passes_the_verifier_and_keeps_relocated_immediates_for_any_first_instructions() {
        let choices = [MOVE, LOAD_ADDRESS, CALL_SYSCALL];
        for index in 0..27 {
            let first = [index / 9, index / 3 % 3, index % 3].map(|choice| choices[choice]);
            let original = [&first.concat(), MOVE, RETURN].concat();
            let canary = create_canary(&original).unwrap();
            let patched = [&canary, &original[canary.len()..]].concat();
            for version in [SBPFVersion::V0, SBPFVersion::V3] {
                RequisiteVerifier::verify(
                    &patched,
                    version,
                    &Config::default(),
                    &FunctionRegistry::<()>::default(),
                )
                .unwrap_or_else(|error| panic!("{first:?}: {error}"));
            }
            let mut executed = patched.chunks(8).skip_while(|slot| slot[..4] == NO_OPERATION);
            assert_eq!(executed.next().unwrap(), SET_ERROR_CODE, "{first:?}");
            assert_eq!(executed.next().unwrap()[..4], EXIT, "{first:?}");
            for (before, after) in original.chunks(8).zip(patched.chunks(8)) {
                assert!(before == MOVE || before[4..] == after[4..], "{first:?}");
            }
        }
    }

    #[test]
    fn code_that_ends_within_the_canary_is_rejected() {
        assert_eq!(create_canary(RETURN), None);
        assert_eq!(create_canary(&[MOVE, &LOAD_ADDRESS[..8]].concat()), None);
    }
}
