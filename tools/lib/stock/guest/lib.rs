//! The routines that the stock toolchain links into every program that needs them.

#![cfg_attr(not(test), no_std)]

mod arithmetic;
#[cfg(not(test))]
mod heap;
