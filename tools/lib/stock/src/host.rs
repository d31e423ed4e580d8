//! Cuts out the parts of std that need an operating system.

use anyhow::Result;

use crate::demangle;
use crate::llvm::{Builder, Module, Value};

/// What takes the place of a function of std.
#[derive(Clone, Copy)]
enum Stub {
    /// Tell the program's panic handler, then abort.
    Panic,
    /// Log what Agave's std does, then abort.
    OutOfMemory,
    Abort,
    /// Do nothing, and return zero.
    Nothing,
}

fn stub_for(name: &str) -> Option<Stub> {
    // `io::Error` can describe an OS error, of which the VM has none. Nor does it unwind.
    if name.ends_with("strerror_r") || name.starts_with("rust_eh_personality") {
        return Some(Stub::Abort);
    }
    let in_std = name.starts_with("std::") || name.starts_with("__rustc::");
    match name.rsplit("::").next().filter(|_| in_std)? {
        "rust_begin_unwind" => Some(Stub::Panic),
        "panic_with_hook" => Some(Stub::Abort),
        "__rust_alloc_error_handler" | "rust_oom" => Some(Stub::OutOfMemory),
        "_print" | "_eprint" | "hashmap_random_keys" => Some(Stub::Nothing),
        _ => None,
    }
}

/// Keeps the program's allocator within reach of `guest/heap.rs`.
pub fn export_allocator(module: &Module) {
    for function in module.functions() {
        if let Some(name @ ("rust_alloc" | "rust_dealloc")) =
            demangle(&function.name()).strip_prefix("__rustc::__")
        {
            function.export_as(&format!("__sbf_{name}"));
        }
    }
}

/// Leaves a module for BPF with only the code that the roots can reach.
pub fn cut_out(module: &Module, is_root: impl Fn(&str) -> bool) -> Result<()> {
    for function in module.functions() {
        // It would keep the SSE helpers of `HashMap` from being inlined.
        function.remove_attribute("target-features");
        if let Some(stub) = stub_for(&demangle(&function.name())) {
            replace(module, function, stub);
        }
    }
    keep_only(module, is_root)?;
    module.run_passes("function(lower-invoke,lower-atomic,simplifycfg)")
}

fn replace(module: &Module, function: Value, stub: Stub) {
    let signature = function.value_type();
    let replacement = module.add_function(signature);
    replacement.copy_calling_convention(function);
    let builder = Builder::in_new_block(module, replacement);
    match stub {
        Stub::Panic if module.function("custom_panic").is_some() => {
            builder.call_named("custom_panic", module.void(), &replacement.parameters());
        }
        Stub::OutOfMemory => {
            let message = c"Error: memory allocation failed, out of memory";
            let length = module.integer(64).constant(message.count_bytes() as u64);
            builder.call_named("sol_log_", module.void(), &[builder.string(message), length]);
        }
        _ => {}
    }
    if matches!(stub, Stub::Nothing) {
        builder.ret(signature.result().zero());
    } else {
        builder.call_named("abort", module.void(), &[]);
        builder.unreachable();
    }
    function.give_way_to(replacement);
}

/// Removes all that the roots do not reach.
pub fn keep_only(module: &Module, is_root: impl Fn(&str) -> bool) -> Result<()> {
    for global in module.variables().into_iter().chain(module.functions()).chain(module.aliases()) {
        let name = global.name();
        if name == "llvm.used" || name == "llvm.compiler.used" {
            global.delete_variable();
        } else if !global.is_declaration() && !is_root(&name) {
            global.make_internal();
        }
    }
    module.run_passes("globaldce")
}
