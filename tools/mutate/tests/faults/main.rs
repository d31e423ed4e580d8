//! The faults of small programs, which are parsed and never compiled.

mod masks;
mod operators;
mod proofs;
mod properties;
mod purity;
mod sites;
mod support;
mod types;
