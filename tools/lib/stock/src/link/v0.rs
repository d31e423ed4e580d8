//! The file format of sBPF v0: a shared object in which an address is also a file offset.

use std::ops::Range;

use object::elf::*;
use object::{I64, LittleEndian as Le, U16, U32, U64, bytes_of, bytes_of_slice};

use super::elf::{create_file_header, create_program_header, encode_u64, get_headers_size};
use super::{
    IMMEDIATE_OFFSET, INSTRUCTION_SIZE, Image, Location, Relocation, Segment, append_aligned,
    write_word,
};

/// Has the loader add the program's base address.
const R_BPF_64_RELATIVE: RelocationType = RelocationType(8);
const SEGMENT_COUNT: usize = 3;
const TEXT_START: usize = get_headers_size(SEGMENT_COUNT);
const CALL_REGISTER_OPCODE: u8 = 0x8d;
const CALL: [u8; INSTRUCTION_SIZE] = [0x85, 0x10, 0, 0, 0xff, 0xff, 0xff, 0xff];
const EXIT: [u8; INSTRUCTION_SIZE] = [0x95, 0, 0, 0, 0, 0, 0, 0];
/// The loader quotes this name in its error, and reads at most 63 bytes of it.
const UNDEFINED_SYSCALL: &str = "mutanchor_test_build__run_anchor_build_before_deploying";

/// Adds an unreachable call of a syscall that does not exist.
///
/// A deployment resolves every syscall, and so fails. A VM that only runs the program resolves one when it is called.
pub fn write_undeployable_program(mut image: Image) -> Vec<u8> {
    let text_offset = append_aligned(&mut image.text, &[CALL, EXIT].concat(), INSTRUCTION_SIZE);
    image.relocations.push(Relocation::Syscall { text_offset, name: UNDEFINED_SYSCALL.into() });
    write_program(image)
}

pub fn write_program(mut image: Image) -> Vec<u8> {
    for instruction in image.text.as_chunks_mut::<INSTRUCTION_SIZE>().0 {
        // LLVM names the register of an indirect call in the second byte; sBPF v0 reads the immediate.
        if instruction[0] == CALL_REGISTER_OPCODE {
            instruction[IMMEDIATE_OFFSET] = instruction[1] & 0xf;
            instruction[1] = 0;
        }
    }
    let mut file = [&[0; TEXT_START], &image.text[..]].concat();
    let text = TEXT_START..file.len();
    let data_start = append_aligned(&mut file, &image.data, image.data_alignment);
    let rodata = text.end..file.len();
    let tables = apply_relocations(&mut file, &image.relocations, data_start);
    let symbols = append_table(&mut file, bytes_of_slice(&tables.symbols));
    let names = append_table(&mut file, &tables.names.0);
    let relocations = append_table(&mut file, bytes_of_slice(&tables.relocations));
    let tags = [
        (DT_FLAGS, DF_TEXTREL.0 as usize),
        (DT_REL, relocations.start),
        (DT_RELSZ, relocations.len()),
        (DT_RELENT, size_of::<Rel64<Le>>()),
        (DT_SYMTAB, symbols.start),
        (DT_SYMENT, size_of::<Sym64<Le>>()),
        (DT_STRTAB, names.start),
        (DT_STRSZ, names.len()),
        (DT_NULL, 0),
    ];
    let tags =
        tags.map(|(tag, value)| Dyn64 { d_tag: I64::new(Le, tag), d_val: encode_u64(value) });
    let dynamic = append_table(&mut file, bytes_of_slice(&tags));

    let segments: [_; SEGMENT_COUNT] = [
        create_program_header(PT_LOAD, PF_R | PF_X, text.clone(), text.start),
        create_program_header(PT_LOAD, PF_R, rodata.start..dynamic.end, rodata.start),
        create_program_header(PT_DYNAMIC, PF_R | PF_W, dynamic.clone(), dynamic.start),
    ];
    let mut titles = StringTable(Vec::new());
    let mut create_section = |name, kind, flags, range| {
        create_section_header(titles.add_string(name), kind, flags, range)
    };
    let (symbols_index, names_index) = (3, 4);
    let mut sections = vec![
        create_section("", SHT_NULL, SectionFlags(0), 0..0),
        create_section(".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, text),
        create_section(".rodata", SHT_PROGBITS, SHF_ALLOC, rodata),
        link_table::<Sym64<Le>>(
            create_section(".dynsym", SHT_DYNSYM, SHF_ALLOC, symbols),
            names_index,
        ),
        create_section(".dynstr", SHT_STRTAB, SHF_ALLOC, names),
        link_table::<Rel64<Le>>(
            create_section(".rel.dyn", SHT_REL, SHF_ALLOC, relocations),
            symbols_index,
        ),
        link_table::<Dyn64<Le>>(
            create_section(".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, dynamic),
            names_index,
        ),
    ];
    let own_title = titles.add_string(".shstrtab");
    let titles = append_table(&mut file, &titles.0);
    sections.push(create_section_header(own_title, SHT_STRTAB, SectionFlags(0), titles));

    let header = FileHeader64 {
        e_shoff: encode_u64(append_table(&mut file, bytes_of_slice(&sections)).start),
        e_shnum: U16::new(Le, sections.len() as u16),
        e_shstrndx: U16::new(Le, SymbolSection::new(sections.len() as u32 - 1)),
        ..create_file_header(0, TEXT_START + image.entry_offset, SEGMENT_COUNT)
    };
    file[..TEXT_START].copy_from_slice(&[bytes_of(&header), bytes_of_slice(&segments)].concat());
    file
}

/// Strings that end in NUL, named by offset.
struct StringTable(Vec<u8>);

impl StringTable {
    fn add_string(&mut self, text: &str) -> U32<Le> {
        let offset = self.0.len();
        self.0.extend(text.bytes().chain([0]));
        U32::new(Le, offset as u32)
    }
}

/// What the loader reads to finish linking.
struct DynamicTables {
    symbols: Vec<Sym64<Le>>,
    names: StringTable,
    relocations: Vec<Rel64<Le>>,
}

/// Writes each target's file offset where the loader reads it, and lists what the loader has to fill in.
fn apply_relocations(
    file: &mut [u8],
    relocations: &[Relocation],
    data_start: usize,
) -> DynamicTables {
    let get_address = |location: &Location| match location.segment {
        Segment::Text => TEXT_START.wrapping_add(location.offset) as u32,
        Segment::Data => data_start.wrapping_add(location.offset) as u32,
    };
    let mut tables = DynamicTables {
        symbols: vec![Sym64::default()],
        names: StringTable(vec![0]),
        relocations: Vec::new(),
    };
    let mut syscalls = Vec::new();
    for relocation in relocations {
        let (file_offset, symbol_index, kind) = match relocation {
            Relocation::Syscall { text_offset, name } => {
                let index = syscalls.iter().position(|known| *known == name).unwrap_or_else(|| {
                    tables.symbols.push(Sym64 {
                        st_name: tables.names.add_string(name),
                        st_info: STB_GLOBAL | STT_NOTYPE,
                        ..Sym64::default()
                    });
                    syscalls.push(name);
                    syscalls.len() - 1
                });
                (TEXT_START + text_offset, index as u32 + 1, R_BPF_64_32)
            }
            Relocation::Load { text_offset, target } => {
                let file_offset = TEXT_START + text_offset;
                write_word(file, file_offset + IMMEDIATE_OFFSET, get_address(target));
                (file_offset, 0, R_BPF_64_RELATIVE)
            }
            Relocation::Pointer { data_offset, target } => {
                // The loader reads a pointer's target from its upper half.
                let file_offset = data_start + data_offset;
                write_word(file, file_offset, 0);
                write_word(file, file_offset + 4, get_address(target));
                (file_offset, 0, R_BPF_64_RELATIVE)
            }
        };
        let r_info = Rel64::r_info(Le, symbol_index, kind);
        tables.relocations.push(Rel64 { r_offset: encode_u64(file_offset), r_info });
    }
    tables.relocations.sort_by_key(|relocation| relocation.r_offset.get(Le));
    tables
}

fn append_table(file: &mut Vec<u8>, table: &[u8]) -> Range<usize> {
    append_aligned(file, table, 8)..file.len()
}

fn create_section_header(
    name: U32<Le>,
    kind: SectionType,
    flags: SectionFlags,
    file_range: Range<usize>,
) -> SectionHeader64<Le> {
    SectionHeader64 {
        sh_name: name,
        sh_type: U32::new(Le, kind),
        sh_flags: U64::new(Le, flags),
        sh_addr: encode_u64(if flags.contains(SHF_ALLOC) { file_range.start } else { 0 }),
        sh_offset: encode_u64(file_range.start),
        sh_size: encode_u64(file_range.len()),
        sh_link: U32::new(Le, 0),
        sh_info: U32::new(Le, 0),
        sh_addralign: encode_u64(8),
        sh_entsize: encode_u64(0),
    }
}

/// Marks `section` as a table of `Entry` that refers to the section at `linked_index`.
fn link_table<Entry>(section: SectionHeader64<Le>, linked_index: u32) -> SectionHeader64<Le> {
    SectionHeader64 {
        sh_link: U32::new(Le, linked_index),
        sh_entsize: encode_u64(size_of::<Entry>()),
        ..section
    }
}
