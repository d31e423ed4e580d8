//! The C functions, found in the library that rustc ships.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use libloading::Library;

/// Any of LLVM's opaque references.
pub type Ref = *mut c_void;
type Text = *const c_char;

/// The major version that Rust 1.100 ships.
const OLDEST_LLVM: c_uint = 23;

static API: OnceLock<Api> = OnceLock::new();

/// The functions. `load` has been called.
pub fn api() -> &'static Api {
    API.get().expect("LLVM is loaded before any handle exists")
}

/// Loads and sets up LLVM, once for the process.
pub fn load(sysroot: &Utf8Path) -> Result<()> {
    if API.get().is_some() {
        return Ok(());
    }
    let directory = sysroot.join("lib");
    let mut files =
        directory.read_dir_utf8().with_context(|| format!("cannot read {directory}"))?.flatten();
    // The name that ends in `.so` is a linker script.
    let file = files.find(|file| file.file_name().starts_with("libLLVM.")).with_context(|| {
        format!("{directory} has no libLLVM, which the stock toolchain needs\nUse rustup's stable Rust, or --toolchain agave.")
    })?;
    // SAFETY: this is the library that the user's rustc itself loads.
    let loaded = unsafe { Api::find_in(Library::new(file.path().as_std_path())?)? };
    let (mut major, mut minor, mut patch) = (0, 0, 0);
    unsafe { (loaded.LLVMGetVersion)(&mut major, &mut minor, &mut patch) };
    ensure!(
        major >= OLDEST_LLVM,
        "the stock toolchain needs Rust 1.100 or later\nRun `rustup update stable`."
    );
    API.get_or_init(|| {
        // The last option keeps inlining from piling locals into one 4 KiB frame.
        let options = [
            c"mutanchor",
            c"-bpf-stack-size=4096",
            c"-bpf-disable-trap-unreachable",
            c"-inline-max-stacksize=1024",
        ];
        unsafe {
            (loaded.LLVMInitializeBPFTargetInfo)();
            (loaded.LLVMInitializeBPFTarget)();
            (loaded.LLVMInitializeBPFTargetMC)();
            (loaded.LLVMInitializeBPFAsmPrinter)();
            (loaded.LLVMInitializeBPFAsmParser)();
            (loaded.LLVMParseCommandLineOptions)(
                options.len() as c_int,
                options.map(|option| option.as_ptr()).as_ptr(),
                c"".as_ptr(),
            );
        }
        loaded
    });
    Ok(())
}

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Api {
            unsafe fn find_in(library: Library) -> Result<Self> {
                Ok(Self {
                    $($name: *unsafe { library.get(stringify!($name).as_bytes()) }?,)*
                    _library: library,
                })
            }
        }
    };
}

functions! {
    LLVMGetVersion(*mut c_uint, *mut c_uint, *mut c_uint);
    LLVMInitializeBPFTargetInfo();
    LLVMInitializeBPFTarget();
    LLVMInitializeBPFTargetMC();
    LLVMInitializeBPFAsmPrinter();
    LLVMInitializeBPFAsmParser();
    LLVMParseCommandLineOptions(c_int, *const Text, Text);
    LLVMDisposeMessage(*mut c_char);

    LLVMContextCreate() -> Ref;
    LLVMContextDispose(Ref);
    LLVMContextSetDiagnosticHandler(Ref, extern "C" fn(Ref, Ref), Ref);
    LLVMGetDiagInfoSeverity(Ref) -> c_int;
    LLVMGetDiagInfoDescription(Ref) -> *mut c_char;
    LLVMCreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, Text) -> Ref;
    LLVMGetBufferStart(Ref) -> *const u8;
    LLVMGetBufferSize(Ref) -> usize;
    LLVMDisposeMemoryBuffer(Ref);
    LLVMParseBitcodeInContext2(Ref, Ref, *mut Ref) -> c_int;
    LLVMModuleCreateWithNameInContext(Text, Ref) -> Ref;
    LLVMCloneModule(Ref) -> Ref;
    LLVMLinkModules2(Ref, Ref) -> c_int;
    LLVMVerifyModule(Ref, c_int, *mut *mut c_char) -> c_int;
    LLVMStripModuleDebugInfo(Ref) -> c_int;
    LLVMSetModuleInlineAsm2(Ref, Text, usize);
    LLVMSetTarget(Ref, Text);
    LLVMSetDataLayout(Ref, Text);
    LLVMGetModuleDataLayout(Ref) -> Ref;
    LLVMABISizeOfType(Ref, Ref) -> u64;
    LLVMCreatePassBuilderOptions() -> Ref;
    LLVMPassBuilderOptionsSetLoopVectorization(Ref, c_int);
    LLVMPassBuilderOptionsSetSLPVectorization(Ref, c_int);
    LLVMDisposePassBuilderOptions(Ref);
    LLVMRunPasses(Ref, Text, Ref, Ref) -> Ref;
    LLVMGetErrorMessage(Ref) -> *mut c_char;
    LLVMGetTargetFromTriple(Text, *mut Ref, *mut *mut c_char) -> c_int;
    LLVMCreateTargetMachine(Ref, Text, Text, Text, c_int, c_int, c_int) -> Ref;
    LLVMTargetMachineEmitToMemoryBuffer(Ref, Ref, c_int, *mut *mut c_char, *mut Ref) -> c_int;
    LLVMDisposeTargetMachine(Ref);

    LLVMGetFirstFunction(Ref) -> Ref;
    LLVMGetNextFunction(Ref) -> Ref;
    LLVMGetFirstGlobal(Ref) -> Ref;
    LLVMGetNextGlobal(Ref) -> Ref;
    LLVMGetFirstGlobalAlias(Ref) -> Ref;
    LLVMGetNextGlobalAlias(Ref) -> Ref;
    LLVMGetNamedFunction(Ref, Text) -> Ref;
    LLVMAddFunction(Ref, Text, Ref) -> Ref;
    LLVMDeleteFunction(Ref);
    LLVMDeleteGlobal(Ref);
    LLVMIsDeclaration(Ref) -> c_int;
    LLVMGetLinkage(Ref) -> c_int;
    LLVMSetLinkage(Ref, c_int);
    LLVMSetComdat(Ref, Ref);
    LLVMIsAGlobalObject(Ref) -> Ref;
    LLVMGlobalGetValueType(Ref) -> Ref;
    LLVMGetFunctionCallConv(Ref) -> c_uint;
    LLVMSetFunctionCallConv(Ref, c_uint);
    LLVMAddTargetDependentFunctionAttr(Ref, Text, Text);
    LLVMRemoveStringAttributeAtIndex(Ref, c_uint, *const u8, c_uint);
    LLVMGetFirstParam(Ref) -> Ref;
    LLVMGetNextParam(Ref) -> Ref;
    LLVMGetFirstBasicBlock(Ref) -> Ref;
    LLVMGetNextBasicBlock(Ref) -> Ref;
    LLVMGetBasicBlockParent(Ref) -> Ref;
    LLVMAppendBasicBlockInContext(Ref, Ref, Text) -> Ref;
    LLVMRemoveBasicBlockFromParent(Ref);
    LLVMAppendExistingBasicBlock(Ref, Ref);
    LLVMGetFirstInstruction(Ref) -> Ref;
    LLVMGetNextInstruction(Ref) -> Ref;
    LLVMInstructionEraseFromParent(Ref);
    LLVMGetInstructionOpcode(Ref) -> c_int;
    LLVMGetFCmpPredicate(Ref) -> c_int;
    LLVMGetOperand(Ref, c_uint) -> Ref;
    LLVMSetOperand(Ref, c_uint, Ref);
    LLVMGetAllocatedType(Ref) -> Ref;
    LLVMGetMDKindIDInContext(Ref, *const u8, c_uint) -> c_uint;
    LLVMSetMetadata(Ref, c_uint, Ref);
    LLVMGetEnumAttributeKindForName(*const u8, usize) -> c_uint;
    LLVMGetEnumAttributeValue(Ref) -> u64;
    LLVMGetEnumAttributeAtIndex(Ref, c_uint, c_uint) -> Ref;
    LLVMRemoveEnumAttributeAtIndex(Ref, c_uint, c_uint);
    LLVMGetCallSiteEnumAttribute(Ref, c_uint, c_uint) -> Ref;
    LLVMRemoveCallSiteEnumAttribute(Ref, c_uint, c_uint);
    LLVMGetNumArgOperands(Ref) -> c_uint;
    LLVMGetCalledValue(Ref) -> Ref;
    LLVMGetCalledFunctionType(Ref) -> Ref;
    LLVMGetAlignment(Ref) -> c_uint;
    LLVMSetAlignment(Ref, c_uint);
    LLVMGetValueName2(Ref, *mut usize) -> *const u8;
    LLVMSetValueName2(Ref, *const u8, usize);
    LLVMReplaceAllUsesWith(Ref, Ref);
    LLVMGetFirstUse(Ref) -> Ref;
    LLVMGetNextUse(Ref) -> Ref;
    LLVMGetUser(Ref) -> Ref;
    LLVMIsAInlineAsm(Ref) -> Ref;
    LLVMGetInlineAsmAsmString(Ref, *mut usize) -> *const u8;
    LLVMIsAConstantInt(Ref) -> Ref;
    LLVMConstIntGetZExtValue(Ref) -> u64;
    LLVMConstInt(Ref, u64, c_int) -> Ref;
    LLVMConstNull(Ref) -> Ref;

    LLVMTypeOf(Ref) -> Ref;
    LLVMGetTypeKind(Ref) -> c_int;
    LLVMGetIntTypeWidth(Ref) -> c_uint;
    LLVMIntTypeInContext(Ref, c_uint) -> Ref;
    LLVMVoidTypeInContext(Ref) -> Ref;
    LLVMPointerTypeInContext(Ref, c_uint) -> Ref;
    LLVMStructTypeInContext(Ref, *const Ref, c_uint, c_int) -> Ref;
    LLVMArrayType2(Ref, u64) -> Ref;
    LLVMFunctionType(Ref, *const Ref, c_uint, c_int) -> Ref;
    LLVMGetReturnType(Ref) -> Ref;
    LLVMCountParamTypes(Ref) -> c_uint;
    LLVMGetParamTypes(Ref, *mut Ref);

    LLVMCreateBuilderInContext(Ref) -> Ref;
    LLVMDisposeBuilder(Ref);
    LLVMPositionBuilderBefore(Ref, Ref);
    LLVMPositionBuilderAtEnd(Ref, Ref);
    LLVMGetInsertBlock(Ref) -> Ref;
    LLVMBuildCall2(Ref, Ref, Ref, *const Ref, c_uint, Text) -> Ref;
    LLVMBuildBinOp(Ref, c_int, Ref, Ref, Text) -> Ref;
    LLVMBuildICmp(Ref, c_int, Ref, Ref, Text) -> Ref;
    LLVMBuildSelect(Ref, Ref, Ref, Ref, Text) -> Ref;
    LLVMBuildIntCast2(Ref, Ref, Ref, c_int, Text) -> Ref;
    LLVMBuildInsertValue(Ref, Ref, Ref, c_uint, Text) -> Ref;
    LLVMBuildAlloca(Ref, Ref, Text) -> Ref;
    LLVMBuildLoad2(Ref, Ref, Ref, Text) -> Ref;
    LLVMBuildStore(Ref, Ref, Ref) -> Ref;
    LLVMBuildGEP2(Ref, Ref, Ref, *const Ref, c_uint, Text) -> Ref;
    LLVMBuildStructGEP2(Ref, Ref, Ref, c_uint, Text) -> Ref;
    LLVMBuildGlobalString(Ref, Text, Text) -> Ref;
    LLVMBuildRet(Ref, Ref) -> Ref;
    LLVMBuildUnreachable(Ref) -> Ref;
}

/// Calls a function of the C API.
macro_rules! llvm {
    ($name:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: the signatures above are those of llvm-c, and handles come only from these calls.
        unsafe { ($crate::llvm::api::api().$name)($($argument),*) }
    };
}
pub(super) use llvm;

/// The items of one of LLVM's linked lists.
pub fn list(first: Ref, next: unsafe extern "C" fn(Ref) -> Ref) -> Vec<Ref> {
    let present = |item: Ref| (!item.is_null()).then_some(item);
    // SAFETY: `next` is given only items of the list that it walks.
    std::iter::successors(present(first), |item| present(unsafe { next(*item) })).collect()
}
