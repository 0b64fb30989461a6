use crate::{catalog, json, resource};

const HIERA: &str = "version: 5\nhierarchy: [{name: common, path: common.yaml}]";

#[test]
fn a_change_in_place_reaches_aliases_but_not_copies() {
    let site = "
        $ports = lookup('ports')
        $alias = $ports
        $holder = { 'inner' => $ports }
        $second_lookup = lookup('ports')
        notify { 'declared before': message => $ports }
        inline_template('<% @ports << 443 %>')
        notify { 'after': message => [$ports, $alias, $holder['inner'], $second_lookup, lookup('ports')] }";
    let catalog = catalog(&[("manifests/site.pp", site), ("hiera.yaml", HIERA), ("data/common.yaml", "ports: [80]")]);
    assert_eq!(resource(&catalog, "Notify[declared before]").get("message"), Some(&json("[80]")));
    let after = json("[[80, 443], [80, 443], [80, 443], [80], [80]]");
    assert_eq!(resource(&catalog, "Notify[after]").get("message"), Some(&after));
}

#[test]
fn a_change_to_one_lookup_s_result_reaches_no_other_s() {
    for (code, expected) in [
        ("$kept = lookup('k') $seen = [$kept, m::grow(lookup('k'))]", "[80], [[80, 443]]"),
        ("$kept = lookup('k') m::grow(lookup('k')) $seen = [$kept]", "[80]"),
        ("$kept = lookup('k') $grown = m::fetch() $seen = [$kept, $grown]", "[80], [80, 443]"),
        ("$seen = m::grow(lookup('k'), lookup('k'))", "[80, 443], [80]"),
        ("$kept = lookup('k') $seen = m::grow($kept, $kept)", "[80, 443], [80, 443]"),
    ] {
        let function = |name: &str, body: &str| {
            format!("Puppet::Functions.create_function(:'m::{name}') do\n def {name}(*all)\n {body}\n end\n end")
        };
        let catalog = catalog(&[
            ("manifests/site.pp", &format!("{code} notify {{ 'after': message => $seen }}")),
            ("hiera.yaml", HIERA),
            ("data/common.yaml", "k: [80]"),
            ("modules/m/lib/puppet/functions/m/grow.rb", &function("grow", "all.first << 443; all")),
            ("modules/m/lib/puppet/functions/m/fetch.rb", &function("fetch", "call_function('lookup', 'k') << 443")),
        ]);
        assert_eq!(resource(&catalog, "Notify[after]").get("message"), Some(&json(&format!("[{expected}]"))), "{code}");
    }
}
