//! Many nodes: states, groups and what concerns the whole run.

use crate::support::*;
use bunraku_catalog::Catalog;
use bunraku_report::{Engine, Node, Options, Outcome, Residue, Reviewer, Run, Side, State, View};
use serde_json::json;

fn config(content: String) -> Catalog {
    catalog(json!({"File[/a]": {"content": content}}))
}

#[test]
fn each_pair_of_outcomes_has_its_state_and_exit_code() {
    let catalog = config("x".into());
    let (compiles, fails, unknown) = (Outcome::Catalog(&catalog), Outcome::Failed("boom"), Outcome::Unavailable("why"));
    for (old, new, state, exit_code, headline) in [
        (compiles, fails, State::Error, 1, "Change fails"),
        (fails, compiles, State::Noop, 2, "Fixed by the change"),
        (fails, fails, State::Fail, 1, "Fails on both sides, or not comparable"),
        (compiles, unknown, State::Fail, 1, "Fails on both sides, or not comparable"),
        (unknown, compiles, State::Fail, 1, "Fails on both sides, or not comparable"),
    ] {
        let node = Node { old: Side::bare(old), new: Side::bare(new), ..node(HOST, &catalog, &catalog) };
        let (report, _) = outputs(&[node]);
        assert_eq!((report.nodes[0].state, report.exit_code), (state, exit_code));
        assert!(text(&report, View::Standard).starts_with(&format!("{HOST}: {headline}\n")));
    }
    assert_eq!(review(&[], Options::default()).exit_code, 1);
}

#[test]
fn changes_that_differ_by_name_address_or_context_are_one() {
    let hosts: Vec<String> = (1..=11).map(|number| format!("web{number}.example.org")).collect();
    let addresses: Vec<[String; 1]> = (1..=11).map(|number| [format!("10.0.0.{number}")]).collect();
    let sides = |number: usize| {
        let own = format!("web{number}.example.org web{number} 10.0.0.{number}");
        let port = if number == 7 { 9 } else { 2 };
        [1, port].map(|port| config(format!("{}{own} {port}\n", "# more\n".repeat(number))))
    };
    let catalogs: Vec<[Catalog; 2]> = (1..=11).map(sides).collect();
    let mut nodes: Vec<Node> = (0..11)
        .map(|at| Node { addresses: &addresses[at], ..node(&hosts[at], &catalogs[at][0], &catalogs[at][1]) })
        .collect();
    nodes[10].new = Side::bare(Outcome::Failed("boom"));
    nodes.push(node("idle", &catalogs[0][0], &catalogs[0][0]));
    let report = review(&nodes, Options::default());
    assert!(
        text(&report, View::Core)
            .starts_with("12 nodes: 1 broken by the change, 10 with system changes, 1 unchanged\n")
    );
    assert_eq!(
        summary(&report),
        [
            "On web11.example.org",
            "breaks The new side does not compile:",
            "boom",
            "On web7.example.org",
            "changed File[/a]",
            "~ web7.example.org web7 10.0.0.7 [-1-]{+9+}",
            "On 9 hosts: web1.example.org, web10.example.org, web2.example.org and 6 more",
            "changed File[/a]",
            "~ <node> <hostname> <address> [-1-]{+2+}",
        ]
    );

    let (_, forwards) = outputs(&nodes);
    nodes.reverse();
    assert_eq!(forwards, outputs(&nodes).1, "the order in which nodes finish shows");
}

#[test]
fn many_groups_get_a_digest_after_the_failures() {
    let with = |port: usize| {
        catalog(json!({"File[/a]": {"content": port.to_string(), "notify": "Service[s]"}, "Service[s]": {}}))
    };
    let old = with(0);
    let news: Vec<_> = (1..=21).map(|port| (format!("n{port}"), with(port))).collect();
    let mut nodes: Vec<Node> = news.iter().map(|(name, new)| node(name, &old, new)).collect();
    nodes[3].new = Side::bare(Outcome::Failed("boom"));
    assert_eq!(
        summary(&review(&nodes, Options::default()))[2..7],
        ["boom", "Across the fleet", "restarts Service[s] on 20 hosts", "changed File[/a] on 20 hosts", "On n1"]
    );
}

#[test]
fn reordered_references_are_one_change_and_come_after_those_that_act() {
    let with = |require: [&str; 2], mode| {
        let service = json!({"require": require.map(|name| format!("Package[{name}]"))});
        catalog(
            json!({"Package[a]": {}, "Package[b]": {}, "Package[c]": {}, "Service[s]": service, "File[/a]": {"mode": mode}}),
        )
    };
    let olds = [with(["a", "b"], "0600"), with(["a", "c"], "0600"), with(["a", "b"], "0600")];
    let news = [with(["b", "a"], "0644"), with(["c", "a"], "0644"), with(["a", "b"], "0644")];
    let nodes = [0, 1, 2].map(|at| node(["x", "y", "z"][at], &olds[at], &news[at]));
    assert_eq!(
        summary(&review(&nodes, Options::default()))[3..],
        [
            "On 2 hosts: x, y",
            "changed Service[s] (no system change by itself)",
            "require: the same references, in another order"
        ]
    );
}

#[test]
fn a_change_that_names_one_host_is_the_same_on_that_host() {
    let [old, new] = ["log none\n", "log db.example.org\n"].map(|content| config(content.into()));
    let nodes = ["db.example.org", "web.example.org"].map(|name| node(name, &old, &new));
    let report = review(&nodes, Options::default());
    assert_eq!(summary(&report), ["On 2 hosts (all)", "changed File[/a]", "~ log [-none-]{+db.example.org+}"]);
}

#[test]
fn only_new_warnings_are_told() {
    let catalog = config("x".into());
    let log = |line: u32, more: &str| [format!("Warning: old (file: a.pp, line: {line}, column: 3)"), more.to_owned()];
    let (before, after) = (log(9, "Notice: a"), log(10, "Warning: new"));
    let mut node = node(HOST, &catalog, &catalog);
    (node.old.log, node.new.log) = (&before, &after);
    assert_eq!(summary(&review(&[node], Options::default())), ["warning new"]);
}

#[test]
fn the_run_tells_its_work_and_the_changed_code_of_the_agent() {
    let deferring = catalog(json!({"Notify[a]": {"message": {"__ptype": "Deferred", "name": "vault::read"}}}));
    let reviewer = Reviewer::new(Options::default()).unwrap();
    reviewer.add(&Node { engine: Engine::Fallback, ..node("a", &deferring, &deferring) }).unwrap();
    reviewer.add_untouched("b", &Residue::of(&deferring, None)).unwrap();
    let changed = "lib/facter/f.rb lib/puppet/functions/vault/read.rb lib/puppet/functions/other.rb facts.d/e.sh \
        lib/puppet/provider/t/p.rb lib/puppet/type/t.rb manifests/init.pp files/lib/facter/f.rb";
    let changed_files = changed.split(' ').map(|path| format!("modules/m/{path}")).collect();
    let notices = vec!["bunraku.toml is edited.".to_owned()];
    let run = Run { from: "main".into(), to: "work".into(), changed_files, notices, ..Run::default() };
    assert_eq!(
        summary(&reviewer.finish(run).unwrap()),
        [
            "main → work: 1 compiled, 1 proved untouched",
            "note bunraku.toml is edited.",
            "note Compiled by Puppet, since the native compile is unsupported: a",
            "unchecked Changed code that runs on the hosts, and can change them without changing a catalog:",
            "modules/m/facts.d/e.sh (external fact)",
            "modules/m/lib/facter/f.rb (custom fact)",
            "modules/m/lib/puppet/functions/vault/read.rb (deferred function)",
            "modules/m/lib/puppet/provider/t/p.rb (provider)",
            "modules/m/lib/puppet/type/t.rb (resource type)",
        ]
    );
}

#[test]
fn a_name_that_is_also_ordinary_text_keeps_its_node_in_the_group() {
    let told = |line: fn(&str) -> String| {
        let hosts = ["conf", "db", "web", "web-1"].map(|name| (name, format!("{name}.example.org")));
        let old = config(String::new());
        let news = hosts.each_ref().map(|(name, _)| config(line(name)));
        let nodes: Vec<Node> = hosts.iter().zip(&news).map(|((_, host), new)| node(host, &old, new)).collect();
        summary(&review(&nodes, Options::default())).join(" | ")
    };
    let all = |line| format!("On 4 hosts (all) | changed File[/a] | + {line}");
    assert_eq!(told(|_| "role web in web-1.conf\n".into()), all("role web in web-1.conf"));
    assert_eq!(told(|name| format!("{name} asks db\n")), all("<hostname> asks db"));
    assert_eq!(told(|name| format!("{name} of conf db web web-1\n")), all("<hostname> of conf db web web-1"));
    let odd_one_out = told(|name| format!("{name} asks {}\n", if name == "web" { "conf" } else { "db" }));
    assert!(odd_one_out.starts_with("On web.example.org | changed File[/a] | + web asks conf | On 3 hosts"));
}

#[test]
fn resources_for_every_node_on_every_node_are_one_group() {
    let (old, new) = (catalog(json!({})), catalog(json!({"Host[a]": {}, "Host[b]": {}, "Host[c]": {}})));
    let report = review(&["a", "b", "c"].map(|name| node(name, &old, &new)), Options::default());
    assert_eq!(report.groups.len(), 1);
    ["a", "b", "c"].iter().for_each(|name| assert_says(&report, &format!("added Host[{name}]")));
}

#[test]
fn a_nodes_changes_for_two_of_its_addresses_stay_apart() {
    let addresses = ["10.0.0.1".to_owned(), "fd00::1".to_owned()];
    let (old, new) = (catalog(json!({})), catalog(json!({"Notify[10.0.0.1]": {}, "Notify[fd00::1]": {}})));
    let nodes = [Node { addresses: &addresses, ..node("a", &old, &new) }, node("b", &old, &old)];
    let report = review(&nodes, Options::default());
    addresses.iter().for_each(|address| assert_says(&report, &format!("added Notify[{address}]")));
}
