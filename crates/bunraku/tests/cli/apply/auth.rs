use super::{Host, example};
use crate::support::Site;

fn with_example() -> Site {
    let site = Site::empty();
    site.copy(example("auth"), "");
    site
}

#[test]
fn two_rules_gain_a_host_and_no_other_byte_changes() {
    let site = with_example();
    let before = site.read("auth.conf");
    site.apply(&["site.pp"]).exits(2).prints(
        "Notice: /Stage[main]/Main/Puppet_auth[let the diff server fetch any catalog]/allow: \
         allow changed ['$1'] to ['$1', 'diff.example.org']",
    );
    site.apply(&["site.pp"]).exits(0);
    let expected = before.replace("$1", "$1, diff.example.org").replace("org  #", "org, diff.example.org  #");
    assert_eq!(site.read("auth.conf"), expected);
    site.resource(&["puppet_auth"]).prints("puppet_auth { 'Auth rule for /puppet/v3/facts':").prints("path_regex");
    site.resource(&["puppet_auth", "/nothing"]).prints("'absent'");
}

#[test]
fn a_second_owner_is_refused_unless_allowed() {
    let site = with_example();
    let before = site.read("auth.conf");
    let refused = site.apply(&["two-owners.pp"]).exits(1).tells("Puppet_auth[let the diff server query facts]");
    refused.tells(&format!("File[{}/auth.conf]", site.root()));
    assert_eq!(site.read("auth.conf"), before);
    site.apply(&["two-owners.pp", "--allow_two_owners"]).exits(2);
}

#[test]
fn rules_are_placed_merged_and_removed_in_a_file_as_users_save_it() {
    let site = Site::empty();
    let old =
        "\u{feff}# é\npath /a\nallow x\nallow y\n\npath /gone\nauth no\n# kept\npath /a\nallow z\npath /\nauth any";
    site.write("auth.conf", old.replace('\n', "\r\n"));
    site.settles(
        r#"puppet_auth {
          'a':    path => '/a', allow => 'w', methods => 'find', environments => [];
          'gone': path => '/gone', ensure => absent;
          'b':    path => '^/b', path_regex => true, allow_ip => '10.0.*', ins_after => "path[.='/']";
          'c':    path => '/c', allow => 'c', authenticated => 'yes', ins_before => 'first allow';
          'idle': path => '/idle';
        }"#,
    );
    let new = "\u{feff}# é\npath /c\nallow c\nauth yes\npath /a\nallow w\nmethod find\n\n# kept\npath /a\npath /\nauth any\n\
               path ~ ^/b\nallow_ip 10.0.*\n";
    assert_eq!(site.read("auth.conf"), new.replace('\n', "\r\n"));
}

#[test]
fn bad_values_and_bad_files_are_left_alone() {
    let site = Site::empty();
    let refused = site.code("puppet_auth { '/x': methods => 'fly', authenticated => true, allow => \"a\\nb\" }", &[]);
    refused.exits(1).tells("'fly'").tells("`authenticated`").tells("needs a `path`").tells("`allow`");
    site.write("auth.conf", "path /\nnonsense here\n");
    site.code("puppet_auth { 'x': path => '/x', allow => 'a' }", &[]).exits(4).tells("line 2");
    assert_eq!(site.read("auth.conf"), "path /\nnonsense here\n");
}
