use crate::host::{Run, Side, hash, modern};
use bunraku_ruby::Settings;
use bunraku_value::Value;

const CALLS: usize = 40;

/// What `m::f` gives and does for a new title each time. Every seventh of those packages is declared already.
fn outcomes(code: &str, replay: bool) -> Vec<(Result<Value, String>, Vec<String>)> {
    let run = Run { settings: Settings { replay, ..Settings::default() }, ..Run::default() };
    let found = "found = closure_scope.findresource('Package', title)";
    let side = run.side(&[modern("f", &format!("def f(title)\n{found}\n{code}\nend"))]);
    let outcome = |number: usize| {
        let declared = if number % 7 == 6 { format!("Package[p{number}]") } else { String::new() };
        let mut node = side.node().with(&declared, hash([("ensure", "latest".into())]));
        let result = node.call("m::f", [format!("p{number}").into()]);
        (result.map_err(|error| error.message.clone()), node.events)
    };
    (0..CALLS).map(outcome).collect()
}

#[test]
fn a_wrong_guess_at_an_answer_leaves_no_trace() {
    for code in [
        "found ? found['ensure'] : call_function('include', title)",
        "Puppet.warning(\"#{title} is new\") unless found\ntitle",
        "found or raise ArgumentError, \"no #{title}\"\n1",
        "raise Exception, 'not there' if !found && title == 'p20'\ntitle",
        "call_function('fail', title) if found\ncall_function('include', title)",
        "(@@missed ||= []) << title unless found\n@@missed.size",
        "log = File.join(__dir__, 'log')\nFile.write(log, '.', mode: 'a') if !found && title == 'p20'\n\
         File.exist?(log) if title == 'p39'",
    ] {
        assert_eq!(outcomes(code, true), outcomes(code, false), "{code}");
    }
}

#[test]
fn calls_whose_questions_get_the_usual_answers_wake_ruby_once() {
    let body = "def f(title) closure_scope.findresource('Package', title) || call_function('include', title) end";
    let side = Side::new(&[modern("f", body)]);
    let waits = |number: usize| {
        let (mut node, before) = (side.node(), side.pool.wakings());
        assert_eq!(node.call("m::f", [format!("p{number}").into()]).unwrap(), Value::Undef);
        assert_eq!(node.events, [format!("include p{number}")]);
        side.pool.wakings() - before
    };
    let waits: Vec<_> = (0..CALLS).map(waits).collect();
    assert_eq!((waits[1], waits[CALLS - 1]), (3, 1), "{waits:?}");
}

#[test]
fn so_do_calls_that_ask_the_same_for_each_item_of_a_list() {
    let each = "closure_scope.findresource('Package', title) || call_function('include', title)";
    let side = Side::new(&[modern("f", &format!("def f(*titles) titles.each {{ |title| {each} }}; nil end"))]);
    let waits = |number: usize| {
        let titles: Vec<_> = (0..=number % 4).map(|item| format!("p{number}_{item}")).collect();
        let (mut node, before) = (side.node(), side.pool.wakings());
        node.call("m::f", titles.iter().map(|title| Value::from(title.as_str())).collect::<Vec<_>>()).unwrap();
        assert_eq!(node.events, titles.iter().map(|title| format!("include {title}")).collect::<Vec<_>>());
        side.pool.wakings() - before
    };
    let waits: Vec<_> = (0..CALLS).map(waits).collect();
    assert_eq!((waits[3], &waits[CALLS - 4..]), (9, &[1; 4][..]), "{waits:?}");
}

#[test]
fn what_an_answer_writes_is_read_after_it() {
    let write = modern("write", "def write(name) File.write(File.join(__dir__, name), name).then { nil } end");
    let read = "def read(name) call_function('m::write', name); Dir.children(__dir__).include?(name) end";
    let side = Side::new(&[write, modern("read", read)]);
    for number in 0..CALLS {
        assert_eq!(side.node().call("m::read", [format!("k{number}").into()]).unwrap(), true.into(), "call {number}");
    }
}

#[test]
fn what_an_answer_does_to_rubys_classes_holds_after_it() {
    let (path, function) = modern("patch", "def patch; end");
    let patch = (path, format!("class ::String\ndef shout() upcase end\nend\n{function}"));
    let body = "def after(name, text) call_function(name); text.respond_to?(:shout) ? text.shout : text end";
    let side = Side::new(&[patch, modern("plain", "def plain; end"), modern("after", body)]);
    let after = |name: &str, text: &str| side.node().call("m::after", [name.into(), text.into()]).unwrap();
    (0..CALLS).map(|number| format!("t{number}")).for_each(|text| assert_eq!(after("m::plain", &text), text.into()));
    assert_eq!(after("m::patch", "hello"), "HELLO".into());
}

#[test]
fn no_call_is_rehearsed_with_anothers_number() {
    let body = "def grow(size) total = 0; unit = closure_scope['unit']; total += unit while total < size; total end";
    let side = Side::new(&[modern("grow", body)]);
    let grow = |unit: i64, size: i64| side.node().with("unit", unit).call("m::grow", [size.into()]).unwrap();
    (0..CALLS as i64).for_each(|number| assert_eq!(grow(0, -number), 0.into()));
    assert_eq!(grow(4, 10), 12.into());
}
