use crate::{catalog, json, resource};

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
    let hiera = "version: 5\nhierarchy: [{name: common, path: common.yaml}]";
    let catalog = catalog(&[("manifests/site.pp", site), ("hiera.yaml", hiera), ("data/common.yaml", "ports: [80]")]);
    assert_eq!(resource(&catalog, "Notify[declared before]").get("message"), Some(&json("[80]")));
    let after = json("[[80, 443], [80, 443], [80, 443], [80], [80]]");
    assert_eq!(resource(&catalog, "Notify[after]").get("message"), Some(&after));
}
