//! Our catalogs against those of real Puppet 7 and 8, through `bunraku verify`.

use crate::support::{Ran, Site, corpora, paths_under, project};
use serde_json::Value;
use std::fs;
use std::path::Path;

#[derive(Clone, Copy)]
enum Puppet {
    /// Installed from Debian 12.
    Seven = 7,
    /// Unpacked from Debian 13.
    Eight = 8,
}

fn name(node: &Value) -> &str {
    node["node"].as_str().unwrap()
}

/// Asserts that all nodes are equal, but for those named as known limits, and gives their comparisons.
fn verify(site: &Site, puppet: Puppet, repo: &Path, options: &str) -> Vec<Value> {
    let mut command = site.program("unshare");
    command.args(["--net", "--map-root-user", env!("CARGO_BIN_EXE_bunraku"), "verify", "--format=json", "--repo"]);
    command.arg(repo).args(options.split_whitespace());
    if let Puppet::Eight = puppet {
        let library = project().join("target/puppet-8");
        assert!(library.is_dir(), "run scripts/unpack-puppet-8 first");
        command.env("RUBYLIB", library);
    }
    let ran = Ran::from(command.output().unwrap());
    let report = ran.json();
    assert!(report["puppet_version"].as_str().unwrap().starts_with(&format!("{}.", puppet as u8)));
    let nodes = report["nodes"].as_array().unwrap();
    let (limits, others): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| name(node).starts_with("unsupported_"));
    for node in &limits {
        assert_eq!(node["bunraku"]["result"], "unsupported", "{}", name(node));
    }
    let difference = |node: &Value| Some(format!("{}: {}", name(node), node["difference"].as_str()?));
    let differences: Vec<_> = others.into_iter().filter_map(difference).collect();
    assert!(differences.is_empty(), "{} of {} differ:\n{}", differences.len(), nodes.len(), differences.join("\n"));
    ran.exits(if limits.is_empty() { 0 } else { 2 });
    nodes.clone()
}

/// Equality proves little if a case fails by accident, so its name says whether Puppet must refuse it.
fn assert_named_for_their_results(nodes: &[Value]) {
    for node in nodes {
        let name = name(node);
        if !name.starts_with("version_") && !name.starts_with("unsupported_") {
            assert_eq!(node["puppet"]["result"] == "error", name.starts_with("error_"), "{name}");
        }
    }
}

fn own_cases(puppet: Puppet) {
    let (site, repo) = (Site::empty(), project().join("tests/conformance"));
    let facts = fs::read(repo.join("node-facts.json")).unwrap();
    for manifest in paths_under(&repo.join("manifests")) {
        let source = fs::read_to_string(manifest).unwrap();
        for (name, _) in source.lines().filter_map(|line| line.strip_prefix("node '")?.split_once('\'')) {
            site.write(&format!("facts/{name}.json"), &facts);
        }
    }
    assert_named_for_their_results(&verify(&site, puppet, &repo, "--facts facts --hiera-config global-hiera.yaml"));
}

fn corpus(name: &str, puppet: Puppet, options: &str) -> Vec<Value> {
    let repo = corpora().map(|corpora| corpora.join("corpus").join(name));
    repo.map(|repo| verify(&Site::empty(), puppet, &repo, options)).unwrap_or_default()
}

#[test]
fn own_cases_equal_puppet_7() {
    own_cases(Puppet::Seven);
}

#[test]
fn own_cases_equal_puppet_8() {
    own_cases(Puppet::Eight);
}

#[test]
fn the_language_corpus_equals_puppet_7() {
    assert_named_for_their_results(&corpus("language", Puppet::Seven, "--hiera-config global/hiera.yaml"));
}

#[test]
fn the_language_corpus_equals_puppet_8() {
    corpus("language", Puppet::Eight, "--hiera-config global/hiera.yaml");
}

#[test]
fn the_debian_corpus_equals_puppet_7() {
    let options = "--manifest manifests/site.pp --modulepath site-modules:/usr/share/puppet/modules";
    assert_named_for_their_results(&corpus("debian", Puppet::Seven, options));
}
