use crate::support::{Site, corpora};
use bunraku_check::RULES;
use serde_json::Value;
use std::collections::BTreeMap;

/// The rules found on each node.
fn rules_by_node(report: &Value) -> BTreeMap<&str, Vec<&str>> {
    assert_eq!(report["failed"], Value::Array(Vec::new()));
    let mut rules: BTreeMap<_, _> = strings(&report["nodes"]).map(|node| (node, Vec::new())).collect();
    for finding in report["findings"].as_array().unwrap() {
        strings(&finding["nodes"])
            .for_each(|node| rules.entry(node).or_default().push(finding["rule"].as_str().unwrap()));
    }
    rules
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap())
}

fn declare_type(site: &Site, name: &str, attributes: &str) {
    let code = format!(
        "Puppet::Type.newtype(:{name}) do\n  %i[name ensure {attributes}].each {{ |name| newparam(name) }}\nend\n"
    );
    site.write(&format!("modules/site/lib/puppet/type/{name}.rb"), code);
}

#[test]
fn each_rule_finds_its_example_and_passes_its_near_miss() {
    let site = Site::empty();
    site.write("modules/site/files/motd", "Welcome\n");
    declare_type(&site, "puppet_auth", "path target allow authenticated ins_before");
    declare_type(&site, "openldap_global_conf", "value");
    let mut expected = BTreeMap::new();
    for rule in RULES {
        for (heading, prefix, found) in [("Example", "bad", vec![rule.name]), ("Near miss", "ok", vec![])] {
            let (_, rest) = rule.page.split_once(&format!("## {heading}\n\n```puppet\n")).unwrap();
            let node = format!("{prefix}-{}", rule.name);
            site.write(
                &format!("manifests/{node}.pp"),
                format!("node '{node}' {{\n{}}}\n", rest.split("```").next().unwrap()),
            );
            site.write(&format!("facts/{node}.json"), r#"{"kernel": "Linux", "clientversion": "8.10.0"}"#);
            expected.insert(node, found);
        }
    }
    let report = site.run("check --format json --modulepath modules:/usr/share/puppet/modules").json();
    assert_eq!(rules_by_node(&report), expected.iter().map(|(node, rules)| (node.as_str(), rules.clone())).collect());
    for finding in report["findings"].as_array().unwrap() {
        assert!(finding["resources"][0]["file"].as_str().unwrap().starts_with("manifests/bad-"), "{finding}");
        assert!(finding["symptom"] != "" && finding["fix"] != "", "{finding}");
    }
}

#[test]
fn a_clean_fleet_exits_0_and_a_broken_node_1() {
    let site = Site::new();
    site.run("check").exits(0).prints("No findings on 2 nodes.");
    site.class("db", "fail('no disk')").class("web", "exec { '/bin/sync': }");
    site.run("check")
        .exits(1)
        .prints("could not check db")
        .prints("no disk")
        .prints("1 finding on 1 of 1 node; 1 node could not");
    site.run("check web").exits(2);
    site.class("web", "include db");
    site.run("check").exits(1).prints("could not check 2 nodes: db, web").never_says("No findings");
}

#[test]
fn one_finding_on_many_nodes_is_one_entry() {
    let site = Site::new();
    site.write("manifests/site.pp", "exec { '/bin/sync web': }\nexec { \"/bin/register ${trusted['certname']}\": }\n");
    let expected = "never settles [exec-every-run]: Exec[/bin/register <node>] runs every time
  on 2 nodes: db, web
  - Exec[/bin/register <node>] (manifests/site.pp:2)
  On the host: The command runs on every run, so no run ends without a change.
  Fix: Add `creates`, `unless` or `onlyif`, or `refreshonly => true` with a subscription.
";
    site.run("check").exits(2).prints(expected).prints("Exec[/bin/sync web]").prints("2 findings on 2 of 2 nodes");
}

#[test]
fn a_cycle_through_a_stage_gives_each_reason() {
    let site = Site::new();
    site.write(
        "manifests/site.pp",
        "stage { 'first': before => Stage['main'] }\nclass early { file { '/srv/app/early': } }\n\
         class { 'early': stage => 'first' }\nfile { '/srv/app': }\n",
    );
    site.run("check web")
        .exits(2)
        .prints("Stage[first] (manifests/site.pp:1): comes before Stage[main], by `before` or `->`")
        .prints(
            "File[/srv/app] (manifests/site.pp:4): comes before File[/srv/app/early] automatically (parent folder)",
        );
}

#[test]
fn catalog_files_need_no_repository() {
    let site = Site::empty();
    let catalog =
        r#"{"name": "web", "resources": [{"type": "Notify", "title": "a", "parameters": {"require": "File[/b]"}}]}"#;
    site.write("web.json", catalog).write("facts.json", "{}");
    site.run("check --catalog web.json").exits(2).prints("`require` names File[/b], which is not in the catalog");
    site.run("check --catalog web.json facts.json").exits(1).prints("cannot read facts.json: not a catalog");
    site.run("check --catalog none.json").exits(1).never_says("No findings");
}

#[test]
fn sarif_points_at_the_parameter() {
    let site = Site::new();
    site.write("manifests/site.pp", "").write("manifests/a b.pp", "file { '/a':\n  mode => 644,\n}\n");
    let log = site.run("check --format sarif").exits(2).json();
    let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
    assert_eq!([&log["version"], &result["ruleId"], &result["level"]], ["2.1.0", "invalid-value", "error"]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&"manifests/a%20b.pp".into(), &2.into())
    );
}

#[test]
fn no_output_has_a_secret_or_obeys_a_title() {
    let site = Site::new();
    site.class(
        "web",
        "notify { 'a': message => Sensitive('canary') }\nexec { \"/bin/login canary \\u{1b}[2J `<img>`\": }",
    );
    for format in ["text", "json", "markdown", "sarif"] {
        site.run(&format!("check --format {format}"))
            .exits(2)
            .prints("/bin/login")
            .never_says("canary")
            .never_says("\u{1b}");
    }
    site.run("check --format markdown")
        .prints("- `` Exec[/bin/login [masked: changed] ␛[2J `<img>`] `` at")
        .prints("`` `<img>`] `` runs every time");
}

#[test]
fn markdown_has_sentences_as_text_and_only_names_as_code() {
    let site = Site::new();
    site.write("manifests/site.pp", "file { '/a b': content => '' }\nfile_line { 'c': path => '/a b', line => 'd' }\n")
        .write("manifests/z.pp", "file { '/e': mode => '@all <b>*x*</b> [y](z) `' }\n");
    site.run("check --format markdown --modulepath /usr/share/puppet/modules")
        .prints("\n`File_line[c]` edits `/a` b, but `File[/a b]` owns the content\n")
        .prints("- `File[/a b]` at `manifests/site.pp:1`: owns the content\n")
        .prints("**Fix:** Put the edit into the content of `File[/a b]`, or give that `replace => false` or no content")
        .prints("`mode` is `\"@all` `<b>*x*</b>` `[y](z)` `` `\" ``, but must be");
}

#[test]
fn markdown_fits_a_comment() {
    let site = Site::new();
    site.class("web", "Integer[1, 400].each |$n| { exec { \"/bin/step ${n}\": } }");
    let ran =
        site.run("check --format markdown").exits(2).prints("## 400 findings").prints("left out to fit a comment");
    assert!(ran.stdout.len() <= 65_536);
}

#[test]
fn silences_come_from_flags_and_the_file() {
    let site = Site::new();
    site.class("web", "exec { ['/bin/a', '/bin/b']: }")
        .write("bunraku.toml", "silence = ['exec-every-run:Exec[/bin/a]']\n");
    site.run("check").exits(2).prints("1 silenced").never_says("/bin/a");
    site.run("check --silence *:Exec[*/b]").exits(0).prints("No findings on 2 nodes; 2 silenced");
    site.run("check --silence exec-every").exits(1).tells("the nearest is exec-every-run");
}

#[test]
fn explain_prints_a_page_or_the_list() {
    let site = Site::empty();
    site.run("check --explain purged-folder").exits(0).prints("# purged-folder").prints("## Near miss");
    assert_eq!(site.run("check --explain").exits(0).stdout.lines().count(), RULES.len());
    site.run("check --explain purged").exits(1).tells("the nearest is purged-folder");
}

#[test]
fn a_diff_shows_only_the_hazards_that_it_introduces() {
    let site = Site::new();
    site.class("db", "exec { '/bin/old': }").commit();
    site.class("db", "exec { ['/bin/old', '/bin/new']: }");
    site.run("diff HEAD").exits(2).prints("Exec[/bin/new] runs every time").never_says("Exec[/bin/old] runs");
    site.class("web", "file { '/a': source => 'puppet:///modules/web/none' }");
    assert_eq!(site.states("HEAD"), "db:core_diff web:error");
    assert_eq!(site.run("diff HEAD").stdout.matches("the server does not have").count(), 1);
    assert_eq!(site.states("HEAD --silence missing-source"), "db:core_diff web:core_diff");
}

#[test]
fn the_hazards_corpus_has_findings_on_its_bad_nodes_only() {
    let Some(corpus) = corpora().map(|corpora| corpora.join("corpus/hazards")) else { return };
    let site = Site::empty();
    site.copy(corpus, "");
    let code = "--manifest manifests/site.pp --modulepath site-modules:/usr/share/puppet/modules --puppet-version 7";
    let report = site.run(&format!("check --format json {code}")).json();
    for (node, rules) in rules_by_node(&report) {
        assert_eq!(rules.len(), usize::from(node.starts_with("bad-") && !node.contains("-pair-")), "{node}: {rules:?}");
    }
    site.run(&format!("compile {code} --facts facts-before --out ../old")).exits(0);
    site.run(&format!("compile {code} --nodes *-pair-* --out ../new")).exits(0);
    let diff = site.run("diff ../old ../new").exits(1).prints("(ldap-partial-hash)");
    assert_eq!(diff.stdout.lines().filter(|line| line.starts_with("hazard")).count(), 1);
}

#[test]
fn a_silence_may_name_the_define_that_the_user_wrote() {
    let site = Site::new();
    site.write("manifests/site.pp", "concat { '/x/a': }\nfile_line { 'b': path => '/x/a', line => 'b' }\n");
    let check = "check --modulepath /usr/share/puppet/modules --silence edited-managed-file";
    site.run(&format!("{check}:Concat[/x/a]")).exits(0);
    site.run(&format!("{check}:Concat[/x/b]")).exits(2);
}

/// The titles of the resources that findings point at.
fn flagged(site: &Site, options: &str) -> String {
    let report = site.run(&format!("check web --format json {options}")).json();
    let findings = report["findings"].as_array().unwrap_or_else(|| panic!("{report}")).iter();
    let resources = findings.map(|finding| finding["resources"][0]["resource"].as_str().unwrap());
    let mut titles: Vec<_> = resources.map(|resource| resource.split(['[', ']']).nth(1).unwrap()).collect();
    titles.sort_unstable();
    titles.join(" ")
}

#[test]
fn a_provider_must_be_puppets_or_a_modules() {
    let site = Site::new();
    declare_type(&site, "widget", "");
    declare_type(&site, "login", "provider");
    let provider = |type_name, name| format!("Puppet::Type.type(:{type_name}).\n  provide(\n  :{name}) do\nend\n");
    site.write("modules/site/lib/puppet/provider/widget/plain.rb", provider("widget", "plain"))
        .write("modules/site/lib/puppet/provider/widget/other_file.rb", provider("widget", "renamed"))
        .write("modules/db/lib/puppet/provider/package/snap.rb", provider("package", "snap"));
    site.class(
        "web",
        "package { a: provider => apt; b: provider => snap; c: provider => atp; d: provider => [systemd, apt] }
         widget { e: provider => plain; f: provider => renamed; g: provider => rename } login { h: provider => cas }",
    );
    assert_eq!(flagged(&site, ""), "c d g");
    site.run("compile web --out ../out").exits(0);
    site.run("check --catalog ../out/web.json").exits(0).prints("whether the modules have the providers");

    site.class("web", "package { b: provider => snap }").commit().remove("modules/db/lib");
    assert_eq!(site.states("HEAD"), "db:noop* web:error");
}

#[test]
fn a_type_may_declare_a_provider_in_its_own_body() {
    let site = Site::new();
    let body = "desc 'Widgets provide nothing.'\n  newparam(:name)\n  provide(:inline) do\n  end";
    site.write("modules/site/lib/puppet/type/widget.rb", format!("Puppet::Type.newtype(:widget) do\n  {body}\nend\n"))
        .write("modules/site/lib/puppet/provider/widget/plain.rb", "Puppet::Type.type(:widget).provide(:plain)");
    site.class("web", "widget { a: provider => inline; b: provider => nothing }");
    assert_eq!(flagged(&site, ""), "b");
}

#[test]
fn a_source_needs_a_mount_point_that_the_server_has() {
    let site = Site::new();
    site.write("modules/web/files/x", "").class(
        "web",
        "file {
           '/module': source => 'puppet:///web/x';
           '/typo': source => 'puppet:///module/web/x';
           '/other': source => 'puppet:///volatile/x';
           '/both': source => ['puppet:///modules/web/none', 'puppet:///web/x'];
           '/fallback': source => ['puppet:///web/x', 'puppet:///modules/web/x'];
           '/climbs': source => ['puppet:///modules/web/../x', 'puppet:///modules/web/x'];
           '/unreached': source => ['puppet:///modules/web/x', 'puppet:///modules/web/../x'];
           '/elsewhere': source => 'puppet://files.example.org/web/x';
           '/task': source => 'puppet:///tasks/web/x';
         }",
    );
    assert_eq!(flagged(&site, ""), "/both /climbs /module /typo");
    site.run("check web").prints("whether the server has the mount point `volatile`");
    assert_eq!(flagged(&site, "--mount modules"), "/both /climbs /module /other /typo");
    site.write("bunraku.toml", "mount = ['volatile']\n");
    assert_eq!(flagged(&site, "--mount web"), "/climbs /typo");
    site.run("check web").never_says("whether the server has the mount point");
}

#[test]
fn a_reports_mask_is_no_invalid_value() {
    let site = Site::new();
    site.class("web", "user { 'app': password => 'hunter2secret' }").commit();
    site.run("diff HEAD --no-cache --out ../report").exits(0);
    site.run("check --catalog ../report/web/change.web.pson.gz").exits(0).prints("values that a report has masked");
}
