use crate::host::{Side, file, hash, legacy, list, modern};
use bunraku_value::{Error, ErrorKind, Regexp, Type, Value};
use std::sync::Arc;

const PICK: &str = "
    local_types { type 'Small = Integer[0, 9]' }
    dispatch(:small) { param 'Small', :n }
    dispatch(:text) { param 'String', :s; optional_param 'Boolean', :flag; return_type 'String[2]' }
    argument_mismatch(:refuse) { param 'Float', :f }
    def small(n); n + 1; end
    def text(s, flag = nil); \"#{s}#{flag}\"; end
    def refuse(_); 'takes no floats'; end";

#[test]
fn the_first_fitting_signature_is_called() {
    let side = Side::new(&[modern("pick", PICK)]);
    let mut node = side.node();
    assert_eq!(node.call("m::pick", [1.into()]).unwrap(), 2.into());
    assert_eq!(node.call("m::pick", ["a".into(), true.into()]).unwrap(), "atrue".into());
    let mut message = |argument: Value| node.call("m::pick", [argument]).unwrap_err().message.clone();
    assert_eq!(message(1.5.into()), "'m::pick' takes no floats");
    assert!(message(10.into()).contains("m::pick"));
    assert!(message("a".into()).starts_with("value returned from function 'text' has wrong type"));
}

#[test]
fn values_survive_the_round_trip() {
    let side =
        Side::new(&[modern("copy", "def copy(value); value.map { |item| item.is_a?(Hash) ? item.dup : item }; end")]);
    let value = list([
        Value::Undef,
        Value::Default,
        i64::MIN.into(),
        (-300).into(),
        0.1.into(),
        "é".into(),
        Value::Bytes([255].into()),
        Value::Binary([1].into()),
        Value::Symbol("é".into()),
        Value::Sensitive(Arc::new(list(["s"]))),
        Value::Regexp(Regexp::new("a|b").unwrap()),
        Value::Type(Type::string()),
        hash([("k", list(["k", "k"]))]),
    ]);
    assert_eq!(side.node().call("m::copy", [value.clone()]).unwrap(), value);
}

#[test]
fn a_result_is_new_unless_it_was_given() {
    let side = Side::new(&[modern("pair", "def pair(given); [given, []]; end"), modern("empty", "def empty; []; end")]);
    let (mut node, given) = (side.node(), Arc::new(vec![1.into()]));
    let empties = [(); 4].map(|()| node.call("m::empty", []).unwrap());
    assert!(empties.iter().all(|empty| matches!(empty, Value::Array(items) if Arc::strong_count(items) == 1)));
    let [first, second] = [(); 2].map(|()| node.call("m::pair", [given.clone().into()]).unwrap());
    let (Some([Value::Array(same), Value::Array(new)]), Some([Value::Array(again), Value::Array(newer)])) =
        (first.as_array(), second.as_array())
    else {
        panic!("{first:?}");
    };
    assert!(Arc::ptr_eq(same, &given) && Arc::ptr_eq(again, &given) && !Arc::ptr_eq(new, newer));
}

#[test]
fn a_result_may_be_any_ruby_object_if_nothing_looks_at_it() {
    let side = Side::new(&[modern("object", "def object; [Object.new]; end")]);
    let mut node = side.node();
    assert_eq!(node.call("m::object", []).unwrap_err().kind, ErrorKind::Unsupported);
    node.discards_results = true;
    node.call("m::object", []).unwrap();
}

#[test]
fn interpolated_patterns_behave_as_written() {
    let body = r#"
        def patterns(word)
          count = 0
          é = "é#{word}B" =~ /#{word}(b)/i && $1
          [é, (1..2).map { |n| /^#{n}$/o.source }, %r{/#{count += 1}\}}x.inspect, /#{/a/i}#{word}/.source, count,
           { a:/#{word}/ }[:a].source, (case word when/\A#{word[0]}/ then __LINE__ end)]
        end"#;
    let side = Side::new(&[modern("patterns", body)]);
    for word in ["x", "y"] {
        let expected = format!(r"[B, [^1$, ^1$], /\/1\}}/x, (?i-mx:a){word}, 1, {word}, 7]");
        assert_eq!(side.node().call("m::patterns", [word.into()]).unwrap().to_string(), expected);
    }
}

#[test]
fn texts_prepared_for_a_pattern_behave_as_written() {
    let body = r#"
        def prepared(words)
          (words + words.map(&:to_sym)).flat_map do |word|
            matched = "a.b" =~ /(#{Regexp.escape(word.downcase)})/ && $1
            other = word.to_s
            "first" =~ /(f)/
            source = /#{other.sub('.', '!')}/.source
            [matched, source, $1, "A!" =~ /#{other.gsub('.', '!').upcase}/, /#{other.tr(other, '-')}/.source]
          end
        end"#;
    let side = Side::new(&[modern("prepared", body)]);
    let result = side.node().call("m::prepared", [list(["A.", "b", "A."])]).unwrap();
    let (dotted, plain) = ("a., A!, , 0, --", "b, b, , , -");
    assert_eq!(result.to_string(), format!("[{}]", [dotted, plain, dotted].repeat(2).join(", ")));
}

#[test]
fn blocks_pass_both_ways() {
    let body = "dispatch(:visit) { param 'Array', :list; block_param 'Callable[1, 1]', :block }
                def visit(list); list.map { |v| call_function('with', v) { |x| yield(x + 1) } }; end";
    let side = Side::new(&[modern("visit", body)]);
    let mut node = side.node();
    assert!(node.call("m::visit", [list([1])]).unwrap_err().message.contains("block"));
    node.lambda = Some((1, |arguments| Ok(arguments.into())));
    assert_eq!(node.call("m::visit", [list([1, 2])]).unwrap(), list([list([2]), list([3])]));
    node.lambda = Some((1, |_| Err(Error::new(ErrorKind::Return(7.into()), "return"))));
    assert_eq!(node.call("m::visit", [list([1])]).unwrap_err().kind, ErrorKind::Return(7.into()));
}

#[test]
fn legacy_functions_get_converted_arguments() {
    let side = Side::new(&[
        legacy("show", "type: :rvalue", "args.map { |a| a.is_a?(Puppet::Resource) ? a.to_s : a.inspect } << :undef"),
        legacy("statement", "arity: 1", "warning(function_show([nil]).first)\n 1"),
    ]);
    let mut node = side.node();
    let arguments = [
        Value::Undef,
        list([Value::Undef]),
        Value::Regexp(Regexp::new("r").unwrap()),
        Value::Type(Type::class("a::b")),
    ];
    let expected = list(["\"\"".into(), "[nil]".into(), "\"/r/\"".into(), "Class[A::B]".into(), Value::Undef]);
    assert_eq!(node.call("show", arguments).unwrap(), expected);
    assert_eq!(node.call("statement", [1.into()]).unwrap(), Value::Undef);
    assert_eq!(node.events, ["warning: nil"]);
    assert_eq!(
        node.call("statement", []).unwrap_err().message,
        "statement(): Wrong number of arguments given (0 for 1)"
    );
}

#[test]
fn functions_reach_scopes_resources_types_and_libraries() {
    let body = "require 'puppet_x/m/words'
        def reach(type)
          closure_scope['set'] = PuppetX::WORD
          calculator = Puppet::Pops::Types::TypeCalculator
          [closure_scope.findresource('notify[n]')[:message], calculator.instance?(type, 'a'), calculator.infer(1).to_s]
        end";
    let words = file("modules/other/lib/puppet_x/m/words.rb", "require 'puppet_x'\nPuppetX::WORD = 'word'");
    let side = Side::new(&[modern("reach", body), words]);
    let mut node = side.node().with("Notify[n]", hash([("message", "hello".into())]));
    let reached = node.call("m::reach", [Value::Type(Type::string())]).unwrap();
    assert_eq!(reached, list(["hello".into(), Value::Bool(true), "Integer[1, 1]".into()]));
    assert_eq!(node.variables["set"], "word".into());
    assert_eq!(node.finish().volatile, None);
}

#[test]
fn the_host_s_errors_can_be_rescued_or_pass_through() {
    let body = "def try(rescued); call_function('fail', 'no'); rescue Puppet::ParseError => e; rescued ? e.message : raise; end";
    let side = Side::new(&[modern("try", body)]);
    assert_eq!(side.node().call("m::try", [true.into()]).unwrap(), "no".into());
    assert_eq!(side.node().call("m::try", [false.into()]).unwrap_err().message, "no");
}

#[test]
fn an_exception_keeps_its_class_from_one_function_to_another() {
    let outer =
        "def outer(*all); call_function('m::inner', *all); rescue TypeError, ArgumentError => e; e.class.name; end";
    let side = Side::new(&[modern("outer", outer), modern("inner", "def inner; raise TypeError; end")]);
    assert_eq!(side.node().call("m::outer", []).unwrap(), "TypeError".into());
    assert_eq!(side.node().call("m::outer", [1.into()]).unwrap(), "ArgumentError".into());
}
