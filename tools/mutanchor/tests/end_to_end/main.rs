//! Real programs, built by the stock toolchain and run in LiteSVM.

mod agave;
mod cache;
mod demos;
mod deployment;
mod guarantees;
mod harnesses;
mod layouts;
mod operators;
mod refusals;
mod scripts;
mod suites;
#[path = "../support/mod.rs"]
mod support;
mod test_steps;
mod witnesses;
