//! Secrets that reach a report by a roundabout way.

use crate::hidden_changes::diff_edit;
use crate::support::{Site, snapshot};

/// Diffs the working tree in every format, and looks at every file of the report.
#[track_caller]
fn assert_nowhere(site: &Site, word: &str) {
    site.run("diff HEAD --view full").exits(2).never_says(word);
    site.run("diff HEAD --format json --out ../out").exits(2).never_says(word);
    for (path, _) in snapshot(&site.path("../out")) {
        let text = site.program("zcat").arg("--force").arg(site.path("../out").join(&path)).output().unwrap().stdout;
        assert!(!String::from_utf8_lossy(&text).contains(word), "`{word}` is in {}", path.display());
    }
}

#[test]
fn a_secret_stays_masked_in_other_spellings() {
    let content = |secret: &str, expression: &str| {
        diff_edit(&format!("$text = Sensitive({secret}).unwrap\nfile {{ '/etc/a': content => {expression} }}")).exits(2)
    };
    content(r#""canary <>\ncanary too""#, r#"regsubst($text, '^', '  ', 'G')"#).never_says("canary");
    content("'canary-<>'", "$text.upcase").never_says("CANARY");
    content("'canary <>'", "regsubst($text, ' ', '+')").never_says("canary");
    // The middle of "user:canary-one" and of "user:canary-two".
    content("'canary-<>'", r#"String(Binary("user:${text}", '%s'))"#).never_says("YW5hcnkt");
}

#[test]
fn withheld_content_does_not_show_through_the_parameter_that_feeds_it() {
    let body = r#"web::conf { 'a': text => 'canary-<>' }
        define conf($text) { file { '/etc/a': content => "dsn=${text}", show_diff => false } }"#;
    diff_edit(body).exits(2).never_says("canary");
}

#[test]
fn withheld_content_does_not_show_in_the_error_of_a_failed_compile() {
    diff_edit("file { '/etc/a': content => 'canary-<>', show_diff => false, bogus => 1 }")
        .exits(1)
        .never_says("canary");
}

#[test]
fn withheld_content_does_not_show_in_the_line_that_an_error_quotes() {
    diff_edit("file { '/etc/a': mode => nothing(), content => 'canary-<>', show_diff => false }").never_says("canary");
}

#[test]
fn a_secret_that_yaml_folds_or_base64_wraps_stays_masked() {
    let body = |template: &str| {
        let secret = format!("canary-<> \u{e9} {}\\n\\tthe \\\"end\\\": canary", "canary and more, ".repeat(20));
        format!("$s = Sensitive(\"{secret}\") file {{ '/etc/a': content => inline_template('{template}') }}")
    };
    let forms = [
        "{ a: { b: @s.unwrap } }.to_yaml",
        "{ a: @s.unwrap.to_json }.to_yaml",
        "JSON.generate([@s.unwrap], ascii_only: true)",
    ];
    diff_edit(&body(&forms.map(|form| format!("<%= {form} %>")).concat())).exits(2).never_says("canary");
    diff_edit(&body("<%= [\"x\" + @s.unwrap].pack(\"m\") %>")).exits(2).never_says("YW5hcnk");
}

#[test]
fn a_secret_that_ruby_makes_and_unwraps_stays_masked_when_the_call_is_replayed() {
    let site = Site::new();
    let template =
        "<%= Puppet::Pops::Types::PSensitiveType::Sensitive.new([%w[can ary].join + @port.to_s]).unwrap[0] %>";
    site.class("web", "file { '/a': content => template('web/a.erb') }").write("modules/web/templates/a.erb", template);
    site.commit().write("data/nodes/web.yaml", "web::port: 81\n");
    assert_nowhere(&site, "canary");
    site.write("manifests/site.pp", "\ninclude $facts['role']\n");
    assert_nowhere(&site, "canary");
}

#[test]
fn a_salted_hash_of_a_secret_is_masked() {
    let body = r#"$s = Sensitive('hunter2').unwrap
        file { '/etc/a': content => "<> ${md5("salt${s}")} ${md5('salt')}" }"#;
    // The digests of "salthunter2" and of "salt".
    diff_edit(body).exits(2).never_says("494d4870110a8ef93674221816007b21").prints("ceb20772e0c9d240c75eb26b0e37abee");
}

#[test]
fn a_served_file_that_one_resource_withholds_is_withheld_everywhere() {
    let text = |version: &str| {
        (0..40).map(|line| format!("canary {line} {}\n", if line == 20 { version } else { "" })).collect::<String>()
    };
    let cases = [
        ("", 1, "content => \"# copy\\n${file('web/key')}\""),
        ("\0", 1, "content => binary_file('web/key')"),
        ("", 2500, ""),
    ];
    for (start, times, copy) in cases {
        let content = |version| format!("{start}{}", text(version)).repeat(times);
        let site = Site::new();
        let copies = format!("file {{ '/b': source => 'puppet:///modules/web/key' }} file {{ '/c': {copy} }}");
        let withheld = "file { '/a': source => 'puppet:///modules/web/key', show_diff => false }";
        site.class("web", &format!("{withheld} {copies}")).class("db", &copies);
        site.write("modules/web/files/key", content("one")).commit();
        site.write("modules/web/files/key", content("two"));
        assert_nowhere(&site, "canary");
        let digest = site.program("sha256sum").arg("modules/web/files/key").output().unwrap().stdout;
        site.run("diff HEAD --view full").never_says(&String::from_utf8_lossy(&digest[..12]));
    }
}
