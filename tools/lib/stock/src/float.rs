//! Replaces floating-point operations with calls to compiler-builtins, which does them on integers.

use crate::llvm::{Builder, Opcode, Predicate, Type, Value};
use crate::lower::{Lowered, saturate};
use crate::routines::is_math;

/// libgcc's name for a type.
fn mode(ty: Type) -> &'static str {
    match (ty.float_bits(), ty.integer_bits()) {
        (Some(16), _) => "hf",
        (Some(32), _) => "sf",
        (Some(64), _) => "df",
        (Some(_), _) => "tf",
        (_, Some(..=64)) => "di",
        _ => "ti",
    }
}

/// The C library's name for a function of this type.
fn math_name(function: &str, ty: Type) -> String {
    format!("{function}{}", if ty.float_bits() == Some(32) { "f" } else { "" })
}

/// The integer type that the conversion routines take or give for this one.
fn widened(builder: &Builder, ty: Type) -> Type {
    builder.module.integer(if mode(ty) == "di" { 64 } else { 128 })
}

pub fn lower_instruction(builder: &Builder, instruction: Value) -> Lowered {
    let ty = instruction.ty();
    let first = || instruction.operand(0);
    let arithmetic =
        |name: String| builder.call_named(&name, ty, &[first(), instruction.operand(1)]);
    let convert = |name: &str, from: Value| {
        builder.call_named(&format!("__{name}{}{}2", mode(from.ty()), mode(ty)), ty, &[from])
    };
    Lowered::Replaced(match instruction.opcode() {
        Opcode::FADD => arithmetic(format!("__add{}3", mode(ty))),
        Opcode::FSUB => arithmetic(format!("__sub{}3", mode(ty))),
        Opcode::FMUL => arithmetic(format!("__mul{}3", mode(ty))),
        Opcode::FDIV => arithmetic(format!("__div{}3", mode(ty))),
        Opcode::FREM => arithmetic(math_name("fmod", ty)),
        Opcode::FP_EXT => convert("extend", first()),
        Opcode::FP_TRUNC => convert("trunc", first()),
        Opcode::FCMP => compare(builder, instruction),
        opcode @ (Opcode::SI_TO_FP | Opcode::UI_TO_FP) => {
            let signed = opcode == Opcode::SI_TO_FP;
            let from = builder.resize(first(), widened(builder, first().ty()), signed);
            let name =
                format!("__float{}{}{}", if signed { "" } else { "un" }, mode(from.ty()), mode(ty));
            builder.call_named(&name, ty, &[from])
        }
        opcode @ (Opcode::FP_TO_SI | Opcode::FP_TO_UI) => {
            to_integer(builder, first(), ty, opcode == Opcode::FP_TO_SI)
        }
        _ => return Lowered::Kept,
    })
}

pub fn lower_intrinsic(builder: &Builder, call: Value, name: &[&str]) -> Lowered {
    let function = match *name {
        [direction @ ("fptosi" | "fptoui"), "sat", ..] => {
            return Lowered::Replaced(to_integer(
                builder,
                call.operand(0),
                call.ty(),
                direction == "fptosi",
            ));
        }
        ["powi", ..] => {
            let name = format!("__powi{}2", mode(call.ty()));
            return Lowered::Replaced(builder.call_named(&name, call.ty(), &call.arguments()));
        }
        [same @ ("floor" | "ceil" | "trunc" | "round" | "rint"), "f32" | "f64"] => same,
        [same, "f32" | "f64", ..] if is_math(same) => same,
        ["roundeven" | "nearbyint", "f32" | "f64"] => "rint",
        ["minnum" | "minimumnum", "f32" | "f64"] => "fmin",
        ["maxnum" | "maximumnum", "f32" | "f64"] => "fmax",
        _ => return Lowered::Kept,
    };
    Lowered::Replaced(builder.call_named(
        &math_name(function, call.ty()),
        call.ty(),
        &call.arguments(),
    ))
}

/// As Rust's `as`: the routines saturate, and give zero for NaN.
fn to_integer(builder: &Builder, from: Value, ty: Type, signed: bool) -> Value {
    let wide = widened(builder, ty);
    let name = format!("__fix{}{}{}", if signed { "" } else { "uns" }, mode(from.ty()), mode(wide));
    let mut value = builder.call_named(&name, wide, &[from]);
    if let Some(bits @ ..64) = ty.integer_bits() {
        value = saturate(builder, value, bits, signed);
    }
    builder.resize(value, ty, signed)
}

/// An `fcmp` predicate is a set of outcomes: 1 equal, 2 greater, 4 less, 8 unordered.
fn compare(builder: &Builder, instruction: Value) -> Value {
    let operands = [instruction.operand(0), instruction.operand(1)];
    let int = builder.module.integer(32);
    let test = |routine: &str, predicate| {
        let name = format!("__{routine}{}2", mode(operands[0].ty()));
        let result = builder.call_named(&name, builder.module.integer(64), &operands);
        builder.compare(predicate, builder.resize(result, int, true), int.constant(0))
    };
    let outcomes = [
        ("eq", Predicate::EQ),
        ("gt", Predicate::SGT),
        ("lt", Predicate::SLT),
        ("unord", Predicate::NE),
    ];
    let wanted = outcomes
        .into_iter()
        .enumerate()
        .filter(|(bit, _)| instruction.float_predicate() & (1 << bit) != 0);
    wanted.fold(instruction.ty().constant(0), |any, (_, (routine, predicate))| {
        builder.binary(Opcode::OR, any, test(routine, predicate))
    })
}
