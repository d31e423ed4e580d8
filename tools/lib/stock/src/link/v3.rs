//! The file format of sBPF v3: two segments at fixed addresses, and no relocations.

use std::hash::Hasher as _;

use hash32::{Hasher, Murmur3Hasher};
use object::elf::{PF_R, PF_X, PT_LOAD};
use object::{bytes_of, bytes_of_slice};

use super::elf::{create_file_header, create_program_header, get_headers_size};
use super::{IMMEDIATE_OFFSET, INSTRUCTION_SIZE, Image, Location, Relocation, Segment, write_word};

const TEXT_ADDRESS: usize = 1 << 32;

pub fn write_program(image: Image) -> Vec<u8> {
    let Image { mut text, mut data, data_alignment, entry_offset, relocations } = image;
    // The data segment is mapped at address 0, where a reference would be null.
    let padding = vec![0; data_alignment.max(INSTRUCTION_SIZE)];
    let get_address = |location: Location| match location.segment {
        Segment::Text => TEXT_ADDRESS.wrapping_add(location.offset) as u64,
        Segment::Data => padding.len().wrapping_add(location.offset) as u64,
    };
    for relocation in relocations {
        match relocation {
            Relocation::Syscall { text_offset, name } => {
                // A source register of 0 marks a syscall, and the immediate is the hash of its name.
                text[text_offset + 1] = 0;
                write_word(&mut text, text_offset + IMMEDIATE_OFFSET, hash_syscall_name(&name));
            }
            Relocation::Load { text_offset, target } => {
                let address = get_address(target);
                let low_offset = text_offset + IMMEDIATE_OFFSET;
                write_word(&mut text, low_offset, address as u32);
                write_word(&mut text, low_offset + INSTRUCTION_SIZE, (address >> 32) as u32);
            }
            Relocation::Pointer { data_offset, target } => {
                data[data_offset..][..8].copy_from_slice(&get_address(target).to_le_bytes());
            }
        }
    }
    data.resize(data.len().next_multiple_of(INSTRUCTION_SIZE), 0);

    let data_start = get_headers_size(2);
    let text_start = data_start + padding.len() + data.len();
    let segments = [
        create_program_header(PT_LOAD, PF_R, data_start..text_start, 0),
        create_program_header(PT_LOAD, PF_X, text_start..text_start + text.len(), TEXT_ADDRESS),
    ];
    let header = create_file_header(3, TEXT_ADDRESS + entry_offset, segments.len());
    [bytes_of(&header), bytes_of_slice(&segments), &padding, &data, &text].concat()
}

fn hash_syscall_name(name: &str) -> u32 {
    let mut hasher = Murmur3Hasher::default();
    hasher.write(name.as_bytes());
    hasher.finish32()
}
