use super::*;
use crate::ErrorKind;
use crate::limits::Scale;
use crate::types::take_undecided;

#[test]
fn instances() {
    for (text, members, others) in [
        ("Integer[1, 3]", "1, 3", "0, 4, 1.0, '1', undef"),
        ("Float[default, 2]", "2.0, -7.5", "2.5, 1"),
        ("String[2, 2]", "'ab', 'éé'", "'é', 'abc', 12"),
        ("Enum[a, 'B', true]", "a, 'A', b", "c, ''"),
        ("Enum", "", "a"),
        ("Pattern[/^a/, 'z$']", "ab, xz", "ba, 1"),
        ("Scalar", "1, a, true, /a/", "undef, [], default, Integer"),
        ("Data", "undef, [1, {a => [1.5]}]", "{1 => 2}, [/a/], default"),
        ("RichData", "{1 => /a/}, default, Integer", "{[] => 1}"),
        ("Array[Integer, 1]", "[1], [1, 2]", "[], [a], {}"),
        ("Tuple[String, Integer, 1, 3]", "[a], [a, 1, 2]", "[], [1], [a, 1, b], [a, 1, 2, 3]"),
        (
            "Struct[{a => Optional[Integer], Optional[b] => String}]",
            "{}, {a => undef, b => x}",
            "{b => undef}, {c => 1}",
        ),
        ("Struct[{NotUndef[a] => Any}]", "{a => undef}", "{}"),
        ("Optional", "undef", "1"),
        ("NotUndef[Data]", "1", "undef"),
        ("Type[Numeric]", "Integer[1], Float", "String, 1"),
        ("Resource", "", "Resource['File', '/x']"),
        ("Type[Resource]", "Resource['File', '/x']", "Class[a]"),
        ("Iterable", "0, a, {}, Integer[1, 2], Enum[a]", "-1, 1.0, Integer[1]"),
        ("Iterable[Integer]", "3, [1], []", "a, [a]"),
        ("Init[Integer]", "'12', true, ['12', 8]", "'x', undef"),
    ] {
        list(members).iter().for_each(|value| assert!(ty(text).is_instance(value), "{value:?} is a {text}"));
        list(others).iter().for_each(|value| assert!(!ty(text).is_instance(value), "{value:?} is no {text}"));
    }
}

#[test]
fn assignability() {
    for (wide, narrower, others) in [
        ("Numeric", "Integer, Variant[Integer, Float]", "Scalar, Optional[Integer]"),
        ("String[1, 3]", "Enum[a, abc], String[2, 2]", "Enum[abcd], String, Pattern[/a/]"),
        ("Pattern[/a/]", "Enum[a, ba]", "Enum[b], Pattern[/aa/]"),
        ("Enum[a, b, true]", "Enum['A'], Enum[a, true]", "String"),
        ("Array[Scalar, 1]", "Tuple[Integer, String], Array[Integer, 2, 2]", "Array[Integer], Array[0, 0]"),
        ("Hash[String, Integer]", "Struct[{a => Integer}], Hash[0, 0]", "Struct[{a => String}], Hash"),
        ("Struct[{Optional[a] => Numeric}]", "Struct[{a => Integer}], Hash[0, 0]", "Struct[{b => Integer}]"),
        ("Optional[String]", "Undef, Variant[Undef, Enum[a]]", "Optional[Integer]"),
        ("NotUndef", "String, NotUndef[Data]", "Data, Any"),
        ("Callable[Integer]", "Callable[Numeric], Callable[0, 2]", "Callable[Integer[1]], Callable[2, 2]"),
        ("RichData", "Data, Deferred, Error['k']", "Any, Iterator"),
        ("CatalogEntry", "Class[a], Resource['File']", "Type"),
    ] {
        for (types, expected) in [(narrower, true), (others, false)] {
            for other in list(types) {
                assert_eq!(ty(wide).is_assignable_from(other.as_type().unwrap()), expected, "{wide} from {other}");
            }
        }
    }
}

#[test]
fn recursive_aliases() {
    let tree = aliases(&[("Tree", "Array[Variant[String, Tree]]")]).unwrap();
    assert!(tree.is_instance(&value("[a, [b, [[]]]]")));
    assert!(!tree.is_instance(&value("[a, [b, [1]]]")));
    assert!(ty("Data").is_assignable_from(&tree));
    assert!(!tree.is_assignable_from(&ty("Data")));
    assert_eq!(tree.to_string(), "Tree = Array[Variant[String, Tree]]");
}

#[test]
fn aliases_that_go_round_in_a_circle() {
    let either = aliases(&[("A", "Variant[B, Integer]"), ("B", "Variant[A, String]")]).unwrap();
    assert_eq!(
        list("1, a, 1.5").iter().map(|value| either.is_instance(value)).collect::<Vec<_>>(),
        [true, true, false]
    );
    assert!(!either.is_assignable_from(&Type::float()));
    assert!(either.describe_mismatch("x", &value("1.5")).starts_with("x expects a B = "));

    for definitions in [&[("B", "B")][..], &[("A", "B"), ("B", "Variant[A, B]")]] {
        assert_eq!(aliases(definitions).unwrap_err().message, "Type alias 'B' cannot be resolved to a real type");
    }
}

#[test]
fn a_test_that_cannot_be_made_is_remembered() {
    assert!(!ty("Init[Any]").is_instance(&value("1")));
    let reason = take_undecided().unwrap();
    assert_eq!(
        (&reason.kind, &*reason.message),
        (&ErrorKind::Failed, "Creation of new instance of type 'Any' is not supported")
    );
    assert!(take_undecided().is_none());
}

#[test]
fn deep_values_and_long_ranges_are_refused() {
    let nested = |depth| (0..depth).fold(Value::Undef, |inner, _| vec![inner].into());
    assert!(Scale::default().admit(&nested(999)).is_ok());
    assert_eq!(Scale::default().admit(&nested(1000)).unwrap_err().kind, ErrorKind::Unsupported);
    assert_eq!(Value::Int(i64::MAX).items().unwrap_err().kind, ErrorKind::Unsupported);
    assert_eq!(Type::parse(&"Array[".repeat(500)).unwrap_err().kind, ErrorKind::Unsupported);
}
