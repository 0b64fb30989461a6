use crate::support::{Ran, Site, snapshot};

const HIERA: &str = "version: 5
hierarchy:
  - { name: Secrets, lookup_key: eyaml_lookup_key, path: secrets.eyaml,
      options: { pkcs7_private_key: keys/private_key.pkcs7.pem } }
  - { name: Common, path: common.yaml }
";

fn set_secret(site: &Site, secret: &str) {
    let mut eyaml = site.program("eyaml");
    eyaml.current_dir(site.path("../private")).args(["encrypt", "--output=string", "--string", secret]);
    site.write("data/secrets.eyaml", format!("db::port: {}", Ran::from(eyaml.output().unwrap()).exits(0).stdout));
}

#[test]
fn a_changed_secret_shows_with_and_without_the_key_and_is_never_printed() {
    let site = Site::new();
    site.write("hiera.yaml", HIERA).write("../private/keys/README", "");
    Ran::from(site.program("eyaml").current_dir(site.path("../private")).arg("createkeys").output().unwrap()).exits(0);
    set_secret(&site, "old-canary");
    site.commit();
    set_secret(&site, "new-canary");

    assert_eq!(site.states("HEAD"), "db:core_diff web:noop*");
    site.run("diff HEAD").exits(2).prints("eyaml-placeholder-");

    let with_key = format!("--overlay {}/private", site.top());
    assert_eq!(site.compiled(&format!("db {with_key}"), "/etc/db.conf", "content"), "port new-canary\n");
    site.run(&format!("diff HEAD {with_key} --out ../report")).exits(2).never_says("canary").never_says("placeholder");
    for (path, bytes) in snapshot(&site.path("../report")) {
        assert!(!String::from_utf8_lossy(&bytes).contains("canary"), "{}", path.display());
    }
}

#[test]
fn the_parts_of_a_decrypted_value_are_masked() {
    let site = Site::new();
    site.write("hiera.yaml", HIERA).write("keys/README", "").write("../private/keys/README", "");
    Ran::from(site.program("eyaml").current_dir(site.path("../private")).arg("createkeys").output().unwrap()).exits(0);
    site.copy("../private/keys", "keys").commit();
    let tokens: String = (10..30).map(|number| format!("canary-token-{number}-aaaa\n")).collect();
    for (secret, part) in [
        ("admin:canaryword", "$port.split(':')[1]"),
        ("mysql://app:canaryword@db/x", "$port.match(/:(\\w+)@/)[1]"),
        (r#"{"user":"bob","password":"canaryword"}"#, r#"inline_template('<%= JSON.parse(@port)["password"] %>')"#),
        (&tokens, "inline_template('<% @port.each_line do |line| %>key <%= line %><% end %>')"),
    ] {
        set_secret(&site, secret);
        site.class("db", &format!("file {{ '/etc/part': content => {part} }}"));
        site.run("diff HEAD --view full").exits(2).prints("[masked: changed]").never_says("canary");
    }
}

#[test]
fn a_key_that_git_ignores_serves_both_sides() {
    let site = Site::new();
    site.write("hiera.yaml", HIERA).write("../private/keys/README", "").write(".gitignore", "keys/");
    Ran::from(site.program("eyaml").current_dir(site.path("../private")).arg("createkeys").output().unwrap()).exits(0);
    set_secret(&site, "canary");
    site.copy("../private/keys", "keys").commit().run("diff").exits(0).never_says("canary");
}

#[test]
fn the_puppet_engine_has_the_same_placeholders_and_masks_what_it_decrypts() {
    let site = Site::new();
    let keys = "pkcs7_public_key: keys/public_key.pkcs7.pem, pkcs7_private_key";
    site.write("hiera.yaml", HIERA.replace("pkcs7_private_key", keys)).write("../private/keys/README", "");
    Ran::from(site.program("eyaml").current_dir(site.path("../private")).arg("createkeys").output().unwrap()).exits(0);
    set_secret(&site, "old-canary");
    site.write("facts/db2.yaml", "role: db").commit();
    set_secret(&site, "new-canary");

    site.run("verify db db2 --jobs 1").exits(0).prints("db: equal\ndb2: equal\n");
    let with_key = format!("diff HEAD --nodes db --engine puppet --overlay {}/private", site.top());
    site.run(&with_key).exits(2).prints("[masked: changed]").never_says("canary").never_says("placeholder");
}
