//! A stock control repository, from PuppetDB's facts to the report on a change.

use super::server::SERVER;
use crate::support::{Ran, Site, snapshot, states};
use serde_json::Value;

const HIERA: &str = "version: 5
hierarchy:
  - { name: Secrets, lookup_key: eyaml_lookup_key, path: secrets.eyaml,
      options: { pkcs7_private_key: keys/private_key.pkcs7.pem } }
  - { name: Site, path: 'sites/%{facts.site}.yaml' }
  - { name: Common, path: common.yaml }
";

const ENC: &str = r#"case $1 in
  web*) role=web ;;
  lb*) role=lb ;;
  monitor*) role=monitor ;;
  *) role=base ;;
esac
echo "classes: [role::$role]""#;

const PROFILES: [(&str, &str); 4] = [
    ("base", "{ file { '/etc/motd': content => \"${trusted['hostname']}\\n\" } }"),
    ("web", "($port) { @@balancer::member { $trusted['hostname']: address => \"${facts['ip']}:${port}\" } }"),
    ("lb", "{ service { 'balancer': ensure => running } Balancer::Member <<| |>> ~> Service['balancer'] }"),
    ("monitor", "($token) { file { '/etc/monitor.conf': content => \"token ${token}\\n\" } }"),
];

fn member(line: &str) -> String {
    format!(
        "define balancer::member ($address) {{ file {{ \"/etc/balancer/${{title}}\": content => \"{line}\\n\" }} }}"
    )
}

fn set_token(site: &Site, token: &str) {
    let mut eyaml = site.program("eyaml");
    eyaml.current_dir(site.path("../private")).args(["encrypt", "--output=string", "--string", token]);
    let encrypted = Ran::from(eyaml.output().unwrap()).exits(0).stdout;
    site.write("data/secrets.eyaml", format!("profile::monitor::token: {encrypted}"));
}

#[test]
fn a_change_to_a_stock_control_repository_gets_the_right_report() {
    let module = Site::empty();
    module.write("manifests/member.pp", member("server ${address}")).commit().git(&["tag", "v1"]);
    module.write("manifests/member.pp", member("server ${address} check")).commit().git(&["tag", "v2"]);
    let puppetfile = |tag| format!("mod 'acme-balancer', git: '{}/repo', tag: '{tag}'\n", module.top());

    let site = Site::empty();
    site.write("Puppetfile", puppetfile("v1")).write("environment.conf", "modulepath = site-modules:modules\n");
    site.write("manifests/site.pp", "node default {}\n").script("bin/enc", ENC).write("hiera.yaml", HIERA);
    for (name, body) in PROFILES {
        site.write(&format!("site-modules/profile/manifests/{name}.pp"), format!("class profile::{name} {body}\n"));
        let role = format!("class role::{name} {{ include profile::base, profile::{name} }}\n");
        site.write(&format!("site-modules/role/manifests/{name}.pp"), role);
    }
    site.write("data/common.yaml", "profile::web::port: 80\n").write("../private/README", "");
    Ran::from(site.program("eyaml").current_dir(site.path("../private")).arg("createkeys").output().unwrap()).exits(0);
    set_token(&site, "old-canary");
    site.write("bunraku.toml", format!("enc = 'bin/enc'\nexported = 'fleet'\npuppetdb = '{}'\n", SERVER.http)).commit();

    site.git(&["switch", "--quiet", "--create", "topic"]);
    site.write("data/sites/sfo.yaml", "profile::web::port: 8080\n").write("Puppetfile", puppetfile("v2"));
    set_token(&site, "new-canary");
    site.commit();

    let ran = site.run("diff --out ../report").exits(2).never_says("canary").prints("balancer v1 → v2");
    let ran =
        ran.prints("Service[balancer]").prints("server 192.0.2.11:80 check").prints("server 192.0.2.12:8080 check");
    let report: Value = serde_json::from_str(&site.read("../report/build.json")).unwrap();
    assert_eq!(
        states(&report).replace(".example.org", ""),
        "asker:noop* clash:noop* lb:core_diff monitor:core_diff web1:noop web2:diff"
    );

    for shard in 1..=2 {
        site.run(&format!("diff --shard {shard}/2 --out ../shard{shard}"));
    }
    assert_eq!(site.run("merge ../shard1 ../shard2 --out ../merged").exits(2).stdout, ran.stdout);
    assert!(snapshot(&site.path("../merged")) == snapshot(&site.path("../report")));
    site.run("diff --overlay ../private").exits(2).prints("token [masked: changed]").never_says("canary");
}
