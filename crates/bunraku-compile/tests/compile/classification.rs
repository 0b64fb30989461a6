use crate::{compile_node, json, resource};
use bunraku_compile::Node;
use bunraku_value::{Map, Value};

fn map<const N: usize>(entries: [(&str, Value); N]) -> Map {
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

#[test]
fn a_classifier_adds_classes_and_its_parameters_beat_facts() {
    let site = "class ntp($server = 'none') {}\nclass motd { notify { $tier: message => $facts['tier'] } }";
    let node = Node {
        name: "web1".into(),
        facts: map([("tier", "from-facts".into())]).into(),
        parameters: map([("tier", "from-classifier".into())]),
        classes: map([("motd", Value::Undef), ("ntp", map([("server", "time1".into())]).into())]),
        ..Node::default()
    };
    let catalog = compile_node(&[("manifests/site.pp", site)], node).catalog.unwrap();
    assert_eq!(resource(&catalog, "Class[Ntp]").get("server"), Some(&json(r#""time1""#)));
    assert_eq!(resource(&catalog, "Notify[from-classifier]").text("message"), Some("from-facts"));
}
