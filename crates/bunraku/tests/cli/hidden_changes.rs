//! Changes that leave the catalog as it was.

use crate::support::{Ran, Site};
use std::os::unix::fs::PermissionsExt;

/// Commits the class `web` with `one` in place of each `<>`, and diffs it against the same with `two`.
pub fn diff_edit(body: &str) -> Ran {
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
        ("'puppet:/modules/web/motd'", "files"),
        ("'Puppet:///modules/web/motd'", "files"),
        ("find_file('web/motd')", "files"),
        ("\"file:${find_file('web/motd')}\"", "files"),
        ("\"file://localhost${find_file('web/motd')}\"", "files"),
        ("\"${module_directory('web')}/../../top/motd\"", "../../top"),
        ("\"file://${find_file('web/motd')}\"", "files"),
    ];
    for (source, folder) in cases {
        let (site, path) = (Site::new(), format!("modules/web/{folder}/motd"));
        site.class("web", &format!("file {{ '/etc/motd': source => {source} }}")).write(&path, "hello\n").commit();
        site.run("diff HEAD --no-cache").exits(0);
        site.write(&path, "goodbye\n").run("diff HEAD").exits(2).prints("goodbye");
    }
}

#[test]
fn a_source_that_leaves_the_code_is_a_change_even_if_the_host_may_have_it() {
    let site = Site::new();
    site.class("web", "file { '/etc/motd': source => \"${module_directory('web')}/files/motd\" }");
    site.write("modules/web/files/motd", "hello\n").commit().copy(site.path(""), "../old");
    site.run("diff ../old .").exits(0);
    site.remove("modules/web/files/motd").run("diff ../old .").exits(2).prints("File[/etc/motd]");
}

#[test]
fn fragments_whose_sources_start_alike_are_told_apart() {
    let fragment = |name| {
        let sources = format!("['puppet:///modules/web/none', 'puppet:///modules/web/{name}']");
        format!("concat_fragment {{ '{name}': target => '/etc/all', source => {sources} }}\n")
    };
    for edited in ["a", "b"] {
        let site = Site::new();
        site.class("web", &format!("concat_file {{ '/etc/all': }}\n{}{}", fragment("a"), fragment("b")));
        site.copy("/usr/share/puppet/modules/concat", "modules/concat");
        site.write("modules/web/files/a", "a\n").write("modules/web/files/b", "b\n").commit();
        site.write(&format!("modules/web/files/{edited}"), "edited\n").run("diff HEAD").exits(2).prints("edited");
        let renamed = site.commit().read("modules/web/manifests/init.pp").replace("{ 'b'", "{ 'c'");
        site.write("modules/web/manifests/init.pp", renamed).run("diff HEAD").exits(0);
    }
}

#[test]
fn a_deferred_read_by_path_counts_and_a_deferred_source_is_listed_as_not_checked() {
    let site = Site::new();
    site.class("web", "file { '/a': content => Deferred('file', [find_file('web/t')]) }");
    site.class("db", "file { '/a': source => Deferred('sprintf', ['puppet:///modules/web/%s', 't']) }");
    site.write("modules/web/files/t", "hello\n").commit().run("diff HEAD --no-cache").exits(0);
    let ran = site.write("modules/web/files/t", "goodbye\n").run("diff HEAD");
    ran.exits(2).prints("goodbye").prints("sources that a Deferred call names");
}

#[test]
fn a_links_target_wins_over_its_ensure() {
    diff_edit("file { '/l': ensure => '/same', target => '/<>' }").exits(2);
    diff_edit("file { '/l': ensure => '/same', target => ['/same', '/<>'] }").exits(2);
    diff_edit("file { '/l': ensure => '/<>', target => '/same' }").exits(0);
}

#[test]
fn ruby_that_follows_a_link_or_globs_from_a_base_sees_the_edit() {
    for code in ["File.read(File.realpath(d + '/current'))", "Dir.glob(d + '/*', base: '/tmp').size"] {
        let site = Site::new();
        site.class("web", "$d = find_file('web/d') file { '/a': content => template('web/t.erb') }");
        site.write("modules/web/templates/t.erb", format!("<% d = @d %><%= {code} %>"));
        site.write("modules/web/files/d/one", "1").link("modules/web/files/d/current", "one").commit();
        site.write("modules/web/files/d/two", "2").link("modules/web/files/d/current", "two");
        assert_eq!(site.states("HEAD").split(' ').next_back(), Some("web:core_diff"), "{code}");
    }
}

#[test]
fn a_file_that_leaves_the_catalog_falls_to_its_recursive_folder() {
    for (parameter, stays) in [("source => 'puppet:///modules/web/d'", false), ("mode => '0600'", true)] {
        let site = Site::new();
        let folder = format!("file {{ '/d': recurse => true, {parameter} }} ~> service {{ 'app': ensure => running }}");
        site.class("web", &format!("{folder} file {{ '/d/t': content => 'own' }}"));
        site.write("modules/web/files/d/t", "served").commit().class("web", &folder);
        let ran = site.run("diff HEAD").exits(2).prints("Service[app] ← File[/d]");
        assert_eq!(ran.stdout.contains("stays"), stays, "{}", ran.stdout);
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
fn an_edited_puppetfile_that_is_not_deployed_is_mentioned() {
    let site = Site::new();
    site.write("Puppetfile", "mod 'puppetlabs-ntp', '1.0.0'\n").commit();
    site.write("Puppetfile", "mod 'puppetlabs-ntp', '2.0.0'\n")
        .run("diff HEAD --deployer none")
        .prints("edits the Puppetfile, which is not deployed");
}

fn chmod(site: &Site, path: &str, mode: u32) {
    std::fs::set_permissions(site.path(path), PermissionsExt::from_mode(mode)).unwrap();
}

#[test]
fn a_served_link_counts_by_its_target_unless_it_is_followed() {
    let site = Site::new();
    site.class("web", "file { '/a': source => 'puppet:///modules/web/d', recurse => true }")
        .class("db", "file { '/a': source => 'puppet:///modules/web/d', recurse => true, links => follow }")
        .write("modules/web/files/d/one", "same")
        .write("modules/web/files/d/two", "same")
        .link("modules/web/files/d/current", "one")
        .link("modules/web/files/d/outside", "../../../../../elsewhere")
        .link("modules/web/files/d/dangling", "/nowhere/one")
        .write("../private/modules/web/files/d/extra", "x")
        .commit();
    for options in ["HEAD", "HEAD --overlay ../private"] {
        site.link("modules/web/files/d/current", "one").link("modules/web/files/d/dangling", "/nowhere/one");
        site.run(&format!("diff {options}")).exits(0);
        site.link("modules/web/files/d/current", "two").link("modules/web/files/d/dangling", "/nowhere/two");
        assert_eq!(site.states(options), "db:noop web:core_diff");
        site.run(&format!("diff {options}"))
            .prints("source/current: a link to one → a link to two")
            .prints("a link to /nowhere/two")
            .never_says("source/o");
    }
}

#[test]
fn a_served_mode_counts_where_it_is_copied() {
    let (site, path) = (Site::new(), "modules/web/files/tool");
    site.class("web", "file { '/a': source => 'puppet:///modules/web/tool', source_permissions => use }")
        .class("db", "file { '/a': source => 'puppet:///modules/web/tool' }")
        .write(path, "x")
        .commit();
    chmod(&site, path, 0o600);
    site.run("diff HEAD").exits(0);
    chmod(&site, path, 0o755);
    assert_eq!(site.states("HEAD"), "db:noop* web:core_diff");
    site.run("diff HEAD").prints("source: mode 0644 → mode 0755").prints("served file modules/web/files/tool");

    site.remove(".git").copy(".", "../copy");
    chmod(&site, "../copy/modules/web/files/tool", 0o750);
    site.run("diff . ../copy").exits(2).prints("mode 0755 → mode 0750");
}

#[test]
fn an_empty_served_folder_counts() {
    let site = Site::new();
    site.class("web", "file { '/a': source => 'puppet:///modules/web/d', recurse => true }");
    site.write("modules/web/files/d/one", "x").commit().write("modules/web/files/d/full/two", "x");
    std::fs::create_dir(site.path("modules/web/files/d/spool")).unwrap();
    site.run("diff HEAD").exits(2).prints("source/spool: (unset) → a folder").never_says("source/full: ");
}

#[test]
fn an_edit_to_a_file_that_a_deferred_call_reads_is_a_change() {
    let calls =
        ["'epp', ['web/inner']", "'epp', ['web/outer.epp']", r#"'inline_epp', ['<%= epp("web/inner.epp") %>']"#];
    for call in calls {
        let site = Site::new();
        site.class("web", &format!("file {{ '/a': content => Deferred({call}) }} ~> service {{ 'a': }}"))
            .write("modules/web/templates/outer.epp", "<%= epp('web/inner.epp') %>")
            .write("modules/web/templates/inner.epp", "hello\n")
            .commit();
        site.write("modules/web/templates/other.epp", "unused").run("diff HEAD").exits(0);
        let ran = site.write("modules/web/templates/inner.epp", "goodbye\n").run("diff HEAD").exits(2);
        ran.prints("+ goodbye").prints("Service[a] ← File[/a]").prints("template modules/web/templates/inner.epp");
    }
}

#[test]
fn a_long_edit_to_a_deferred_template_is_shown_whole() {
    let site = Site::new();
    site.class("web", "file { '/a': content => Deferred('epp', ['web/a.epp']) }")
        .write("modules/web/templates/a.epp", "")
        .commit();
    let lines: String = (1..=20).map(|number| format!("line {number}\n")).collect();
    site.write("modules/web/templates/a.epp", lines).run("diff HEAD").exits(2).prints("+line 20");
}

#[test]
fn a_run_that_fails_on_both_sides_is_told_however_the_node_was_compared() {
    let site = Site::new();
    site.class("web", "notify { 'a': require => Notify[b] } notify { 'b': require => Notify[a] }").commit();
    for options in ["", "", "--out ../out", "--no-cache"] {
        site.run(&format!("diff HEAD {options}"))
            .exits(0)
            .prints("2 unchanged; on 1, the run fails on both sides")
            .prints("The run fails on both sides: dependency cycle: Notify[a]");
    }
}

#[test]
fn content_that_moves_into_a_served_file_is_compared_with_it() {
    let (site, path) = (Site::new(), "modules/web/files/motd");
    let class = |parameter: &str| site.class("web", &format!("file {{ '/a': {parameter} }} ~> service {{ 'a': }}"));
    class(r#"content => "hello\nport 80\n""#).commit();
    class("source => 'puppet:///modules/web/motd'").write(path, "hello\nport 80\n");
    site.run("diff HEAD").exits(0).prints("no system change");
    site.write(path, "hello\nport 81\n").run("diff HEAD").exits(2).prints("~ port [-80-]{+81+}").prints("restarts");
    site.write("modules/web/files/real", "hello\nport 80\n").link(path, "real").run("diff HEAD").exits(2);
}

#[test]
fn an_edited_function_is_named_as_the_cause() {
    let (site, path) = (Site::new(), "modules/db/functions/port.pp");
    let function = |port: u32| site.write(path, format!("function db::port() {{\n  '{port}'\n}}\n"));
    function(1).class("web", "file { '/a': content => db::port() }").commit();
    function(2).run("diff HEAD").exits(2).prints("from modules/db/functions/port.pp:2");
}

#[test]
fn an_owner_that_comes_from_the_server_is_listed_as_not_checked() {
    let site = Site::new();
    let file =
        |rest: &str| format!("file {{ '/a': source => 'puppet:///modules/web/a', source_permissions => use, {rest} }}");
    site.write("modules/web/files/a", "").class("web", &file("owner => root")).commit();
    site.run("diff HEAD").exits(0).prints("owner and group (copied by source_permissions)");
    site.class("web", &file("owner => root, group => root")).commit();
    site.run("diff HEAD").exits(0).never_says("source_permissions");
}

#[test]
fn a_file_that_leaves_a_served_folder_stays_on_the_host_unless_it_is_purged() {
    let diff = |purge: bool| {
        let site = Site::new();
        let folder = format!("file {{ '/d': source => 'puppet:///modules/web/d', recurse => true, purge => {purge} }}");
        site.class("web", &format!("{folder} ~> service {{ 'web': }}"));
        site.write("modules/web/files/d/a", "a").write("modules/web/files/d/tls/old.key", "b").commit();
        site.remove("modules/web/files/d/tls").run("diff HEAD").exits(2)
    };
    diff(false).prints("File[/d/tls/old.key] (private key)").never_says("restarts");
    diff(true).prints("File[/d/tls/old.key] (purged by File[/d])").prints("Service[web] ← File[/d]");
}

#[test]
fn another_url_for_the_same_bytes_is_no_change_only_if_nothing_unseen_comes_first() {
    for (source, exit_code) in [
        ("'puppet:///modules/web/<>'", 0),
        ("['puppet:///modules/web/one', '/etc/<>']", 0),
        ("['/etc/<>', 'puppet:///modules/web/one']", 2),
        ("['puppet:///private/<>', 'puppet:///modules/web/one']", 2),
        ("'puppet://<>.example.org/modules/web/one'", 2),
        ("['puppet:///modules/web', 'puppet:///private/<>'], recurse => true, sourceselect => all", 2),
    ] {
        let (site, body) = (Site::new(), format!("file {{ '/a': source => {source} }}"));
        site.write("modules/web/files/one", "same").write("modules/web/files/two", "same");
        site.class("web", &body.replace("<>", "one")).commit().class("web", &body.replace("<>", "two"));
        site.run("diff HEAD").exits(exit_code);
    }
}

#[test]
fn an_edit_to_what_is_not_used_of_environment_conf_is_named() {
    let site = Site::new();
    let conf = "config_version = scripts/version.git.sh $environment .git/HEAD\n";
    site.write("environment.conf", conf).script("scripts/version.git.sh", "echo 1").commit();
    site.write("environment.conf", format!("{conf}modulepath = site:modules"))
        .run("diff HEAD")
        .never_says("config_version");
    site.write("environment.conf", format!("{conf}environment_timeout = never"))
        .run("diff HEAD")
        .prints("config_version");
    site.write("environment.conf", conf)
        .script("scripts/version.git.sh", "exit 1")
        .run("diff HEAD")
        .prints("config_version");
    site.remove("scripts/version.git.sh").run("diff HEAD").prints("config_version");
}

#[test]
fn a_module_that_its_metadata_hides_stops_sending_its_plugins() {
    let metadata =
        r#"{"name": "a-m", "source": "", "author": "", "version": "1.0.0", "license": "", "dependencies": []}"#;
    let site = Site::new();
    site.write("modules/m/metadata.json", metadata).write("modules/m/lib/facter/own.rb", "").commit();
    site.write("modules/m/metadata.json", metadata.replace("1.0.0", "1.0.1")).run("diff HEAD").never_says("own.rb");
    site.write("modules/m/metadata.json", metadata.replace("license", "licence")).run("diff HEAD").prints("own.rb");
    site.commit();
    site.write("modules/m/metadata.json", metadata).run("diff HEAD").prints("own.rb");
}
