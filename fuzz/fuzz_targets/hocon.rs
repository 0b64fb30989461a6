//! HOCON, as Hiera's data.
#![no_main]

#[path = "../../crates/bunraku-hiera/src/hocon/mod.rs"]
mod hocon;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = hocon::parse(bytes);
});
