//! Catalog files in every format. What was read must be written so that it reads again.
#![no_main]

use bunraku_catalog::{Catalog, Layout};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(catalog) = Catalog::read(bytes) {
        let again = Catalog::read(&catalog.to_json(Layout::Compact)).expect("a written catalog can be read");
        assert_eq!(again.resources.len(), catalog.resources.len());
    }
});
