//! rustc's own LLVM, through its C API. All of the crate's unsafe code is here.
//!
//! `Value` and `Type` are bare handles: callers drop one once they have erased what it names.

mod api;
mod builder;
mod module;
mod value;

pub use builder::Builder;
pub use module::{Emitted, Format, Llvm, Module};
pub use value::{Opcode, Predicate, Type, Value};
