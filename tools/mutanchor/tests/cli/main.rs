//! The tools as users call them, in the cases that compile nothing.

mod baseline;
mod changes;
mod flake;
mod locate;
mod mutants;
mod outside;
mod projects;
mod reports;
mod selection;
mod shards;
mod store;
mod streams;
#[path = "../support/mod.rs"]
mod support;
mod suppressions;
