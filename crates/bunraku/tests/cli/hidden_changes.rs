//! Changes that leave the catalog as it was, and secrets that reach a report by a roundabout way.

use crate::support::{Ran, Site};

/// Commits the class `web` with `one` in place of each `<>`, and diffs it against the same with `two`.
fn diff_edit(body: &str) -> Ran {
    let site = Site::new();
    site.class("web", &body.replace("<>", "one")).commit().class("web", &body.replace("<>", "two"));
    site.run("diff HEAD --view full")
}

#[test]
fn an_edit_to_a_served_file_shows_however_its_url_is_written() {
    let cases = [
        ("['/etc/local', 'puppet:///modules/web/motd']", "files"),
        ("['puppet:///private/motd', 'puppet:///modules/web/motd']", "files"),
        ("\"puppet://${servername}/modules/web/motd\"", "files"),
        ("'puppet:///scripts/web/motd'", "scripts"),
    ];
    for (source, folder) in cases {
        let (site, path) = (Site::new(), format!("modules/web/{folder}/motd"));
        site.class("web", &format!("file {{ '/etc/motd': source => {source} }}")).write(&path, "hello\n").commit();
        site.write(&path, "goodbye\n").run("diff HEAD").exits(2).prints("goodbye");
    }
}

#[test]
fn a_custom_mount_point_is_listed_as_not_checked() {
    let site = Site::new();
    site.class("web", "file { '/etc/motd': source => 'puppet:///private/motd' }").commit();
    site.run("diff HEAD").exits(0).prints("puppet:///private/");
}

#[test]
fn a_changed_export_is_listed_as_not_checked() {
    diff_edit("@@file { '/etc/peer': content => '<>' }").exits(0).prints("collect the export File[/etc/peer]");
    diff_edit("@@file { '/etc/peer': content => 'same' } # <>").exits(0).never_says("collect the export");
}

#[test]
fn an_edited_puppetfile_is_mentioned() {
    let site = Site::new();
    site.write("Puppetfile", "mod 'puppetlabs-ntp', '1.0.0'\n").commit();
    site.write("Puppetfile", "mod 'puppetlabs-ntp', '2.0.0'\n").run("diff HEAD").prints("edits the Puppetfile");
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
