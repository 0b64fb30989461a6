//! A short way to write a catalog. The tests of the hazard rules use it too.

use bunraku_catalog::{Catalog, Data, Resource, split_reference};

/// One resource a line: its reference, a space, and its parameters as JSON.
pub fn catalog(lines: &str) -> Catalog {
    let resource = |line: &str| {
        let (reference, parameters) = line.split_at(line.find("] {").map_or(line.len(), |end| end + 1));
        let (type_name, title) = split_reference(reference).unwrap();
        let parameters = Data::from_json(if parameters.is_empty() { b"{}" } else { parameters.as_bytes() }).unwrap();
        Resource { parameters: parameters.as_map().unwrap().clone(), ..Resource::new(type_name, title) }
    };
    let lines = lines.lines().map(str::trim).filter(|line| !line.is_empty());
    Catalog { resources: lines.map(resource).collect(), ..Catalog::default() }
}
