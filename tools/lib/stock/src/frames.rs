//! Makes room for a function whose locals do not fit the VM's 4 KiB frame.
//!
//! Agave's compiler lays frames out more tightly, and switches add locals. So the largest move to the
//! frame of a new caller, or to the heap if no frame can hold them.

use std::cmp::Reverse;

use anyhow::Result;

use crate::Unsupported;
use crate::alignment::ON_CHAIN;
use crate::llvm::{Builder, Module, Opcode, Value};

/// A frame, less what a call with many arguments needs.
const ROOM: u64 = 4096 - 128;
/// Added to the name of a function that has been given a caller.
pub const INNER: &str = ".inner";
/// The routines that a function may come to call.
pub const HEAP: [&str; 2] = ["__sbf_allocate", "__sbf_release"];

/// Moves up to `frames` frames' worth of locals out of a function.
pub fn shrink(module: &Module, mut function: Value, frames: usize) -> Result<()> {
    let allocas =
        function.instructions().into_iter().filter(|local| local.opcode() == Opcode::ALLOCA);
    let mut locals = Vec::from_iter(allocas.filter_map(|local| {
        let size = module.size_of(local.allocated_type()) * local.operand(0).constant()?;
        Some((local, size.next_multiple_of(ON_CHAIN.into())))
    }));
    if locals.is_empty() {
        return Err(Unsupported::new(
            &function.name(),
            "its temporaries alone take over 4 KiB of stack",
        )
        .into());
    }
    locals.sort_by_key(|(_, size)| Reverse(*size));
    if locals[0].1 > ROOM {
        locals.retain(|(_, size)| *size > ROOM);
        locals.into_iter().for_each(|(local, size)| move_to_heap(module, function, local, size));
        return Ok(());
    }
    for _ in 0..frames {
        let (mut moved, mut used) = (Vec::new(), 0);
        locals.retain(|&(local, size)| {
            let fits = used + size <= ROOM;
            if fits {
                moved.push((local, used));
                used += size;
            }
            !fits
        });
        if !moved.is_empty() {
            function = move_to_caller(module, function, &moved, used);
        }
    }
    Ok(())
}

fn move_to_heap(module: &Module, function: Value, local: Value, size: u64) {
    let [allocate, release] = HEAP;
    let size = module.integer(64).constant(size);
    let address =
        Builder::at_entry(module, function).call_named(allocate, module.pointer(), &[size]);
    replace(local, address);
    for exit in function.instructions().into_iter().filter(|exit| exit.opcode() == Opcode::RET) {
        Builder::before(module, exit).call_named(release, module.void(), &[address, size]);
    }
}

/// Leaves `outer` with only these locals, and returns the function that now has its body.
fn move_to_caller(module: &Module, outer: Value, moved: &[(Value, u64)], size: u64) -> Value {
    let result = outer.value_type().result();
    let signature =
        result.function_of(&[outer.value_type().parameters(), vec![module.pointer()]].concat());
    let inner = module.declare(&(outer.name() + INNER), signature);
    inner.take_body(outer);
    inner.make_internal();
    let (mut arguments, parameters) = (outer.parameters(), inner.parameters());
    arguments.iter().zip(&parameters).for_each(|(old, new)| old.replace_uses(*new));
    for &(local, offset) in moved {
        replace(
            local,
            Builder::at_entry(module, inner).offset(parameters[arguments.len()], offset),
        );
    }
    let builder = Builder::in_new_block(module, outer);
    arguments.push(builder.local(module.bytes(size)));
    let returned = builder.call(signature, inner, &arguments);
    builder.ret((!result.is_void()).then_some(returned));
    inner
}

fn replace(local: Value, address: Value) {
    // Only a local can have its life marked.
    let is_marker = |user: &Value| {
        user.opcode() == Opcode::CALL && user.callee().name().starts_with("llvm.lifetime")
    };
    local.users().into_iter().filter(is_marker).for_each(Value::erase);
    local.replace_uses(address);
    local.erase();
}
