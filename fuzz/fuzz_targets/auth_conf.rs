//! A legacy `auth.conf`. It must be written back as it was, and stay readable after each edit.
#![no_main]

#[path = "../../crates/bunraku-apply/src/providers/puppet_auth/document.rs"]
#[expect(dead_code, reason = "only the provider asks whether a rule is a pattern")]
mod document;

use document::Document;

fn read_again(document: &Document) -> Document {
    Document::parse(&document.to_bytes()).expect("an edited file can be read")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut document) = Document::parse(bytes) else { return };
    assert_eq!(document.to_bytes(), bytes);
    let Some(rule) = document.rules().pop() else { return };

    document.set(&rule.path, "allow", "a, b");
    let mut document = read_again(&document);
    assert_eq!(document.values(&document.rules_for(&rule.path), "allow"), ["a", "b"]);

    document.insert(document.line_count(), "path", "/added");
    document.remove(&rule.path);
    assert!(read_again(&document).rules_for(&rule.path).is_empty());
});
