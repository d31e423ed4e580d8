//! What the switch and the process that drives it agree on.

/// The switch as it is compiled: a marker, then the setting in its last four bytes, little-endian.
pub const SWITCH_WHEN_OFF: [u8; 24] = *b"\xf3mutanchor\x9aswitch\xc7\x05\xe8\0\0\0\0";
/// Where the setting starts.
pub const SETTING_OFFSET: usize = 20;
/// The setting that turns no mutant on. Slots start after it.
pub const OFF: u32 = 0;
/// The setting that turns no mutant on, and has every site report.
pub const TRACE: u32 = u32::MAX;

/// Holds the setting for code on the host, where that was not patched.
pub const SETTING_VARIABLE: &str = "MUTANCHOR_SETTING";
/// Names the programs that are to fail at once when they run on the host, with commas between.
pub const CANARY_VARIABLE: &str = "MUTANCHOR_CANARY";
/// How the runtime logs a canary's failure.
pub const CANARY_LOG: &str = "failed: custom program error: 0xca7a";

/// Names the file to which a test process writes its trace.
pub const TRACE_FILE_VARIABLE: &str = "MUTANCHOR_TRACE_FILE";
/// The first of a probe's five numbers. Then come its slot and its event.
pub const PROBE: u64 = 0xa7c3;
/// The event of reaching a site.
pub const ENTERED: u64 = 0;
/// The event of leaving it with nothing that the mutant would have changed.
pub const UNCHANGED: u64 = 1;
/// The line that ends a trace from which nothing was lost.
pub const COMPLETE: &str = "mutanchor: the trace is complete";
