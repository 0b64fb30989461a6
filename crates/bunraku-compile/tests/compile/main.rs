//! What Puppet cannot be the oracle for: our errors, limits and provenance, and the node's classification.
//! The language itself is compared with Puppet by the cases in `tests/conformance`.

mod classification;
mod errors;
mod limits;
mod mutation;
mod provenance;

use bunraku_catalog::{Catalog, Data, Resource};
use bunraku_compile::{Compilation, Environment, Node, Settings};
use bunraku_value::{Error, PuppetVersion};
use bunraku_world::Tree;
use std::sync::Arc;

/// Compiles an environment made of these files, with Puppet 8's defaults.
fn compile_node(files: &[(&str, &str)], node: Node) -> Compilation {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let tree = Tree::new(folder.path());
    let settings = Settings::new(tree.root(), PuppetVersion::V8);
    let ruby = bunraku_ruby::Settings { modulepath: settings.modulepath.clone(), ..Default::default() };
    let environment =
        Environment::new(settings, Arc::default(), Arc::new(bunraku_ruby::Pool::new(ruby, Arc::default())));
    environment.compile(&tree.recorder(), &node)
}

fn compile(files: &[(&str, &str)]) -> Compilation {
    compile_node(files, Node { name: "web1.example.org".into(), ..Node::default() })
}

fn catalog(files: &[(&str, &str)]) -> Catalog {
    compile(files).catalog.unwrap()
}

fn error(files: &[(&str, &str)]) -> Error {
    compile(files).catalog.unwrap_err()
}

fn resource<'c>(catalog: &'c Catalog, reference: &str) -> &'c Resource {
    catalog.resources.iter().find(|resource| resource.to_string() == reference).unwrap()
}

fn json(text: &str) -> Data {
    Data::from_json(text.as_bytes()).unwrap()
}
