//! The host aligns `u128` to 16 bytes, and the chain to 8, which is all that account data has.
//!
//! Zero-copy types have no padding, so they are laid out alike on both. Only what the code assumes
//! and checks about their addresses has to change.

use crate::demangle;
use crate::llvm::{Builder, Module, Opcode, Predicate, Value};

pub const ON_CHAIN: u32 = 8;
const ON_HOST: u64 = 16;

/// This comes before optimisation, which would build on the host's alignment.
pub fn relax(module: &Module) {
    for function in module.functions() {
        function.limit_parameter_alignment(ON_CHAIN);
        if demangle(&function.name()) == "bytemuck::internal::is_aligned_to" {
            cap_argument(module, function);
        }
        for instruction in function.instructions() {
            match instruction.opcode() {
                Opcode::ALLOCA | Opcode::STORE => instruction.limit_alignment(ON_CHAIN),
                Opcode::LOAD => {
                    instruction.limit_alignment(ON_CHAIN);
                    module.drop_metadata(instruction, "align");
                }
                Opcode::CALL => instruction.limit_argument_alignment(ON_CHAIN),
                Opcode::PTR_TO_INT => instruction.users().into_iter().for_each(relax_check),
                _ => {}
            }
        }
    }
}

/// `address % 16 == 0`, which is what is left of bytemuck's check once rustc has inlined it.
fn relax_check(remainder: Value) {
    let (old, new) = match remainder.opcode() {
        Opcode::UREM => (ON_HOST, ON_CHAIN),
        Opcode::AND => (ON_HOST - 1, ON_CHAIN - 1),
        _ => return,
    };
    let tests_for_zero =
        |user: &Value| user.opcode() == Opcode::ICMP && user.operand(1).constant() == Some(0);
    if remainder.operand(1).constant() == Some(old) && remainder.users().iter().all(tests_for_zero)
    {
        remainder.set_operand(1, remainder.ty().constant(new.into()));
    }
}

/// The same check where it is still a function of the address and the alignment.
fn cap_argument(module: &Module, function: Value) {
    let [_, alignment] = function.parameters()[..] else { return };
    let (builder, ty) = (Builder::at_entry(module, function), alignment.ty());
    let is_wide = builder.compare(Predicate::EQ, alignment, ty.constant(ON_HOST));
    let capped = builder.select(is_wide, ty.constant(ON_CHAIN.into()), alignment);
    alignment.replace_uses(capped);
    is_wide.set_operand(0, alignment);
    capped.set_operand(2, alignment);
}
