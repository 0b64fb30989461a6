use crate::outline::{of_program, of_template};
use bunraku_syntax::{Options, check_heredoc, parse_template};

#[test]
fn quotes_and_escapes() {
    for (source, expected) in [
        (r"'a\'b\\c\n'", r"a'b\c\n"),
        (r#""\t\s\$x\"\q\u00e9\u{1F600}""#, "\t $x\"\\qé😀"),
        ("\"a\\\r\nb $ c$\"", "ab $ c$"),
        ("@(END)\n  a\\n$x\n b\n  | END", "a\\n$x\n b\n"),
        ("@(END/Lt)\r\n  a\\t\\\r\n  b\\n\r\n  |- END\r\n", "a\tb\\n"),
        ("@(END)\nkept\nthis line is the END\n", "kept\n"),
    ] {
        assert_eq!(of_program(source), format!("{expected:?}"), "{source:?}");
    }
}

#[test]
fn interpolation() {
    for (source, expected) in [
        (r#""$a::b:: $1""#, r#"(text $a::b ":: " $1)"#),
        (r#""${a}${a[0]}${a.f + 1}${f(a)}""#, "(text $a $a[0] (f($a) + 1) f(a))"),
        (r#""${class}${0}${a + 1}""#, "(text $class $0 (a + 1))"),
        (r#""${ {a => "${b}"}[a] }""#, "(text {a: (text $b)}[a])"),
        ("@(\"END\")\n\\$a\nEND", r#"(text "\\" $a "\n")"#),
        ("@(\"END\"/$)\n\\$a\nEND", r#""$a\n""#),
        ("f(@(A), @(B))\na\nA\nb\nB\ng()", r#"f("a\n" "b\n") g()"#),
    ] {
        assert_eq!(of_program(source), expected, "{source:?}");
    }
}

#[test]
fn template_tags() {
    for (source, expected) in [
        ("a <%= $x %> b", r#""a " <$x> " b""#),
        ("  <%- if $x { -%>  \r\nb\n<% } %>", r#"(if $x {"b\n"} {})"#),
        ("<%% a %%> <%# note -%>\nb", r#""<% a %> b""#),
        ("<%= { a => 1 } %><%= { $a = 1 $a } %>", "<{a: 1}> <($a = 1) $a>"),
        ("lost in Puppet too<%# note %>", ""),
    ] {
        assert_eq!(of_template(source), expected, "{source:?}");
    }
}

#[test]
fn an_empty_parameter_list_is_not_an_absent_one() {
    let count = |source| parse_template(source, Options::default()).unwrap().parameters.map(|list| list.len());
    assert_eq!([count("a"), count("<% || %>a"), count("\t<%- |String $a, $b = 1| -%>")], [None, Some(0), Some(2)]);
}

#[test]
fn heredoc_syntax_tags() {
    for (syntax, valid, invalid) in [
        ("json", r#"{"a": [1, -2.5e3, null] /* note */, "b\q": {}}"#, r#"{"a": [1,]}"#),
        ("data+json", "0", "01"),
        ("base64", "YQ\n==\n", "YQ="),
        ("pp", "notice(1)", "notice(1"),
        ("epp", "<%= 1 %>", "<%= 1"),
    ] {
        assert_eq!(check_heredoc(syntax, valid, Options::default()), Ok(()));
        assert!(check_heredoc(syntax, invalid, Options::default()).is_err(), "{invalid}");
    }
    assert_eq!(check_heredoc("yaml", "{", Options::default()), Ok(()));
}
