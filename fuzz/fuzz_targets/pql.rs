//! PuppetDB's queries, in PQL or as the AST, and their answers for one node.
#![no_main]

use bunraku_catalog::{Catalog, Data, Layout};
use bunraku_query::{FactTable, Needs, Query, Store, StoredNode};
use std::sync::Arc;

const FACTS: &[u8] = br#"{"kernel": "Linux", "os": {"release": {"major": 12}}, "disks": ["a", 1.5, null]}"#;
const CATALOG: &[u8] = br#"{"name": "web1", "resources": [
    {"type": "File", "title": "/a", "tags": ["file"], "line": 3, "parameters": {"mode": "0644", "list": [1, {"b": true}]}}
]}"#;

fn store() -> Store {
    let resources = Catalog::read(CATALOG).expect("the catalog is valid").resources.into();
    let facts = FactTable::new(1, |_| Data::from_json(FACTS).ok()?.as_map().cloned());
    Store::new(vec![StoredNode { name: "web1".into(), environment: "production".into(), resources }], Arc::new(facts))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let json = Data::Str(text.into()).to_json(Layout::Compact);
    if let Ok(query) = Query::parse(&String::from_utf8_lossy(&json)) {
        Needs::default().add(&query);
        _ = store().answer(&query);
    }
});
