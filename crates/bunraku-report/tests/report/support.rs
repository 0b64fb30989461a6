//! Catalogs written briefly, and the reports on them.

use bunraku_catalog::{Catalog, split_reference};
use bunraku_report::{Engine, Format, Node, Options, Outcome, Report, Reviewer, Run, Side, State, View, render};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

pub const HOST: &str = "web1.example.org";

/// References and their parameters, in the catalog's order. Three keys are not parameters: `@in` names the
/// container, `@sensitive` the sensitive parameters and `@tags` the tags.
pub fn catalog(resources: Value) -> Catalog {
    let mut listed = vec![json!({"type": "Stage", "title": "main"}), json!({"type": "Class", "title": "main"})];
    let mut edges = vec![json!({"source": "Stage[main]", "target": "Class[main]"})];
    for (reference, parameters) in resources.as_object().unwrap() {
        let (type_name, title) = split_reference(reference).unwrap();
        let mut parameters = parameters.as_object().unwrap().clone();
        let outermost = if type_name == "Class" { "Stage[main]" } else { "Class[main]" };
        edges.push(json!({"source": parameters.shift_remove("@in").unwrap_or(outermost.into()), "target": reference}));
        let (sensitive, tags) = (parameters.shift_remove("@sensitive"), parameters.shift_remove("@tags"));
        listed.push(json!({
            "type": type_name, "title": title, "parameters": parameters, "sensitive_parameters": sensitive, "tags": tags
        }));
    }
    Catalog::read(json!({"name": HOST, "resources": listed, "edges": edges}).to_string().as_bytes()).unwrap()
}

pub fn sensitive(value: impl Into<Value>) -> Value {
    json!({"__ptype": "Sensitive", "__pvalue": value.into()})
}

pub fn node<'a>(name: &'a str, old: &'a Catalog, new: &'a Catalog) -> Node<'a> {
    let [old, new] = [old, new].map(|catalog| Side::bare(Outcome::Catalog(catalog)));
    Node { name, addresses: &[], engine: Engine::Files, old, new }
}

pub fn review(nodes: &[Node], options: Options) -> Report {
    let reviewer = Reviewer::new(options).unwrap();
    for node in nodes {
        reviewer.add(node).unwrap();
    }
    reviewer.finish(Run { from: "old".into(), to: "new".into(), ..Run::default() }).unwrap()
}

pub fn into(out: &Path) -> Options {
    Options { out: Some(out.to_owned()), node_views: true, ..Options::default() }
}

pub fn diff(old: Value, new: Value) -> Report {
    review(&[node(HOST, &catalog(old), &catalog(new))], Options::default())
}

pub fn state(old: Value, new: Value) -> State {
    diff(old, new).nodes[0].state
}

pub fn text(report: &Report, view: View) -> String {
    render(report, Format::Text { colour: false }, view)
}

/// The lines between the headline and the literal view, with runs of spaces made one.
pub fn summary(report: &Report) -> Vec<String> {
    let text = text(report, View::Standard);
    let lines =
        text.lines().skip(1).take_while(|line| !line.starts_with("Standard view")).filter(|line| !line.is_empty());
    lines.map(|line| line.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")).collect()
}

#[track_caller]
pub fn assert_says(report: &Report, line: &str) {
    let summary = summary(report);
    assert!(summary.iter().any(|said| said == line), "no line {line:?} in:\n{}", summary.join("\n"));
}

/// Every file below a folder by its relative path, unzipped.
pub fn files(folder: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(files(&entry.path()).into_iter().map(|(path, text)| (format!("{name}/{path}"), text)));
            continue;
        }
        let mut bytes = std::fs::read(entry.path()).unwrap();
        if name.ends_with(".gz") {
            let packed = std::mem::take(&mut bytes);
            flate2::read::GzDecoder::new(packed.as_slice()).read_to_end(&mut bytes).unwrap();
        }
        found.insert(name, String::from_utf8_lossy(&bytes).into_owned());
    }
    found
}

/// Every output there is, by name: the files of `--out`, and each format in each view.
pub fn outputs(nodes: &[Node]) -> (Report, BTreeMap<String, String>) {
    let out = tempfile::tempdir().unwrap();
    let report = review(nodes, into(out.path()));
    let mut outputs = files(out.path());
    for format in [Format::Text { colour: false }, Format::Text { colour: true }, Format::Markdown, Format::Json] {
        for view in [View::Standard, View::Core, View::Full] {
            outputs.insert(format!("{format:?} {view:?}"), render(&report, format, view));
        }
    }
    (report, outputs)
}

#[track_caller]
pub fn assert_nowhere(outputs: &BTreeMap<String, String>, word: &str) {
    for (name, text) in outputs {
        let found = text.lines().find(|line| line.to_lowercase().contains(&word.to_lowercase()));
        assert!(found.is_none(), "{word:?} is in {name}: {found:?}");
    }
}
