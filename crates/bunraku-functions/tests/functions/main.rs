//! Evaluates the expressions in `cases/`, with our compiler and with the installed Puppet.
//!
//! A line reads `CODE ==> RESULT`. The result is the value as `String([$value])` prints it without the brackets,
//! or `error: ` and a part of our message, or `unsupported`. A line that begins with `7: ` or `8: ` holds only for
//! that version of Puppet.

use bunraku_catalog::Catalog;
use bunraku_compile::{Environment, Node, Settings};
use bunraku_puppet::{Defaults, Engine, Setup};
use bunraku_value::{ErrorKind, Map, PuppetVersion, Value};
use bunraku_world::Tree;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use tempfile::TempDir;

const FQDN: &str = "Web01.example.org";

const PRELUDE: &str = "
type Note = Object[{ parent => Annotation, attributes => { text => String } }]
type Noted = Object[{ annotations => { Note => { text => 'declared' } } }]
type Point = Object[{ attributes => { x => Integer, y => { type => Integer, value => 0 } } }]
";

struct Case {
    code: String,
    expected: String,
}

impl Case {
    fn is_error(&self) -> bool {
        self.expected.starts_with("error: ")
    }
}

fn cases(major: u8) -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/functions/cases")).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let lines = lines.map(|line| line.strip_prefix(&format!("{major}: ")).unwrap_or(line));
        for line in lines.filter(|line| !line.starts_with("7: ") && !line.starts_with("8: ")) {
            let (code, expected) = line.split_once(" ==> ").unwrap();
            cases.push(Case { code: code.into(), expected: expected.into() });
        }
    }
    cases
}

/// A repository in which each node evaluates one group of cases, and notifies their results in order.
fn repository(groups: &[Vec<&Case>]) -> TempDir {
    let mut site = String::from(PRELUDE);
    for (node, group) in groups.iter().enumerate() {
        site += &format!("node 'n{node}' {{\n");
        for (index, Case { code, .. }) in group.iter().enumerate() {
            site += &format!("notify {{ \"{index} ${{String([with() || {{ {code} }}])[1, -2]}}\": }}\n");
        }
        site += "}\n";
    }
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("manifests")).unwrap();
    fs::write(folder.path().join("manifests/site.pp"), site).unwrap();
    folder
}

fn results(catalog: &Catalog) -> Vec<String> {
    let notices = catalog.resources.iter().filter(|resource| resource.type_name == "Notify");
    notices.map(|notice| notice.title.split_once(' ').unwrap().1.into()).collect()
}

fn check_natively(version: PuppetVersion) {
    let cases = cases(version.major());
    let folder = repository(&cases.iter().map(|case| vec![case]).collect::<Vec<_>>());
    let ruby = bunraku_ruby::Pool::new(Default::default(), Arc::default());
    let environment =
        Environment::new(Settings::new(folder.path().to_str().unwrap(), version), Arc::default(), ruby.into());
    let tree = Tree::new(folder.path());
    let networking = Map::from_iter([("fqdn".into(), FQDN.into())]);
    let facts = Arc::new(Map::from_iter([("networking".into(), Value::from(networking))]));

    let mut failures = Vec::new();
    for (index, Case { code, expected }) in cases.iter().enumerate() {
        let node = Node { name: format!("n{index}").into(), facts: facts.clone(), ..Node::default() };
        let actual = match environment.compile(&tree.recorder(), &node).catalog {
            Ok(catalog) => results(&catalog).concat(),
            Err(error) if error.kind == ErrorKind::Unsupported => "unsupported".into(),
            Err(error) => match expected.strip_prefix("error: ") {
                Some(part) if error.message.contains(part) => continue,
                _ => format!("error: {}", error.message),
            },
        };
        if actual != *expected {
            failures.push(format!("{code}\n  expected {expected}\n  got      {actual}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn cases_hold_as_puppet_7() {
    check_natively(PuppetVersion::V7);
}

#[test]
fn cases_hold_as_puppet_8() {
    check_natively(PuppetVersion::V8);
}

fn installed_puppet(root: &Path) -> Engine {
    Engine::new(Setup {
        ruby: None,
        root: root.into(),
        environment: "production".into(),
        manifest: root.join("manifests"),
        modulepath: Vec::new(),
        vendormoduledir: None,
        hiera_config: None,
        confdir: root.into(),
        defaults: Defaults::Puppet8,
        time_limit: Duration::from_secs(600),
        server_facts: Default::default(),
        storeconfigs: false,
        confinement: Default::default(),
    })
}

#[test]
fn the_installed_puppet_agrees() {
    let version: PuppetVersion = bunraku_puppet::installed_version(None, &Default::default()).unwrap().parse().unwrap();
    let cases = cases(version.major());
    let supported = cases.iter().filter(|case| case.expected != "unsupported");
    let (errors, values): (Vec<_>, Vec<_>) = supported.partition(|case| case.is_error());
    let groups: Vec<_> = [values].into_iter().chain(errors.into_iter().map(|case| vec![case])).collect();
    let folder = repository(&groups);
    let puppet = installed_puppet(folder.path());
    let networking = bunraku_catalog::Map::from_iter([("fqdn", FQDN.into())]);
    let facts = bunraku_catalog::Map::from_iter([("networking", networking.into())]);

    for (index, group) in groups.iter().enumerate() {
        let name = format!("n{index}");
        let node = bunraku_puppet::Node {
            name: &name,
            facts: &facts,
            trusted_extensions: &Default::default(),
            classes: "",
            parameters: "",
        };
        match puppet.compile(&node).unwrap().catalog {
            Ok(catalog) => {
                let results = results(&catalog);
                assert_eq!(results.len(), group.len());
                group.iter().zip(results).for_each(|(case, result)| assert_eq!(result, case.expected, "{}", case.code));
            }
            Err(message) => assert!(group[0].is_error(), "{message}"),
        }
    }
}

#[test]
fn every_function_has_a_case() {
    let code: String = cases(8).iter().map(|case| format!(" {}", case.code)).collect();
    let words: Vec<&str> = code.split(|character: char| !character.is_alphanumeric() && character != '_').collect();
    let untested: Vec<_> = bunraku_functions::names().filter(|name| !words.contains(name)).collect();
    assert_eq!(untested, [""; 0]);
}
