//! Running other programs, away from the user's tree.

mod bench;
pub mod cleaning;
mod directory;
mod groups;
mod limits;
pub mod process;
pub mod progress;
mod removal;
mod rust;
mod strays;

pub use bench::{Bench, Scratch};
pub use directory::Sandbox;
pub use rust::{Rust, build_environment, remap_cargo_home};
