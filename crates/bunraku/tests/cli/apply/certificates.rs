use super::{Host, example};
use crate::support::{Ran, Site};
use serde_json::Value;
use std::collections::BTreeSet;

/// The resources that the log says this of.
fn logged(ran: &Ran, message: &str) -> BTreeSet<String> {
    let lines = ran.stdout.lines().filter(|line| line.contains(message));
    lines.map(|line| line[line.rfind("Exec[").unwrap()..=line.rfind(']').unwrap()].into()).collect()
}

/// Edits the manifest, and checks that applying it refreshes what the diff said it would.
fn roll_out(site: &Site, from: &str, to: &str) -> Ran {
    site.copy("new", "old").write("new/manifests/site.pp", site.read("old/manifests/site.pp").replace(from, to));
    site.run(&format!("diff old new --facts host.json --confdir {} --out report", site.root())).exits(2);
    let report: Value = serde_json::from_str(&site.read("report/host/host.json")).unwrap();
    site.remove("report");

    let ran = site.apply(&["--repo", "new"]).exits(2);
    let executed = logged(&ran, "executed successfully");
    // A chain that starts at a guarded command holds only if that command runs.
    let holds = |effect: &&Value| {
        effect["chain"][0].as_str().is_some_and(|first| first.starts_with("File[") || executed.contains(first))
    };
    let effects = report["effects"].as_array().unwrap().iter().filter(holds);
    let predicted: BTreeSet<String> = effects.map(|effect| effect["resource"].as_str().unwrap().into()).collect();
    assert!(predicted.contains("Exec[reload]"));
    assert_eq!(logged(&ran, "Triggered 'refresh'"), predicted);
    ran
}

fn verify(site: &Site, name: &str, host: &str) {
    let chain = format!("{name}.chain.pem");
    let mut openssl = site.offline("openssl");
    openssl.args(["verify", "-CAfile", "root.pem", "-untrusted", &chain, "-verify_hostname", host, &chain]);
    Ran::from(openssl.output().unwrap()).exits(0);
    assert_eq!(site.read(&chain), site.read(&format!("{name}.pem")) + &site.read("issuer.pem"));
}

#[test]
fn a_certificate_is_generated_chained_renewed_and_renamed_as_the_diff_says() {
    let site = Site::empty();
    site.copy(example("certificates"), "new").write("host.json", "{}");
    Ran::from(site.offline(example("certificates/make-ca")).arg(".").output().unwrap()).exits(0);
    site.apply(&["--repo", "new"]).exits(2).prints("Exec[generate app]/returns: executed successfully");
    site.apply(&["--repo", "new"]).exits(0);
    verify(&site, "app", "app.example.org");

    let first_key = site.read("app-key.pem");
    roll_out(&site, "'app.example.org'", "'app.example.org', 'www.example.org'")
        .prints("[reload]: Triggered 'refresh' from 2 events");
    verify(&site, "app", "www.example.org");
    let (key, certificate) = (site.read("app-key.pem"), site.read("app.pem"));
    assert_ne!(key, first_key);

    roll_out(&site, "renew_days => 7", "renew_days => 30").prints("[reload]: Triggered 'refresh' from 3 events");
    verify(&site, "app", "www.example.org");
    assert!(site.read("app-key.pem") == key && site.read("app.pem") != certificate);
    site.write("new/manifests/site.pp", site.read("old/manifests/site.pp"));
    site.apply(&["--repo", "new"]).exits(0);

    roll_out(&site, "'app':", "'web':");
    site.apply(&["--repo", "new"]).exits(0);
    verify(&site, "web", "www.example.org");
    assert_eq!(site.read("app-key.pem"), key);
    assert_eq!(site.read("reloads").lines().count(), 4);
}
