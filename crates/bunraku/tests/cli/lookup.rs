use crate::support::Site;
use serde_json::json;

#[test]
fn gives_the_nodes_value() {
    let site = Site::new();
    site.write("data/common.yaml", "users: [root]\n").write("data/nodes/web.yaml", "users: [www]\n");
    let value = |arguments: &str| site.run(&format!("lookup --format json {arguments}")).exits(0).json();
    assert_eq!(value("users --node web"), json!(["www"]));
    assert_eq!(value("missing users --node db"), json!(["root"]));
    assert_eq!(value("users --node web --merge unique --type Array[String]"), json!(["www", "root"]));
    assert_eq!(value("missing --node web --default none"), json!("none"));
    site.run("lookup users --node web").exits(0).prints("- www\n");
    site.run("lookup missing --node web").exits(1).tells("missing");
    site.run("lookup users --node web --type Integer").exits(1).tells("Integer");
    site.run("lookup users").exits(1).tells("name one with --node");
}

#[test]
fn explains_where_it_looked() {
    let site = Site::new();
    let ran = site.run("lookup web::port --node web --explain").exits(0).never_says(site.top());
    ran.prints("data/nodes/web.yaml").prints("data/common.yaml").prints("80");
}

#[test]
fn sees_the_manifests_variables_only_when_asked() {
    let site = Site::new();
    site.write("hiera.yaml", "version: 5\nhierarchy: [{ name: Tier, paths: ['%{::tier}.yaml', common.yaml] }]");
    site.write("manifests/site.pp", "$tier = 'edge'").write("data/edge.yaml", "web::port: 443");
    assert_eq!(site.run("lookup web::port --node web --format json --puppet-version 7").json(), 80);
    assert_eq!(site.run("lookup web::port --node web --format json --compile").json(), 443);
}
