use crate::support::{Ran, Site, paths_under, snapshot, states};

const WEB_CHANGES: &str = "db:noop* web:core_diff";
const NOTHING_CHANGES: &str = "db:noop* web:noop*";

/// A control repository whose module `web` lies in a git repository of its own, with the tags `v1` and `v2`.
struct Team {
    site: Site,
    module: Site,
}

impl Team {
    fn new() -> Team {
        let team = Team { site: Site::new(), module: Site::empty() };
        team.release("one").git(&["tag", "v1"]);
        team.release("two").git(&["tag", "--annotate", "--message=Two", "v2"]);
        team.site.copy("modules", "site").remove("site/web").remove("modules");
        team.site.write("environment.conf", "modulepath = site:modules").write(".gitignore", "/modules\n");
        team
    }

    fn release(&self, content: &str) -> &Site {
        let class = format!("class web {{ file {{ '/etc/web.conf': content => '{content}' }} }}");
        self.module.write("manifests/init.pp", class).commit()
    }

    fn pin(&self, options: &str) -> &Site {
        self.site
            .write("Puppetfile", format!("mod 'acme-web',\n  :git => '{}/repo',\n  {options}\n", self.module.top()))
    }

    /// A deployer that notes each of its runs.
    fn counted(&self, deployer: &str) -> String {
        let (path, top) = (format!("../bin/{deployer}"), self.site.top());
        self.site.script(&path, &format!("echo >>{top}/runs\nexec {deployer} \"$@\""));
        std::fs::File::options().create(true).append(true).open(self.site.path("../runs")).unwrap();
        format!("--deployer {} --writable {top}/runs", self.site.path(&path).display())
    }

    fn runs(&self) -> usize {
        self.site.read("../runs").len()
    }

    fn content(&self, options: &str) -> String {
        self.site.compiled(&format!("web {options}"), "/etc/web.conf", "content").as_str().unwrap().to_owned()
    }
}

#[test]
fn a_bump_shows_its_effect_and_each_version_is_deployed_once() {
    for deployer in ["r10k", "g10k"] {
        let team = Team::new();
        let options = team.counted(deployer);
        team.pin(":tag => 'v1'").commit();
        let before = snapshot(&team.pin(":tag => 'v2'").path(""));
        let ran = team.site.run(&format!("diff --format json {options}")).exits(2).prints("web v1 → v2");
        assert_eq!(states(&ran.json()), WEB_CHANGES);
        assert!(snapshot(&team.site.path("")) == before);

        let commit = team.module.git(&["rev-parse", "v1"]);
        assert_eq!(team.pin(&format!(":commit => '{}'", commit.trim())).states(&options), NOTHING_CHANGES);
        assert_eq!(team.pin(":branch => 'main'").states(&options), WEB_CHANGES);
        assert_eq!(team.runs(), 2, "{deployer}");
    }
}

#[test]
fn a_moving_branch_or_tag_does_not_go_stale() {
    let team = Team::new();
    team.pin(":branch => 'main'").commit();
    assert_eq!(team.content(""), "two");
    team.release("three");
    assert_eq!(team.content(""), "three");
    assert_eq!(team.site.states(""), NOTHING_CHANGES);

    team.pin(":ref => 'v1'");
    assert_eq!(team.content("--deployer g10k"), "one");
    team.module.git(&["tag", "--force", "v1"]);
    assert_eq!(team.content("--deployer g10k"), "three");
}

#[test]
fn without_its_remote_a_tag_is_remembered_and_a_branch_is_an_error() {
    let team = Team::new();
    team.pin(":tag => 'v1'").commit().run("diff --deployer g10k").exits(0);
    team.module.remove(".git");
    team.site.run("diff --deployer g10k").exits(0).prints("No remote answered for web");
    team.pin(":branch => 'main'").run("diff --deployer g10k").exits(1).tells("cannot ask its remote where `main` is");
}

#[test]
fn what_an_earlier_deployment_left_in_the_working_tree_hides_no_change() {
    let team = Team::new();
    team.pin(":tag => 'v1'").commit();
    Ran::from(team.site.program("r10k").args(["puppetfile", "install"]).output().unwrap()).exits(0);
    assert_eq!(team.site.states("--deployer g10k"), NOTHING_CHANGES);
    assert_eq!(team.site.states("--deployer none"), NOTHING_CHANGES);
    assert_eq!(team.pin(":tag => 'v2'").states("--deployer g10k --no-cache"), "db:noop web:core_diff");
    assert!(paths_under(&team.site.path("../tmp")).is_empty());
    assert_eq!(team.content("--deployer g10k"), "two");
    team.site.run("diff --deployer g10k").never_says("your own");
    team.site.class("web", "").run("diff --deployer g10k").prints("replaces your own modules/web");
    assert_eq!(team.site.write("Puppetfile", "# none\n").states("--deployer g10k"), "db:noop* web:error");
}

#[test]
fn without_a_deployer_the_modules_on_disk_serve_until_the_puppetfile_changes() {
    let team = Team::new();
    let site = team.pin(":tag => 'v1'").commit();
    site.link("../bin/git", "/usr/bin/git").link("../bin/ruby", "/usr/bin/ruby");
    let diff = || Ran::from(site.command("diff").env("PATH", site.path("../bin")).output().unwrap());
    diff().exits(1).tells("neither r10k nor g10k is installed");
    site.write("modules/web/manifests/init.pp", "class web { notify { 'on disk': } }");
    diff().exits(0).prints("taken as they are on disk");
    team.pin(":tag => 'v2'");
    diff().exits(1).tells("(web v1 → v2), and neither r10k nor g10k");
}

#[test]
fn the_control_branch_is_each_sides_own_then_the_targets_then_the_default() {
    let team = Team::new();
    team.module.git(&["branch", "stable", "v1"]);
    let site = team.pin(":branch => :control_branch, :default_branch => 'stable'").commit();
    site.git(&["switch", "--quiet", "--create", "topic"]);
    assert_eq!(site.states("--deployer g10k"), NOTHING_CHANGES);
    assert_eq!(team.content("--deployer g10k"), "one");
    team.module.git(&["branch", "topic", "v1"]);
    assert_eq!(site.states("--deployer g10k"), WEB_CHANGES);
}

#[test]
fn a_puppetfile_is_ruby_and_places_its_modules() {
    let team = Team::new();
    team.module.write("common.yaml", "db::port: 7").commit();
    let puppetfile = format!(
        "\u{feff}# Modules de l'équipe\r\nforge 'https://forge.example.org'\r\nmoduledir 'site'\r\nurl = '{}/repo'\r\n\
         puts 'noise'\r\n%w[web].each {{ |name| mod name, git: url, ref: 'v1' }}\r\nmod 'db', local: true\r\n\
         mod 'data', git: url, install_path: ''\r\n",
        team.module.top()
    );
    team.site.remove("data").write("Puppetfile", puppetfile).commit();
    assert_eq!(team.content("--deployer g10k"), "one");
    assert_eq!(team.site.compiled("db --deployer g10k", "/etc/db.conf", "content"), "port 7\n");
}

#[test]
fn a_committed_module_and_an_overlay_win_over_the_puppetfile() {
    let team = Team::new();
    let options = format!("{} --overlay ../overlay", team.counted("g10k"));
    team.pin(":tag => 'v1'").write("../overlay/modules/web/files/secret", "");
    assert_eq!(team.content(&options), "one");
    team.site
        .write("../overlay/modules/web/manifests/init.pp", "class web { file { '/etc/web.conf': content => 'own' } }");
    assert_eq!(team.content(&options), "own");
    team.site.remove(".gitignore").class("web", "").commit();
    team.pin(":tag => 'v2'").run(&format!("diff {options}")).exits(0).prints("taken as they are: web v1 → v2");
    assert_eq!(team.runs(), 1);
}

#[test]
fn nothing_is_deployed_for_a_modulepath_that_leads_elsewhere() {
    let team = Team::new();
    team.pin(":tag => 'none'").commit().write("../installed/web/manifests/init.pp", "class web {}");
    team.site.run("diff --modulepath site:../installed").exits(0);
    team.pin(":tag => 'v2'").run("diff --modulepath site:../installed").prints("its effect is not checked");
    assert_eq!(team.content("--deployer g10k --modulepath site:./modules/"), "two");
}

#[test]
fn a_damaged_module_in_the_cache_is_deployed_again() {
    let team = Team::new();
    team.pin(":tag => 'v1'");
    assert_eq!(team.content("--deployer g10k"), "one");
    let manifest = paths_under(&team.site.path("../cache")).into_iter().find(|path| path.ends_with("init.pp"));
    std::fs::write(manifest.unwrap(), "class web {}").unwrap();
    assert_eq!(team.content("--deployer g10k"), "one");
}

#[test]
fn a_puppetfile_that_cannot_be_deployed_names_the_cause() {
    let team = Team::new();
    team.site.commit();
    let diff = || team.site.run("diff --deployer g10k").exits(1).tells("on the new side");
    team.pin(":tag => 'v9'");
    diff().tells("the module web").tells("has no branch or tag `v9`");
    team.pin(":commit => 'abcdef0'");
    diff().tells("g10k failed");
    let faults = [
        ("\nmod 'a', :git => ", "line 2"),
        ("\n\nmetadata", "line 3: undefined local variable or method"),
        ("mod 'a/b'\nmod 'c-b'", "the module b twice"),
        ("mod '../b'", "neither `module` nor `owner/module`"),
        ("mod 'b', :git => '/nowhere', :install_path => '../..'", "outside the repository"),
        ("mod 'b', :git => 'file://ci:canary@/nowhere'", "from file:///nowhere"),
    ];
    for (text, cause) in faults {
        team.site.write("Puppetfile", text);
        diff().tells(cause).never_says("canary");
    }
}

#[test]
fn a_deployer_that_fails_gives_no_token_away() {
    let site = Site::new();
    site.commit();
    for user in ["ci:canary", "canary"] {
        let commit = "a".repeat(40);
        site.write("Puppetfile", format!("mod 'b', :git => 'file://{user}@/nowhere', :commit => '{commit}'"));
        for deployer in ["g10k", "r10k"] {
            site.run(&format!("diff --deployer {deployer}")).exits(1).tells("10k failed").never_says("canary");
        }
    }
    site.script("../slashed", "echo 'cannot clone https://ci:canary/canary@git.example.org/b' >&2; exit 1");
    let slashed = site.run(&format!("diff --deployer {}/slashed", site.top()));
    slashed.exits(1).tells("cannot clone https://git.example.org/b").never_says("canary");
    // Only the start of a long complaint is kept, and here that ends within the token.
    site.script("../wordy", "printf '%4075s https://ci:canary-canary@git.example.org' said >&2; exit 1");
    site.run(&format!("diff --deployer {}/wordy", site.top())).exits(1).tells("said").never_says("canary");
}

#[test]
fn the_new_side_chooses_no_program() {
    let team = Team::new();
    let site = team.pin(":tag => 'v1'").write("bunraku.toml", "deployer = 'g10k'").commit();
    site.script("own", "touch \"$HOME/ran\"");
    site.write("bunraku.toml", format!("deployer = '{}'\nenc = 'own'", site.path("own").display()));
    site.run("diff --writable ../home").exits(0).prints("follows the old side's settings");
    assert!(!site.path("../home/ran").exists());
    site.run("diff --deployer ./own").exits(1).tells("an absolute path");
}

#[test]
fn an_unreachable_module_is_left_out_if_its_entry_says_so_and_stays_the_same() {
    let team = Team::new();
    let optional = |more: &str| {
        let gone = format!("mod 'gone', :git => '/nowhere', {more}, :ignore-unreachable => true\n");
        let puppetfile = team.pin(":tag => 'v2', :ignore_unreachable => true").read("Puppetfile");
        team.site.write("Puppetfile", puppetfile + &gone)
    };
    for version in [":branch => 'main'".to_owned(), format!(":commit => '{}'", "a".repeat(40))] {
        optional(&version).commit().run("diff --deployer g10k").exits(0).prints("Could not reach gone: left out");
        assert_eq!(team.content("--deployer g10k"), "two");
    }
    optional(":tag => 'v3'").run("diff --deployer g10k").exits(1).tells("that version cannot be reached");
    team.pin(":tag => 'v2', :ignore_unreachable => true")
        .run("diff --deployer g10k")
        .exits(0)
        .prints("gone is removed");
}
