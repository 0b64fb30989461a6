use crate::support::{Site, paths_under, snapshot, states};

/// The site's own repository is the remote, and `../clone` the user's.
fn reviewed() -> Site {
    let site = Site::new();
    site.commit().git(&["tag", "start"]);
    site.git(&["clone", "--quiet", ".", "../clone"]);
    site
}

fn upload(site: &Site, reference: &str, path: &str, content: &str) {
    site.git(&["switch", "--quiet", "--detach", "start"]);
    site.write(path, content).commit().git(&["update-ref", &format!("refs/changes/{reference}"), "HEAD"]);
    site.git(&["switch", "--quiet", "main"]);
}

#[test]
fn the_newest_patch_set_is_rebased_on_the_remotes_branch() {
    let site = reviewed();
    upload(&site, "07/1207/9", "data/nodes/web.yaml", "web::port: 9");
    upload(&site, "07/1207/10", "data/nodes/web.yaml", "web::port: 10");
    upload(&site, "07/7/11", "data/nodes/web.yaml", "web::port: 11");
    site.class("web", "file { '/etc/web.conf': content => \"listen ${port}\" }")
        .class("db", "notify { 'later': }")
        .commit();

    let before = snapshot(&site.path("../clone"));
    for options in ["", "", "--no-cache origin/main"] {
        let line =
            format!("diff --repo ../clone --gerrit-change 1207 --job-id 55 --format json --out ../out {options}");
        let ran = site.run(&line).exits(2).prints("listen 10").prints("change 1207, patch set 10");
        assert_eq!(states(&ran.json()).replace('*', ""), "db:noop web:core_diff");
    }
    let build: serde_json::Value = serde_json::from_str(&site.read("../out/build.json")).unwrap();
    assert_eq!([&build["job_id"], &build["change_id"]], [55, 1207]);
    assert!(snapshot(&site.path("../clone")) == before);
    assert!(paths_under(&site.path("../tmp")).is_empty());
}

#[test]
fn the_branch_is_the_one_on_record() {
    let site = reviewed();
    site.git(&["branch", "stable"]);
    upload(&site, "01/1/1", "data/common.yaml", "web::port: 1\ndb::port: 5432\n");
    site.write("data/common.yaml", "web::port: 2\ndb::port: 5432\n").commit();
    site.run("diff --repo ../clone --gerrit-change 1").exits(1).tells("on main: they conflict in data/common.yaml");
    site.run("diff --repo ../clone --gerrit-change 1 stable").exits(2);

    let note =
        site.git(&["commit-tree", "-m", "Create change\n\nPatch-set: 1\nBranch: refs/heads/stable", "HEAD^{tree}"]);
    site.git(&["update-ref", "refs/changes/01/1/meta", note.trim()]);
    site.run("diff --repo ../clone --gerrit-change 1").exits(2).prints("stable (");
}

#[test]
fn what_stands_in_the_way_is_named() {
    let site = reviewed();
    upload(&site, "01/1/1", "data/nodes/web.yaml", "web::port: 1");
    let diff = |options: &str| site.run(&format!("diff --repo ../clone --gerrit-change {options}"));
    diff("2").exits(1).tells("has no change 2");
    diff("1 nowhere").exits(1).tells("has no branch `nowhere`");
    diff("1 --gerrit-remote other").exits(1).tells("cannot reach the remote `other`");
    diff("1 main HEAD").exits(1).tells("cannot be used with");

    site.write("README", "").commit();
    site.git(&["clone", "--quiet", "--depth=1", &format!("file://{}/repo", site.top()), "../shallow"]);
    site.run("diff --repo ../shallow --gerrit-change 1").exits(1).tells("cannot rebase").tells("git fetch --unshallow");
    site.git(&["cherry-pick", "refs/changes/01/1/1"]);
    diff("1").exits(0).prints("already merged");
}

#[test]
fn a_merge_commit_keeps_its_own_edits() {
    let site = reviewed();
    upload(&site, "01/1/1", "README", "side");
    site.write("one", "").commit().git(&["switch", "--quiet", "--detach"]);
    site.git(&["merge", "--quiet", "--no-commit", "refs/changes/01/1/1"]);
    site.write("data/nodes/web.yaml", "web::port: 2").commit().git(&["update-ref", "refs/changes/02/2/1", "HEAD"]);
    site.write("two", "").commit().git(&["update-ref", "refs/changes/03/3/1", "HEAD"]);
    site.git(&["switch", "--quiet", "main"]);
    site.class("db", "notify { 'later': }").commit();
    let diff = |number: u8| site.run(&format!("diff --repo ../clone --format json --gerrit-change {number}"));
    for number in [2, 3] {
        assert_eq!(states(&diff(number).exits(2).json()).replace('*', ""), "db:noop web:core_diff");
    }
    site.write("data/nodes/web.yaml", "web::port: 3").commit();
    diff(2).exits(1).tells("they conflict in data/nodes/web.yaml");
    site.git(&["merge", "--quiet", "--no-edit", "--strategy=ours", "refs/changes/02/2/1"]);
    diff(2).exits(0).prints("already merged");
}

#[test]
fn a_patch_that_landed_and_was_reverted_is_a_change_again() {
    let site = reviewed();
    upload(&site, "01/1/1", "data/nodes/web.yaml", "web::port: 1");
    site.write("README", "").commit().git(&["cherry-pick", "refs/changes/01/1/1"]);
    site.git(&["revert", "--no-edit", "HEAD"]);
    let diff = || site.run("diff --repo ../clone --gerrit-change 1");
    diff().exits(2).never_says("already merged");
    site.write("data/nodes/web.yaml", "web::port: 2").commit();
    diff().exits(1).tells("they conflict in data/nodes/web.yaml");
}

#[test]
fn a_parent_that_landed_and_was_edited_since_is_no_conflict() {
    let site = reviewed();
    upload(&site, "01/1/1", "data/nodes/web.yaml", "web::port: 1");
    site.git(&["switch", "--quiet", "--detach", "refs/changes/01/1/1"]);
    site.write("data/nodes/db.yaml", "db::port: 1").commit().git(&["update-ref", "refs/changes/02/2/1", "HEAD"]);
    site.git(&["switch", "--quiet", "main"]);
    site.write("README", "").commit().git(&["cherry-pick", "refs/changes/01/1/1"]);
    site.write("data/nodes/web.yaml", "web::port: 2").commit();
    assert_eq!(site.states("--repo ../clone --gerrit-change 2").replace('*', ""), "db:core_diff web:noop");
}
