//! Values and types.

use std::{ptr, slice};

use super::api::{Ref, api, list, llvm};

/// A kind of instruction, numbered as in llvm-c.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Opcode(pub(super) i32);

impl Opcode {
    pub const RET: Self = Self(1);
    pub const ADD: Self = Self(8);
    pub const FADD: Self = Self(9);
    pub const FSUB: Self = Self(11);
    pub const MUL: Self = Self(12);
    pub const FMUL: Self = Self(13);
    pub const UDIV: Self = Self(14);
    pub const SDIV: Self = Self(15);
    pub const FDIV: Self = Self(16);
    pub const UREM: Self = Self(17);
    pub const SREM: Self = Self(18);
    pub const FREM: Self = Self(19);
    pub const SHL: Self = Self(20);
    pub const LSHR: Self = Self(21);
    pub const ASHR: Self = Self(22);
    pub const AND: Self = Self(23);
    pub const OR: Self = Self(24);
    pub const ALLOCA: Self = Self(26);
    pub const LOAD: Self = Self(27);
    pub const STORE: Self = Self(28);
    pub const GET_ELEMENT_PTR: Self = Self(29);
    pub const FP_TO_UI: Self = Self(33);
    pub const FP_TO_SI: Self = Self(34);
    pub const UI_TO_FP: Self = Self(35);
    pub const SI_TO_FP: Self = Self(36);
    pub const FP_TRUNC: Self = Self(37);
    pub const FP_EXT: Self = Self(38);
    pub const PTR_TO_INT: Self = Self(39);
    pub const ICMP: Self = Self(42);
    pub const FCMP: Self = Self(43);
    pub const CALL: Self = Self(45);
}

/// A comparison of integers, numbered as in llvm-c.
#[derive(Clone, Copy)]
pub struct Predicate(pub(super) i32);

impl Predicate {
    pub const EQ: Self = Self(32);
    pub const NE: Self = Self(33);
    pub const UGT: Self = Self(34);
    pub const SGT: Self = Self(38);
    pub const SLT: Self = Self(40);
}

const FUNCTION_INDEX: u32 = u32::MAX;
const EXTERNAL_LINKAGE: i32 = 0;
const INTERNAL_LINKAGE: i32 = 8;
const VOID_KIND: i32 = 0;
const INTEGER_KIND: i32 = 8;
const POINTER_KIND: i32 = 12;
/// The kinds of floating-point type, and their widths.
const FLOAT_KINDS: [(i32, u32); 4] = [(1, 16), (2, 32), (3, 64), (5, 128)];

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Type(pub(super) Ref);

impl Type {
    fn kind(self) -> i32 {
        llvm!(LLVMGetTypeKind(self.0))
    }

    pub fn is_void(self) -> bool {
        self.kind() == VOID_KIND
    }

    pub fn integer_bits(self) -> Option<u32> {
        (self.kind() == INTEGER_KIND).then(|| llvm!(LLVMGetIntTypeWidth(self.0)))
    }

    pub fn float_bits(self) -> Option<u32> {
        FLOAT_KINDS.iter().find(|(kind, _)| *kind == self.kind()).map(|(_, bits)| *bits)
    }

    /// Whether it fits one register.
    pub fn is_word(self) -> bool {
        self.kind() == POINTER_KIND
            || self.integer_bits().or(self.float_bits()).is_some_and(|bits| bits <= 64)
    }

    pub fn constant(self, value: u64) -> Value {
        Value(llvm!(LLVMConstInt(self.0, value, 0)))
    }

    /// All zero bits, unless this is `void`.
    pub fn zero(self) -> Option<Value> {
        (!self.is_void()).then(|| Value(llvm!(LLVMConstNull(self.0))))
    }

    /// The signature with this result.
    pub fn function_of(self, parameters: &[Type]) -> Type {
        Type(llvm!(LLVMFunctionType(
            self.0,
            parameters.as_ptr().cast(),
            parameters.len() as u32,
            0
        )))
    }

    pub fn result(self) -> Type {
        Type(llvm!(LLVMGetReturnType(self.0)))
    }

    pub fn parameters(self) -> Vec<Type> {
        let mut types = vec![Type(ptr::null_mut()); llvm!(LLVMCountParamTypes(self.0)) as usize];
        llvm!(LLVMGetParamTypes(self.0, types.as_mut_ptr().cast()));
        types
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Value(pub(super) Ref);

pub(super) fn values(items: Vec<Ref>) -> Vec<Value> {
    items.into_iter().map(Value).collect()
}

/// Any value.
impl Value {
    fn text(self, get: unsafe extern "C" fn(Ref, *mut usize) -> *const u8) -> String {
        let mut length = 0;
        // SAFETY: LLVM gives the address and length of bytes that the value owns.
        let start = unsafe { get(self.0, &mut length) };
        if length == 0 {
            return String::new();
        }
        String::from_utf8_lossy(unsafe { slice::from_raw_parts(start, length) }).into_owned()
    }

    pub fn name(self) -> String {
        self.text(api().LLVMGetValueName2)
    }

    pub fn ty(self) -> Type {
        Type(llvm!(LLVMTypeOf(self.0)))
    }

    /// The low 64 bits of an integer constant.
    pub fn constant(self) -> Option<u64> {
        (!llvm!(LLVMIsAConstantInt(self.0)).is_null())
            .then(|| llvm!(LLVMConstIntGetZExtValue(self.0)))
    }

    pub fn inline_assembly(self) -> Option<String> {
        (!llvm!(LLVMIsAInlineAsm(self.0)).is_null())
            .then(|| self.text(api().LLVMGetInlineAsmAsmString))
    }

    pub fn is_intrinsic(self) -> bool {
        self.name().starts_with("llvm.")
    }

    pub fn is_used(self) -> bool {
        !llvm!(LLVMGetFirstUse(self.0)).is_null()
    }

    pub fn users(self) -> Vec<Value> {
        let uses = list(llvm!(LLVMGetFirstUse(self.0)), api().LLVMGetNextUse);
        uses.into_iter().map(|usage| Value(llvm!(LLVMGetUser(usage)))).collect()
    }

    pub fn replace_uses(self, with: Value) {
        llvm!(LLVMReplaceAllUsesWith(self.0, with.0));
    }
}

/// Functions and variables.
impl Value {
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.0)) != 0
    }

    pub fn value_type(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn make_internal(self) {
        llvm!(LLVMSetLinkage(self.0, INTERNAL_LINKAGE));
        if !llvm!(LLVMIsAGlobalObject(self.0)).is_null() {
            llvm!(LLVMSetComdat(self.0, ptr::null_mut()));
        }
    }

    pub fn remove_attribute(self, key: &str) {
        llvm!(LLVMRemoveStringAttributeAtIndex(
            self.0,
            FUNCTION_INDEX,
            key.as_ptr(),
            key.len() as u32
        ));
    }

    pub fn export_as(self, name: &str) {
        llvm!(LLVMSetValueName2(self.0, name.as_ptr(), name.len()));
        llvm!(LLVMSetLinkage(self.0, EXTERNAL_LINKAGE));
    }

    /// Forgets that its result or a parameter is aligned to more than this.
    pub fn limit_parameter_alignment(self, bytes: u32) {
        let (get, remove) =
            (api().LLVMGetEnumAttributeAtIndex, api().LLVMRemoveEnumAttributeAtIndex);
        self.limit_aligned(self.parameters().len() as u32, bytes, get, remove);
    }

    fn limit_aligned(
        self,
        parameters: u32,
        bytes: u32,
        get: unsafe extern "C" fn(Ref, u32, u32) -> Ref,
        remove: unsafe extern "C" fn(Ref, u32, u32),
    ) {
        let kind = llvm!(LLVMGetEnumAttributeKindForName(b"align".as_ptr(), 5));
        for index in 0..=parameters {
            // SAFETY: index 0 is the result, and the parameters follow.
            let attribute = unsafe { get(self.0, index, kind) };
            if !attribute.is_null() && llvm!(LLVMGetEnumAttributeValue(attribute)) > bytes.into() {
                unsafe { remove(self.0, index, kind) };
            }
        }
    }

    pub fn delete_variable(self) {
        llvm!(LLVMDeleteGlobal(self.0));
    }

    pub fn parameters(self) -> Vec<Value> {
        values(list(llvm!(LLVMGetFirstParam(self.0)), api().LLVMGetNextParam))
    }

    fn blocks(self) -> Vec<Ref> {
        list(llvm!(LLVMGetFirstBasicBlock(self.0)), api().LLVMGetNextBasicBlock)
    }

    pub fn instructions(self) -> Vec<Value> {
        let of_block =
            |block| list(llvm!(LLVMGetFirstInstruction(block)), api().LLVMGetNextInstruction);
        self.blocks().into_iter().flat_map(of_block).map(Value).collect()
    }

    pub fn copy_calling_convention(self, from: Value) {
        let convention = llvm!(LLVMGetFunctionCallConv(from.0));
        llvm!(LLVMSetFunctionCallConv(self.0, convention));
    }

    pub fn take_body(self, from: Value) {
        for block in from.blocks() {
            llvm!(LLVMRemoveBasicBlockFromParent(block));
            llvm!(LLVMAppendExistingBasicBlock(self.0, block));
        }
    }

    /// Deletes this function, and gives its name, linkage and callers to another.
    pub fn give_way_to(self, successor: Value) {
        let (name, linkage) = (self.name(), llvm!(LLVMGetLinkage(self.0)));
        self.replace_uses(successor);
        llvm!(LLVMDeleteFunction(self.0));
        llvm!(LLVMSetValueName2(successor.0, name.as_ptr(), name.len()));
        llvm!(LLVMSetLinkage(successor.0, linkage));
    }
}

/// Instructions.
impl Value {
    pub fn opcode(self) -> Opcode {
        Opcode(llvm!(LLVMGetInstructionOpcode(self.0)))
    }

    pub fn operand(self, index: u32) -> Value {
        Value(llvm!(LLVMGetOperand(self.0, index)))
    }

    pub fn set_operand(self, index: u32, value: Value) {
        llvm!(LLVMSetOperand(self.0, index, value.0));
    }

    pub fn allocated_type(self) -> Type {
        Type(llvm!(LLVMGetAllocatedType(self.0)))
    }

    /// Forgets that a call's result or an argument is aligned to more than this.
    pub fn limit_argument_alignment(self, bytes: u32) {
        let (get, remove) =
            (api().LLVMGetCallSiteEnumAttribute, api().LLVMRemoveCallSiteEnumAttribute);
        self.limit_aligned(llvm!(LLVMGetNumArgOperands(self.0)), bytes, get, remove);
    }

    pub fn float_predicate(self) -> i32 {
        llvm!(LLVMGetFCmpPredicate(self.0))
    }

    pub fn callee(self) -> Value {
        Value(llvm!(LLVMGetCalledValue(self.0)))
    }

    pub fn called_signature(self) -> Type {
        Type(llvm!(LLVMGetCalledFunctionType(self.0)))
    }

    pub fn arguments(self) -> Vec<Value> {
        (0..llvm!(LLVMGetNumArgOperands(self.0))).map(|index| self.operand(index)).collect()
    }

    pub fn limit_alignment(self, bytes: u32) {
        let limited = llvm!(LLVMGetAlignment(self.0)).min(bytes);
        llvm!(LLVMSetAlignment(self.0, limited));
    }

    pub fn erase(self) {
        llvm!(LLVMInstructionEraseFromParent(self.0));
    }
}
