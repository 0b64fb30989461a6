use bunraku_catalog::{Catalog, Data, Edge, Layout, Resource, Source, TagTable, Tags};
use std::io::Write;
use std::path::{Path, PathBuf};

const RESOURCES: &str = r#"[
    {"type": "Class", "title": "main"},
    {"type": "File", "title": "/café", "file": "site.pp", "line": 3, "tags": ["file"], "parameters": {"mode": "0644"}}
]"#;

fn plain() -> String {
    let edges = r#"[{"source": "Class[Main]", "target": "File[/café]"}]"#;
    format!(r#"{{"name": "web1", "resources": {RESOURCES}, "edges": {edges}}}"#)
}

fn read(text: impl AsRef<[u8]>) -> Catalog {
    Catalog::read(text.as_ref()).unwrap()
}

fn error(text: impl AsRef<[u8]>) -> String {
    Catalog::read(text.as_ref()).unwrap_err().to_string()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_plain_catalog_reads() {
    let catalog = read(plain());
    assert_eq!(catalog.name, "web1");
    assert_eq!(catalog.edges, [Edge { source: 0, target: 1 }]);
    let file = &catalog.resources[1];
    assert_eq!((file.to_string(), file.line, file.text("mode")), ("File[/café]".into(), Some(3), Some("0644")));
}

#[test]
fn wrappers_and_encodings_change_nothing() {
    let plain = plain();
    let yaml = "--- !ruby/object:Puppet::Resource::Catalog\nname: web1\nresources:\n- type: Class\n  title: Main\n\
        - type: File\n  title: \"/café\"\n  file: site.pp\n  line: 3\n  tags:\n  - file\n  parameters:\n    mode: '0644'\n\
        edges:\n- source: Class[Main]\n  target: File[/café]\n";
    let spellings: [Vec<u8>; 7] = [
        format!(r#"{{"document_type": "Catalog", "data": {plain}, "metadata": {{"api_version": 1}}}}"#).into(),
        format!(r#"{{"catalog": {plain}}}"#).into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip(plain.as_bytes()),
        yaml.into(),
        gzip(yaml.as_bytes()),
    ];
    for (index, spelling) in spellings.iter().enumerate() {
        assert_eq!(read(spelling), read(&plain), "spelling {index}");
    }
}

#[test]
fn puppetdb_shapes_keep_only_containment() {
    let ends = r#""source": {"type": "Class", "title": "Main"}, "target": {"type": "File", "title": "/café"}"#;
    let flat = r#""source_type": "Class", "source_title": "main", "target_type": "File", "target_title": "/café""#;
    let edges = |ends| format!(r#"[{{{ends}, "relationship": "contains"}}, {{{ends}, "relationship": "before"}}]"#);
    let wire = format!(r#"{{"certname": "web1", "resources": {RESOURCES}, "edges": {}}}"#, edges(ends));
    let query = format!(
        r#"[{{"certname": "web1", "resources": {{"data": {RESOURCES}}}, "edges": {{"data": {}}}}}]"#,
        edges(flat)
    );
    let expected = Catalog { from_puppetdb: true, ..read(plain()) };
    assert_eq!(read(wire), expected);
    assert_eq!(read(query), expected);
    assert_eq!(read(expected.to_json(Layout::Compact)), expected);
}

#[test]
fn an_unknown_shape_is_an_error() {
    let file = r#"{"type": "File", "title": "/a"}"#;
    for (text, expected) in [
        (" \n".into(), "the file is empty"),
        (r#"{"name": "web1", "values": {}}"#.into(), "it has no `resources`"),
        (r#"{"resources": {"href": "/pdb"}}"#.into(), "`resources` is not a list"),
        (r#"{"resources": null}"#.into(), "`resources` is not a list"),
        ("[]".into(), "it is a list of 0 items, where one catalog was expected"),
        ("just words".into(), "it is not a mapping with `resources`"),
        (r#"{"resources": [{"type": "File"}]}"#.into(), "resource 1 has no `title` in UTF-8"),
        (format!(r#"{{"resources": [{file}, {file}]}}"#), "File[/a] is listed twice"),
        (plain().replace("File[/café]", "/café"), "edge 1 has no `target`"),
    ] {
        assert_eq!(error(text), format!("not a catalog: {expected}"));
    }
    assert!(error(&gzip(plain().as_bytes())[..40]).starts_with("cannot unpack"));
}

#[test]
fn json_and_postcard_round_trip() {
    let mut catalog = read(plain());
    catalog.resources[1].parameters.insert("content", Data::from_bytes(b"caf\xe9\0".to_vec()));
    catalog.resources[1].sensitive_parameters.push("content".into());
    catalog.metadata.insert("/café", Data::from_json(br#"{"checksum": {"value": "{md5}0"}}"#).unwrap());
    assert_eq!(read(catalog.to_json(Layout::Compact)), catalog);
    assert_eq!(read(catalog.to_json(Layout::Pretty)), catalog);
    assert_eq!(postcard::from_bytes::<Catalog>(&postcard::to_stdvec(&catalog).unwrap()).unwrap(), catalog);
}

#[test]
fn a_catalog_written_in_pieces_is_the_same_or_fails_whole() {
    let file = |number: usize| {
        let content = "line\n".repeat(if number == 700 { 50_000 } else { number % 50 });
        Resource {
            parameters: [("content", content.into())].into_iter().collect(),
            ..Resource::new("File", format!("/{number}"))
        }
    };
    let edges = (1..2000).map(|target| Edge { source: 0, target }).collect();
    let catalog = Catalog { resources: (0..2000).map(file).collect(), edges, ..Catalog::default() };
    for layout in [Layout::Compact, Layout::Pretty] {
        let (whole, mut written) = (catalog.to_json(layout), Vec::new());
        catalog.write_json(layout, &mut written).unwrap();
        assert!(written == whole && whole.ends_with(b"}\n"));
        for room in [0, whole.len() / 2, whole.len() - 1] {
            assert!(catalog.write_json(layout, &mut &mut written[..room]).is_err());
        }
    }
}

#[test]
fn numbered_tags_are_written_and_kept_as_their_names() {
    let long = "a::name::of::more::than::thirty-two::bytes";
    let (plain_names, odd_names) = (["file", "é", long, "unused"], ["line\n", "file"]);
    let [table, other] = [&plain_names[..], &odd_names].map(|names| TagTable::new(names.iter().copied()));
    let tags = [
        (Tags::numbered(&table, vec![1, 0]), vec!["é", "file"]),
        (Tags::numbered(&table, vec![2, 1, 0]), vec![long, "é", "file"]),
        (Tags::numbered(&table, vec![0]), vec!["file"]),
        (Tags::numbered(&table, vec![0, 2]), vec!["file", long]),
        (Tags::numbered(&table, vec![]), vec![]),
        (Tags::numbered(&other, vec![0, 1]), vec!["line\n", "file"]),
        (Tags::from_iter(["spelt"]), vec!["spelt"]),
    ];
    let resource = |(title, (tags, _)): (usize, &(Tags, _))| Resource {
        tags: tags.clone(),
        ..Resource::new("Notify", title.to_string())
    };
    let catalog = Catalog { resources: tags.iter().enumerate().map(resource).collect(), ..Catalog::default() };
    let kept = postcard::from_bytes(&postcard::to_stdvec(&catalog).unwrap()).unwrap();
    for copy in [read(catalog.to_json(Layout::Compact)), read(catalog.to_json(Layout::Pretty)), kept] {
        let names: Vec<Vec<_>> = copy.resources.iter().map(|resource| resource.tags.iter().collect()).collect();
        assert_eq!(names, tags.each_ref().map(|(_, names)| names.clone()));
    }
}

#[test]
fn sources_are_listed_once() {
    let catalog = read(
        r#"{"resources": [
            {"type": "File", "title": "/a", "parameters": {"source": ["puppet:///modules/m/d", "/local"]}},
            {"type": "File", "title": "/b", "parameters": {"source": "puppet:///modules/m/d", "recurse": "remote"}},
            {"type": "File", "title": "/c", "exported": true, "parameters": {"source": "puppet:///modules/m/e"}},
            {"type": "M::Wrapper", "title": "d", "parameters": {"source": "puppet:///modules/m/unused"}}
        ]}"#,
    );
    let source = |url: &str, recursive| Source { url: url.into(), recursive };
    assert_eq!(catalog.sources(), [source("puppet:///modules/m/d", true), source("puppet:///modules/m/e", false)]);
    assert_eq!(source("puppet:///modules/m/a b/c/", false).module_path(), Some(("m".into(), "a b/c".into())));
    assert_eq!(source("puppet:///modules/m/../../secret", false).module_path(), None);
    assert_eq!(source("puppet:///volatile/x", false).module_path(), None);
}

#[test]
fn the_corpus_of_formats_reads_when_present() {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let corpora = std::env::var_os("BUNRAKU_CORPORA").map_or(beside, PathBuf::from);
    for entry in std::fs::read_dir(corpora.join("formats/catalogs")).into_iter().flatten() {
        let path = entry.unwrap().path();
        let catalog = Catalog::read(&std::fs::read(&path).unwrap()).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert_eq!(catalog.resources.is_empty(), path.ends_with("empty.json"), "{path:?}");
        assert_eq!(read(catalog.to_json(Layout::Compact)), catalog, "{path:?}");
    }
}
