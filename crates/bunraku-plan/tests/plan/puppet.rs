//! The installed Puppet as the oracle.

use bunraku_catalog::{Catalog, Data, Layout, Map, Resource, TypeSchema};
use bunraku_plan::{FailureKind, Plan, Reaction, Role, Vertex};
use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

/// Without a network, as Facter would ask for cloud metadata.
pub fn ask(question: &str, items: Vec<Data>, answer: &str) -> Vec<Data> {
    let mut ruby = Command::new("unshare")
        .args(["--net", "--map-root-user", "ruby", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/plan/agent.rb")])
        .arg("/usr/share/puppet/modules")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let count = items.len();
    let request = Data::Map(Map::from_iter([(question, Data::Array(items))]));
    ruby.stdin.take().unwrap().write_all(&request.to_json(Layout::Compact)).unwrap();
    let output = ruby.wait_with_output().unwrap();
    let answers = Data::from_json(&output.stdout).unwrap().get(answer).unwrap().as_array().unwrap().to_vec();
    assert_eq!(answers.len(), count);
    answers
}

/// Where our plan of the view's catalog departs from the agent's.
pub fn departures(view: &Data) -> Vec<String> {
    if let Some(error) = view.get("error").and_then(Data::as_str) {
        return vec![format!("the agent rejects the catalog: {error}")];
    }
    let catalog = Catalog::from_data(view.get("catalog").unwrap().clone()).unwrap();
    let plan = Plan::new(&catalog, None);
    let theirs = |key| view.get(key).unwrap().strings().map(|text| text.replace("Class[Main]", "Class[main]"));
    let mut departures = Vec::new();

    let name = |vertex: Vertex| match (plan.role(vertex.resource()), plan.resource(vertex.resource())) {
        (Role::Container, container) if vertex.is_end() => format!("completed_{container}"),
        (Role::Container, container) => format!("admissible_{container}"),
        (_, resource) => resource.to_string(),
    };
    let links = plan.graph().links().iter();
    let links: BTreeSet<_> = links
        .map(|link| format!("{} {} {}", name(link.from), ["->", "~>"][usize::from(link.refreshes)], name(link.to)))
        .collect();
    let their_links: BTreeSet<_> = theirs("links").collect();
    departures.extend(their_links.difference(&links).map(|link| format!("missing {link}")));
    departures.extend(links.difference(&their_links).map(|link| format!("extra {link}")));

    let (cycles, others): (Vec<_>, Vec<_>) =
        plan.failures().iter().partition(|failure| matches!(failure.kind, FailureKind::Cycle(_)));
    departures.extend(others.iter().map(|failure| format!("{}: {}", plan.resource(failure.resource), failure.message)));
    if view.get("cycles") != Some(&Data::Int(cycles.len() as i64)) {
        departures.push(format!("{} cycles", cycles.len()));
    }
    if cycles.is_empty() {
        let order: Vec<_> = plan.order().map(|id| plan.resource(id).to_string()).collect();
        let managed: BTreeSet<_> = order.iter().collect();
        let their_order: Vec<_> = theirs("order").filter(|name| managed.contains(name)).collect();
        let first = (0..order.len()).find(|index| order.get(*index) != their_order.get(*index));
        departures
            .extend(first.map(|index| format!("order: {} instead of {:?}", order[index], their_order.get(index))));
    }

    let refreshable: BTreeSet<_> = theirs("refreshable").collect();
    for (id, resource) in plan.managed() {
        let is_decided = plan.reaction(id) != Reaction::Unknown && !plan.is_noop(id);
        if is_decided && refreshable.contains(&resource.to_string()) == (plan.reaction(id) == Reaction::Ignore) {
            departures.push(format!("reaction of {resource}"));
        }
        let content = view.get("contents").unwrap().get(&resource.to_string());
        if content.is_some_and(|content| *content != plan.assembly(id).unwrap().content) {
            departures.push(format!("content of {resource}"));
        }
    }
    departures
}

#[test]
fn links_order_cycles_and_concat_are_the_agents() {
    let manifests = [
        include_str!("manifests/automatic.pp"),
        include_str!("manifests/containers.pp"),
        include_str!("manifests/concat.pp"),
        include_str!("manifests/cycles.pp"),
    ];
    let views = ask("manifests", manifests.map(Data::from).into(), "views");
    assert_eq!(
        views.iter().map(|view| view.get("cycles").unwrap().as_int().unwrap()).collect::<Vec<_>>(),
        [0, 0, 0, 3]
    );
    assert_eq!(views.iter().flat_map(departures).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn builtin_schemas_are_puppets() {
    let schemas = TypeSchema::builtins();
    for (ours, theirs) in
        schemas.iter().zip(ask("types", schemas.iter().map(|ours| ours.name.clone().into()).collect(), "schemas"))
    {
        let mut attributes = ours.attributes.clone();
        attributes.sort();
        let names = |key| theirs.get(key).unwrap().strings().collect::<Vec<_>>();
        assert_eq!(attributes, names("attributes"));
        assert_eq!(ours.namevars, names("namevars"));
        let providers: Vec<_> = TypeSchema::builtin_providers(&ours.name).filter(|name| *name != "xbps").collect();
        assert_eq!(providers, names("providers"));
        let flags =
            ["isomorphic", "has_providers", "refreshable"].map(|key| theirs.get(key) == Some(&Data::Bool(true)));
        assert_eq!([ours.isomorphic, ours.has_providers, ours.refreshable.unwrap()], flags, "{}", ours.name);
    }
}

/// Every attribute of each type, with each of a range of values. Puppet must reject whatever we do, and we all that
/// it rejects of the attributes that we judge at all.
#[test]
fn validation_is_the_agents() {
    let values =
        br#"[true, false, "true", "yes", "", 0, 644, "0644", "0684", "10", "-1", "2d", "u+x,g=r", "absent", "word",
        "/a/b", "A=b", "a,b", "2030-01-31", "2:00 - 4:30", "22-24", "md5", "puppet:///modules/a/b", "ftp://host/a", ["/a", "/b"], {"a": "b"}]"#;
    let values = Data::from_json(values).unwrap();
    let bases = crate::catalog(
        r#"File[/f]
        File[/f] {"content": "x"}
        Exec[/bin/true]
        Service[s]
        Package[p] {"provider": "apt"}
        User[u]
        Group[g]
        Notify[n]
        Schedule[s]
        Tidy[/t]"#,
    );
    let mut cases = Vec::new();
    for (base_index, base) in bases.resources.iter().enumerate() {
        let own = TypeSchema::builtin(&base.type_name).unwrap().attributes.iter().map(|name| name.as_str());
        for attribute in own.chain(["noop", "loglevel"]).filter(|name| {
            *name != "provider"
                && (base.get("content").is_none() || ["ensure", "source", "target", "checksum"].contains(name))
        }) {
            for value in values.as_array().unwrap() {
                let mut resource = base.clone();
                resource.parameters.insert(attribute, value.clone());
                cases.push(((base_index, attribute), value, resource));
            }
        }
    }
    let accepted = ask("resources", cases.iter().map(|(.., resource)| as_data(resource)).collect(), "accepted");
    let rejected: Vec<bool> =
        cases.iter().map(|(.., resource)| !Plan::new(&alone(resource), None).failures().is_empty()).collect();
    let judged: BTreeSet<_> =
        cases.iter().zip(&rejected).filter(|(_, rejected)| **rejected).map(|((key, ..), _)| key).collect();
    let mut departures = Vec::new();
    for (((key, value, resource), rejected), accepted) in cases.iter().zip(rejected).zip(accepted) {
        if Data::Bool(rejected) == accepted && judged.contains(key) {
            let verdict = if rejected { "wrongly rejected" } else { "wrongly accepted" };
            departures.push(format!(
                "{verdict}: {resource} {} => {}",
                key.1,
                String::from_utf8_lossy(&value.to_json(Layout::Compact))
            ));
        }
    }
    assert!(departures.is_empty(), "{}", departures.join("\n"));
}

/// Each built-in provider, with each value that needs a feature.
#[test]
fn provider_features_are_the_agents() {
    let attributes = [
        ("Package", "ensure", "present installed absent purged disabled latest 1.0"),
        ("Package", "allow_virtual", "yes x"),
        ("Service", "enable", "true false manual mask delayed"),
        ("User", "ensure", "present role"),
    ];
    let mut lines = String::new();
    for (type_name, attribute, values) in attributes {
        for provider in TypeSchema::builtin_providers(type_name).filter(|name| *name != "xbps") {
            // Puppet 7 and 8 disagree on that pair.
            for value in values.split(' ').filter(|value| (provider, *value) != ("pacman", "purged")) {
                lines += &format!("{type_name}[a] {{\"provider\": \"{provider}\", \"{attribute}\": \"{value}\"}}\n");
            }
        }
    }
    let resources = crate::catalog(&lines).resources;
    let accepted = ask("resources", resources.iter().map(as_data).collect(), "accepted");
    let departs = |((_, resource), accepted): &((&str, &Resource), Data)| {
        Data::Bool(Plan::new(&alone(resource), None).failures().is_empty()) != *accepted
    };
    let departures: Vec<_> =
        lines.lines().zip(&resources).zip(accepted).filter(departs).map(|((line, _), _)| line).collect();
    assert_eq!(departures, [""; 0]);
}

fn alone(resource: &Resource) -> Catalog {
    Catalog { resources: vec![resource.clone()], ..Catalog::default() }
}

fn as_data(resource: &Resource) -> Data {
    let catalog = Data::from_json(&alone(resource).to_json(Layout::Compact)).unwrap();
    catalog.get("resources").unwrap().as_array().unwrap()[0].clone()
}
