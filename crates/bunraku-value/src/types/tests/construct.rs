use super::*;
use crate::ErrorKind;

#[test]
fn conversions() {
    for (target, args, expected) in [
        ("Integer", "'0x1F'", "31"),
        ("Integer", "'- 010'", "-8"),
        ("Integer", "'0b11', 16", "2833"),
        ("Integer", "{from => -2.9, abs => true}", "2"),
        ("Float", "'010'", "10.0"),
        ("Numeric", "'010'", "8"),
        ("Numeric", "'1e3'", "1000.0"),
        ("Boolean", "'No'", "false"),
        ("Optional[Integer]", "undef", "undef"),
        ("Init[Integer, 16]", "'10'", "16"),
        ("Array", "{a => 1}", "[[a, 1]]"),
        ("Array", "ab", "[a, b]"),
        ("Array", "ab, true", "[ab]"),
        ("Hash", "[a, 1, b, 2]", "{a => 1, b => 2}"),
        ("Hash", "[[[a, b], 1], [[a, c], [2]]], hash_tree", "{a => {b => 1, c => {0 => 2}}}"),
        ("Regexp", "'a.b', true", r"/a\.b/"),
        ("Type", "'File[a]'", "Resource['File', a]"),
    ] {
        assert_eq!(new(&ty(target), args).unwrap(), value(expected), "{target}({args})");
    }
    assert_eq!(new(&ty("Timestamp"), "").unwrap().to_s(), "1970-01-02T00:00:00.000000000 UTC");
    for args in ["'+/8='", "'-_8', '%u'", "\"+/\\n8\", '%b'", "[251, 255]"] {
        assert_eq!(new(&ty("Binary"), args).unwrap(), Value::Binary([251, 255].into()), "{args}");
    }
}

#[test]
fn refusals() {
    for (target, args, cause) in [
        ("Integer", "'1.5'", "The string '1.5' cannot be converted to Integer"),
        ("Integer", "'08'", "invalid value for Integer()"),
        ("Integer", "'1', 3", "Illegal radix: 3"),
        ("Integer[0, 5]", "'6'", "Converted value from Integer[0, 5].new() has wrong type"),
        ("Array", "undef", "Value of type Undef cannot be converted to Array"),
        ("Hash", "[a]", "odd number of arguments"),
        ("Binary", "'YQ'", "invalid base64"),
        ("Enum[a]", "b", "Creation of new instance of type 'Enum['a']' is not supported"),
    ] {
        let error = new(&ty(target), args).unwrap_err();
        assert!(error.kind == ErrorKind::Failed && error.message.contains(cause), "{target}({args}): {error}");
    }
    assert_eq!(new(&Type::integer(), "'9223372036854775808'").unwrap_err().kind, ErrorKind::Unsupported);
}

#[test]
fn objects() {
    let point =
        object("Point", "{attributes => {y => {type => Integer, value => 0}, x => Integer}, equality => x}", None)
            .unwrap();
    let solid = object("Solid", "{attributes => {z => Integer}, constants => {axes => 3}}", Some(&point)).unwrap();
    let corner = new(&solid, "1, 2").unwrap();
    assert_eq!(corner.to_string(), "Solid({'x' => 1, 'z' => 2})");
    assert_eq!(["y", "z", "axes"].map(|name| corner.member(name).unwrap().unwrap()), [0.into(), 2.into(), 3.into()]);
    assert!(corner.member("w").is_none());
    assert!(point.is_instance(&corner) && !solid.is_instance(&new(&point, "1").unwrap()));
    assert_eq!(new(&point, "1, 5").unwrap(), new(&point, "{x => 1}").unwrap());
    assert_ne!(new(&point, "1").unwrap(), new(&point, "2").unwrap());
    assert_eq!(
        solid.to_string(),
        "Object[{name => 'Solid', parent => Point, attributes => {'z' => Integer}, constants => {'axes' => 3}}]"
    );

    for (definition, cause) in [
        ("{attributes => {x => Integer}}", "without having override => true"),
        ("{attributes => {x => {type => String, override => true}}}", "with a type that does not match"),
        ("{attributes => {a => {type => Integer, value => b}}}", "attribute Bad[a] value has wrong type"),
        ("{equality => w}", "non existent attribute 'w'"),
        ("{colour => red}", "unrecognized key 'colour'"),
    ] {
        let message = &object("Bad", definition, Some(&point)).unwrap_err().message;
        assert!(message.contains(cause), "{definition}: {message}");
    }
}

#[test]
fn errors_match_by_kind() {
    let error = new(&ty("Error"), "failed, 'disk/full'").unwrap();
    assert!(ty("Error[/^disk/]").is_instance(&error) && !ty("Error['net']").is_instance(&error));
    assert_eq!(error.member("message").unwrap().unwrap(), "failed".into());
}
