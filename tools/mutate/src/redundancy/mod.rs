//! Mutants that no test can kill, or that only an exact error code can.

pub mod equalities;
pub mod masks;
pub mod pdas;
pub mod sums;

/// Why dropping a check may change little.
#[derive(Clone)]
pub enum Redundancy {
    /// It can never fail. This has to be certain.
    Equivalent(String),
    /// Something else probably refuses the same calls. The mutant still counts as missed.
    Masked(String),
}
