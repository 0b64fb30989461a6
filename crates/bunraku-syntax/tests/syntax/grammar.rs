use crate::outline::{of_program, outline};
use bunraku_syntax::ast::{Definition, ExprKind};
use bunraku_syntax::{Options, column, parse_expression, parse_program};

fn check(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(of_program(source), *expected, "{source:?}");
    }
}

#[test]
fn operators_bind_as_in_puppet() {
    check(&[
        ("1 + 2 * 3 - 4", "((1 + (2 * 3)) - 4)"),
        ("!$a in $b", "((! $a) in $b)"),
        ("$a * $b =~ $c", "($a * ($b =~ $c))"),
        ("$a < $b == $c", "($a < ($b == $c))"),
        ("-$a[0].abs", "(- abs($a[0]))"),
        ("$a or $b and $c", "($a or ($b and $c))"),
        ("$a and $b == 1 ? { true => 2 } + 3", "($a and ((($b == 1) ? Bool(true): 2) + 3))"),
        ("$a = $b = A -> B <~ C", "($a = ($b = ((A Before B) Subscribe C)))"),
    ]);
}

#[test]
fn space_decides_between_continuing_and_starting() {
    check(&[
        ("$a = $b[1]", "($a = $b[1])"),
        ("$a = $b [1]", "($a = $b) [1]"),
        ("$a = f (1)", "($a = f(1))"),
        ("$a = f\n  (1)", "($a = f) 1"),
        ("$a = 1\n-2", "($a = (1 - 2))"),
        ("$a\u{a0}=\r\n1 # note\r\n/* two\nlines */", "($a = 1)"),
    ]);
}

#[test]
fn a_slash_divides_only_after_a_value() {
    check(&[
        ("$a / 2 / 3", "(($a / 2) / 3)"),
        (r"$a =~ /x\/y/", "($a =~ /x/y/)"),
        ("case $a { 1: {} /x/: {} }", "(case $a 1 {} /x/ {})"),
    ]);
}

#[test]
fn numbers_and_bare_words() {
    check(&[
        ("[0, 0x1F, 017, 1.5, 1e3, 2E-1, 9223372036854775807]", "[0 31 15 1.5 1000.0 0.2 9223372036854775807]"),
        ("[a-b, _a, ::a::b, A::B, type, function]", r#"["a-b" "_a" ::a::b A::B "type" "function"]"#),
    ]);
}

#[test]
fn calls_in_every_form() {
    check(&[
        ("include a, b notice 1", "include(a b) notice(1)"),
        ("notice { a => 1 }", r#"notice({"a": 1})"#),
        ("$a.map |$x| { $x }.type", "type(map($a){$x})"),
        ("f(1, a => 2, b => 3, 4,)", "f(1 {a: 2 b: 3} 4)"),
        ("Integer[1, 2]('1')", r#"Integer[1 2]("1")"#),
    ]);
}

#[test]
fn resources_in_every_form() {
    check(&[
        ("file { a: unless => 1, * => $h,; b: ; }", "(Regular file a {unless: 1 *: $h} b {})"),
        ("@@$type { a: }", "(Exported $type a {})"),
        ("class { a: } -> File <| a == 1 |> { b +> 2 }", "((Regular class a {}) Before (File <|(a == 1)|> b: 2))"),
        ("File { a => 1 } File[x] { a +> 1 }", "(defaults File a: 1) (override File[x] a: 1)"),
        ("if $a { f() } elsif $b { g() }", "(if $a {f()} {(if $b {g()} {})})"),
    ]);
}

#[test]
fn definitions_are_qualified_and_listed_innermost_first() {
    let source = "class a { class b { define c {} } } node 10.0.0.1, web.example, {} type T = Base { x => 1 }";
    let definitions = parse_program(source, Options::default()).unwrap().definitions;
    let summaries = definitions.iter().map(|definition| match definition {
        Definition::Class(class) | Definition::Define(class) => class.name.to_string(),
        Definition::Node(node) => node.matches.iter().map(outline).collect(),
        Definition::TypeAlias(alias) => outline(&alias.definition),
        Definition::Function(function) => function.name.to_string(),
    });
    let expected = ["a::b::c", "a::b", "a", r#""10.0.0.1""web.example""#, "Object[{x: 1 parent: Base}]"];
    assert_eq!(summaries.collect::<Vec<_>>(), expected);
}

#[test]
fn each_construct_has_the_line_that_puppet_reports() {
    let line = |source| parse_expression(source).unwrap().span.line;
    assert_eq!(line("$a\n+\n1"), 2);
    assert_eq!(line("$a\n.f"), 2);
    assert_eq!(line("$a.\nf(\n)"), 2);
    assert_eq!(line("$a\n?\n{ 1 => 2 }"), 1);
    assert_eq!(line("@\nfile\n{ a: }"), 1);
    assert_eq!(line("\ninclude\na"), 2);
}

#[test]
fn code_in_a_heredoc_has_its_place_in_the_file() {
    let source = "@(\"END\")\n    one\n    é ${f()}\n    | END\n";
    let ExprKind::Interpolated(parts) = parse_expression(source).unwrap().kind else { panic!("not interpolated") };
    assert_eq!((parts[1].span.line, column(source, parts[1].span)), (3, 9));
}
