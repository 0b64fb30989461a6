//! EPP templates.
#![no_main]

use bunraku_syntax::{Options, parse_template};

libfuzzer_sys::fuzz_target!(|source: &str| {
    _ = parse_template(source, Options::default());
});
