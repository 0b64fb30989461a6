//! YAML and JSON, as Hiera's data and as facts.
#![no_main]

use bunraku_yaml::{Mode, from_json, from_yaml, to_json, to_yaml};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for value in [from_yaml(bytes, Mode::Data), from_yaml(bytes, Mode::Objects), from_json(bytes)].iter().flatten() {
        _ = (to_yaml(value), to_json(value));
    }
});
