use crate::support::{Ran, Site, paths_under, snapshot, states};

const WEB_CHANGES: &str = "db:noop* web:core_diff";
const NOTHING_CHANGES: &str = "db:noop* web:noop*";

fn set_port(site: &Site, port: u16) -> &Site {
    site.write("data/nodes/web.yaml", format!("web::port: {port}"))
}

#[test]
fn by_default_the_merge_base_meets_the_working_tree() {
    let site = Site::new();
    site.commit().git(&["branch", "topic"]);
    site.write("data/nodes/db.yaml", "db::port: 1").commit().git(&["switch", "--quiet", "topic"]);
    assert_eq!(site.states(""), NOTHING_CHANGES);
    assert_eq!(set_port(&site, 1).states(""), WEB_CHANGES);
    assert_eq!(site.commit().states("main...topic"), WEB_CHANGES);
    assert_eq!(site.states("main.."), "db:core_diff web:core_diff");
    site.git(&["branch", "--move", "main", "trunk"]);
    site.run("diff").exits(1).tells("found no default branch");
}

#[test]
fn the_users_repository_is_left_as_it_was_even_from_a_hook() {
    let site = Site::new();
    set_port(site.commit(), 1).commit();
    set_port(&site, 2).git(&["add", "--all"]);
    set_port(&site, 3).write("untracked", "");
    let before = snapshot(&site.path(""));
    for line in ["diff HEAD~1 HEAD", "diff HEAD", "diff HEAD~1 --no-cache"] {
        let hook = [
            ("GIT_INDEX_FILE", site.path(".git/index")),
            ("GIT_DIR", site.path(".git")),
            ("GIT_WORK_TREE", site.path("")),
        ];
        Ran::from(site.command(line).envs(hook).output().unwrap()).exits(2);
    }
    assert!(snapshot(&site.path("")) == before);
    assert!(paths_under(&site.path("../tmp")).is_empty());
}

#[test]
fn a_revision_that_is_missing_is_named() {
    let site = Site::new();
    site.run("diff").exits(1).tells("outside a git repository");
    set_port(site.commit(), 1).commit().run("diff nowhere").exits(1).tells("`nowhere` is not a revision");
    site.git(&["clone", "--quiet", "--depth=1", &format!("file://{}/repo", site.top()), "../shallow"]);
    site.run("diff HEAD~1 --repo ../shallow").exits(1).tells("git fetch --unshallow");
    site.run("diff HEAD --repo ../shallow").exits(0);
}

#[test]
fn bare_clones_and_linked_working_trees_work() {
    let site = Site::new();
    set_port(site.commit(), 1).commit().git(&["clone", "--quiet", "--bare", ".", "../bare"]);
    site.git(&["worktree", "add", "--quiet", "--detach", "../linked"]);
    assert_eq!(site.states("HEAD~1 HEAD --repo ../bare"), WEB_CHANGES);
    assert_eq!(site.states("HEAD~1 --repo ../linked"), WEB_CHANGES);
    site.run("diff HEAD --repo ../bare").exits(1).tells("has no working tree");
}

#[test]
fn a_checkout_holds_all_that_the_commit_does() {
    let site = Site::new();
    site.write(".gitattributes", "data export-ignore\n").write("../home/.gitconfig", "[core]\nsymlinks = false\n");
    site.class("web", "file { '/etc/motd': content => file('web/motd') }").write("modules/web/files/motd", "hello\n");
    assert_eq!(site.commit().states("HEAD"), NOTHING_CHANGES);
    site.write(".gitattributes", "motd text eol=crlf\n").commit();
    site.run("diff HEAD~1 HEAD~1").exits(0);
    assert_eq!(site.states("HEAD~1 HEAD"), WEB_CHANGES);
}

#[test]
fn links_lead_to_the_sides_own_files_or_out_of_the_repository() {
    let site = Site::new();
    site.copy("modules/db", "../db").link("modules/db", "../../db");
    site.copy("data", "hieradata").link("data", site.path("hieradata")).commit();
    site.write("hieradata/nodes/web.yaml", "web::port: 1").write("../overlay/modules/db/README", "");
    for options in ["", "--overlay ../overlay", &format!("--modulepath {}/repo/modules", site.top())] {
        assert_eq!(site.states(&format!("HEAD {options}")), WEB_CHANGES, "{options}");
    }
    site.commit().class("web", "notify { 'edited': }");
    assert_eq!(site.states(&format!("HEAD --modulepath {}/repo/modules", site.top())), WEB_CHANGES);
    assert!(!site.path("../db/README").exists());
}

#[test]
fn an_environment_may_lie_below_the_top_and_share_its_siblings() {
    let site = Site::new();
    site.copy(".", "../environment").remove("facts").remove("data").remove("manifests").remove("hiera.yaml");
    site.remove("../environment/modules").write("environments/README", "").copy("../environment", "environments/live");
    site.write("environments/live/environment.conf", "modulepath = ../../modules").commit();
    site.class("web", "notify { 'edited': }").write("../overlay/data/nodes/db.yaml", "db::port: 1");
    for options in ["", "--overlay ../overlay"] {
        assert_eq!(site.states(&format!("HEAD --repo environments/live {options}")), WEB_CHANGES);
    }
}

#[test]
fn a_submodule_is_taken_at_each_sides_commit() {
    let (site, module) = (Site::new(), Site::empty());
    let release =
        |title: &str| module.write("manifests/init.pp", format!("class web {{ notify {{ '{title}': }} }}")).commit();
    release("one");
    site.remove("modules/web").commit().git(&[
        "submodule",
        "add",
        "--quiet",
        &format!("{}/repo", module.top()),
        "modules/web",
    ]);
    site.commit();
    release("two");
    site.git(&["submodule", "update", "--quiet", "--remote"]);
    assert_eq!(site.commit().states("HEAD~1 HEAD"), WEB_CHANGES);
    assert_eq!(site.states("HEAD"), NOTHING_CHANGES);
    assert_eq!(site.states("HEAD HEAD~2"), "db:noop* web:error");
    site.git(&["submodule", "deinit", "--quiet", "--all"]);
    assert_eq!(site.states("HEAD~1 HEAD --no-cache"), "db:noop web:core_diff");
    site.remove(".git/modules").run("diff HEAD~1 HEAD").exits(1).tells("git submodule update --init");
}

#[test]
fn concurrent_runs_keep_their_checkouts_apart() {
    let site = Site::new();
    site.commit();
    for port in 1..=4 {
        set_port(&site, port).commit();
    }
    std::thread::scope(|scope| {
        for port in 1..=4 {
            let site = &site;
            scope.spawn(move || {
                let ran = site.run(&format!("diff --format json HEAD~4 HEAD~{}", 4 - port));
                assert_eq!(states(&ran.prints(&format!("port {port}\\n")).json()), WEB_CHANGES);
            });
        }
    });
}

#[test]
fn a_branch_may_be_one_that_only_the_remote_has() {
    let site = Site::new();
    site.commit().git(&["branch", "stable"]);
    site.write("data/nodes/web.yaml", "web::port: 1").commit().git(&["clone", "--quiet", ".", "../clone"]);
    for operands in ["stable", "stable...HEAD"] {
        assert_eq!(site.states(&format!("{operands} --repo ../clone")), "db:noop* web:core_diff");
    }
}
