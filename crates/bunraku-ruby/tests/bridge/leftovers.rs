//! What one call leaves in a worker for later ones: constants, libraries, patches and state.

use crate::host::{Run, Side, file, legacy, list, modern};
use crate::replay::asked;
use bunraku_ruby::Api;
use bunraku_value::{ErrorKind, Value};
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
fn a_require_follows_the_folders_that_other_code_added() {
    for folders in [["m/vendor/one", "m/vendor/two"], ["a/lib", "m/lib"]] {
        let run = Run::default();
        for added in folders {
            let library = |folder| file(&format!("modules/{folder}/words.rb"), &format!("WORD = '{folder}'.freeze"));
            let adding = format!("$LOAD_PATH.unshift(File.expand_path('../../../../../{added}', __dir__))");
            let (path, function) = modern("adds", "def adds; end");
            let uses = modern("uses", "require 'words'\ndef uses; WORD; end");
            let side =
                run.side(&[(path, format!("{adding}\n{function}")), uses, library(folders[0]), library(folders[1])]);
            let mut node = side.node();
            node.call("m::adds", []).unwrap();
            assert_eq!(node.call("m::uses", []).unwrap(), added.into());
        }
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
            "autoload :Word, 'words'\ndef f(_); self.class::Word.first; end",
            "module Word; def self.first; 'a'; end; end".to_owned(),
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
fn a_type_in_a_signature_is_no_constant() {
    let path = "modules/m/lib/words.rb";
    for (value, is_borrowed) in [("1", false), ("Object.const_get('Words::Scalar').name.size", true)] {
        let body = format!("dispatch :f do\n param 'Scalar', :n\n end\ndef f(n); n + {value}; end");
        let requires = modern("requires", "require 'words'\ndef requires; end");
        let side = Side::new(&[modern("f", &body), requires, file(path, "module Words\n module Scalar; end\nend")]);
        side.node().call("m::requires", []).unwrap();
        let mut node = side.node();
        node.call("m::f", [1.into()]).unwrap();
        assert_eq!(asked(&node.finish(), path, Question::Content), is_borrowed);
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
    let loadings = ["require_relative 'helper'", "load File.join(__dir__, 'helper.conf')", vendored];
    let bodies = loadings.map(|loading| [format!("{loading}\ndef f; end"), format!("def f; {loading}; end")]);
    for body in bodies.as_flattened() {
        let helper = "module Helper; end";
        let files = [
            modern("f", body),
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
            assert_eq!(node.inline(&format!("{number}<%= Helper %>")).unwrap(), format!("{number}Helper"), "{body}");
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
fn every_node_reads_the_file_that_lasting_state_was_filled_from() {
    let read = "File.read(File.expand_path('../../../../files/data', __dir__))";
    let function = |before: &str, body: String| {
        let (path, text) = modern("f", &body);
        ("m::f", (path, format!("{before}\n{text}")))
    };
    let store =
        format!("class ::Store\n def initialize\n  @kept = []\n end\n def data\n  @kept[0] ||= {read}\n end\nend");
    let (path, text) = legacy("f", "type: :rvalue", &format!("kept[0] ||= {read}"));
    for (name, code) in [
        function(
            &format!("module Puppet::Util::Kept; module_function; def data; @data ||= {read}; end; end"),
            "def f; Puppet::Util::Kept.data; end".into(),
        ),
        function("", format!("singleton_class.attr_accessor :data\ndef f; self.class.data ||= {read}; end")),
        function("", format!("extend(Module.new {{ def data; @data ||= {read}; end }})\ndef f; self.class.data; end")),
        function(&format!("{store}\nSTORE = ::Store.new"), "def f; STORE.data; end".into()),
        function(&format!("{store}\nSTORE = Store.new.freeze"), "def f; STORE.data; end".into()),
        function("module ::Kept; DATA = []; end", format!("def f; Kept::DATA[0] ||= {read}; end")),
        function(
            &format!("class ::Kept\n def initialize; end\n def self.data\n  @data ||= {read}\n end\nend"),
            "def f; Kept.data; end".into(),
        ),
        function("", format!("def f; $stdlib_data ||= {read}; end")),
        ("f", (path, format!("kept = []\n{text}"))),
    ] {
        let side = Side::new(&[code.clone(), file("modules/m/files/data", "a")]);
        for _ in 0..2 {
            let mut node = side.node();
            assert_eq!(node.call(name, []).unwrap(), "a".into(), "{}", code.1);
            assert!(asked(&node.finish(), "modules/m/files/data", Question::Content), "{}", code.1);
        }
    }
}

#[test]
fn a_variable_that_files_share_passes_its_reads_to_each() {
    for variable in ["$kept", "Thread.current[:kept]"] {
        let body = |name| format!("def {name}; {variable} ||= File.read(File.join(__dir__, 'data')); end");
        let path = "modules/m/lib/puppet/functions/m/data";
        let side = Side::new(&[modern("f", &body("f")), modern("g", &body("g")), file(path, "a")]);
        for name in ["m::f", "m::g"] {
            let mut node = side.node();
            assert_eq!(node.call(name, []).unwrap(), "a".into());
            assert!(asked(&node.finish(), path, Question::Content), "{variable} in {name}");
        }
    }
}

#[test]
fn a_node_is_volatile_if_one_of_its_answers_may_be_another_s() {
    let side =
        Side::new(&[modern("f", "def f(names); names.map { |it| ($kept ||= {})[it] ||= closure_scope[it] }; end")]);
    for (names, is_volatile) in [(&["a"][..], false), (&["a", "b"], true)] {
        let mut node = side.node().with("a", 1).with("b", 1);
        node.call("m::f", [list(names.iter().copied())]).unwrap();
        assert_eq!(node.finish().volatile.is_some(), is_volatile);
    }
}

#[test]
fn a_node_is_volatile_if_its_code_asked_for_more_than_a_setting_while_it_loaded() {
    for (asking, is_volatile) in [("Puppet::Module.find('m').path", true), ("Puppet[:confdir]", false)] {
        let side = Side::new(&[modern("f", &format!("HOME = {asking}.dup.freeze\ndef f; 1; end"))]);
        for _ in 0..2 {
            let mut node = side.node().with("settings::confdir", "/etc/puppet");
            node.call("m::f", []).unwrap();
            assert_eq!(node.finish().volatile.is_some(), is_volatile, "{asking}");
        }
    }
}

#[test]
fn a_replayed_load_still_adds_to_the_load_path() {
    let files = [
        modern("adds", "$LOAD_PATH.unshift(File.join(__dir__, 'vendor'))\ndef adds; end"),
        modern("f", "def f(_); require 'toy'; end"),
        file("modules/m/lib/puppet/functions/m/vendor/toy.rb", ""),
    ];
    let run = Run::default();
    for argument in 0..2 {
        let side = run.side(&files);
        let mut node = side.node();
        node.call("m::adds", []).unwrap();
        assert_eq!(node.call("m::f", [argument.into()]).unwrap(), true.into());
    }
}

#[test]
fn a_legacy_function_keeps_count_in_a_variable_of_its_file() {
    let (path, text) = legacy("f", "type: :rvalue", "count += 1");
    let side = Side::new(&[(path, format!("count = 0\n{text}"))]);
    let mut node = side.node();
    assert_eq!([(); 3].map(|()| node.call("f", []).unwrap()), [1.into(), 2.into(), 3.into()]);
}

#[test]
fn an_autoload_whose_module_is_not_known_is_unsupported() {
    let side = Side::new(&[modern("f", "module ::Outer; Kernel.autoload :Word, 'words'; end\ndef f; end")]);
    assert_eq!(side.node().call("m::f", []).unwrap_err().kind, ErrorKind::Unsupported);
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
