//! `--engine puppet`, the fallback to it, and `verify`. These run the installed Puppet.

use crate::support::Site;

/// Only Puppet knows this setting, whose value is 10.
const UNSUPPORTED: &str = "$settings::max_errors";

/// Tells the engines apart: only one has loaded Puppet's compiler.
const ENGINE: &str = "inline_template('<%= $LOADED_FEATURES.grep(/parser.compiler/).empty? ? :native : :puppet %>')";

#[test]
fn the_puppet_engine_neither_reads_nor_fills_the_cache() {
    let site = Site::new();
    site.class("web", &format!("notify {{ 'engine': message => {ENGINE} }}"));
    for engine in ["native", "puppet", "native"] {
        assert_eq!(site.compiled(&format!("web --engine {engine}"), "engine", "message"), engine);
    }
}

#[test]
fn the_puppet_engine_needs_no_folder_of_the_server() {
    let site = Site::new();
    let confdir = site.path("../server/puppet");
    site.run(&format!("compile web --engine puppet --confdir {}", confdir.display())).exits(0);
    assert!(!site.path("../server").exists());
}

#[test]
fn the_puppet_engine_diffs_revisions_and_masks_unwrapped_secrets() {
    let site = Site::new();
    let with_password = |password| format!("file {{ '/etc/web.conf': content => Sensitive('{password}').unwrap }}");
    site.class("web", &with_password("first-password")).commit().class("web", &with_password("other-password"));
    site.run("diff HEAD --engine puppet --jobs 1")
        .exits(2)
        .prints("by Puppet")
        .prints("web.conf")
        .never_says("-password");
}

#[test]
fn an_unsupported_node_is_compiled_by_puppet_on_both_sides() {
    let site = Site::new();
    let message = |value: &str| format!("notify {{ 'limit': message => {value} }}");
    site.class("web", &message("10")).commit().class("web", &message(UNSUPPORTED));
    site.run("compile web").exits(1).tells("unsupported");

    let report = site.run("diff HEAD --format json").exits(0).json();
    let web = &report["nodes"][1];
    assert_eq!([&web["host"], &web["engine"], &web["state"]], ["web", "fallback", "noop"]);
}

#[test]
fn without_puppet_an_unsupported_node_is_not_compared() {
    let site = Site::new();
    site.class("web", &format!("notice({UNSUPPORTED})")).commit();
    site.run("diff HEAD --ruby /bin/false").exits(1).prints("Puppet is not installed");
    site.run("compile web --engine puppet --ruby /bin/false").exits(1).tells("Puppet is not installed");
    site.run("verify --ruby /bin/false").exits(1).tells("Puppet is not installed");
}

#[test]
fn verify_lists_equal_nodes_and_the_first_difference_of_the_others() {
    let site = Site::new();
    site.class("web", &format!("notify {{ 'engine': message => {ENGINE} }}"))
        .write("modules/limit/manifests/init.pp", format!("class limit {{ fail({UNSUPPORTED}) }}"))
        .write("facts/limit.yaml", "role: limit")
        .write("facts/lost.yaml", "role: nowhere");
    site.run("verify --jobs 1")
        .exits(2)
        .prints("db: equal\nlost: equal: both fail\nlimit: differs\n  unsupported: ")
        .prints(r#"Notify[engine] parameter message: Puppet has "puppet", bunraku has "native""#)
        .prints("2 of 4 nodes equal to Puppet ")
        .prints("times as fast");
}

#[test]
fn verify_does_not_call_a_node_equal_that_neither_engine_could_try() {
    let site = Site::new();
    site.write("facts/web.json", "{").run("verify web").exits(1).prints("web: not compared").prints("0 of 1");
}

#[test]
fn a_node_that_only_puppet_compiles_is_chosen_by_its_classes() {
    let site = Site::new();
    site.class("web", &format!("notice({UNSUPPORTED})"));
    site.run("compile --nodes C:web --out ../out").exits(1).never_says("no node matches");
    assert!(site.read("../out/web.error").contains("max_errors"));
}
