//! A commit to a real control repository, against Puppet's own catalogs of both sides.

use crate::support::{Ran, Site, corpora};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Puppet needs about a second for each node and side. `BUNRAKU_ALL_NODES` takes them all.
const SAMPLE_STEP: usize = 6;

fn edit(site: &Site, path: &str, from: &str, to: &str) {
    let text = site.read(path);
    assert!(text.contains(from), "{path} no longer holds `{from}`");
    site.write(path, text.replacen(from, to, 1));
}

/// Each resource's parameters, by its reference.
fn resources(site: &Site, path: &str) -> BTreeMap<String, Value> {
    let catalog: Value = serde_json::from_str(&site.read(path)).unwrap();
    let entry = |resource: &Value| {
        let [type_name, title] = ["type", "title"].map(|key| resource[key].as_str().unwrap());
        (format!("{type_name}[{title}]"), resource["parameters"].clone())
    };
    catalog["resources"].as_array().unwrap().iter().map(entry).collect()
}

fn names(list: &Value) -> BTreeSet<&str> {
    list.as_array().unwrap().iter().map(|item| item.get("resource").unwrap_or(item).as_str().unwrap()).collect()
}

#[test]
fn a_commit_shows_exactly_the_differences_between_puppets_catalogs() {
    let Some(corpora) = corpora() else { return };
    let site = Site::empty();
    site.copy(corpora.join("corpus/debian"), ".").copy(".", "../before").commit();
    edit(&site, "data/common.yaml", "[htop, jq]", "[htop, tmux]");
    edit(&site, "site-modules/profile/templates/resolv.conf.erb", ".first(3)", ".first(1)");
    edit(&site, "site-modules/profile/manifests/base.pp", "converge --quiet", "converge --verbose");
    site.commit();

    let files = crate::support::paths_under(&site.path("facts"));
    let step = if std::env::var_os("BUNRAKU_ALL_NODES").is_some() { 1 } else { SAMPLE_STEP };
    let nodes: Vec<_> = files.iter().step_by(step).map(|file| file.file_stem().unwrap().to_str().unwrap()).collect();
    bunraku_fleet::map_in_parallel(&[("../before", "../old"), (".", "../new")], 2, |(code, out)| {
        let settings = "--manifest manifests/site.pp --environment-dir . --facts facts \
                        --modulepath site-modules:/usr/share/puppet/modules --out";
        let mut puppet = site.program("unshare");
        puppet.args(["--net", "--map-root-user", "ruby"]).arg(corpora.join("oracle/compile"));
        puppet.args(settings.split_whitespace()).arg(site.path(out)).args(&nodes).current_dir(site.path(code));
        Ran::from(puppet.output().unwrap()).exits(0);
    });

    let ours = site.report(&format!("HEAD~1 HEAD --puppet-version 7.23.0 --nodes {}", nodes.join(",")));
    let puppets = site.report("../old ../new");
    for (position, name) in nodes.iter().enumerate() {
        let (node, reference) = (&ours["nodes"][position], &puppets["nodes"][position]);
        assert_eq!([&node["host"], &node["state"]], [*name, "core_diff"]);
        assert_eq!(node["diff"], reference["diff"], "{name}");

        let [old, new] = ["old", "new"].map(|side| resources(&site, &format!("../{side}/{name}.json")));
        let all = || old.keys().chain(new.keys()).map(String::as_str);
        let differs = |key: &&str| old.get(*key).zip(new.get(*key)).is_some_and(|(old, new)| old != new);
        let view = &node["diff"]["main"];
        assert_eq!(names(&view["only_in_self"]), all().filter(|key| !new.contains_key(*key)).collect(), "{name}");
        assert_eq!(names(&view["only_in_other"]), all().filter(|key| !old.contains_key(*key)).collect(), "{name}");
        assert_eq!(names(&view["resource_diffs"]), all().filter(differs).collect(), "{name}");
    }
}
