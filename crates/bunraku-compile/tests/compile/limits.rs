use crate::{catalog, error};

#[test]
fn endless_recursion_is_an_error() {
    let cases = [
        "function again($n) { again($n + 1) }\nagain(0)",
        "function again() { [1].each |$x| { inline_epp('<%= again() %>') } }\nagain()",
        "define again($n) { again { \"n${n}\": n => $n + 1 } }\nagain { 'first': n => 0 }",
    ];
    for site in cases {
        let error = error(&[("manifests/site.pp", site)]);
        assert!(error.message.contains("endless recursion"), "{site}: {error}");
    }
}

#[test]
fn classes_that_inherit_from_each_other_are_an_error() {
    let error = error(&[("manifests/site.pp", "class a inherits b {}\nclass b inherits a {}\ninclude a")]);
    assert!(error.message.contains("inherits from itself"), "{error}");
}

#[test]
fn recursion_as_deep_as_puppet_allows_compiles() {
    let site = "function down($n) { if $n > 0 { down($n - 1) } else { 'bottom' } }\nnotify { down(900): }";
    assert_eq!(catalog(&[("manifests/site.pp", site)]).resources.last().unwrap().title, "bottom");
}

#[test]
fn the_deepest_expression_that_parses_evaluates() {
    let site = format!("notify {{ \"${{{}1}}\": }}", "1 + ".repeat(950));
    assert_eq!(catalog(&[("manifests/site.pp", &site)]).resources.last().unwrap().title, "951");
}

#[test]
fn an_instance_may_have_many_variables_and_the_next_sees_none_of_them() {
    let assignments: String = (0..700).map(|number| format!("$variable_{number} = {number}\n")).collect();
    let sum: String = (0..700).map(|number| format!(" + $variable_{number}")).collect();
    let code = format!(
        "define many() {{ {assignments} notify {{ $title: message => 0 {sum} }} }}
         define few() {{ $own = 1 notify {{ $title: message => [$own, defined('$variable_1')] }} }}
         many {{ 'a': }} few {{ 'b': }} many {{ 'c': }}"
    );
    let catalog = crate::catalog(&[("manifests/site.pp", &code)]);
    for (title, expected) in [("a", "244650"), ("b", "[1, false]"), ("c", "244650")] {
        assert_eq!(crate::resource(&catalog, &format!("Notify[{title}]")).get("message"), Some(&crate::json(expected)));
    }
    let again = error(&[("manifests/site.pp", &format!("{assignments} $variable_33 = 0"))]);
    assert_eq!(again.message, "Cannot reassign variable '$variable_33'");
}
