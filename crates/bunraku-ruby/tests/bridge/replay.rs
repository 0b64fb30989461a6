use crate::host::{Kept, Run, Side, file, legacy, list, modern};
use bunraku_ruby::Settings;
use bunraku_value::Value;
use bunraku_world::{Question, Record};
use std::sync::Arc;

pub fn asked(record: &Record, path: &str, question: Question) -> bool {
    record.reads.iter().any(|read| read.path == path && read.question == question)
}

#[test]
fn effects_happen_once_whether_a_replay_holds_or_breaks_off() {
    let body = "def f; Puppet.warning('w'); call_function('include', 'a'); closure_scope['x'] * 2; end";
    let side = Side::new(&[modern("f", body)]);
    for (x, requests) in [(1, 2), (1, 2), (2, 3), (1, 3), (2, 3)] {
        let mut node = side.node().with("x", x);
        assert_eq!(node.call("m::f", []).unwrap(), (x * 2).into());
        assert_eq!(node.events, ["warning: w", "include a"]);
        assert_eq!(side.pool.requests(), requests);
    }
}

#[test]
fn a_replay_tells_again_that_identity_mattered() {
    let side = Side::new(&[modern("f", "def f(value); value.to_yaml; end")]);
    let one = list([1]);
    let twice = list([one.clone(), one]);
    for _ in 0..4 {
        let mut node = side.node();
        assert_eq!(node.call("m::f", [twice.clone()]).unwrap(), "---\n- &1\n  - 1\n- *1\n".into());
        assert_eq!(node.events, ["identity"]);
    }
    assert_eq!(side.pool.requests(), 2);
}

#[test]
fn replay_can_be_turned_off() {
    let side = Run { settings: Settings { replay: false, ..Settings::default() }, ..Run::default() }.side(&[]);
    (0..2).for_each(|_| assert_eq!(side.node().inline("a").unwrap(), "a"));
    assert_eq!(side.pool.requests(), 2);
}

#[test]
fn another_side_replays_only_what_its_files_leave_unchanged() {
    let body = "require 'helper'
        def f; File.read(File.join(Puppet::Module.find('m').path, 'data')) + Helper.word + Dir[\"#{__dir__}/*.x\"].size.to_s; end";
    let helper = |module: &str, word: &str| {
        file(&format!("modules/{module}/lib/helper.rb"), &format!("module Helper; def self.word; '{word}'; end; end"))
    };
    let base = [modern("f", body), file("modules/m/data", "a"), helper("m", "b")];
    let run = Run::default();
    for (edit, expected, needs_ruby) in [
        (None, "ab0", true),
        (Some(file("modules/m/unread", "")), "ab0", false),
        (Some(file("modules/m/data", "A")), "Ab0", true),
        (Some(helper("m", "B")), "aB0", true),
        (Some(helper("earlier", "C")), "aC0", true),
        (Some(file("modules/m/lib/puppet/functions/m/new.x", "")), "ab1", true),
        (Some(modern("f", "def f; 'other'; end")), "other", true),
    ] {
        let side = run.side(&Vec::from_iter(base.iter().cloned().chain(edit)));
        assert_eq!(side.node().call("m::f", []).unwrap(), expected.into());
        assert_eq!(side.pool.requests() > 0, needs_ruby, "{expected}");
    }
}

#[test]
fn a_result_that_holds_the_root_is_not_for_another_side() {
    let run = Run::default();
    for _ in 0..2 {
        let side = run.side(&[file("t.erb", "<%= file %>")]);
        assert_eq!(side.node().template("t.erb").unwrap(), side.node().path("t.erb"));
    }
}

#[test]
fn every_node_records_what_ruby_read_for_an_earlier_one() {
    let body = "require_relative '../../../helper'
        def f(_); ENV['BUNRAKU_UNSET']; File.exist?(\"#{__dir__}/no\"); @kept ||= File.read(\"#{__dir__}/data\"); end";
    let folder = "modules/m/lib/puppet/functions/m";
    let side =
        Side::new(&[modern("f", body), file("modules/m/lib/helper.rb", ""), file(&format!("{folder}/data"), "")]);
    for argument in [1, 1, 2] {
        let mut node = side.node();
        node.call("m::f", [argument.into()]).unwrap();
        let record = node.finish();
        assert!(asked(&record, "modules/m/lib/helper.rb", Question::Content));
        assert!(asked(&record, &format!("{folder}/data"), Question::Content));
        assert!(asked(&record, &format!("{folder}/no"), Question::Kind));
        assert!(asked(&record, "BUNRAKU_UNSET", Question::Environment));
    }
}

#[test]
fn volatile_calls_are_reported_and_run_each_time() {
    let side = Side::new(&[]);
    let volatile = [
        "Time.now",
        "Time.new",
        "Date.today",
        "rand",
        "Random.rand",
        "Random.new",
        "[1, 2].shuffle",
        "[1].sample",
        "[1, 2].shuffle(random: Random)",
        "srand(srand(1)); rand",
        "SecureRandom.hex",
        "`true`",
        "system('true')",
        "IO.popen('true', &:read)",
        "ENV.to_h",
        "Socket.gethostname",
        "File.mtime('/')",
        "File.realpath('/')",
        "File.realdirpath('/')",
        "Pathname.new('/').realpath",
        "FileTest.setuid?('/')",
        "test('d', '/')",
        "(Zlib::GzipReader.open('/none') rescue nil)",
        "OpenSSL::X509::Store.new",
        "File.exist?('relative')",
        "File.open('/dev/null', 'w').close",
        "'a'.hash",
    ];
    let steady = [
        "Time.utc(2020)",
        "Time.new(2020)",
        "Random.new(1).rand",
        "srand(1); rand; srand",
        "[1].shuffle(random: Random.new(1))",
    ];
    for code in volatile.into_iter().chain(steady) {
        let before = side.pool.requests();
        for _ in 0..2 {
            let mut node = side.node();
            node.inline(&format!("<% {code} %>")).unwrap();
            assert_eq!(node.finish().volatile.is_some(), volatile.contains(&code), "{code}");
        }
        assert_eq!(side.pool.requests() - before, if volatile.contains(&code) { 2 } else { 1 }, "{code}");
    }
}

#[test]
fn a_seed_that_outlives_its_call_is_sown_for_each_node() {
    let side = Side::new(&[]);
    for _ in 0..2 {
        let mut node = side.node();
        node.inline("<% srand(42) %>").unwrap();
        assert_eq!(node.inline("<%= rand(100_000) %>").unwrap(), "15795");
    }
}

#[test]
fn a_call_that_leaves_rand_seeded_is_not_volatile() {
    let side = Side::new(&[]);
    let mut node = side.node();
    node.inline("<% srand(1); rand %>").unwrap();
    assert_eq!(node.finish().volatile, None);
}

#[test]
fn a_glob_for_folders_lists_each_at_any_depth() {
    let side = Side::new(&[file("t.erb", "<%= Dir.glob(File.dirname(file) + '/d/**/').size %>"), file("d/e/f", "")]);
    let mut node = side.node();
    assert_eq!(node.template("t.erb").unwrap(), "2");
    let record = node.finish();
    assert!(asked(&record, "d", Question::Listing) && asked(&record, "d/e", Question::Listing));
}

#[test]
fn a_path_beside_the_root_is_also_read_as_the_way_there() {
    let side = Side::new(&[file("t.erb", "<%= File.exist?(File.expand_path('../../no-such-neighbour', file)) %>")]);
    let mut node = side.node();
    assert_eq!(node.template("t.erb").unwrap(), "false");
    assert!(asked(&node.finish(), "../no-such-neighbour", Question::Kind));
}

#[test]
fn code_that_keeps_state_is_not_replayed() {
    let (path, text) = legacy("local", "type: :rvalue", "count += 1");
    let side = Side::new(&[
        modern("instance", "def instance; @n = @n.to_i + 1; end"),
        modern("constructed", "def initialize(*)\n  @seen = []\nend\ndef constructed; (@seen << 1).size; end"),
        modern("global", "def global; $n = $n.to_i + 1; end"),
        modern("constant", "SEEN = []\ndef constant; (SEEN << 1).size; end"),
        modern("helped", "require 'counter'\ndef helped; Counter.next; end"),
        file("modules/m/lib/counter.rb", "module Counter; def self.next; @n = @n.to_i + 1; end; end"),
        (path, format!("count = 0\n{text}")),
    ]);
    let mut node = side.node();
    for name in ["m::instance", "m::constructed", "m::global", "m::constant", "m::helped", "local"] {
        assert_eq!([(); 2].map(|()| node.call(name, []).unwrap()), [1, 2].map(Value::Int), "{name}");
    }
}

#[test]
fn the_state_of_an_object_counts_only_if_the_object_can_outlive_the_call() {
    let counter = |member: &str| format!("class Counter\n  attr_accessor :n\n  {member}\nend\n");
    let add = "def add\n    @n = @n.to_i + 1\n  end";
    for (member, call, second) in [
        (add, "Counter.new.add", 1),
        (add, "(@kept ||= Counter.new).add", 2),
        ("def self.add; @n = @n.to_i + 1; end", "Counter.add", 2),
        ("class << self\n def add; @n = @n.to_i + 1; end\n end", "Counter.add", 2),
        ("def add; Counter.instance_eval { @n = @n.to_i + 1 }; end", "Counter.new.add", 2),
        ("def other; end; def self.add; @n = @n.to_i + 1; end", "Counter.add", 2),
    ] {
        let (path, text) = modern("f", &format!("def f; {call}; end"));
        let side = Side::new(&[(path, counter(member) + &text)]);
        let mut node = side.node();
        assert_eq!([(); 2].map(|()| node.call("m::f", []).unwrap()), [1, second].map(Value::Int), "{member} {call}");
        assert_eq!(side.pool.requests(), 1 + second as u64, "{member} {call}");
    }
}

#[test]
fn a_large_argument_is_told_from_an_equal_or_a_changed_one() {
    let side = Side::new(&[modern("f", "def f(list, n); list << n; list.size; end")]);
    let list = |length| Value::from(vec![Value::from("a rather long text"); length]);
    let (one, other) = (list(100), list(101));
    for (argument, size) in [(&one, 101), (&other, 102), (&one, 101), (&list(100), 101)] {
        assert_eq!(side.node().call("m::f", [argument.clone(), 1.into()]).unwrap(), size.into());
    }
    assert_eq!(side.pool.requests(), 3);
}

#[test]
fn a_patch_to_ruby_s_classes_parts_earlier_calls_from_later_ones() {
    let patch = "def patch; Integer.class_eval { define_method(:pred) { 0 } }; nil; end";
    let side = Side::new(&[modern("patch", patch)]);
    let mut node = side.node();
    assert_eq!(node.inline("<%= 5.pred %>").unwrap(), "4");
    node.call("m::patch", []).unwrap();
    assert_eq!(node.inline("<%= 5.pred %>").unwrap(), "0");
}

#[test]
fn a_later_run_needs_no_ruby() {
    let memory = Arc::new(Kept::default());
    for needs_ruby in [true, false] {
        let side = Run { memory: Some(memory.clone()), ..Run::default() }.side(&[modern("f", "def f(n); n + 1; end")]);
        assert_eq!(side.node().call("m::f", [1.into()]).unwrap(), 2.into());
        assert_eq!(side.pool.requests() > 0, needs_ruby);
    }
}

#[test]
fn a_replay_that_breaks_off_accepts_the_same_question_with_other_objects_shared() {
    // Ruby may share equal strings on one run and not on the next. The thread's variable stands in for that chance.
    let body = "def f
                  word = 'a'.dup
                  again = Thread.main.thread_variable?(:ran)
                  Thread.main.thread_variable_set(:ran, true)
                  call_function('include', word, again ? word.dup : word)
                  closure_scope['x']
                end";
    let side = Side::new(&[modern("f", body)]);
    for x in [1, 2] {
        assert_eq!(side.node().with("x", x).call("m::f", []).unwrap(), x.into());
    }
}
