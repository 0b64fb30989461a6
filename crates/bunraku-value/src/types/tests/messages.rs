use super::*;
use crate::{Signature, Size};

#[test]
fn mismatches() {
    for (expected, given, message) in [
        ("String", "1", "expects a String value, got Integer"),
        ("Integer[0, 5]", "7", "expects an Integer[0, 5] value, got Integer[7, 7]"),
        ("Optional[String]", "1", "expects a value of type Undef or String, got Integer"),
        ("Variant[String, Hash, Boolean]", "1", "expects a value of type String, Hash, or Boolean, got Integer"),
        ("Optional[Enum[a, b]]", "c", "expects an undef value or a match for Enum['a', 'b'], got 'c'"),
        ("Array[String, 2]", "[a]", "expects size to be at least 2, got 1"),
        ("Hash[String, Array[Integer]]", "{a => [1, b]}", "entry 'a' index 1 expects an Integer value, got String"),
        ("Struct[{a => Integer}]", "{b => 1}", "expects a value for key 'a'\n  x unrecognized key 'b'"),
    ] {
        assert_eq!(ty(expected).describe_mismatch("x", &value(given)), format!("x {message}"));
    }
}

#[test]
fn a_parameter_passes_where_puppet_finds_nothing_to_say() {
    assert_eq!(ty("Array[Any, 2]").parameter_mismatch("p", &value("[1]")), None);
    assert_eq!(ty("Collection[1]").parameter_mismatch("p", &value("{}")), None);
    assert_eq!(
        ty("Array[Data, 2]").parameter_mismatch("p", &value("[1]")).unwrap(),
        "parameter 'p' expects size to be at least 2, got 1"
    );
}

#[test]
fn a_mismatch_does_not_give_a_secret_away() {
    let secret = new(&ty("Sensitive"), "hunter2").unwrap();
    assert_eq!(ty("Enum[a]").describe_mismatch("x", &secret), "x expects a match for Enum['a'], got Sensitive[String]");
}

#[test]
fn calls() {
    let text = Signature::new().required("text", Type::string()).optional("width", Type::integer());
    let numbers = Signature::new().required_repeated("numbers", Type::numeric()).block(ty("Callable[1, 1]"));
    let lambda = |count| Type::callable(vec![Type::any(); count], Size::of(count));
    assert!(text.accepts(&list("a"), None) && numbers.accepts(&list("1, 2.5"), Some(&lambda(1))));

    let describe = |signatures: &[&Signature], args, block: Option<Type>| {
        assert!(signatures.iter().all(|signature| !signature.accepts(&list(args), block.as_ref())));
        Signature::describe_call("f", signatures.iter().copied(), &list(args), block.as_ref())
    };
    assert_eq!(describe(&[&text], "", None), "'f' expects between 1 and 2 arguments, got none");
    assert_eq!(describe(&[&text], "a, b", None), "'f' parameter 'width' expects an Integer value, got String");
    assert_eq!(describe(&[&text], "a", Some(lambda(1))), "'f' does not expect a block");
    assert_eq!(describe(&[&numbers], "1", None), "'f' expects a block");
    assert_eq!(describe(&[&numbers], "1", Some(lambda(2))), "'f' block expects 1 argument, got 2");
    assert_eq!(
        describe(&[&text, &numbers], "true", None),
        "The function 'f' was called with arguments it does not accept. It expects one of:
  (String text, Integer width?)
    rejected: parameter 'text' expects a String value, got Boolean
  (Numeric numbers+, Callable[1, 1] block)
    rejected: parameter 'numbers' expects a Numeric value, got Boolean"
    );
}

#[test]
fn faulty_types() {
    for (text, cause) in [
        ("Integer[2, 1]", "'from' must be less or equal to 'to'"),
        ("Array[String, a]", "size constraint"),
        ("Enum[1]", "Cannot use Integer where String is expected"),
        ("Hash[String]", "accepts 2 to 4 arguments. Got 1"),
        ("Struct[{'' => Any}]", "cannot be an empty String"),
        ("Data[1]", "Operator '[]' is not applicable"),
        ("Array[String", "not a valid type specification"),
        ("Missing", "Unknown type <Missing>"),
    ] {
        let message = &Type::parse(text).unwrap_err().message;
        assert!(message.contains(cause), "{text}: {message}");
    }
}
