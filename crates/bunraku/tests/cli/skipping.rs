use crate::support::Site;

pub const BACKEND: &str = "Puppet::Functions.create_function(:pairs) do
  dispatch :pairs do
    param 'String', :key
    param 'Hash', :options
    param 'Puppet::LookupContext', :context
  end

  def pairs(key, options, context)
    data = context.cached_file_data(options['path']) { |text| text.lines(chomp: true).to_h { |line| line.split('=', 2) } }
    data.key?(key) ? context.interpolate(data[key]) : context.not_found
  end
end
";

#[test]
fn a_data_key_reaches_only_the_nodes_that_sought_it() {
    let site = Site::new();
    site.commit();
    let cases = [
        ("# A comment\ndb::port: 5432\nweb::port: 80\nunused: 1", "db:noop* web:noop*"),
        ("web::port: 81\ndb::port: 5432", "db:noop* web:core_diff"),
        ("web::port: 80", "db:error web:noop*"),
        ("web::port: \"%{alias('other')}\"\nother: 80\ndb::port: 5432", "db:noop* web:noop"),
        ("web::port: 80\ndb::port: 5432\nbroken: [", "db:error web:error"),
    ];
    for (data, expected) in cases {
        assert_eq!(site.write("data/common.yaml", data).states("HEAD"), expected, "{data}");
    }
    assert_eq!(site.write("data/common.yaml", cases[0].0).states("HEAD --no-cache"), "db:noop web:noop");
}

#[test]
fn a_file_that_appears_reaches_the_nodes_that_missed_it() {
    let site = Site::new();
    site.write("environment.conf", "modulepath = site:modules").commit();
    assert_eq!(site.write("data/nodes/db.yaml", "db::port: 1").states("HEAD"), "db:core_diff web:noop*");
    site.commit().write("site/web/manifests/init.pp", "class web { notify { 'shadow': } }");
    assert!(site.states("HEAD").ends_with("web:core_diff"));
    assert_eq!(
        site.commit().write("manifests/more.pp", "notify { 'more': }").states("HEAD"),
        "db:core_diff web:core_diff"
    );
}

#[test]
fn a_glob_in_ruby_sees_links_as_links() {
    let glob = |pattern| {
        format!("notify {{ inline_template(\"<%= Dir.glob('${{module_directory('web')}}/{pattern}').size %>\"): }}")
    };
    for pattern in ["files/*", "files/host"] {
        let site = Site::new();
        site.class("web", &glob(pattern)).write("modules/web/files/own", "").commit();
        assert_eq!(site.link("modules/web/files/host", "/nowhere").states("HEAD"), "db:noop* web:core_diff");
    }
    let site = Site::new();
    site.class("web", &glob("files/**/*.conf"))
        .write("modules/web/files/a/x.conf", "")
        .write("modules/web/b/x.conf", "");
    site.commit().remove("modules/web/files/a").link("modules/web/files/a", "../b");
    assert_eq!(site.states("HEAD"), "db:noop* web:core_diff");
}

#[test]
fn a_folder_of_manifests_or_data_is_left_out_once_it_is_a_link() {
    let site = Site::new();
    site.write("manifests/more/a.pp", "notify { 'a': }").write("more/a.pp", "notify { 'a': }").commit();
    site.remove("manifests/more").link("manifests/more", "../more");
    assert_eq!(site.states("HEAD"), "db:core_diff web:core_diff");

    site.write("hiera.yaml", "version: 5\nhierarchy: [{ name: All, globs: ['**/*.yml', common.yaml] }]");
    site.write("data/more/a.yml", "web::port: 1").write("more/a.yml", "web::port: 1").commit();
    site.remove("data/more").link("data/more", "../more");
    assert_eq!(site.states("HEAD"), "db:noop web:core_diff");
}

#[test]
fn an_overlay_s_links_among_the_manifests_are_not_the_user_s() {
    let site = Site::new();
    site.write("manifests/own/a.pp", "notify { 'own': }").write("more/a.pp", "notify { 'linked': }");
    site.link("manifests/more", "../more").write("../overlay/manifests/b.pp", "").commit();
    site.run("compile web --overlay ../overlay").prints("Notify[own]").never_says("linked");
    assert_eq!(site.states("HEAD --overlay ../overlay"), "db:noop* web:noop*");
}

#[test]
fn a_fault_in_metadata_hides_the_module_and_its_files() {
    let site = Site::new();
    site.class("db", "file { '/etc/motd': source => 'puppet:///modules/web/motd' }");
    site.write("modules/web/files/motd", "hello").commit();
    let whole = r#"{"source": "", "author": "a", "version": "1.0.0", "license": "MIT", "dependencies": []}"#;
    for (metadata, version, is_hidden) in [
        (whole, 8, false),
        ("{}", 8, false),
        ("{", 7, false),
        ("{", 8, true),
        (&format!("/* Ruby reads this */ {whole}"), 8, false),
        (&format!("\u{feff}{whole}"), 8, true),
        (r#"{"name": "a-web"}"#, 7, true),
        (&whole.replace("[]", "{}"), 7, true),
    ] {
        let states =
            site.write("modules/web/metadata.json", metadata).states(&format!("HEAD --puppet-version {version}"));
        assert_eq!(states.replace('*', "") == "db:noop web:noop", !is_hidden, "{metadata}: {states}");
        assert_eq!(!states.contains("db:noop") && states.ends_with("web:error"), is_hidden, "{metadata}: {states}");
    }
    site.run("compile web").exits(1).tells("leaves out the module web, since its metadata.json has no array");
}

#[test]
fn malformed_metadata_fails_the_nodes_that_do_not_use_its_module_too() {
    let site = Site::new();
    site.commit();
    let listing = r#"{"source": "", "author": "a", "version": "1.0.0", "license": "MIT", "dependencies": ["a/b"]}"#;
    site.write("modules/unused/metadata.json", listing.replace("\"a/b\"", ""));
    assert_eq!(site.states("HEAD"), "db:noop* web:noop*");
    for metadata in [listing, r#"{"name": 1}"#, "null"] {
        assert_eq!(site.write("modules/unused/metadata.json", metadata).states("HEAD"), "db:error web:error");
    }
    site.run("compile web").exits(1).tells("the metadata.json of unused is not an object");
    site.write("environment.conf", "modulepath = site:modules").write("site/unused/README", "");
    site.run("compile web").exits(0);
}

#[test]
fn a_backend_is_asked_again_before_a_node_is_compiled() {
    let site = Site::new();
    site.write("lib/puppet/functions/pairs.rb", BACKEND).write("data/pairs", "web::port=80\ndb::port=5432\n");
    site.write("hiera.yaml", "version: 5\nhierarchy: [{ name: Pairs, lookup_key: pairs, path: pairs }]").commit();
    assert_eq!(site.write("data/pairs", "web::port=81\ndb::port=5432\n").states("HEAD"), "db:noop* web:core_diff");
    assert_eq!(site.write("data/pairs", "web::port=80\ndb::port=%{role}\n").states("HEAD"), "db:core_diff web:noop*");
    site.commit().write("lib/puppet/functions/pairs.rb", BACKEND.replace("context.interpolate(data[key])", "'0'"));
    assert_eq!(site.states("HEAD"), "db:core_diff web:core_diff");
}

#[test]
fn what_cannot_be_checked_is_never_skipped_or_kept() {
    let site = Site::new();
    site.class("web", "notify { 'dice': message => inline_template('<%= rand(2**64) %>') }").commit();
    assert_eq!(site.states("HEAD"), "db:noop* web:core_diff");
    assert_ne!(site.compiled("web", "dice", "message"), site.compiled("web", "dice", "message"));
}

#[test]
fn an_environment_variable_is_a_read() {
    let site = Site::new();
    site.class("web", "notify { 'ambient': message => inline_template('<%= ENV[\"COLOUR\"] %>') }").commit();
    for colour in ["red", "blue"] {
        crate::support::Ran::from(site.command("compile web").env("COLOUR", colour).output().unwrap()).prints(colour);
    }
}

#[test]
fn the_time_is_one_for_a_run_and_is_not_kept() {
    let site = Site::new();
    site.class("web", "notify { 'now': message => Timestamp().strftime('%s.%N') }").commit();
    assert_eq!(site.states("HEAD"), "db:noop* web:noop*");
    assert_ne!(site.compiled("web", "now", "message"), site.compiled("web", "now", "message"));
}

#[test]
fn a_commands_output_is_asked_for_in_every_run_and_once_in_each() {
    let site = Site::new();
    let script = format!("cd {}; echo >> runs; cat answer", site.top());
    site.class("web", &format!("notify {{ 'said': message => generate('/bin/sh', '-c', '{script}') }}")).commit();
    site.write("../answer", "one").write("../runs", "").run("diff HEAD --no-cache --writable ../runs").exits(0);
    assert_eq!(site.compiled("web --writable ../runs", "said", "message"), "one");
    assert_eq!(site.write("../answer", "two").compiled("web --writable ../runs", "said", "message"), "two");
    assert_eq!(site.read("../runs").len(), 3);
}

#[test]
fn a_link_that_leads_to_other_ruby_helpers_is_a_change() {
    let site = Site::new();
    let function =
        "require_relative '../../helper'\nPuppet::Functions.create_function(:origin) { def origin() = ORIGIN }";
    for version in ["one", "two"] {
        site.write(&format!("vendor/{version}/lib/puppet/functions/origin.rb"), function);
        site.write(&format!("vendor/{version}/lib/helper.rb"), format!("ORIGIN = '{version}'"));
    }
    site.class("web", "notify { origin(): }").link("modules/tools", "../vendor/one").commit();
    assert_eq!(site.link("modules/tools", "../vendor/two").states("HEAD"), "db:noop* web:core_diff");
}
