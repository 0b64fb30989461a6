use crate::support::{Ran, Site, project, snapshot, states};

#[test]
fn the_example_needs_no_other_program() {
    let site = Site::empty();
    let run = |options: &str| {
        let mut command = site.command(&format!("diff examples/before examples/after {options}"));
        Ran::from(command.current_dir(project()).env("PATH", "").output().unwrap()).exits(2)
    };
    let states = states(&run("--format json").json());
    let (changed, rest): (Vec<_>, Vec<_>) = states.split(' ').partition(|node| node.starts_with("cache"));
    assert!(changed.len() == 6 && changed.iter().all(|node| node.ends_with(":core_diff")), "{states}");
    assert!(rest.len() == 6 && rest.iter().all(|node| node.ends_with(":noop*")), "{states}");
    let text = run("").prints("Service[haproxykafka]").prints("Service[varnishkafka]");
    text.prints("varnishkafka_kafka_11-key.pem")
        .prints("kafka.ssl.key.location = /etc/pki/issued/varnishkafka-key.pem");
}

#[test]
fn the_exit_code_tells_what_happens() {
    let site = Site::new();
    site.commit().run("diff HEAD").exits(0);
    site.write("data/nodes/web.yaml", "web::port: 8080").run("diff HEAD").exits(2).prints("port 8080");
    site.class("db", "fail('broken')").run("diff HEAD").exits(1).prints("modules/db/manifests/init.pp:2");
    assert_eq!(site.commit().states("HEAD"), "db:fail* web:noop*");
    site.run("diff HEAD").exits(1).prints("broken");
    site.class("db", "notify { 'mended': }").run("diff HEAD").exits(2);
    site.write("facts/db.yaml", "[").run("diff HEAD").exits(1).prints("db.yaml");
}

#[test]
fn an_empty_catalog_is_never_quiet() {
    Site::new().class("web", "").commit().run("diff HEAD").exits(0).tells("web: the catalog is empty");
}

#[test]
fn where_a_side_lies_never_shows_as_a_change() {
    let site = Site::new();
    let body = format!(
        "warning(\"at ${{settings::manifest}}\")
        file {{ \"${{module_directory('web')}}/x\": content => template('web/where.erb') }}
        notify {{ 'paths': message => {{ $settings::modulepath => [Binary($settings::manifest, '%s'), '{}/repo/literal'] }} }}",
        site.top()
    );
    site.class("web", &body).write("modules/web/templates/where.erb", "# From <%= __FILE__ %>.\n");
    site.class("db", "file('db/missing')").write("../overlay/README", "").copy(".", "../repo.new").commit();
    for sides in ["HEAD", "HEAD HEAD", ". ../repo.new", "../repo.new ."] {
        for options in ["", "--no-cache", "--overlay ../overlay"] {
            let ran = site.run(&format!("diff {sides} {options} --format json")).never_says(site.top());
            assert_eq!(states(&ran.json()).replace('*', ""), "db:fail web:noop", "{sides} {options}");
            ran.never_says("at manifests");
        }
    }
    let from_copy = site.run("compile web --repo ../repo.new --overlay ../overlay").exits(0);
    from_copy.prints(&format!("# From {}/repo.new/modules/web/templates/where.erb.", site.top()));
}

#[test]
fn a_served_file_counts_though_the_catalog_is_the_same() {
    let site = Site::new();
    site.class("web", "file { '/etc/one': source => ['puppet:///modules/web/first', 'puppet:///modules/web/second'] }");
    site.class("db", "file { '/etc/all': source => 'puppet:///modules/db/conf', recurse => true }");
    site.write("modules/web/files/second", "before\n").write("modules/db/files/conf/deep/a", "a\n");
    site.link("modules/db/files/conf/deep/circle", "..").commit();
    assert_eq!(site.write("modules/web/files/unused", "").states("HEAD"), "db:noop* web:noop*");
    site.write("modules/web/files/second", "after\n").run("diff HEAD").exits(2).prints("after");
    assert_eq!(site.commit().write("modules/web/files/first", "1\n").states("HEAD"), "db:noop* web:core_diff");
    assert_eq!(site.commit().write("modules/db/files/conf/deep/b", "").states("HEAD"), "db:core_diff web:noop*");
}

#[test]
fn changed_code_that_runs_on_agents_is_not_checked() {
    let site = Site::new();
    let function = |name: &str, value: u8| {
        let code = format!("Puppet::Functions.create_function(:{name}) {{ def {name}() = {value} }}");
        site.write(&format!("modules/web/lib/puppet/functions/{name}.rb"), code);
    };
    site.class("web", "notify { 'late': message => Deferred('late') }").write("modules/db/lib/facter/gone.rb", "");
    ["late", "unused"].into_iter().for_each(|name| function(name, 1));
    site.write("modules/db/lib/puppet/provider/same/ruby.rb", "").commit().remove("modules/db/lib/facter/gone.rb");
    ["late", "unused"].into_iter().for_each(|name| function(name, 2));
    site.write("modules/db/lib/puppet/provider/package/new.rb", "");
    let expected = [
        "modules/db/lib/facter/gone.rb (custom fact)",
        "modules/db/lib/puppet/provider/package/new.rb (provider)",
        "modules/web/lib/puppet/functions/late.rb (deferred function)",
    ];
    assert_eq!(site.report("HEAD")["not_checked"], serde_json::json!(expected));
}

#[test]
fn a_change_cannot_hide_itself() {
    let site = Site::new();
    site.write("bunraku.toml", "ignore = ['File[/etc/db.conf]']").commit();
    site.write("data/common.yaml", "web::port: 1\ndb::port: 2")
        .write("bunraku.toml", "ignore = ['File']\nnodes = 'db'");
    site.run("diff HEAD")
        .exits(2)
        .prints("port 1")
        .never_says("port 2")
        .prints("edits bunraku.toml (ignore = [\"File\"]");
    site.run("diff HEAD --ignore File[/etc/web.conf]").exits(0);
    site.write("bunraku.toml", "[").run("diff HEAD").exits(2).prints("it can no longer be read");
    site.remove("facts/web.json").run("diff HEAD").prints("The change edits facts/");
}

#[test]
fn two_puppet_versions_show_what_an_upgrade_breaks() {
    let site = Site::new();
    site.class("web", "notify { \"${unknown}!\": }").commit();
    assert_eq!(site.states("HEAD HEAD --from-puppet-version 7 --to-puppet-version 8"), "db:noop web:error");
    assert_eq!(site.states("HEAD HEAD --puppet-version 7"), "db:noop* web:noop*");
}

#[test]
fn the_report_folder_is_the_same_cold_and_warm() {
    let site = Site::new();
    site.commit().write("data/nodes/web.yaml", "web::port: 8080");
    for out in ["cold", "warm"] {
        site.run(&format!("diff HEAD --out ../{out}")).exits(2);
    }
    assert!(site.path("../warm/db/change.db.pson.gz").exists());
    assert!(snapshot(&site.path("../cold")) == snapshot(&site.path("../warm")));
}

#[test]
fn a_secret_of_an_untouched_node_is_masked_on_the_others() {
    let site = Site::new();
    site.class("db", "file { '/etc/password': content => Sensitive('canary-in-the-mine') }").commit();
    site.write("data/nodes/web.yaml", "web::port: canary-in-the-mine");
    for options in ["--no-cache", "", ""] {
        site.run(&format!("diff HEAD {options}")).exits(2).never_says("canary");
    }
}
