//! Gives libFuzzer's inputs to the parsers that `FUZZ_TARGET` names. None may panic or hang.

#![no_main]

mod code;
mod data;

use std::env;
use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match env::var("FUZZ_TARGET").as_deref() {
    Ok("program") => code::program,
    Ok("client") => code::client,
    Ok("diff") => code::diff,
    Ok("stream") => data::stream,
    Ok("text") => data::text,
    Ok("layout") => data::layout,
    _ => panic!("FUZZ_TARGET is program, client, diff, stream, text or layout"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stacker::grow(mutanchor_syntax::STACK_BYTES, || TARGET(bytes));
    proc_macro2::extra::invalidate_current_thread_spans();
});
