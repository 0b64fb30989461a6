use crate::{catalog, json, resource};
use bunraku_value::ErrorKind;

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

/// What the code leaves in `$seen`. `m::grow` appends 443 to its first argument, and `m::fetch` to its own lookup.
fn assert_sees(code: &str, expected: &str) {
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
    assert_eq!(resource(&catalog, "Notify[after]").get("message"), Some(&json(expected)), "{code}");
}

#[test]
fn a_change_to_one_lookup_s_result_reaches_no_other_s() {
    assert_sees("$kept = lookup('k') $seen = [$kept, m::grow(lookup('k'))]", "[[80], [[80, 443]]]");
    assert_sees("$kept = lookup('k') m::grow(lookup('k')) $seen = [$kept]", "[[80]]");
    assert_sees("$kept = lookup('k') $grown = m::fetch() $seen = [$kept, $grown]", "[[80], [80, 443]]");
    assert_sees("$seen = m::grow(lookup('k'), lookup('k'))", "[[80, 443], [80]]");
    assert_sees("$seen = [lookup('k'), m::fetch()]", "[[80], [80, 443]]");
    assert_sees("$kept = lookup('k') $seen = m::grow($kept, $kept)", "[[80, 443], [80, 443]]");
}

#[test]
fn a_change_in_place_reaches_what_an_unfinished_expression_holds() {
    assert_sees("$a = [1] $seen = [$a, m::grow($a)]", "[[1, 443], [[1, 443]]]");
    assert_sees("$a = [1] $seen = { 'a' => $a, 'b' => m::grow($a).size }", r#"{"a": [1, 443], "b": 1}"#);
    assert_sees("$a = [1] $seen = $a + m::grow($a)[0]", "[1, 443, 1, 443]");
    assert_sees("$seen = [[1], [2]].each |$item| { m::grow($item) }", "[[1, 443], [2, 443]]");
    assert_sees("$a = [1] $seen = [$a, $a].map |$item| { m::grow($item)[0].size }", "[2, 3]");
}

#[test]
fn a_change_in_place_reaches_a_lookup_s_default_and_a_sensitive_value() {
    assert_sees("$seen = [1] m::grow(lookup('absent', Array, 'first', $seen))", "[1, 443]");
    assert_sees("$a = [1] $hidden = [Sensitive($a)] m::grow($a) $seen = $hidden[0].unwrap", "[1, 443]");
}

/// `CHANGE` stands for a template that appends to `$t` in place.
fn with_changed_string(code: &str) -> bunraku_compile::Compilation {
    let code = code.replace("CHANGE", "inline_template('<% @t << \"Y\" %>')");
    crate::compile(&[("manifests/site.pp", &format!("$a = 'ab' $t = \"${{a}}-x\" {code}"))])
}

#[test]
fn a_change_to_a_string_that_something_else_may_hold_is_unsupported() {
    for code in [
        "Notify { message => $t } CHANGE notify { 'n': }",
        "notify { 'n': } Notify <| |> { message => $t } CHANGE",
        "Notify['n'] { message => $t } CHANGE notify { 'n': }",
        "$held = Sensitive($t) CHANGE",
        "$held = Deferred('upcase', [$t]) CHANGE",
        "$held = File[$t] CHANGE",
        "notify { $t: } CHANGE",
        "notify { $t: message => CHANGE }",
        "file { '/n': owner => $t, content => CHANGE }",
        "file { '/m': owner => $t; '/n': content => CHANGE }",
        "File { owner => $t, content => CHANGE }",
        "$list = [$t, CHANGE]",
        "$hash = { 'a' => $t, 'b' => CHANGE }",
        "$text = \"${t}${CHANGE}\"",
        "$both = [1, 2].map |$turn| { if $turn == 1 { $t } else { CHANGE } }",
    ] {
        let error = with_changed_string(code).catalog.map(drop).expect_err(code);
        assert!(error.kind == ErrorKind::Unsupported && error.message.contains("in place"), "{code}: {error}");
    }
}

#[test]
fn a_change_to_a_string_that_nothing_else_holds_is_followed() {
    let catalog =
        with_changed_string("$copy = \"${t}!\" notify { 'n': message => [$copy, CHANGE, $t] }").catalog.unwrap();
    assert_eq!(resource(&catalog, "Notify[n]").get("message"), Some(&json(r#"["ab-x!", "", "ab-xY"]"#)));
}
