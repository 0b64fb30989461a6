use bunraku_syntax::{Dialect, Options, SyntaxError, parse_program, parse_template};

fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, SyntaxError>, line: Option<u32>, message: &str) {
    let error = outcome.expect_err(message);
    assert!(error.message.contains(message), "{error} does not say {message:?}");
    assert_eq!(error.span.map(|span| span.line), line, "{error}");
}

fn check(cases: &[(&str, u32, &str)]) {
    for (source, line, message) in cases {
        assert_refused(parse_program(source, Options::default()), Some(*line), message);
    }
}

#[test]
fn malformed_text() {
    check(&[
        ("$a = 1\n$b = 'x\n\n", 2, "Unclosed quote"),
        ("\n/* x", 2, "Unclosed multiline comment"),
        ("$a = @(END)\nx\n", 2, "without end-tagged line"),
        ("$a = @(END/q)\nEND", 1, "Invalid heredoc escape"),
        ("$a = @(END/u)\nC:\\users\nEND", 3, "Unicode escape"),
        ("$a = @(END:json)\n{\nEND", 2, "JSON syntax checker"),
        ("$a = 089", 1, "octal"),
        ("$a = 1x", 1, "Illegal number '1x'"),
        ("$a = 9223372036854775808", 1, "Integer max range"),
        ("$a = Foo::bar", 1, "Illegal class reference"),
        ("$a = \"${true}\"", 1, "Illegal variable name"),
        ("$a = \"${true}\"\n$b = [1 2]", 2, "Syntax error at '2'"),
        ("f(1))\n'unclosed", 1, "Syntax error at ')'"),
        ("file { a:\n b => 1\n c => 2 }", 3, "Syntax error at 'c'"),
        ("$a.f(1,\n)", 2, "Syntax error at ')'"),
        ("foo a,\nb", 1, "cannot be called without parentheses"),
    ]);
    assert_refused(parse_program("f();", Options::default()), None, "end of input");
    assert_refused(parse_program("\u{feff}f()", Options::default()), None, "Byte Order mark");
    assert_refused(parse_template("a\n<% f()", Options::default()), Some(2), "Unbalanced epp tag");
    assert_refused(parse_template("a\n<% |$x| %>", Options::default()), Some(2), "Syntax error at '|'");
}

#[test]
fn statements_that_puppet_refuses() {
    check(&[
        ("f()\n$a == 1\nf()", 2, "This '==' expression has no effect"),
        ("if $a {\n}\nf()", 1, "This 'if' statement has no effect"),
        ("class a {\n$b }", 2, "can not end with a value-producing expression"),
        ("\nfile { a => 1 }", 2, "without a title"),
        ("$a += 1", 1, "no longer supported"),
        ("[$a, $b::c] = $d", 1, "other namespaces"),
        ("$1 = 1", 1, "numeric match result"),
        ("$a[1] = 1", 1, "via [index/key]"),
        ("f($Abc)", 1, "Illegal variable name"),
        ("f(private)", 1, "reserved word"),
        ("$a = File <| |>", 1, "does not produce a value"),
        ("File <| a > 1 |>", 1, "cannot be used in a query"),
        ("file { a:\nb +> 1 }", 2, "Illegal +>"),
        ("file { a: * => $a,\n* => $b }", 2, "only be used once"),
        ("@class { a: }", 1, "not virtualizable"),
        ("$a = $b ? { default => 1,\ndefault => 2 }", 2, "already has a 'default'"),
    ]);
}

#[test]
fn definitions_that_puppet_refuses() {
    check(&[
        ("if $a {\nclass b {} }", 2, "toplevel or inside other classes"),
        ("class a {\nfunction b() {} }", 2, "may only appear at toplevel"),
        ("class a-b {}", 1, "Unacceptable name"),
        ("define string {}", 1, "already defined by Puppet"),
        ("define a($b,\n$b) {}", 2, "more than once"),
        ("define a($title) {}", 1, "built in parameter"),
        ("class a(*$b) {}", 1, "captures rest"),
        ("class a($b = ($c = 1)) {}", 1, "Assignment not allowed here"),
        ("node a inherits b {}", 1, "Node inheritance"),
        ("node 'a b' {}", 1, "illegal characters"),
    ]);
}

#[test]
fn a_module_file_holds_only_its_own_definitions() {
    let parse = |source, file| parse_program(source, Options { module_file: Some(file), ..Options::default() });
    assert!(parse("class web {} define web::site {}", "web/manifests/init.pp").is_ok());
    assert!(parse("class web::mod::ssl_extra {}", "web/manifests/mod/ssl.pp").is_ok());
    assert_refused(parse("\nclass web {}", "web/manifests/site.pp"), Some(2), "Unacceptable location");
    assert_refused(parse("class web {}\ninclude web", "web/manifests/init.pp"), Some(2), "top level construct");
    assert_refused(parse("node a {}", "web/manifests/init.pp"), Some(1), "top level construct");
}

#[test]
fn a_duplicate_key_warns_in_puppet_7_and_fails_in_8() {
    let puppet7 = Options { dialect: Dialect::Puppet7, ..Options::default() };
    let source = "$a = { b => 1,\n'b' => 2, 1 => 1, 1.0 => 2 }";
    let warnings = parse_program(source, puppet7).unwrap().warnings;
    assert_eq!(warnings.iter().map(|warning| warning.span.line).collect::<Vec<_>>(), [2]);
    assert_refused(parse_program(source, Options::default()), Some(2), "The key 'b' is declared more than once");

    let references = "$a = { File['x'] => 1, User['x'] => 2 }";
    assert_eq!(parse_program(references, puppet7).unwrap().warnings, []);
    assert_refused(parse_program(references, Options::default()), Some(1), "more than once");
}

#[test]
fn a_regex_is_checked_even_where_it_never_runs() {
    let options = Options { check_regex: Some(|pattern| Err(format!("bad: {pattern}"))), ..Options::default() };
    assert_refused(parse_program("if false {\n$a =~ /(/ }", options), Some(2), "bad: (");
}
