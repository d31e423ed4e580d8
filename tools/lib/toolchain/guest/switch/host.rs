//! In a test process, writes the VM's logs and the host's own probes to the trace file.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::protocol::{
    CANARY_LOG, CANARY_VARIABLE, COMPLETE, SETTING_VARIABLE, TRACE_FILE_VARIABLE,
};

static TRACE_FILE: OnceLock<File> = OnceLock::new();
static LOST: AtomicBool = AtomicBool::new(false);

/// Runs before `main`, since the tests are not to be changed.
#[used]
#[cfg_attr(target_os = "macos", link_section = "__DATA,__mod_init_func")]
#[cfg_attr(not(target_os = "macos"), link_section = ".init_array")]
static START: extern "C" fn() = start;

extern "C" fn start() {
    extern "C" {
        fn atexit(callback: extern "C" fn()) -> i32;
    }
    let Some(path) = std::env::var_os(TRACE_FILE_VARIABLE) else { return };
    if let Ok(file) = OpenOptions::new().create(true).append(true).open(path) {
        TRACE_FILE.get_or_init(|| file);
        logger::install();
        unsafe { atexit(finish) };
    }
}

extern "C" fn finish() {
    if logger::is_listening() && !LOST.load(Ordering::Relaxed) {
        write(format_args!("{COMPLETE}"));
    }
}

/// An executable that a user's command compiles cannot be patched, so it is told.
pub fn setting() -> Option<u32> {
    static SETTING: OnceLock<Option<u32>> = OnceLock::new();
    *SETTING.get_or_init(|| std::env::var(SETTING_VARIABLE).ok()?.parse().ok())
}

/// Fails if this program is to be the canary.
pub fn canary(program: &str) {
    if std::env::var(CANARY_VARIABLE)
        .is_ok_and(|names| names.split(',').any(|name| name == program))
    {
        write(format_args!("{CANARY_LOG}"));
        panic!("{CANARY_LOG}");
    }
}

pub fn write(line: std::fmt::Arguments) {
    if let Some(mut file) = TRACE_FILE.get() {
        // One write, so that the lines of different threads do not mix.
        if file.write_all(format!("{line}\n").as_bytes()).is_err() {
            LOST.store(true, Ordering::Relaxed);
        }
    }
}

#[cfg(not(feature = "no-logger"))]
mod logger {
    use log::{LevelFilter, Log, Metadata, Record};

    struct ProgramLogs;

    impl Log for ProgramLogs {
        fn enabled(&self, metadata: &Metadata) -> bool {
            metadata.target().ends_with("::stable_log")
        }

        fn log(&self, record: &Record) {
            if self.enabled(record.metadata()) {
                super::write(*record.args());
            }
        }

        fn flush(&self) {}
    }

    pub fn install() {
        if log::set_logger(&ProgramLogs).is_ok() {
            log::set_max_level(LevelFilter::Debug);
        }
    }

    /// Some harnesses lower the level, which silences the VM.
    pub fn is_listening() -> bool {
        log::max_level().min(log::STATIC_MAX_LEVEL) >= LevelFilter::Debug
    }
}

/// A workspace without the `log` crate has no VM to listen to.
#[cfg(feature = "no-logger")]
mod logger {
    pub fn install() {}

    pub fn is_listening() -> bool {
        true
    }
}
