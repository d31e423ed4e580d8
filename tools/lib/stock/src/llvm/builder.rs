//! Adding instructions.

use std::ffi::{CStr, c_char};
use std::ptr;

use super::api::{Ref, llvm};
use super::{Module, Opcode, Predicate, Type, Value};
use crate::alignment::ON_CHAIN;

const UNNAMED: *const c_char = c"".as_ptr();

/// A place in a function, at which instructions are added.
pub struct Builder<'a> {
    pub module: &'a Module<'a>,
    raw: Ref,
}

impl<'a> Builder<'a> {
    fn new(module: &'a Module) -> Self {
        Self { module, raw: llvm!(LLVMCreateBuilderInContext(module.context())) }
    }

    pub fn before(module: &'a Module, instruction: Value) -> Self {
        let builder = Self::new(module);
        llvm!(LLVMPositionBuilderBefore(builder.raw, instruction.0));
        builder
    }

    pub fn at_entry(module: &'a Module, function: Value) -> Self {
        let block = llvm!(LLVMGetFirstBasicBlock(function.0));
        Self::before(module, Value(llvm!(LLVMGetFirstInstruction(block))))
    }

    pub fn in_new_block(module: &'a Module, function: Value) -> Self {
        let builder = Self::new(module);
        let block = llvm!(LLVMAppendBasicBlockInContext(module.context(), function.0, UNNAMED));
        llvm!(LLVMPositionBuilderAtEnd(builder.raw, block));
        builder
    }

    pub fn call(&self, signature: Type, callee: Value, arguments: &[Value]) -> Value {
        let (start, count) = (arguments.as_ptr().cast(), arguments.len() as u32);
        Value(llvm!(LLVMBuildCall2(self.raw, signature.0, callee.0, start, count, UNNAMED)))
    }

    /// Calls a function, declaring it if it is new.
    pub fn call_named(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let signature =
            result.function_of(&Vec::from_iter(arguments.iter().map(|argument| argument.ty())));
        let callee =
            self.module.function(name).unwrap_or_else(|| self.module.declare(name, signature));
        self.call(signature, callee, arguments)
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildBinOp(self.raw, opcode.0, left.0, right.0, UNNAMED)))
    }

    pub fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildICmp(self.raw, predicate.0, left.0, right.0, UNNAMED)))
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(llvm!(LLVMBuildSelect(self.raw, condition.0, then.0, otherwise.0, UNNAMED)))
    }

    /// Extends or truncates an integer.
    pub fn resize(&self, value: Value, to: Type, signed: bool) -> Value {
        Value(llvm!(LLVMBuildIntCast2(self.raw, value.0, to.0, signed.into(), UNNAMED)))
    }

    pub fn aggregate(&self, ty: Type, fields: &[Value]) -> Value {
        let insert = |whole, (field, index): (&Value, u32)| {
            llvm!(LLVMBuildInsertValue(self.raw, whole, field.0, index, UNNAMED))
        };
        Value(fields.iter().zip(0..).fold(llvm!(LLVMConstNull(ty.0)), insert))
    }

    /// Room in the current function's frame.
    pub fn stack_slot(&self, ty: Type) -> Value {
        let block = llvm!(LLVMGetInsertBlock(self.raw));
        Self::at_entry(self.module, Value(llvm!(LLVMGetBasicBlockParent(block)))).local(ty)
    }

    /// The same, from a place in the function's first block.
    pub fn local(&self, ty: Type) -> Value {
        let slot = Value(llvm!(LLVMBuildAlloca(self.raw, ty.0, UNNAMED)));
        llvm!(LLVMSetAlignment(slot.0, ON_CHAIN));
        slot
    }

    /// A load that assumes no alignment. The VM needs none.
    pub fn load(&self, ty: Type, address: Value) -> Value {
        let load = Value(llvm!(LLVMBuildLoad2(self.raw, ty.0, address.0, UNNAMED)));
        load.limit_alignment(1);
        load
    }

    /// A store that assumes no alignment.
    pub fn store(&self, value: Value, address: Value) {
        Value(llvm!(LLVMBuildStore(self.raw, value.0, address.0))).limit_alignment(1);
    }

    pub fn offset(&self, address: Value, bytes: u64) -> Value {
        let (byte, index) = (self.module.integer(8), self.module.integer(64).constant(bytes));
        Value(llvm!(LLVMBuildGEP2(self.raw, byte.0, address.0, &index.0, 1, UNNAMED)))
    }

    pub fn field(&self, layout: Type, record: Value, index: u32) -> Value {
        Value(llvm!(LLVMBuildStructGEP2(self.raw, layout.0, record.0, index, UNNAMED)))
    }

    pub fn string(&self, text: &CStr) -> Value {
        Value(llvm!(LLVMBuildGlobalString(self.raw, text.as_ptr(), UNNAMED)))
    }

    pub fn ret(&self, value: Option<Value>) {
        llvm!(LLVMBuildRet(self.raw, value.map_or(ptr::null_mut(), |value| value.0)));
    }

    pub fn unreachable(&self) {
        llvm!(LLVMBuildUnreachable(self.raw));
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.raw));
    }
}
