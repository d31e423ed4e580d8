//! The ELF headers that both sBPF versions have.

use std::ops::Range;

use object::elf::*;
use object::{LittleEndian as Le, U16, U32, U64};

/// Size of the file header and of the `segment_count` program headers that follow it.
pub const fn get_headers_size(segment_count: usize) -> usize {
    size_of::<FileHeader64<Le>>() + segment_count * size_of::<ProgramHeader64<Le>>()
}

pub fn encode_u64(value: usize) -> U64<Le> {
    U64::new(Le, value as u64)
}

pub fn create_program_header(
    kind: ProgramType,
    flags: ProgramFlags,
    file_range: Range<usize>,
    address: usize,
) -> ProgramHeader64<Le> {
    ProgramHeader64 {
        p_type: U32::new(Le, kind),
        p_flags: U32::new(Le, flags),
        p_offset: encode_u64(file_range.start),
        p_vaddr: encode_u64(address),
        p_paddr: encode_u64(address),
        p_filesz: encode_u64(file_range.len()),
        p_memsz: encode_u64(file_range.len()),
        p_align: encode_u64(8),
    }
}

/// The header of a file without sections.
pub fn create_file_header(
    sbpf_version: u32,
    entry_address: usize,
    segment_count: usize,
) -> FileHeader64<Le> {
    FileHeader64 {
        e_ident: Ident {
            magic: ELFMAG,
            class: ELFCLASS64,
            data: ELFDATA2LSB,
            version: EV_CURRENT,
            os_abi: ELFOSABI_NONE,
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(Le, ET_DYN),
        e_machine: U16::new(Le, EM_BPF),
        e_version: U32::new(Le, EV_CURRENT.0.into()),
        e_entry: encode_u64(entry_address),
        e_phoff: encode_u64(get_headers_size(0)),
        e_shoff: encode_u64(0),
        e_flags: U32::new(Le, FileFlags(sbpf_version)),
        e_ehsize: U16::new(Le, get_headers_size(0) as u16),
        e_phentsize: U16::new(Le, size_of::<ProgramHeader64<Le>>() as u16),
        e_phnum: U16::new(Le, segment_count as u16),
        e_shentsize: U16::new(Le, size_of::<SectionHeader64<Le>>() as u16),
        e_shnum: U16::new(Le, 0),
        e_shstrndx: U16::new(Le, SHN_UNDEF),
    }
}
