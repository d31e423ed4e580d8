//! Modules: reading, optimising and emitting them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char};
use std::{ptr, slice};

use anyhow::{Result, bail, ensure};
use camino::Utf8Path;

use super::api::{self, Ref, api, list, llvm};
use super::value::{Type, Value, values};
use crate::Unsupported;

const TRIPLE: &CStr = c"bpfel";
const DATA_LAYOUT: &CStr = c"e-m:e-p:64:64-i64:64-i128:128-n32:64-S64";
/// Version 2 of BPF has the instructions that sBPF v0 has.
const CPU: &CStr = c"v2";
const FEATURES: &CStr = c"+allows-misaligned-mem-access";

const ERROR_SEVERITY: i32 = 0;
const RETURN_STATUS: i32 = 2;
const DEFAULT_OPTIMISATION: i32 = 2;

/// Numbered as in llvm-c.
#[derive(Clone, Copy)]
pub enum Format {
    Assembly = 0,
    Object = 1,
}

pub enum Emitted {
    Code(Vec<u8>),
    /// The symbols of the functions whose frames are over 4 KiB.
    OversizedFrames(BTreeSet<String>),
}

/// A context, which owns its modules.
pub struct Llvm {
    context: Ref,
    /// Boxed, since LLVM holds its address.
    errors: Box<RefCell<Vec<String>>>,
}

impl Llvm {
    pub fn load(sysroot: &Utf8Path) -> Result<Self> {
        extern "C" fn collect(diagnostic: Ref, errors: Ref) {
            if llvm!(LLVMGetDiagInfoSeverity(diagnostic)) == ERROR_SEVERITY {
                let message = take_message(llvm!(LLVMGetDiagInfoDescription(diagnostic)));
                // SAFETY: this is the address given below, and the context does not outlive it.
                unsafe { &*errors.cast::<RefCell<Vec<String>>>() }.borrow_mut().push(message);
            }
        }
        api::load(sysroot)?;
        let llvm = Self { context: llvm!(LLVMContextCreate()), errors: Box::default() };
        llvm!(LLVMContextSetDiagnosticHandler(
            llvm.context,
            collect,
            ptr::from_ref(&*llvm.errors) as Ref
        ));
        Ok(llvm)
    }

    /// Reads the host's bitcode, and labels it as BPF.
    pub fn parse(&self, bitcode: &[u8]) -> Result<Module<'_>> {
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(
            bitcode.as_ptr(),
            bitcode.len(),
            c"".as_ptr()
        ));
        let mut raw = ptr::null_mut();
        let failed = llvm!(LLVMParseBitcodeInContext2(self.context, buffer, &mut raw));
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        ensure!(failed == 0, "LLVM cannot read rustc's bitcode: {}", self.errors.take().join("; "));
        llvm!(LLVMStripModuleDebugInfo(raw));
        Ok(self.for_bpf(raw, ""))
    }

    /// A relocatable BPF object.
    pub fn assemble(&self, assembly: &str) -> Result<Vec<u8>> {
        let empty = llvm!(LLVMModuleCreateWithNameInContext(c"".as_ptr(), self.context));
        match self.for_bpf(empty, assembly).emit(Format::Object)? {
            Emitted::Code(object) => Ok(object),
            Emitted::OversizedFrames(_) => unreachable!("assembly has no frames to lay out"),
        }
    }

    fn for_bpf(&self, raw: Ref, assembly: &str) -> Module<'_> {
        llvm!(LLVMSetModuleInlineAsm2(raw, assembly.as_ptr().cast(), assembly.len()));
        llvm!(LLVMSetTarget(raw, TRIPLE.as_ptr()));
        llvm!(LLVMSetDataLayout(raw, DATA_LAYOUT.as_ptr()));
        Module { llvm: self, raw }
    }
}

impl Drop for Llvm {
    fn drop(&mut self) {
        llvm!(LLVMContextDispose(self.context));
    }
}

pub struct Module<'a> {
    llvm: &'a Llvm,
    raw: Ref,
}

impl Module<'_> {
    pub(super) fn context(&self) -> Ref {
        self.llvm.context
    }

    pub fn void(&self) -> Type {
        Type(llvm!(LLVMVoidTypeInContext(self.context())))
    }

    pub fn integer(&self, bits: u32) -> Type {
        Type(llvm!(LLVMIntTypeInContext(self.context(), bits)))
    }

    pub fn pointer(&self) -> Type {
        Type(llvm!(LLVMPointerTypeInContext(self.context(), 0)))
    }

    pub fn bytes(&self, count: u64) -> Type {
        let byte = self.integer(8);
        Type(llvm!(LLVMArrayType2(byte.0, count)))
    }

    pub fn record(&self, fields: &[Type]) -> Type {
        Type(llvm!(LLVMStructTypeInContext(
            self.context(),
            fields.as_ptr().cast(),
            fields.len() as u32,
            0
        )))
    }

    pub fn size_of(&self, ty: Type) -> u64 {
        let layout = llvm!(LLVMGetModuleDataLayout(self.raw));
        llvm!(LLVMABISizeOfType(layout, ty.0))
    }

    pub fn functions(&self) -> Vec<Value> {
        values(list(llvm!(LLVMGetFirstFunction(self.raw)), api().LLVMGetNextFunction))
    }

    pub fn variables(&self) -> Vec<Value> {
        values(list(llvm!(LLVMGetFirstGlobal(self.raw)), api().LLVMGetNextGlobal))
    }

    pub fn aliases(&self) -> Vec<Value> {
        values(list(llvm!(LLVMGetFirstGlobalAlias(self.raw)), api().LLVMGetNextGlobalAlias))
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        let function = llvm!(LLVMGetNamedFunction(self.raw, c_string(name).as_ptr()));
        (!function.is_null()).then_some(Value(function))
    }

    pub fn declare(&self, name: &str, signature: Type) -> Value {
        Value(llvm!(LLVMAddFunction(self.raw, c_string(name).as_ptr(), signature.0)))
    }

    /// A function without a name or a body yet.
    pub fn add_function(&self, signature: Type) -> Value {
        self.declare("", signature)
    }

    pub fn add_attribute(&self, function: Value, key: &str, value: &str) {
        llvm!(LLVMAddTargetDependentFunctionAttr(
            function.0,
            c_string(key).as_ptr(),
            c_string(value).as_ptr()
        ));
    }

    pub fn drop_metadata(&self, instruction: Value, kind: &str) {
        let kind =
            llvm!(LLVMGetMDKindIDInContext(self.context(), kind.as_ptr(), kind.len() as u32));
        llvm!(LLVMSetMetadata(instruction.0, kind, ptr::null_mut()));
    }

    pub fn duplicate(&self) -> Self {
        Self { llvm: self.llvm, raw: llvm!(LLVMCloneModule(self.raw)) }
    }

    pub fn link(&self, other: Module) -> Result<()> {
        let failed = llvm!(LLVMLinkModules2(self.raw, other.raw));
        ensure!(failed == 0, "LLVM cannot link: {}", self.llvm.errors.take().join("; "));
        Ok(())
    }

    /// Runs a pipeline as `opt -passes` spells it, for no particular machine.
    pub fn run_passes(&self, pipeline: &str) -> Result<()> {
        let options = llvm!(LLVMCreatePassBuilderOptions());
        llvm!(LLVMPassBuilderOptionsSetLoopVectorization(options, 0));
        llvm!(LLVMPassBuilderOptionsSetSLPVectorization(options, 0));
        let error =
            llvm!(LLVMRunPasses(self.raw, c_string(pipeline).as_ptr(), ptr::null_mut(), options));
        llvm!(LLVMDisposePassBuilderOptions(options));
        if !error.is_null() {
            let message = llvm!(LLVMGetErrorMessage(error));
            // SAFETY: LLVM returns a C string.
            bail!(
                "LLVM cannot run {pipeline}: {}",
                unsafe { CStr::from_ptr(message) }.to_string_lossy()
            );
        }
        Ok(())
    }

    /// Runs the back end, which changes the module.
    pub fn emit(self, format: Format) -> Result<Emitted> {
        let mut message = ptr::null_mut();
        let invalid = llvm!(LLVMVerifyModule(self.raw, RETURN_STATUS, &mut message));
        let complaint = take_message(message);
        ensure!(invalid == 0, "the stock toolchain made an invalid module: {complaint}");
        let (mut target, mut buffer) = (ptr::null_mut(), ptr::null_mut());
        if llvm!(LLVMGetTargetFromTriple(TRIPLE.as_ptr(), &mut target, &mut message)) != 0 {
            bail!("rustc's LLVM has no BPF target: {}", take_message(message));
        }
        let machine = llvm!(LLVMCreateTargetMachine(
            target,
            TRIPLE.as_ptr(),
            CPU.as_ptr(),
            FEATURES.as_ptr(),
            DEFAULT_OPTIMISATION,
            0,
            0
        ));
        let failed = llvm!(LLVMTargetMachineEmitToMemoryBuffer(
            machine,
            self.raw,
            format as i32,
            &mut message,
            &mut buffer
        ));
        llvm!(LLVMDisposeTargetMachine(machine));
        ensure!(failed == 0, "LLVM cannot emit BPF: {}", take_message(message));
        let (start, length) = (llvm!(LLVMGetBufferStart(buffer)), llvm!(LLVMGetBufferSize(buffer)));
        // SAFETY: the buffer lives until the next line.
        let object = unsafe { slice::from_raw_parts(start, length) }.to_vec();
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        let mut oversized = BTreeSet::new();
        for error in self.llvm.errors.take() {
            let (symbol, reason) = located(&error);
            ensure!(reason.contains("stack limit"), Unsupported::new(symbol, reason));
            oversized.insert(symbol.to_owned());
        }
        Ok(if oversized.is_empty() {
            Emitted::Code(object)
        } else {
            Emitted::OversizedFrames(oversized)
        })
    }
}

/// Reads the back end's `in function NAME TYPE: REASON`.
fn located(error: &str) -> (&str, &str) {
    let rest = error.split_once("in function ").map_or("", |(_, rest)| rest);
    let symbol = rest.split(' ').next().unwrap_or_default();
    (symbol, rest.split_once("): ").map_or(error, |(_, reason)| reason).trim())
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("names in LLVM have no NUL")
}

fn take_message(message: *mut c_char) -> String {
    // SAFETY: LLVM returns a C string, which the caller frees.
    let text = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    llvm!(LLVMDisposeMessage(message));
    text
}
