//! Links one BPF object as an sBPF program.

mod elf;
mod v0;
mod v3;

use std::collections::HashMap;
use std::fmt;

use anyhow::{Context, Result, bail};
use object::elf::{R_BPF_64_32, R_BPF_64_64, RelocationType};
use object::{
    File, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionIndex,
    SectionKind, Symbol, SymbolKind,
};

use crate::{ENTRYPOINT, Unsupported, demangle};

/// A pointer in data.
const R_BPF_64_ABS64: RelocationType = RelocationType(2);
const INSTRUCTION_SIZE: usize = 8;
/// Offset of the 32-bit immediate operand in an instruction.
const IMMEDIATE_OFFSET: usize = 4;

/// The file format of a linked program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramFormat {
    /// sBPF v0, which every VM loads.
    V0,
    /// sBPF v0 that a VM loads and runs, but whose deployment every loader rejects.
    UndeployableV0,
    /// sBPF v3.
    V3,
}

impl fmt::Display for ProgramFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::V0 => "sBPF v0",
            Self::UndeployableV0 => "sBPF v0, not deployable",
            Self::V3 => "sBPF v3",
        })
    }
}

pub fn link_program(object: &[u8], format: ProgramFormat) -> Result<Vec<u8>> {
    let object = File::parse(object)?;
    let mut linker = Linker { object: &object, image: Image::default(), sections: HashMap::new() };
    linker.merge_sections()?;
    linker.collect_relocations()?;
    let entry = object.symbol_by_name(ENTRYPOINT).context("the program has no entry point")?;
    linker.image.entry_offset = linker.locate_symbol(&entry)?.offset;
    Ok(match format {
        ProgramFormat::V0 => v0::write_program(linker.image),
        ProgramFormat::UndeployableV0 => v0::write_undeployable_program(linker.image),
        ProgramFormat::V3 => v3::write_program(linker.image),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Segment {
    Text,
    Data,
}

#[derive(Clone, Copy)]
struct Location {
    segment: Segment,
    offset: usize,
}

impl Location {
    fn add_offset(self, addend: isize) -> Self {
        Self { offset: self.offset.wrapping_add_signed(addend), ..self }
    }
}

/// A reference whose encoding depends on the `ProgramFormat`.
enum Relocation {
    /// A `call` at `text_offset` of the syscall `name`.
    Syscall { text_offset: usize, name: String },
    /// An `lddw` at `text_offset` of the address of `target`.
    Load { text_offset: usize, target: Location },
    /// A pointer at `data_offset` to `target`.
    Pointer { data_offset: usize, target: Location },
}

/// The merged code and read-only data, before either has an address.
#[derive(Default)]
struct Image {
    text: Vec<u8>,
    data: Vec<u8>,
    data_alignment: usize,
    /// Offset of the entry point in `text`.
    entry_offset: usize,
    relocations: Vec<Relocation>,
}

fn read_word(bytes: &[u8], offset: usize) -> i32 {
    i32::from_le_bytes([0, 1, 2, 3].map(|index| bytes[offset + index]))
}

fn write_word(bytes: &mut [u8], offset: usize, value: u32) {
    bytes[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
}

/// Pads `bytes` to `alignment`, appends `data`, and returns its offset.
fn append_aligned(bytes: &mut Vec<u8>, data: &[u8], alignment: usize) -> usize {
    let offset = bytes.len().next_multiple_of(alignment.max(1));
    bytes.resize(offset, 0);
    bytes.extend(data);
    offset
}

struct Linker<'a> {
    object: &'a File<'a>,
    image: Image,
    sections: HashMap<SectionIndex, Location>,
}

impl Linker<'_> {
    fn merge_sections(&mut self) -> Result<()> {
        use SectionKind::*;
        for section in self.object.sections() {
            let (segment, bytes) = match section.kind() {
                _ if section.name()? == ".eh_frame" => continue,
                Text => (Segment::Text, &mut self.image.text),
                Data | ReadOnlyData | ReadOnlyDataWithRel | ReadOnlyString | UninitializedData => {
                    (Segment::Data, &mut self.image.data)
                }
                _ => continue,
            };
            let alignment = section.align() as usize;
            let offset = append_aligned(bytes, section.data()?, alignment);
            bytes.resize(offset + section.size() as usize, 0);
            self.image.data_alignment = self.image.data_alignment.max(alignment);
            self.sections.insert(section.index(), Location { segment, offset });
        }
        Ok(())
    }

    fn locate_symbol(&self, symbol: &Symbol) -> Result<Location> {
        let section = symbol.section_index().and_then(|index| self.sections.get(&index));
        let section = section.with_context(|| {
            format!("`{}` is in no section of the program", symbol.name().unwrap_or("?"))
        })?;
        Ok(section.add_offset(symbol.address() as isize))
    }

    fn collect_relocations(&mut self) -> Result<()> {
        for section in self.object.sections() {
            let Some(&base) = self.sections.get(&section.index()) else { continue };
            for (offset, relocation) in section.relocations() {
                let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) =
                    (relocation.target(), relocation.flags())
                else {
                    bail!("LLVM wrote a relocation without a symbol");
                };
                let symbol = self.object.symbol_by_index(symbol)?;
                let site = base.add_offset(offset as isize);
                let name = symbol.name()?;
                if !symbol.is_undefined() {
                    self.add_relocation(site, r_type, self.locate_symbol(&symbol)?)?;
                } else if r_type == R_BPF_64_32 && (name == "abort" || name.starts_with("sol_")) {
                    let name = name.to_owned();
                    let syscall = Relocation::Syscall { text_offset: site.offset, name };
                    self.image.relocations.push(syscall);
                } else {
                    let reason =
                        format!("it needs `{}`, which the VM does not provide", demangle(name));
                    let owner = self.find_enclosing_symbol(section.index(), offset);
                    return Err(Unsupported::new(owner, reason).into());
                }
            }
        }
        Ok(())
    }

    /// Resolves a call at once, since it is relative. Each kind keeps its addend in the field that it fills.
    fn add_relocation(
        &mut self,
        site: Location,
        kind: RelocationType,
        symbol: Location,
    ) -> Result<()> {
        let Image { text, data, relocations, .. } = &mut self.image;
        let immediate_offset = site.offset + IMMEDIATE_OFFSET;
        match (site.segment, kind) {
            (Segment::Text, R_BPF_64_32) => {
                let distance =
                    (symbol.offset as i32 - site.offset as i32) / INSTRUCTION_SIZE as i32;
                let immediate = distance + read_word(text, immediate_offset);
                write_word(text, immediate_offset, immediate.cast_unsigned());
            }
            (Segment::Text, R_BPF_64_64) => {
                let target = symbol.add_offset(read_word(text, immediate_offset) as isize);
                relocations.push(Relocation::Load { text_offset: site.offset, target });
            }
            (Segment::Data, R_BPF_64_ABS64) => {
                let target = symbol.add_offset(read_word(data, site.offset) as isize);
                relocations.push(Relocation::Pointer { data_offset: site.offset, target });
            }
            _ => bail!("LLVM wrote a relocation of the unknown kind {}", kind.0),
        }
        Ok(())
    }

    /// Name of the function or variable that contains `offset`.
    fn find_enclosing_symbol(&self, section: SectionIndex, offset: u64) -> &str {
        let contains_offset = |symbol: &Symbol| {
            symbol.kind() != SymbolKind::Section
                && symbol.section_index() == Some(section)
                && (symbol.address()..symbol.address() + symbol.size()).contains(&offset)
        };
        self.object
            .symbols()
            .find(contains_offset)
            .and_then(|symbol| symbol.name().ok())
            .unwrap_or("the program's data")
    }
}
