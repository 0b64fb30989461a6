//! Manifests, as the site's and as a module's, in both dialects.
#![no_main]

use bunraku_syntax::{Dialect, Options, parse_program};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let in_module =
        Options { dialect: Dialect::Puppet7, module_file: Some("m/manifests/init.pp"), ..Options::default() };
    for options in [Options::default(), in_module] {
        _ = parse_program(source, options);
    }
});
