use crate::support::{Ran, Site, paths_under};
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Stdio;

/// A change to `web`, whose compile uses Ruby and a command.
fn changed_site() -> Site {
    let site = Site::new();
    site.class(
        "web",
        "generate('/bin/true') file { '/etc/web.conf': content => inline_template('port <%= @port %>') }",
    );
    site.commit().write("data/nodes/web.yaml", "web::port: 8080").commit();
    site
}

fn diff(site: &Site) -> String {
    site.run("diff HEAD~1 HEAD").exits(2).prints("port 8080").stdout
}

fn files(site: &Site, folder: &str) -> Vec<PathBuf> {
    let paths = paths_under(&site.path(&format!("../cache/bunraku/{folder}")));
    paths.into_iter().filter(|path| path.is_file()).collect()
}

/// The entries that hold results, rather than a program's digest. Writing one, even with the same content, gives it another inode.
fn entries(site: &Site) -> Vec<u64> {
    let all = files(site, "v1/entries").into_iter().map(|path| path.metadata().unwrap());
    all.filter(|entry| entry.len() != 32).map(|entry| entry.ino()).collect()
}

#[test]
fn a_second_run_compiles_nothing_wherever_the_code_lies() {
    let site = changed_site();
    let first = diff(&site);
    let written = entries(&site);
    assert_eq!(diff(&site), first);
    site.copy(".", "../copy").run("compile --repo ../copy --out ../out").exits(0);
    assert_eq!(entries(&site), written);
}

#[test]
fn only_its_owner_can_read_it() {
    let site = changed_site();
    diff(&site);
    for path in paths_under(&site.path("../cache")) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn no_cache_leaves_nothing() {
    let site = changed_site();
    site.run("diff HEAD~1 HEAD --no-cache --overlay ../home").exits(2);
    assert!(!site.path("../cache").exists() && paths_under(&site.path("../tmp")).is_empty());
}

#[test]
fn any_damage_is_mended() {
    let site = changed_site();
    let expected = diff(&site);
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(20).step_by(7).for_each(|byte| *byte ^= 1),
        Vec::clear,
    ];
    for (damage, step) in damages.into_iter().flat_map(|damage| [(damage, 1), (damage, 3)]) {
        for path in files(&site, "").into_iter().step_by(step) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(diff(&site), expected);
    }
    let mut contents: Vec<_> = files(&site, "v1/entries").iter().map(|path| fs::read(path).unwrap()).collect();
    contents.rotate_left(1);
    files(&site, "v1/entries").iter().zip(contents).for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    assert_eq!(diff(&site), expected);
}

#[test]
fn a_checkout_that_was_written_to_is_made_clean() {
    let site = changed_site();
    let expected = diff(&site);
    for path in files(&site, "v1/checkouts").iter().filter(|path| path.ends_with("site.pp")) {
        fs::write(path.with_file_name("stray.pp"), "fail('stray')").unwrap();
    }
    assert_eq!(diff(&site), expected);
    for path in files(&site, "v1/checkouts").iter().filter(|path| path.ends_with("web.yaml")) {
        fs::write(path, "web::port: 9090").unwrap();
    }
    assert_eq!(diff(&site), expected);
}

#[test]
fn a_run_that_is_killed_at_any_point_harms_no_later_one() {
    let site = changed_site();
    let expected = diff(&site);
    site.remove("../cache");
    for milliseconds in [10, 30, 50, 80, 120, 180, 260] {
        let mut child = site.command("diff HEAD~1 HEAD").stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(diff(&site), expected);
}

#[test]
fn it_stays_under_its_limit() {
    let site = Site::new();
    let noise: String =
        (0..20_000_u64).map(|n| format!("{:016x}", (n * n).wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect();
    for round in 0..6 {
        site.class("web", &format!("notify {{ '{round}': message => '{noise}' }}"))
            .run("compile web --cache-size 1")
            .exits(0);
    }
    let size: u64 = files(&site, "").iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!((1 << 19..=1 << 20).contains(&size), "{size}");
}

#[test]
fn another_build_or_another_ruby_reuses_nothing() {
    let site = Site::new();
    site.run("compile web").exits(0);
    let per_version = entries(&site).len();
    site.write("../ruby", "#!/bin/sh\n").run(&format!("compile web --ruby {}/ruby", site.top())).exits(0);
    assert_eq!(entries(&site).len(), 2 * per_version);
    // A shell makes the copy: a program that this process has had open for writing may be refused as busy.
    let script = "cp \"$0\" ../other && echo >> ../other && ../other compile web";
    Ran::from(site.program("sh").args(["-c", script, env!("CARGO_BIN_EXE_bunraku")]).output().unwrap()).exits(0);
    assert_eq!(entries(&site).len(), 3 * per_version);
}

#[test]
fn a_cache_that_cannot_be_used_is_only_a_warning() {
    let site = changed_site();
    site.write("../file", "")
        .run("diff HEAD~1 HEAD --cache-dir ../file")
        .exits(2)
        .tells("warning: cannot use the cache");
}
