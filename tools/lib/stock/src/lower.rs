//! Replaces the operations that the BPF back end would turn into calls to a C library.

use anyhow::Result;

use crate::llvm::{Builder, Module, Opcode, Predicate, Value};
use crate::{Unsupported, demangle, float};

/// The longest copy that is cheaper as loads and stores than as a system call.
const INLINE_BYTES: u64 = 64;

/// What becomes of one instruction.
pub enum Lowered {
    Kept,
    Removed,
    Replaced(Value),
    Refused(String),
}

pub fn operations(module: &Module) -> Result<()> {
    for function in module.functions() {
        for instruction in function.instructions() {
            let builder = Builder::before(module, instruction);
            match lower(&builder, instruction) {
                Lowered::Kept => continue,
                Lowered::Removed => {}
                Lowered::Replaced(value) => instruction.replace_uses(value),
                Lowered::Refused(reason) => {
                    return Err(Unsupported::new(&function.name(), reason).into());
                }
            }
            instruction.erase();
        }
    }
    Ok(())
}

fn lower(builder: &Builder, instruction: Value) -> Lowered {
    let bits = instruction.ty().integer_bits().unwrap_or(0);
    let by_variable = || instruction.operand(1).constant().is_none();
    let (routine, signed) = match instruction.opcode() {
        Opcode::CALL => return lower_call(builder, instruction),
        Opcode::SDIV => ("sdiv", true),
        Opcode::SREM => ("srem", true),
        Opcode::MUL if (129..=256).contains(&bits) => return multiply_256(builder, instruction),
        Opcode::MUL if bits > 64 => ("mul", false),
        Opcode::UDIV if bits > 64 => ("udiv", false),
        Opcode::UREM if bits > 64 => ("urem", false),
        Opcode::SHL if bits > 64 && by_variable() => ("shl", false),
        Opcode::LSHR if bits > 64 && by_variable() => ("lshr", false),
        Opcode::ASHR if bits > 64 && by_variable() => ("ashr", true),
        _ => return float::lower_instruction(builder, instruction),
    };
    if bits > 128 {
        return Lowered::Refused(format!("it has a {bits}-bit {routine}"));
    }
    let width = if bits > 64 { 128 } else { 64 };
    let wide = builder.module.integer(width);
    let operands = [0, 1].map(|index| builder.resize(instruction.operand(index), wide, signed));
    let result = builder.call_named(&format!("__sbf_{routine}_{width}"), wide, &operands);
    Lowered::Replaced(builder.resize(result, instruction.ty(), signed))
}

/// The optimiser writes the upper half of a 128-bit product this way, as in `Display for u128`.
fn multiply_256(builder: &Builder, instruction: Value) -> Lowered {
    let (half, whole) = (builder.module.integer(128), builder.module.integer(256));
    let [(a1, a0), (b1, b0)] = [0, 1].map(|index| {
        let value = builder.resize(instruction.operand(index), whole, false);
        let upper = builder.binary(Opcode::LSHR, value, whole.constant(128));
        (builder.resize(upper, half, false), builder.resize(value, half, false))
    });
    let multiply = |a, b| builder.call_named("__sbf_mul_128", half, &[a, b]);
    let cross = builder.binary(Opcode::ADD, multiply(a1, b0), multiply(a0, b1));
    let upper = builder.binary(
        Opcode::ADD,
        cross,
        builder.call_named("__sbf_mul_high_128", half, &[a0, b0]),
    );
    let upper =
        builder.binary(Opcode::SHL, builder.resize(upper, whole, false), whole.constant(128));
    let product = builder.binary(Opcode::OR, upper, builder.resize(multiply(a0, b0), whole, false));
    Lowered::Replaced(builder.resize(product, instruction.ty(), false))
}

fn lower_call(builder: &Builder, call: Value) -> Lowered {
    let module = builder.module;
    if let Some(code) = call.callee().inline_assembly() {
        // `hint::black_box` is an empty one.
        return match code.is_empty() && call.ty().is_void() {
            true => Lowered::Removed,
            false => Lowered::Refused(format!("it has the host's assembly code `{code}`")),
        };
    }
    let name = call.callee().name();
    let arguments = call.arguments();
    match *name.split('.').collect::<Vec<_>>() {
        ["llvm", "memcpy" | "memmove", ..] => {
            copy(builder, arguments[0], arguments[1], arguments[2])
        }
        ["llvm", "memset", ..] => fill(builder, arguments[0], arguments[1], arguments[2]),
        ["memcmp" | "bcmp"] => {
            let result = builder.stack_slot(call.ty());
            builder.call_named(
                "sol_memcmp_",
                module.void(),
                &[arguments[0], arguments[1], arguments[2], result],
            );
            Lowered::Replaced(builder.load(call.ty(), result))
        }
        ["llvm", "trap"] => {
            builder.call_named("abort", module.void(), &[]);
            Lowered::Removed
        }
        ["llvm", "threadlocal", "address", ..] => hash_keys(builder, call, arguments[0]),
        ["llvm", routine @ ("umul" | "smul"), "with", "overflow", width @ ("i64" | "i128")] => {
            let product = match width {
                "i64" => builder.binary(Opcode::MUL, arguments[0], arguments[1]),
                _ => builder.call_named("__sbf_mul_128", arguments[0].ty(), &arguments),
            };
            let check = format!("__sbf_{routine}_overflows_{}", &width[1..]);
            let overflows = builder.call_named(&check, module.integer(1), &arguments);
            Lowered::Replaced(builder.aggregate(call.ty(), &[product, overflows]))
        }
        ["llvm", "x86", ..] => Lowered::Refused(format!("it has the host's instruction `{name}`")),
        ["llvm", ref intrinsic @ ..] => float::lower_intrinsic(builder, call, intrinsic),
        _ => Lowered::Kept,
    }
}

/// The offsets and sizes of the widest accesses that cover a short, fixed length.
fn words(length: Value) -> Option<Vec<(u64, u32)>> {
    let length = length.constant().filter(|length| *length <= INLINE_BYTES)?;
    let (mut words, mut offset) = (Vec::new(), 0);
    while offset < length {
        let size = 1 << (length - offset).min(8).ilog2();
        words.push((offset, size));
        offset += u64::from(size);
    }
    Some(words)
}

fn copy(builder: &Builder, to: Value, from: Value, length: Value) -> Lowered {
    let module = builder.module;
    let Some(words) = words(length) else {
        // `sol_memcpy_` refuses a copy onto itself, which LLVM allows.
        builder.call_named("sol_memmove_", module.void(), &[to, from, length]);
        return Lowered::Removed;
    };
    // All loads come first, since the two may overlap.
    let load = |&(offset, size): &(u64, u32)| {
        (offset, builder.load(module.integer(size * 8), builder.offset(from, offset)))
    };
    for (offset, word) in Vec::from_iter(words.iter().map(load)) {
        builder.store(word, builder.offset(to, offset));
    }
    Lowered::Removed
}

fn fill(builder: &Builder, to: Value, byte: Value, length: Value) -> Lowered {
    let module = builder.module;
    let byte = builder.resize(byte, module.integer(64), false);
    let Some(words) = words(length) else {
        builder.call_named("sol_memset_", module.void(), &[to, byte, length]);
        return Lowered::Removed;
    };
    let pattern = builder.binary(Opcode::MUL, byte, byte.ty().constant(u64::MAX / 0xff));
    for (offset, size) in words {
        builder.store(
            builder.resize(pattern, module.integer(size * 8), false),
            builder.offset(to, offset),
        );
    }
    Lowered::Removed
}

/// A program has no writable statics. `HashMap`'s keys need not last, so each use gets a fresh copy.
fn hash_keys(builder: &Builder, call: Value, variable: Value) -> Lowered {
    let name = demangle(&variable.name());
    if !name.contains("RandomState") || outlives_frame(call) {
        return Lowered::Refused(format!("it uses the thread-local `{name}`"));
    }
    let copy = builder.stack_slot(variable.value_type());
    let size = builder.module.size_of(variable.value_type());
    fill(
        builder,
        copy,
        builder.module.integer(8).constant(0),
        builder.module.integer(64).constant(size),
    );
    Lowered::Replaced(copy)
}

fn outlives_frame(pointer: Value) -> bool {
    pointer.users().into_iter().any(|user| match user.opcode() {
        Opcode::RET => true,
        Opcode::GET_ELEMENT_PTR => outlives_frame(user),
        _ => false,
    })
}

/// `value`, but no further from zero than an integer of `bits` can be.
pub fn saturate(builder: &Builder, value: Value, bits: u32, signed: bool) -> Value {
    let ty = value.ty();
    let limit =
        |value, beyond, bound| builder.select(builder.compare(beyond, value, bound), bound, value);
    if signed {
        let max = (1 << (bits - 1)) - 1;
        limit(limit(value, Predicate::SGT, ty.constant(max)), Predicate::SLT, ty.constant(!max))
    } else {
        limit(value, Predicate::UGT, ty.constant((1 << bits) - 1))
    }
}
