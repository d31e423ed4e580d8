//! Rewrites signatures for BPF, which passes five words and returns one.
//!
//! A signature that does not fit keeps four words in registers. The fifth points to a record in the
//! caller's frame, which holds the result and the other arguments. The rule depends on the type
//! alone, so an indirect call agrees with its target.

use crate::alignment::ON_CHAIN;
use crate::llvm::{Builder, Module, Opcode, Type, Value};

const REGISTERS: usize = 5;

struct Convention {
    signature: Type,
    /// Absent when everything fits in registers.
    record: Option<Type>,
    /// Whether the result is the record's first field.
    result_in_record: bool,
    /// The field of each argument that is in the record.
    fields: Vec<Option<u32>>,
}

impl Convention {
    fn of(module: &Module, signature: Type) -> Self {
        let (result, parameters) = (signature.result(), signature.parameters());
        let result_in_record = !result.is_void() && !result.is_word();
        if !result_in_record
            && parameters.len() <= REGISTERS
            && parameters.iter().all(|ty| ty.is_word())
        {
            return Self {
                signature,
                record: None,
                result_in_record,
                fields: vec![None; parameters.len()],
            };
        }
        let (mut registers, mut record) =
            (Vec::new(), Vec::from_iter(result_in_record.then_some(result)));
        let place = |ty: Type| {
            if ty.is_word() && registers.len() < REGISTERS - 1 {
                registers.push(ty);
                return None;
            }
            record.push(ty);
            Some(record.len() as u32 - 1)
        };
        let fields = parameters.into_iter().map(place).collect();
        registers.push(module.pointer());
        let signature =
            if result_in_record { module.void() } else { result }.function_of(&registers);
        Self { signature, record: Some(module.record(&record)), result_in_record, fields }
    }
}

/// Every call and function is made anew, which also drops the host's attributes and conventions.
pub fn lower_signatures(module: &Module) {
    for function in module.functions() {
        for instruction in function.instructions() {
            match instruction.opcode() {
                Opcode::CALL if !instruction.callee().is_intrinsic() => {
                    rewrite_call(module, instruction)
                }
                Opcode::ALLOCA => instruction.limit_alignment(ON_CHAIN),
                _ => {}
            }
        }
    }
    for function in module.functions() {
        if !function.is_declaration() {
            rewrite_function(module, function);
        }
    }
}

fn rewrite_call(module: &Module, call: Value) {
    let convention = Convention::of(module, call.called_signature());
    let builder = Builder::before(module, call);
    let result = match convention.record {
        None => builder.call(convention.signature, call.callee(), &call.arguments()),
        Some(layout) => {
            let record = builder.stack_slot(layout);
            // Marking its life lets the records of different calls share stack.
            builder.call_named("llvm.lifetime.start.p0", module.void(), &[record]);
            let mut registers = Vec::new();
            for (argument, field) in call.arguments().into_iter().zip(convention.fields) {
                match field {
                    Some(field) => builder.store(argument, builder.field(layout, record, field)),
                    None => registers.push(argument),
                }
            }
            registers.push(record);
            let returned = builder.call(convention.signature, call.callee(), &registers);
            let result = if convention.result_in_record {
                builder.load(call.ty(), record)
            } else {
                returned
            };
            builder.call_named("llvm.lifetime.end.p0", module.void(), &[record]);
            result
        }
    };
    if !call.ty().is_void() {
        call.replace_uses(result);
    }
    call.erase();
}

fn rewrite_function(module: &Module, old: Value) {
    let convention = Convention::of(module, old.value_type());
    let new = module.add_function(convention.signature);
    // sBPF v0 has no indirect jump.
    module.add_attribute(new, "no-jump-tables", "true");
    new.take_body(old);
    let mut registers = new.parameters();
    let record = convention.record.and_then(|layout| Some((layout, registers.pop()?)));
    let mut registers = registers.into_iter();
    let builder = Builder::at_entry(module, new);
    for (parameter, field) in old.parameters().into_iter().zip(convention.fields) {
        parameter.replace_uses(match record.zip(field) {
            Some(((layout, record), field)) => {
                builder.load(parameter.ty(), builder.field(layout, record, field))
            }
            None => registers.next().expect("each other parameter has a register"),
        });
    }
    if let Some((_, record)) = record.filter(|_| convention.result_in_record) {
        for exit in
            new.instructions().into_iter().filter(|instruction| instruction.opcode() == Opcode::RET)
        {
            let builder = Builder::before(module, exit);
            builder.store(exit.operand(0), record);
            builder.ret(None);
            exit.erase();
        }
    }
    old.give_way_to(new);
}
