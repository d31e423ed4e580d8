//! Chooses, at run time, which one of the mutants compiled into a program is on.

#[cfg(not(target_os = "solana"))]
mod host;
pub mod protocol;

use core::mem::{ManuallyDrop, size_of, transmute_copy};

#[cfg(not(target_os = "solana"))]
pub use host::canary;
use protocol::*;

#[repr(C, align(4))]
struct Switch([u8; 24]);

/// Overwritten in copies of the binary, so it must be read from memory each time.
static SWITCH: Switch = Switch(SWITCH_WHEN_OFF);

#[inline(always)]
fn setting() -> u32 {
    let setting = unsafe { SWITCH.0.as_ptr().add(SETTING_OFFSET).cast::<u32>().read_volatile() };
    #[cfg(not(target_os = "solana"))]
    let setting = host::setting().unwrap_or(setting);
    setting
}

/// A `.so` has its canary written over its entry.
#[cfg(target_os = "solana")]
pub fn canary(_program: &str) {}

/// Whether this mutant is on.
#[inline(always)]
pub fn is_on(slot: u32) -> bool {
    setting() == slot
}

/// Whether sites are to report.
#[inline(always)]
pub fn tracing() -> bool {
    setting() == TRACE
}

/// Whether this mutant is on. A trace notes that its site was reached.
#[inline(never)]
pub fn enter(slot: u32) -> bool {
    if tracing() {
        report(slot, ENTERED);
    }
    is_on(slot)
}

/// Notes that this mutant would have changed nothing since `enter`. Leaving by an error or a panic skips it.
#[inline(never)]
pub fn unchanged(slot: u32) {
    if tracing() {
        report(slot, UNCHANGED);
    }
}

/// An entry of `#[access_control]` under the switch.
///
/// Older versions of Anchor cut that attribute at each `)`, so the call's own are left out.
#[macro_export]
macro_rules! entry {
    ($slot:literal, [$($function:tt)*], [$($arguments:tt)*]) => {
        (if $crate::enter($slot) {
            ::core::result::Result::Ok(())
        } else {
            $($function)*($($arguments)*).map(|_| $crate::unchanged($slot))
        })
    };
}

/// Gives an `UncheckedAccount` the type of a `Signer` or `Program`, without that type's check.
///
/// # Safety
///
/// Both types hold one `&AccountInfo` and nothing else.
#[inline(always)]
pub unsafe fn retype<Unchecked, Checked>(account: Unchecked) -> Checked {
    const { assert!(size_of::<Unchecked>() == size_of::<Checked>()) };
    transmute_copy(&ManuallyDrop::new(account))
}

/// Logs numbers, not text: the heap is small and never frees.
#[cfg(target_os = "solana")]
fn report(slot: u32, event: u64) {
    #[cfg(not(target_feature = "static-syscalls"))]
    extern "C" {
        fn sol_log_64_(a: u64, b: u64, c: u64, d: u64, e: u64);
    }
    // sBPF v3 links no undefined symbol. The address of a syscall is the MurmurHash3 of its name.
    #[cfg(target_feature = "static-syscalls")]
    let sol_log_64_: unsafe extern "C" fn(u64, u64, u64, u64, u64) =
        unsafe { core::mem::transmute(0x5c2a_3178_usize) };
    unsafe { sol_log_64_(PROBE, slot.into(), event, 0, 0) }
}

#[cfg(not(target_os = "solana"))]
fn report(slot: u32, event: u64) {
    host::write(format_args!("Program log: {PROBE:#x}, {slot:#x}, {event:#x}, 0x0, 0x0"));
}
