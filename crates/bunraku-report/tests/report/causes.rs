//! What only a compile knows: served files, and where a change comes from.

use crate::support::*;
use bunraku_catalog::{Catalog, Input, InputSource, Provenance, Served, ServedFile};
use bunraku_report::{Node, Outcome, Report, Side, State};
use bunraku_world::Digest;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use tempfile::TempDir;

struct Compiled {
    catalog: Catalog,
    provenance: Provenance,
    root: TempDir,
}

impl Compiled {
    fn new(resources: Value) -> Self {
        Compiled { catalog: catalog(resources), provenance: Provenance::default(), root: tempfile::tempdir().unwrap() }
    }

    fn write(&self, path: &str, content: &str) -> ServedFile {
        std::fs::write(self.root.path().join(path), content).unwrap();
        ServedFile { path: path.into(), digest: Digest::of(content.as_bytes()) }
    }

    fn side(&self) -> Side<'_> {
        let outcome = Outcome::Catalog(&self.catalog);
        Side { outcome, provenance: Some(&self.provenance), log: &[], root: Some(self.root.path()) }
    }
}

fn compare(old: &Compiled, new: &Compiled) -> (Report, BTreeMap<String, String>) {
    outputs(&[Node { old: old.side(), new: new.side(), ..node(HOST, &old.catalog, &new.catalog) }])
}

fn serving(content: &str, show_diff: bool) -> Compiled {
    let source = ["puppet:///modules/m/missing", "puppet:///modules/m/conf"];
    let file = json!({"source": source, "show_diff": show_diff, "notify": "Service[s]"});
    let mut side = Compiled::new(json!({"File[/conf]": file, "Service[s]": {}}));
    let served = [Served::Missing, Served::File(side.write("conf", content))];
    side.provenance.served = source.map(Into::into).into_iter().zip(served).collect();
    side
}

#[test]
fn a_served_file_changes_the_machine_though_the_catalog_is_the_same() {
    let (report, _) = compare(&serving("port 1\n", true), &serving("port 2\n", true));
    assert_eq!(report.nodes[0].state, State::CoreDiff);
    assert_eq!(
        summary(&report),
        [
            "restarts Service[s] ← File[/conf]",
            "changed File[/conf]",
            "source:",
            "~ port [-1-]{+2+}",
            "from served file conf"
        ]
    );
}

#[test]
fn a_served_file_obeys_show_diff() {
    let (report, outputs) = compare(&serving("canary 1\n", false), &serving("canary 2\n", false));
    assert_says(&report, "source: [masked: changed]");
    assert_nowhere(&outputs, "canary");
}

#[test]
fn a_recursive_folder_names_the_files_that_change() {
    let with = |names: &[&str]| {
        let mut side = Compiled::new(json!({"File[/d]": {"source": "puppet:///modules/m/d", "recurse": true}}));
        let files = names.iter().map(|name| ((*name).into(), side.write(name, "text\n"))).collect();
        side.provenance.served.insert("puppet:///modules/m/d".into(), Served::Folder(files));
        side
    };
    let (report, _) = compare(&with(&["a"]), &with(&["a", "b"]));
    assert_eq!(summary(&report), ["changed File[/d]", "source/b:", "+ text", "from served file b"]);
}

#[test]
fn a_value_from_another_class_names_that_classs_edit_once() {
    let with = |port: u16| {
        let file = |name| json!({"@in": "Class[App]", "content": format!("{name} {port}")});
        let mut side = Compiled::new(
            json!({"Class[App::Params]": {}, "Class[App]": {}, "File[/a]": file("a"), "File[/b]": file("b")}),
        );
        std::fs::create_dir_all(side.root.path().join("site/app/manifests")).unwrap();
        side.write("site/app/manifests/params.pp", &format!("class app::params {{\n  $port = {port}\n}}\n"));
        side.catalog.resources[4].file = Some("site/app/manifests/init.pp".into());
        side
    };
    assert_eq!(
        summary(&compare(&with(1), &with(2)).0),
        [
            "changed File[/a]",
            "~ a [-1-]{+2+}",
            "changed File[/b]",
            "~ b [-1-]{+2+}",
            "cause site/app/manifests/params.pp:2"
        ]
    );
}

#[test]
fn a_change_names_its_hiera_key_template_or_manifest_line() {
    let with = |port: u16, greeting: &str, owner: &str| {
        let mut side = Compiled::new(json!({
            "Class[App]": {"port": port},
            "File[/motd]": {"@in": "Class[App]", "content": greeting, "owner": owner}
        }));
        side.write(
            "init.pp",
            &format!("# {port}\n\n\nfile {{ '/motd':\n  content => $motd,\n  owner => {owner},\n}}\n"),
        );
        (side.catalog.resources[3].file, side.catalog.resources[3].line) = (Some("init.pp".into()), Some(4));
        for lines in [&[][..], &[], &[], &[5, 6]] {
            side.provenance.parameter_lines.push(lines);
        }
        side.provenance.inputs = [
            InputSource::Hiera {
                key: "app::port".into(),
                file: "common.yaml".into(),
                digest: Digest::of(&port.to_be_bytes()),
            },
            InputSource::Template { path: "motd.erb".into(), digest: Digest::of(greeting.as_bytes()) },
        ]
        .map(|source| Input { used_by: 2, source })
        .into();
        side
    };
    for (new, cause) in [
        (with(2, "hi", "a"), "from Hiera key app::port in common.yaml"),
        (with(1, "ho", "a"), "from template motd.erb"),
        (with(1, "hi", "b"), "from init.pp:6"),
    ] {
        assert_eq!(summary(&compare(&with(1, "hi", "a"), &new).0).last().unwrap(), cause);
    }
}
