//! Modules from a Forge, which a small server on the loopback address stands in for.

use crate::support::{Ran, Site};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

/// Serves the files in `../forge`, and gives its URL.
fn serve(site: &Site) -> String {
    let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), site.path("../forge"));
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let path = head[0].split([' ', '?']).nth(1).unwrap().trim_start_matches('/');
            let (status, body) = std::fs::read(folder.join(path)).map_or((404, b"{}".to_vec()), |body| (200, body));
            let kind = if path.ends_with(".gz") { "octet-stream" } else { "json" };
            let length = body.len();
            let head =
                format!("HTTP/1.0 {status} OK\r\nContent-Type: application/{kind}\r\nContent-Length: {length}\r\n\r\n");
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    url
}

/// Makes a version of `acme-web` the current one.
fn publish(site: &Site, version: &str) {
    let slug = format!("acme-web-{version}");
    let metadata = json!({
        "name": "acme-web", "author": "acme", "version": version, "license": "MIT", "source": "", "dependencies": [],
    });
    site.write(&format!("../build/{slug}/metadata.json"), metadata.to_string());
    site.write(&format!("../build/{slug}/manifests/init.pp"), format!("class web {{ notify {{ 'web {version}': }} }}"));
    let archive = format!("../forge/v3/files/{slug}.tar.gz");
    site.write(&archive, "");
    let script = format!("tar -czf {archive} -C ../build {slug} && md5sum {archive}");
    let checksum = Ran::from(site.program("sh").args(["-c", &script]).output().unwrap()).exits(0).stdout;
    let release = json!({
        "slug": slug, "version": version, "file_uri": format!("/v3/files/{slug}.tar.gz"), "file_md5": checksum[..32],
        "file_size": site.path(&archive).metadata().unwrap().len(),
    });
    site.write(&format!("../forge/v3/releases/{slug}"), release.to_string());
    let module = json!({"slug": "acme-web", "deprecated_at": null, "current_release": release});
    site.write("../forge/v3/modules/acme-web", module.to_string());
}

#[test]
fn a_pinned_version_is_kept_and_the_latest_is_asked_for() {
    for deployer in ["r10k", "g10k"] {
        let site = Site::new();
        let url = serve(&site);
        site.write("../r10k.yaml", format!("forge: {{ baseurl: '{url}' }}"));
        site.script("../r10k", &format!("exec r10k \"$@\" --config {}/r10k.yaml", site.top()))
            .script("../g10k", "exec g10k \"$@\"");
        site.remove("modules/web").write("bunraku.toml", format!("deployer = '{}/{deployer}'", site.top()));
        let pin = |version: &str| site.write("Puppetfile", format!("forge.baseUrl '{url}'\nmod 'acme/web', {version}"));

        publish(&site, "1.0.0");
        pin(":latest").run("compile web").exits(0).prints("web 1.0.0");
        publish(&site, "2.0.0");
        site.run("compile web").exits(0).prints("web 2.0.0");

        pin("'1.0.0'").commit();
        pin("'2.0.0'").run("diff").exits(2).prints("+ Notify[web 2.0.0]");
        site.remove("../forge").remove(&format!("../{deployer}")).script(&format!("../{deployer}"), "exit 1");
        site.run("diff").exits(2).prints("- Notify[web 1.0.0]");
    }
}
