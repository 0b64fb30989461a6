use crate::support::{Ran, Site};

const WEB_CHANGES: &str = "db:noop* web:core_diff";
const NOTHING_CHANGES: &str = "db:noop* web:noop*";

/// Runs the command that an error advises, in `folder`.
fn follow_advice(site: &Site, ran: &Ran, folder: &str) {
    let advice = ran.stderr.split('`').find(|piece| piece.starts_with("git ")).unwrap_or_else(|| panic!("{ran:?}"));
    let mut shell = site.program("sh");
    shell.current_dir(site.path(folder)).env("GIT_ALLOW_PROTOCOL", "file").args(["-c", advice]);
    Ran::from(shell.output().unwrap()).exits(0);
}

#[test]
fn a_servers_code_folder_needs_no_options() {
    let site = Site::new();
    site.write(
        "hiera.yaml",
        "version: 5\nhierarchy: [{ name: All, datadir: 'environments/%{environment}', path: all.yaml }]",
    );
    for name in ["production", "staging"] {
        site.write(&format!("environments/{name}/all.yaml"), "web::port: 80\ndb::port: 5432");
        site.copy("manifests", &format!("environments/{name}/manifests"));
    }
    site.remove("manifests").commit().write("environments/staging/all.yaml", "web::port: 1\ndb::port: 5432");
    site.run("diff").exits(0).prints("no compared node is in: staging");
    assert_eq!(site.states("--environment staging"), WEB_CHANGES);
    assert_eq!(site.states("--to-environment staging"), "db:noop web:core_diff");
    site.write("environments/production/modules/web/manifests/init.pp", "class web { notify { 'own': } }");
    assert_eq!(site.states(""), WEB_CHANGES);
    site.run("diff --environment test").exits(1).tells("which has: production, staging");
}

#[test]
fn a_servers_path_to_the_environment_means_the_side() {
    let site = Site::new();
    let hiera = "version: 5
hierarchy: [{ name: All, datadir: '/etc/puppetlabs/code/environments/%{::environment}/data', path: common.yaml }]";
    site.write("live/hiera.yaml", hiera).remove("hiera.yaml");
    site.write("environment.conf", "modulepath = /etc/puppet/environments/$environment/modules");
    site.commit().write("data/common.yaml", "web::port: 1\ndb::port: 5432\n");
    let options = "--environment live --hiera-config %{environment}/hiera.yaml";
    assert_eq!(site.states(options), WEB_CHANGES);
    assert_eq!(site.states(&format!("{options} --engine puppet --nodes web")), "web:core_diff");
}

#[test]
fn both_sides_have_the_modules_and_data_that_git_ignores() {
    for ignored in ["/modules/web", "/modules", "/data\n/hiera.yaml"] {
        let site = Site::new();
        site.write(".gitignore", ignored).commit();
        assert_eq!(site.states(""), NOTHING_CHANGES, "{ignored}");
        site.run("diff").exits(0).prints("both sides have the working tree's");
    }
    let site = Site::new();
    site.copy("modules", "../installed").link("modules", "../installed").write(".gitignore", "modules").commit();
    assert_eq!(site.states(""), NOTHING_CHANGES);
}

#[test]
fn a_new_module_is_not_lent_to_the_old_side() {
    let site = Site::new();
    site.remove("modules/web").commit().class("web", "notify { 'new': }").run("diff").exits(2).never_says("ignores");
}

#[test]
fn each_clone_that_ci_makes_is_told_what_to_run() {
    let site = Site::new();
    site.commit().git(&["switch", "--quiet", "--create", "topic"]);
    site.write("data/nodes/web.yaml", "web::port: 1").remove("modules/db").commit().class("db", "").commit();
    site.git(&["switch", "--quiet", "main"]);
    site.git(&["config", "uploadpack.allowFilter", "true"]);
    for kind in ["--depth=1", "--single-branch", "--filter=blob:none"] {
        let url = format!("file://{}/repo", site.top());
        site.remove("../cache").remove("../clone").git(&["clone", "--quiet", "--branch=topic", kind, &url, "../clone"]);
        follow_advice(&site, &site.run("diff --repo ../clone").exits(1), "../clone");
        assert_eq!(site.states("--repo ../clone"), "db:core_diff web:core_diff", "{kind}");
    }
}

#[test]
fn a_submodule_that_is_stale_shallow_or_removed_hides_nothing() {
    let (site, module) = (Site::new(), Site::empty());
    let release =
        |title: &str| module.write("manifests/init.pp", format!("class web {{ notify {{ '{title}': }} }}")).commit();
    release("one");
    let url = format!("file://{}/repo", module.top());
    site.remove("modules/web").commit().git(&["submodule", "add", "--quiet", &url, "modules/web"]);
    site.commit();
    release("two");
    site.git(&["submodule", "update", "--quiet", "--remote"]);
    site.run("diff HEAD").exits(2).prints("not the recorded commit");
    site.commit().git(&["-C", "modules/web", "checkout", "--quiet", "HEAD~1"]);
    follow_advice(&site, &site.run("diff HEAD~1").exits(1), "");
    assert_eq!(site.states("HEAD~1"), WEB_CHANGES);

    site.git(&["clone", "--quiet", "--recurse-submodules", "--shallow-submodules", ".", "../clone"]);
    follow_advice(&site, &site.run("diff HEAD~1 --repo ../clone").exits(1), "../clone");
    assert_eq!(site.states("HEAD~1 --repo ../clone"), WEB_CHANGES);

    site.git(&["rm", "--quiet", "modules/web"]);
    assert_eq!(site.states("HEAD"), "db:noop* web:error");
}

#[test]
fn a_stale_submodule_of_a_submodule_hides_nothing() {
    let (site, outer, inner) = (Site::new(), Site::empty(), Site::empty());
    let add = |parent: &Site, child: &Site, path: &str| {
        parent.commit().git(&["submodule", "add", "--quiet", &format!("file://{}/repo", child.top()), path]);
        parent.commit().git(&["submodule", "update", "--quiet", "--init", "--recursive"]);
    };
    outer.write("manifests/init.pp", "class web { notify { file('web/inner/title'): } }");
    add(&outer, inner.write("title", "one").commit(), "files/inner");
    add(site.remove("modules/web"), &outer, "modules/web");
    inner.write("title", "two").commit();
    outer.git(&["submodule", "update", "--quiet", "--remote"]);
    outer.commit();
    site.git(&["submodule", "update", "--quiet", "--remote"]);
    let stale = site.commit().run("diff HEAD~1").exits(1).tells("modules/web/files/inner is still at the old side's");
    follow_advice(&site, &stale, "");
    assert_eq!(site.states("HEAD~1"), WEB_CHANGES);

    site.git(&["-C", "modules/web/files/inner", "checkout", "--quiet", "HEAD~1"]);
    site.run("diff HEAD").exits(2).prints("modules/web/files/inner was taken as it is checked out");
    site.git(&["-C", "modules/web", "submodule", "deinit", "--quiet", "--force", "--all"]);
    follow_advice(&site, &site.run("diff HEAD").exits(1), "");
    assert_eq!(site.states("HEAD"), NOTHING_CHANGES);
}

#[test]
fn the_modules_that_come_with_puppet_give_types_and_providers_but_no_classes() {
    let site = Site::new();
    let widget = |parameter: &str| {
        format!("require 'puppet_x/widget'\nPuppet::Type.newtype(:widget) {{ newparam(:name); newparam({parameter}) }}")
    };
    site.write("../vendored/widget_core/lib/puppet/type/widget.rb", widget("WIDGET_SIZE"))
        .write("../vendored/widget_core/lib/puppet_x/widget.rb", "WIDGET_SIZE = :size")
        .write(
            "../vendored/widget_core/lib/puppet/provider/package/kit.rb",
            "Puppet::Type.type(:package).provide(:kit)",
        )
        .write("../vendored/widget_core/manifests/init.pp", "class widget_core {}");
    let run = |line: &str| {
        let mut command = site.program("unshare");
        let script = r#"mount --bind ../vendored /usr/share/puppet/vendor_modules && exec "$@""#;
        command.args(["--net", "--mount", "--map-root-user", "sh", "-c", script, "sh", env!("CARGO_BIN_EXE_bunraku")]);
        Ran::from(command.args(line.split(' ')).output().unwrap())
    };
    site.class("web", "widget { $settings::modulepath: size => 7 } package { 'p': provider => kit }");
    for engine in ["native", "puppet"] {
        run(&format!("compile web --engine {engine}")).exits(0).prints("Widget").never_says("vendor_modules");
    }
    run("check").exits(0).never_says("kit");
    site.run("compile web").exits(1).tells("Unknown resource type");

    site.write("modules/db/lib/puppet/type/widget.rb", widget(":colour"));
    run("compile web").exits(1).tells("no parameter named 'size'");
    site.class("web", "include widget_core");
    run("compile web").exits(1).tells("Could not find class");
}

#[test]
fn data_that_hiera_reads_from_a_servers_own_folder_is_said_to_be_unchecked() {
    let site = Site::new();
    site.write("manifests/site.pp", "notify { 'port': message => lookup('web::port', undef, undef, 0) }");
    let config =
        |datadir: &str| format!("version: 5\nhierarchy: [{{ name: All, path: common.yaml, datadir: '{datadir}' }}]");
    site.write("hiera.yaml", config("/etc/puppetlabs/code/hieradata/%{environment}")).commit();
    site.write("data/common.yaml", "web::port: 81");
    site.run("diff")
        .exits(0)
        .prints("from /etc/puppetlabs/code/hieradata/%{environment}, so edits to it are not checked");
    for datadir in ["data", "/etc/puppetlabs/code/environments/%{environment}/data"] {
        site.write("../overlay/hiera.yaml", config(datadir));
        site.run("diff --overlay ../overlay").exits(2).never_says("not checked");
    }
}
