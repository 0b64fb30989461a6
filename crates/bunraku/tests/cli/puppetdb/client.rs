use super::server::{SERVER, fleet};
use crate::support::{Site, paths_under};
use serde_json::{Value, json};

fn pulled(site: &Site, folder: &str) -> String {
    let names =
        paths_under(&site.path(folder)).into_iter().map(|path| path.file_name().unwrap().to_str().unwrap().to_owned());
    names.map(|name| name.replace(".example.org.json", "")).collect::<Vec<_>>().join(" ")
}

#[test]
fn facts_are_pulled_for_the_active_nodes_and_serve_offline() {
    let site = fleet();
    let mut original: Value = serde_json::from_str(&site.read("facts/web2.example.org.json")).unwrap();
    site.remove("facts").write("facts/gone.example.org.json", "{}");
    site.run(&format!("facts pull {}", SERVER.option()))
        .exits(0)
        .tells("6 nodes")
        .tells("not active in PuppetDB: gone");
    assert_eq!(pulled(&site, "facts"), "asker clash gone lb monitor web1 web2");
    let saved: Value = serde_json::from_str(&site.read("facts/web2.example.org.json")).unwrap();
    original["trusted"] = saved["values"]["trusted"].clone();
    assert_eq!(saved["values"], original);
    assert_eq!(site.compiled("web1.example.org", "httpd", "enable"), true);

    site.run(&format!("facts pull web2* lb.example.org --out ../some {}", SERVER.option())).exits(0);
    assert_eq!(pulled(&site, "../some"), "lb web2");
    site.run(&format!("facts pull --nodes F:site=ams --facts ../ams {}", SERVER.option())).exits(0);
    assert_eq!(pulled(&site, "../ams"), "lb web1");
    site.run(&format!("facts pull retired.example.org {}", SERVER.option())).exits(1).tells("no node matches");
    site.remove("facts").write("facts/lb.example.org.yaml", "{}");
    site.run(&format!("facts pull {}", SERVER.option())).exits(1).tells("in another format");
    assert!(paths_under(&site.path("../tmp")).is_empty());
}

#[test]
fn mutual_tls_is_configured_by_options_the_repository_or_the_user() {
    let site = fleet();
    let (url, keys) = (&SERVER.https, SERVER.folder.display());
    let compile = |options: &str| site.remove("facts").run(&format!("compile lb.example.org {options}"));
    compile("").exits(1).tells("found no facts");
    let identity = format!("--puppetdb-cert {keys}/client.pem --puppetdb-key {keys}/client.key");
    let trust = format!("--puppetdb-cacert {keys}/ca.pem");
    compile(&format!("--puppetdb {url} {trust} {identity}")).exits(0).prints("/etc/lb/web1");

    compile(&format!("--puppetdb {url} {identity}")).exits(1).tells("--puppetdb-cacert");
    compile(&format!("--puppetdb {url} {trust}")).exits(1).tells("cannot be reached");
    compile(&format!("--puppetdb {url} --puppetdb-cacert {keys}/client.pem {identity}"))
        .exits(1)
        .tells("UnknownIssuer");
    compile(&format!("--puppetdb {} {trust} {identity}", url.replace("localhost", "127.0.0.1")))
        .exits(1)
        .tells("not valid for name");
    compile(&format!("--puppetdb {url} {trust} {identity} --puppetdb-key {keys}/ca.key"))
        .exits(1)
        .tells("does not belong");

    let (cacert, cert, key) = (format!("{keys}/ca.pem"), format!("{keys}/client.pem"), format!("{keys}/client.key"));
    let settings =
        format!("puppetdb = '{url}'\npuppetdb-cacert = '{cacert}'\npuppetdb-cert = '{cert}'\npuppetdb-key = '{key}'\n");
    site.write("bunraku.toml", settings + "facts = 'puppetdb'\n");
    compile("").exits(0).prints("/etc/lb/web1");

    let conf = json!({ "puppetdb": { "server_urls": [url], "cacert": cacert, "cert": cert, "key": key } });
    site.remove("bunraku.toml").write("../home/.puppetlabs/client-tools/puppetdb.conf", format!("\u{feff}{conf}\r\n"));
    compile("").exits(0).prints("/etc/lb/web1");

    site.write("../server.conf", format!("[main]\r\nserver_urls = {url}\r\n"));
    compile(&format!("--puppetdb-config ../server.conf {trust} {identity}")).exits(0).prints("/etc/lb/web1");
}
