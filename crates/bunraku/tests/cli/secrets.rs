//! Secrets that reach a report by a roundabout way.

use crate::hidden_changes::diff_edit;
use crate::support::{Site, snapshot};

/// Diffs the working tree in every format, and looks at every file of the report.
#[track_caller]
fn assert_nowhere(site: &Site, word: &str) {
    assert_nowhere_with(site, 2, word);
}

#[track_caller]
fn assert_nowhere_with(site: &Site, exit_code: i32, word: &str) {
    site.run("diff HEAD --view full").exits(exit_code).never_says(word);
    site.run("diff HEAD --format json --out ../out").exits(exit_code).never_says(word);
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

const WITHHOLDS_PORT: &str = r#"file { '/a': content => "a=${port}", show_diff => false }"#;

#[test]
fn an_error_does_not_quote_what_feeds_withheld_content_on_the_other_side() {
    for (value, failure) in [
        ("web::port: <>", "${port}"),
        ("web::port: { deep: [<>] }", "${port}"),
        ("web::port: 1\nk: <>", "${lookup(k)}"),
    ] {
        let data = |word| format!("db::port: 1\n{}\n", value.replace("<>", word));
        let site = Site::new();
        site.class("web", &WITHHOLDS_PORT.replace("${port}", failure)).write("data/common.yaml", data("canary-one"));
        site.commit()
            .class("web", &format!("fail(\"too weak: {failure}\")"))
            .write("data/common.yaml", data("canary-two"));
        assert_nowhere_with(&site, 1, "canary");
        site.run("diff HEAD").prints("too weak: ");
    }
}

#[test]
fn an_error_does_not_quote_what_feeds_withheld_content_on_another_node() {
    let site = Site::new();
    site.write("manifests/site.pp", "include web").write("data/nodes/web.yaml", "web::port: canary-web\n");
    site.write("data/nodes/db.yaml", "web::port: canary-db\nweb::colour: crimson\n");
    let body =
        format!("if $facts['role'] == 'db' {{ fail(\"${{port}} ${{lookup('web::colour')}}\") }}\n\n{WITHHOLDS_PORT}");
    site.class("web", &body).commit();
    assert_nowhere_with(&site, 1, "canary");
    site.run("check").exits(1).never_says("canary").prints("crimson");
}

#[test]
fn an_error_does_not_quote_a_value_that_is_named_like_a_credential() {
    let site = Site::new();
    site.write("modules/web/manifests/init.pp", "class web (Enum[a] $db_password) {}");
    site.write("data/nodes/web.yaml", "web::db_password: canary-one\n");
    site.run("check").exits(1).prints("db_password").never_says("canary");
}

#[test]
fn an_error_quotes_no_line_next_to_a_show_diff() {
    let body = "file { '/a':\n content => \"canary-<> ${nothing()}\",\n show_diff => false,\n }";
    diff_edit(body).exits(1).prints("init.pp:3").never_says("canary");
}

#[test]
fn a_parameter_that_only_withheld_content_uses_is_masked() {
    let site = Site::new();
    let code = |extra: &str| {
        format!(
            r#"class conf($dsn, $owner) {{ include writer }}
            class writer {{ file {{ '/a': content => "${{conf::dsn}} ${{conf::owner}}", owner => $conf::owner, show_diff => 'False' }} }}
            {extra}"#
        )
    };
    site.write("manifests/site.pp", code("")).commit();
    site.write("manifests/site.pp", code("class { 'conf': dsn => 'canary-one', owner => 'www-data' }"));
    assert_nowhere(&site, "canary");
    site.run("diff HEAD --view full").prints("owner => www-data");
}

#[test]
fn a_file_that_gets_a_new_title_stays_withheld() {
    let site = Site::new();
    site.class("web", "file { '/a': content => 'canary-one', show_diff => false }").commit();
    site.class("web", "file { 'a': path => '/a', content => 'canary-two' }");
    assert_nowhere(&site, "canary");
}

#[test]
fn a_salted_hash_that_a_template_makes_is_masked() {
    let template = |code: &str| {
        let content = format!("inline_template('<> /usr/share/doc/application/x1 <%= {code} %> end')");
        diff_edit(&format!("$s = Sensitive('hunter2') file {{ '/etc/a': content => {content} }}"))
            .exits(2)
            .prints("two /usr/share/doc/application/x1 [masked: unchanged] end")
    };
    template(r#"@s.unwrap.crypt("$6$pepper")"#).never_says("pepper");
    template(r#"Digest::MD5.hexdigest("salt" + @s.unwrap)"#).never_says("494d4870");
    template(r#"Digest::SHA256.base64digest("salt" + @s.unwrap).chop"#);
}

#[test]
fn a_large_withheld_file_is_masked_where_another_node_reads_it() {
    let site = Site::new();
    site.write("modules/web/files/key", format!("canary{}", "-".repeat(1 << 20)));
    site.class("web", "file { '/a': source => 'puppet:///modules/web/key', show_diff => false }").commit();
    site.class("db", r#"file { '/b': content => "copy: ${file('web/key')}" }"#);
    site.run("diff HEAD --view full").exits(2).prints("copy: [masked").never_says("canary");
}

#[test]
fn an_unquoted_hash_that_yaml_takes_for_an_alias_is_masked() {
    let site = Site::new();
    site.write("data/common.yaml", "web::port: *2470C0C06DEE42FD1618BB99005ADCA2EC9D1E19\n");
    site.run("check").exits(1).prints("Unknown alias: [masked").never_says("2470C0C06DEE");
    site.write("data/common.yaml", "web::port: *usual_port\n").run("check").prints("Unknown alias: usual_port");
}

#[test]
fn a_password_is_masked_however_withheld_content_spells_it() {
    for (password, content) in [
        ("canary \"<>", "String([$password], '%p')"),
        ("canary <>", "regsubst($password, ' ', '%20')"),
        ("canary-<>", "String(Binary(\"user:${password}\", '%s'))"),
        ("canary-<>", "sha256($password)"),
        ("/canaryZ+<>=", "\"p=${password}\""),
    ] {
        let conf = format!("define conf($password) {{ file {{ '/a': content => {content}, show_diff => false }} }}");
        diff_edit(&format!("{conf}\nweb::conf {{ 'a': password => '{password}' }}")).exits(2).never_says("canary");
    }
}

#[test]
fn a_password_stays_masked_when_its_file_goes() {
    let site = Site::new();
    site.class("web", "web::conf { 'a': password => 'canary-old' }");
    let file = "file { '/a': content => \"p=${password}\", show_diff => false }";
    site.write("modules/web/manifests/conf.pp", format!("define web::conf($password) {{ {file} }}")).commit();
    site.class("web", "web::conf { 'a': password => 'canary-new' }");
    site.write("modules/web/manifests/conf.pp", "define web::conf($password) { notify { 'a': } }");
    assert_nowhere(&site, "canary");
}

#[test]
fn an_error_quotes_neither_a_templates_text_nor_a_password() {
    diff_edit("user { 'a': password => 'canary-<>', bogus => 1 }").exits(1).never_says("canary");
    let site = Site::new();
    site.commit().class("web", "file { '/a': content => epp('web/a.epp') }");
    site.write("modules/web/templates/a.epp", "first\nbind canary <%= $nope %> canary\n");
    site.run("diff HEAD").exits(1).prints("2 |             <%= $nope %>\n").never_says("canary");
}

#[test]
fn a_concat_is_masked_if_the_file_that_it_writes_through_shows_no_diff() {
    for piece in ["source => 'puppet:///modules/web/t'", "content => file('web/t')"] {
        let site = Site::new();
        let files = "file { '/f': ensure => file, show_diff => false } concat_file { '/f': }";
        site.class("web", &format!("{files} concat_fragment {{ 'a': target => '/f', {piece} }}"));
        site.copy("/usr/share/puppet/modules/concat", "modules/concat");
        site.write("modules/web/files/t", "canary-old\n").commit().write("modules/web/files/t", "canary-new\n");
        assert_nowhere(&site, "canary");
    }
}
