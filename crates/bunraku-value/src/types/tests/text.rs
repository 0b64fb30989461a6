use super::*;

#[test]
fn printing() {
    for (written, printed) in [
        ("Integer[default, 5]", "Integer[default, 5]"),
        ("Float[1]", "Float[1.0]"),
        ("String[default, 3]", "String[0, 3]"),
        ("Enum[b, a, b, true]", "Enum['a', 'b', true]"),
        ("Pattern['a/b', /c/]", r"Pattern[/a\/b/, /c/]"),
        ("Array[Any]", "Array"),
        ("Array[String, 0, 0]", "Array[0, 0]"),
        ("Array[1, 2]", "Array[Default, 1, 2]"),
        ("Variant[Variant[Integer, Float], Integer]", "Variant[Integer, Float]"),
        (
            "Struct[a => Any, NotUndef[b] => Any, Optional[c] => Float]",
            "Struct[{'a' => Any, NotUndef['b'] => Any, Optional['c'] => Float}]",
        ),
        ("Sensitive[Array[Integer[1, 2], 1]]", "Sensitive[Array[Integer]]"),
        ("Callable[[], String]", "Callable[[0, 0], String]"),
        ("Resource['foo::bar', \"it's\"]", r"Foo::Bar['it\'s']"),
        ("Error[default, 'c']", "Error[default, 'c']"),
    ] {
        assert_eq!(ty(written).to_string(), printed);
    }
}

#[test]
fn an_alias_has_a_simplified_meaning() {
    for (written, meaning) in [
        (
            "Variant[Enum[b], Enum[a], Integer[1, 2], Integer[3, 4], Undef]",
            "Optional[Variant[Integer[1, 4], Enum['a', 'b']]]",
        ),
        ("Variant[A, String]", "String"),
        ("Array[Any, 1]", "Array"),
        ("Array[Missing]", "Array[TypeReference['Missing']]"),
    ] {
        assert_eq!(aliases(&[("A", written)]).unwrap().to_string(), format!("A = {meaning}"));
    }
}

#[test]
fn inference() {
    for (text, detailed, reduced, generalized) in [
        ("[1, 3]", "Tuple[Integer[1, 1], Integer[3, 3]]", "Array[Integer[1, 3], 2, 2]", "Array[Integer]"),
        ("[a, bc]", "Tuple[String, String]", "Array[Enum['a', 'bc'], 2, 2]", "Array[String[1, 2]]"),
        ("[1, [undef]]", "Tuple[Integer[1, 1], Tuple[Undef]]", "Array[Data, 2, 2]", "Array[Data]"),
        ("{a => true}", "Struct[{'a' => Boolean[true]}]", "Hash[String, Boolean[true], 1, 1]", "Hash[String, Boolean]"),
        ("{}", "Hash[0, 0]", "Hash[0, 0]", "Hash[0, 0]"),
    ] {
        let found = [Type::of, Type::of_reduced, Type::of_generalized].map(|infer| infer(&value(text)).to_string());
        assert_eq!(found, [detailed, reduced, generalized]);
    }
}

#[test]
fn catalog_form() {
    let deferred = new(&ty("Deferred"), "f, [default]").unwrap();
    for (rich, data) in [
        (value("{1 => /a/}"), "{__ptype => 'Hash', __pvalue => [1, {__ptype => 'Regexp', __pvalue => a}]}"),
        (value("{__ptype => a}"), "{__ptype => 'Hash', __pvalue => [__ptype, a]}"),
        (Value::Bytes([255].into()), "{__ptype => 'Binary', __pvalue => '/w=='}"),
        (
            Value::Sensitive(deferred.into()),
            "{__ptype => 'Sensitive', __pvalue => {__ptype => 'Deferred', name => f, arguments => [{__ptype => 'Default'}]}}",
        ),
        (value("Integer[default, 2]"), "{__ptype => 'Pcore::IntegerType', from => undef, to => 2}"),
    ] {
        assert_eq!(rich.to_rich_data().unwrap(), value(data));
    }
    assert!(value("Data").to_rich_data().unwrap_err().message.starts_with("Endless recursion"));
}
