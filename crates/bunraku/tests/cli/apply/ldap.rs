use super::{Host, example, wait_until};
use crate::support::{Ran, Site};
use std::process::Child;

/// A slapd on the site's own socket.
pub struct Slapd(Child);

impl Slapd {
    pub fn start(site: &Site) -> Slapd {
        let slapd = Slapd(site.offline(example("ldap/run-slapd")).arg(site.root()).spawn().unwrap());
        wait_until(|| stored(site).code == 0);
        slapd
    }
}

impl Drop for Slapd {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// `cn=config` as OpenLDAP's own client sees it.
pub fn stored(site: &Site) -> Ran {
    let mut search = site.offline("ldapsearch");
    search.args(["-QY", "EXTERNAL", "-o", "ldif-wrap=no", "-s", "base", "-b", "cn=config", "-H", &site.ldap_url()]);
    search.output().unwrap().into()
}

#[test]
fn strings_arrays_and_hashes_settle_where_some_keys_are_set() {
    let site = Site::empty();
    site.copy(example("ldap"), "");
    let _slapd = Slapd::start(&site);
    let before = stored(&site).stdout;
    site.apply(&["site.pp", "--noop"]).exits(0).prints("(noop)");
    assert_eq!(stored(&site).stdout, before);

    site.apply(&["site.pp"]).exits(2);
    site.apply(&["site.pp"]).exits(0);
    stored(&site)
        .prints("olcTLSProtocolMin: 3.3\n")
        .prints("olcTLSCipherSuite: SECURE256\n")
        .prints(&format!("olcTLSCertificateFile: {}/ldap.pem\n", site.root()))
        .prints(&format!("olcTLSCertificateKeyFile: {}/ldap-key.pem\n", site.root()))
        .prints("olcLocalSSF: 128\n")
        .prints("olcSizeLimit: size.soft=50000 size.hard=50000\n")
        .prints("olcSecurity: ssf=128\nolcSecurity: simple_bind=128\nolcSecurity: update_ssf=128\n")
        .prints("olcServerID: 1 ldap://ldap1.example.org\nolcServerID: 2 ldap://ldap2.example.org\n");
    site.resource(&["openldap_global_conf"])
        .prints("'TLSProtocolMin'")
        .prints("'SizeLimit'")
        .prints("'ServerID'")
        .prints(
            "openldap_global_conf { 'Security':\n  ensure   => 'present',\n  provider => 'olc',\n  \
         value    => ['ssf=128', 'simple_bind=128', 'update_ssf=128'],\n}\n",
        );
    site.resource(&["openldap_global_conf", "IdleTimeout"]).prints("'absent'");
}

#[test]
fn awkward_values_settle_and_a_rejected_hash_changes_nothing() {
    let site = Site::empty();
    let _slapd = Slapd::start(&site);
    site.settles(
        "openldap_global_conf {
          'odd':         value => { 'idletimeout' => 50, 'LogLevel' => ['stats'], 'SaslRealm' => 'société' };
          'AuthzRegexp': value => ['uid=a,cn=auth cn=a', 'uid=b,cn=auth cn=b'];
          'removal':     ensure => absent, value => { 'SizeLimit' => '1', 'TimeLimit' => '1' };
        }",
    );
    stored(&site).prints("olcIdleTimeout: 50").prints("olcAuthzRegexp: {1}uid=b").never_says("olcSizeLimit");
    let rejected = "openldap_global_conf { 'x': value => { 'IdleTimeout' => '60', 'NoSuchKey' => '1' } }";
    site.code(rejected, &[]).exits(4).tells("Undefined attribute type (17)");
    stored(&site).prints("olcIdleTimeout: 50");
}

#[test]
fn several_values_keep_their_order_when_they_are_set_and_changed() {
    let site = Site::empty();
    let _slapd = Slapd::start(&site);
    let lists = [
        ("LogLevel", vec!["sync", "acl", "stats", "config", "ber", "args"]),
        ("Security", vec!["update_ssf=1", "ssf=1", "simple_bind=1"]),
        ("ServerID", vec!["3 ldap://c.example.org", "1 ldap://a.example.org", "2 ldap://b.example.org"]),
        ("AuthzRegexp", vec!["uid=b,cn=auth cn=b", "uid=c,cn=auth cn=c", "uid=a,cn=auth cn=a"]),
        ("Disallows", vec!["tls_authc", "bind_anon"]),
    ];
    for is_reversed in [false, true] {
        let entry = |(key, mut values): (&str, Vec<&str>)| {
            if is_reversed {
                values.reverse();
            }
            format!("{key:?} => {values:?}")
        };
        site.settles(&format!(
            "openldap_global_conf {{ 'all': value => {{ {} }} }}",
            lists.clone().map(entry).join(", ")
        ));
    }
    stored(&site).prints("olcLogLevel: args\nolcLogLevel: ber\n").prints("olcAuthzRegexp: {0}uid=a");
}
