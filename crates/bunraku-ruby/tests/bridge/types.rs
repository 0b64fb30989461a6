use crate::host::{Node, Run, Side, file, hash, modern};
use crate::replay::asked;
use bunraku_catalog::{TitleRule, TypeSchema};
use bunraku_value::{Result, Value};
use bunraku_world::Question;

fn load(side: &Side, name: &str) -> Result<TypeSchema> {
    load_for(&mut side.node(), name)
}

fn load_for(node: &mut Node, name: &str) -> Result<TypeSchema> {
    let path = node.path(&format!("modules/m/lib/puppet/type/{name}.rb"));
    node.session.clone().load_type(node, name, &path)
}

const LISTENER: &str = r"
    require 'puppet/parameter/boolean'
    Puppet::Type.newtype(:listener) do
      @isomorphic = false
      ensurable
      newparam(:host) { isnamevar; validate { raise 'only on the agent' } }
      newparam(:port, namevar: true)
      newparam(:open, parent: Puppet::Parameter::Boolean)
      newproperty(:size) { newvalues(1) if Facter.value(:os) }
      autorequire(:package) { raise 'only on the agent' }
      def refresh; end
      def self.title_patterns; [[/\A(\w+):(\d+)\z/, [[:host], [:port, ->(port) { port.to_i }]]]]; end
    end";

#[test]
fn a_classic_type_tells_its_attributes_and_parses_titles() {
    let provider = file("modules/other/lib/puppet/provider/listener/p.rb", "Puppet::Type.type(:listener).provide(:p)");
    let side = Side::new(&[file("modules/m/lib/puppet/type/listener.rb", LISTENER), provider]);
    let schema = load(&side, "listener").unwrap();
    assert_eq!(schema.attributes, ["ensure", "size", "host", "port", "open", "provider"]);
    assert_eq!(schema.namevars, ["host", "port"]);
    assert_eq!(schema.automatic_relationships, ["package"]);
    assert_eq!((schema.isomorphic, schema.has_providers, schema.refreshable), (false, true, Some(true)));
    let TitleRule::Patterns(patterns) = &schema.title else { panic!("{schema:?}") };
    assert_eq!(patterns[0].captures.iter().map(|capture| capture.has_proc).collect::<Vec<_>>(), [false, true]);

    let mut node = side.node();
    let (session, path) = (node.session.clone(), node.path("modules/m/lib/puppet/type/listener.rb"));
    let mut parse = |title| session.parse_title(&mut node, "listener", &path, title).unwrap().map(Value::Hash);
    assert_eq!(parse("web:80"), Some(hash([("host", "web".into()), ("port", 80.into())])));
    assert_eq!(parse("web"), None);
}

#[test]
fn a_resource_api_type_tells_its_attributes() {
    let text = "require 'puppet/resource_api'
        Puppet::ResourceApi.register_type(name: 'gadget', autorequire: { file: '$id' },
          attributes: { id: { type: 'String', behaviour: :namevar }, level: { type: 'Integer' } })";
    let schema = load(&Side::new(&[file("modules/m/lib/puppet/type/gadget.rb", text)]), "gadget").unwrap();
    assert_eq!((schema.attributes, schema.namevars), (vec!["level".into(), "id".into()], vec!["id".into()]));
    assert_eq!((schema.title, schema.automatic_relationships), (TitleRule::Whole, vec!["file".into()]));
}

#[test]
fn a_type_depends_on_the_type_whose_class_it_uses() {
    let run = Run::default();
    for (class, comment) in [("Flag", "a"), ("Flag", "b"), ("Renamed", "b")] {
        let one = format!("class {class} < Puppet::Property; end\nPuppet::Type.newtype(:one) {{ newparam(:name) }}");
        let two =
            format!("Puppet::Type.newtype(:two) {{ newparam(:name); newproperty(:on, parent: Flag) }} # {comment}");
        let side =
            run.side(&[file("modules/m/lib/puppet/type/one.rb", &one), file("modules/m/lib/puppet/type/two.rb", &two)]);
        let mut node = side.node();
        let [one, two] = ["one", "two"].map(|name| load_for(&mut node, name).is_ok());
        assert_eq!([one, two], [true, class == "Flag"], "{class} {comment}");
    }
}

#[test]
fn a_change_to_ruby_s_classes_in_a_type_s_file_reaches_functions() {
    let run = Run::default();
    for word in ["a", "b"] {
        let text = format!(
            "class String\n def word; '{word}'; end\nend\nPuppet::Type.newtype(:one) do\n newparam(:name)\nend"
        );
        let side = run.side(&[file("modules/m/lib/puppet/type/one.rb", &text), modern("f", "def f; ''.word; end")]);
        let mut node = side.node();
        load_for(&mut node, "one").unwrap();
        assert_eq!(node.call("m::f", []).unwrap(), word.into());
    }
}

#[test]
fn a_broken_type_fails_as_in_puppet() {
    let side = Side::new(&[file("modules/m/lib/puppet/type/broken.rb", "raise 'no'")]);
    assert_eq!(load(&side, "broken").unwrap_err().message, "Could not autoload puppet/type/broken: no");
}

fn type_file(name: &str, before: &str, body: &str) -> (String, String) {
    let text = format!("{before}\nPuppet::Type.newtype(:{name}) do\n  newparam(:name)\n  {body}\nend\n");
    file(&format!("modules/m/lib/puppet/type/{name}.rb"), &text)
}

#[test]
fn a_type_s_attributes_follow_an_edit_to_a_type_that_was_loaded_before() {
    for (before, first, second) in [
        ("", "newparam(:WORD)", "newparam(Puppet::Type::First.parameters.last)"),
        ("", "$attribute = :WORD", "newparam($attribute)"),
        ("", "class ::Symbol\n    def other; :WORD; end\n  end", "newparam(:name.other)"),
        ("Puppet::Type.type(:second).newparam(:WORD)", "", ""),
        ("Puppet::Type.type(:second).class_eval { newproperty(:WORD) }", "", ""),
    ] {
        let run = Run::default();
        for word in ["color", "colour"] {
            let [before, first] = [before, first].map(|code| code.replace("WORD", word));
            let side = run.side(&[type_file("first", &before, &first), type_file("second", "", second)]);
            let mut node = side.node();
            load_for(&mut node, "first").unwrap();
            let attributes = load_for(&mut node, "second").unwrap().attributes;
            assert!(attributes.contains(&word.into()), "{before}{first}: {attributes:?}");
        }
    }
}

#[test]
fn every_node_reads_what_a_type_s_method_has_kept() {
    let body = "def self.port; @port ||= File.read(File.expand_path('../../../port', __dir__)); end";
    let function = modern("port", "def port(node); node + Puppet::Type.type(:keeper).port; end");
    let side = Side::new(&[type_file("keeper", "", body), function, file("modules/m/port", "80")]);
    for name in ["a", "b"] {
        let mut node = side.node();
        assert_eq!(node.call("m::port", [name.into()]).unwrap(), format!("{name}80").into());
        assert!(asked(&node.finish(), "modules/m/port", Question::Content), "{name}");
    }
}
