//! What one call leaves in a worker for later ones: constants, libraries, patches and state.

use crate::host::{Run, Side, file, legacy, list, modern};
use crate::replay::asked;
use bunraku_ruby::Api;
use bunraku_value::Value;
use bunraku_world::Question;

#[test]
fn code_may_count_on_a_library_that_other_code_required() {
    let run = Run::default();
    for (word, argument) in [("a", 1), ("a", 2), ("b", 2)] {
        let side = run.side(&[
            modern("requires", "require 'words'\ndef requires; end"),
            modern("borrows", "def borrows(_); Words.first; end"),
            file("modules/m/lib/words.rb", &format!("module Words; def self.first; '{word}'; end; end")),
        ]);
        let mut node = side.node();
        node.call("m::requires", []).unwrap();
        assert_eq!(node.call("m::borrows", [argument.into()]).unwrap(), word.into());
    }
}

#[test]
fn every_node_reads_the_file_whose_constant_it_uses() {
    let (helper, path) =
        ("module Outer\n module Words\n def self.first; 'a'; end\n end\nend", "modules/m/lib/words.rb");
    let circular = "require 'words'\nmodule Client; def self.first; Outer::Words.first; end; end";
    for (body, words) in [
        ("def f(_); require 'words' unless defined?(Outer::Words); Outer::Words.first; end", helper.to_owned()),
        ("def f(use); use ? Outer::Words.first : 'a'; end", helper.to_owned()),
        ("def f(use); use ? WORD : 'a'; end", "WORD = 'a'.freeze".to_owned()),
        ("require 'client'\ndef f(_); Client.first; end", format!("require 'client'\n{helper}")),
        (
            "module ::Outer; autoload :Words, File.expand_path('../../../words', __dir__); end
             def f(_); Outer::Words.first; end",
            helper.to_owned(),
        ),
        (
            "Kernel.autoload :Word, Pathname.new('words')\ndef f(_); Word.first; end",
            "module Word; def self.first; 'a'; end; end".to_owned(),
        ),
    ] {
        let requires = modern("requires", "require 'words'\ndef requires; end");
        let side =
            Side::new(&[modern("f", body), requires, file(path, &words), file("modules/m/lib/client.rb", circular)]);
        let mut first = side.node();
        if body.contains("Client") {
            first.call("m::requires", []).unwrap();
        }
        assert_eq!(first.call("m::f", [false.into()]).unwrap(), "a".into(), "{body}");
        first.call("m::requires", []).unwrap();
        drop(first);
        for _ in 0..2 {
            let mut node = side.node();
            assert_eq!(node.call("m::f", [true.into()]).unwrap(), "a".into(), "{body}");
            assert!(asked(&node.finish(), path, Question::Content), "{body}");
        }
    }
}

#[test]
fn what_a_replayed_call_loaded_is_there_for_a_live_one() {
    let (path, text) = legacy("lends", "type: :rvalue", "1");
    let files = [
        modern("requires", "require 'getoptlong'\nrequire 'base'\ndef requires; end"),
        file("modules/m/lib/base.rb", "class Base; end\nrequire 'derived'"),
        file("modules/m/lib/derived.rb", "class Derived < Base; end"),
        (path, format!("::DOMAIN = 'org'.freeze\n{text}")),
    ];
    let run = Run::default();
    for number in 0..2 {
        let side = run.side(&files);
        let mut node = side.node();
        node.inline("<% require 'observer' %>").unwrap();
        node.call("m::requires", []).unwrap();
        node.call("lends", []).unwrap();
        assert_eq!(side.pool.requests() > 0, number == 0);
        let text = node.inline(&format!("{number}<%= [Observable, GetoptLong, Derived, DOMAIN].join(' ') %>"));
        assert_eq!(text.unwrap(), format!("{number}Observable GetoptLong Derived org"));
    }
}

#[test]
fn a_replayed_load_is_made_up_in_the_way_that_it_was_made() {
    let vendored = "$LOAD_PATH.unshift(File.expand_path('../../../../vendor', __dir__)); require 'toy'";
    for loading in ["require_relative 'helper'", "load File.join(__dir__, 'helper.conf')", vendored] {
        let helper = "module Helper; end";
        let files = [
            modern("f", &format!("{loading}\ndef f; end")),
            file("modules/m/lib/puppet/functions/m/helper.rb", helper),
            file("modules/m/lib/puppet/functions/m/helper.conf", helper),
            file("modules/m/vendor/toy.rb", "require 'toy/version'"),
            file("modules/m/vendor/toy/version.rb", helper),
        ];
        let run = Run::default();
        for number in 0..2 {
            let side = run.side(&files);
            let mut node = side.node();
            node.call("m::f", []).unwrap();
            assert_eq!(node.inline(&format!("{number}<%= Helper %>")).unwrap(), format!("{number}Helper"), "{loading}");
        }
    }
}

#[test]
fn a_legacy_function_outlasts_the_loading_of_another_of_its_name() {
    let twin = |module: &str| {
        let (path, text) = legacy("twin", "type: :rvalue", &format!("'{module}'"));
        (path.replace("/m/", &format!("/{module}/")), text)
    };
    let side = Side::new(&[twin("m"), twin("other")]);
    for (number, module) in (0..).zip(["m", "other", "m"]) {
        let mut node = side.node();
        let (session, path) = (node.session.clone(), node.path(&twin(module).0));
        let function = session.load_function(&mut node, "twin", &path, Api::Legacy).unwrap();
        assert_eq!(session.call(&mut node, &function, vec![Value::Int(number)]).unwrap(), module.into());
    }
}

#[test]
fn a_computed_conversion_needs_no_earlier_mention() {
    for (format, text) in [("json", "[1]"), ("yaml", "---\n- 1\n")] {
        let side = Side::new(&[]);
        assert_eq!(side.node().with("f", format).inline("<%= [1].send(\"to_#{@f}\") %>").unwrap(), text);
    }
}

#[test]
fn a_node_that_meets_another_s_patch_reads_its_file() {
    let patch = modern("patch", "def patch; Integer.class_eval { define_method(:pred) { 0 } }; nil; end");
    let side = Side::new(std::slice::from_ref(&patch));
    side.node().call("m::patch", []).unwrap();
    let mut node = side.node();
    assert_eq!(node.inline("<%= 5.pred %>").unwrap(), "0");
    assert!(asked(&node.finish(), &patch.0, Question::Content));
}

#[test]
fn a_function_s_instance_variables_last_for_one_node() {
    let side = Side::new(&[
        modern("modern", "def modern; @x ||= closure_scope['x']; @x += 1; end"),
        legacy("legacy", "type: :rvalue", "@x ||= lookupvar('x'); @x += 1"),
    ]);
    for (name, x) in [("m::modern", 10), ("m::modern", 20), ("legacy", 10), ("legacy", 20)] {
        let mut node = side.node().with("x", x);
        assert_eq!([(); 2].map(|()| node.call(name, []).unwrap()), [x + 1, x + 2].map(Value::Int), "{name}");
        assert_eq!(node.finish().volatile, None, "{name}");
    }
}

#[test]
fn state_that_ends_with_its_node_leaves_others_skippable() {
    let body = "def initialize(closure_scope, loader); super; end
                def f(names); @found = names.map { |name| closure_scope[name] }; end";
    let side = Side::new(&[modern("f", body)]);
    for names in [&["a", "b"][..], &["a"]] {
        let mut node = side.node().with("a", 1).with("b", 1);
        assert_eq!(node.call("m::f", [list(names.iter().copied())]).unwrap(), list(vec![1; names.len()]));
        assert_eq!(node.finish().volatile, None);
    }
}

#[test]
fn legacy_functions_share_their_scope_s_instance_variables() {
    let side = Side::new(&[legacy("set", "type: :rvalue", "@kept = args[0]"), legacy("get", "type: :rvalue", "@kept")]);
    for value in [1, 2] {
        let mut node = side.node();
        node.call("set", [value.into()]).unwrap();
        assert_eq!(node.call("get", []).unwrap(), value.into());
    }
}

#[test]
fn a_node_that_may_get_another_s_answer_is_volatile() {
    let side = Side::new(&[modern("f", "def f; $kept ||= closure_scope['x']; end")]);
    for is_first in [true, false] {
        let mut node = side.node().with("x", 1);
        (0..2).for_each(|_| assert_eq!(node.call("m::f", []).unwrap(), 1.into()));
        assert_eq!(node.finish().volatile.is_none(), is_first);
    }
}

#[test]
fn a_backend_with_state_is_never_left_half_prepared() {
    let body = "def b(key, _, context)
                  unless @data
                    @data = {}
                    %w[a b].each { |name| @data[name] = context.interpolate('%{site}') }
                  end
                  @data.fetch(key) { context.not_found }
                end";
    let side = Side::new(&[modern("b", body)]);
    let mut node = side.node().with("site", "east");
    node.likely_keys = ["a", "b"].map(Into::into).into();
    assert_eq!(["a", "b"].map(|key| node.look_up("m::b", key).unwrap()), [Some("east".into()), Some("east".into())]);
}
