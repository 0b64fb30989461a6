//! Whether the answers are PuppetDB's is tested through the command line, against a real one.

use bunraku_catalog::{Data, Layout, Resource};
use bunraku_query::{Error, FactTable, Needs, Query, Store, StoredNode};
use std::sync::Arc;

const NODES: [&str; 3] = ["a", "b", "c"];

const QUERIES: [&str; 12] = [
    r#"resources[certname, title] { type = "Class" and title in ["Web", "Db"] order by title desc limit 2 }"#,
    r#"resources[title] { tag = "B" or tag = "c" }"#,
    r#"resources[title] { title = "Web" or type = "File" }"#,
    r#"resources[title] { certname = "b" and !(title = "Web") }"#,
    r#"resources[title] { exported = true or line > 1 }"#,
    r#"resources[title] { exported = true and parameters.port = 80 }"#,
    r#"resources[type, count()] { type = "File" and parameters.names[0] ~ '^(?:é|\w){1,2}[[:alpha:]]*$' group by type }"#,
    r#"nodes[certname] { resources { title = "Db" } or !resources { type = "File" and tag = "a" } }"#,
    r#"resources[title] { title = "Web" and [certname, type] in resources[certname, type] { tag = "b" } }"#,
    r#"inventory[facts.os."x.y"  ] { facts.n >= -1.5e0 and facts.os is not null offset 1 }"#,
    r#"fact_contents[path, value] { path ~> ["os", ".*"] and value != [1, [true]] }"#,
    r#"["from", "facts", ["extract", [["function", "sum", "value"]], ["and", ["=", "name", "n"], ["<", ["fact", "n"], 2]]]]"#,
];

fn resources(node: &str) -> Vec<Resource> {
    let parameters = Data::from_json(r#"{"port": 80, "names": ["été"]}"#.as_bytes()).unwrap();
    let declared = [("Class", "Web"), ("Class", "Db"), ("File", "/own"), ("File", "/exported")];
    let resource = |((type_name, title), line)| Resource {
        tags: [node].into_iter().collect(),
        line: Some(line),
        exported: title == "/exported",
        parameters: parameters.as_map().unwrap().clone(),
        ..Resource::new(type_name, title)
    };
    declared.into_iter().zip(1..).map(resource).collect()
}

fn store(keeps: impl Fn(&str, &Resource) -> bool) -> Store {
    let node = |name: &str| {
        let resources = resources(name).into_iter().filter(|resource| keeps(name, resource)).collect();
        StoredNode { name: name.into(), environment: "production".into(), resources }
    };
    let facts =
        |node| Data::from_json(format!(r#"{{"n": {node}, "os": {{"x.y": 1}}}}"#).as_bytes()).ok()?.as_map().cloned();
    Store::new(NODES.map(node).into(), Arc::new(FactTable::new(NODES.len(), facts)))
}

fn parse(text: &str) -> Result<Query, Error> {
    Query::parse(str::from_utf8(&Data::from(text).to_json(Layout::Compact)).unwrap())
}

/// The answer from all resources, which those that the query says it needs must give too.
fn answer(text: &str) -> Result<Data, Error> {
    let (query, mut needs) = (parse(text)?, Needs::default());
    needs.add(&query);
    assert!(!needs.add(&query), "{text}");
    let whole = store(|_, _| true).answer(&query);
    assert_eq!(store(|node, resource| needs.cover(node, resource)).answer(&query), whole, "{text}");
    whole
}

#[test]
fn a_query_needs_only_some_resources() {
    for text in QUERIES {
        assert!(!answer(text).unwrap().as_array().unwrap().is_empty(), "{text}");
    }
    let mut needs = Needs::default();
    needs.add(&parse(QUERIES[0]).unwrap());
    let kept: Vec<_> =
        resources("a").into_iter().filter(|resource| needs.cover("a", resource)).map(|kept| kept.title).collect();
    assert_eq!(kept, ["Web", "Db", "/exported"]);
}

#[test]
fn a_damaged_query_is_answered_or_refused() {
    let mut state = 7_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let mut answered = 0;
    for _ in 0..10_000 {
        let [mut letters, donor] = [(); 2].map(|()| QUERIES[below(QUERIES.len())].chars().collect::<Vec<_>>());
        let (start, from) = (below(letters.len()), below(donor.len()));
        let end = letters.len().min(start + below(12));
        letters.splice(start..end, donor.into_iter().skip(from).take(below(12)));
        answered += usize::from(answer(&String::from_iter(letters)).is_ok());
    }
    assert!((100..9_000).contains(&answered), "{answered}");
}

#[test]
fn length_is_no_limit_and_depth_is() {
    let chain = vec!["certname = 'b'"; 20_000].join(" or ");
    assert_eq!(answer(&format!("nodes[certname] {{ {chain} }}")).unwrap().as_array().unwrap().len(), 1);
    for opening in ["(", "!", "nodes { ", "certname in nodes[certname] { "] {
        assert!(
            matches!(parse(&format!("nodes {{ {}", opening.repeat(20_000))), Err(Error::Unsupported(_))),
            "{opening}"
        );
    }
    assert!(matches!(parse(&format!("nodes {{ certname = {}", "[".repeat(20_000))), Err(Error::Unsupported(_))));
}
