use super::*;
use crate::Map;

const CASES: usize = 500;

/// A seeded xorshift generator.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % limit as u64) as usize
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn type_text(&mut self, depth: usize) -> String {
        let leaves =
            ["Undef", "Integer[1, 3]", "Float[0.5]", "String[1]", "Enum[a, b]", "Pattern[/a/]", "Scalar", "Class[a]"];
        let shapes = [
            "Array[$, 1]",
            "Hash[$, $]",
            "Tuple[$, $, 1, 3]",
            "Struct[{a => $, Optional[b] => $}]",
            "Variant[$, $]",
            "Optional[$]",
            "Type[$]",
        ];
        let shape = if depth == 0 || self.below(4) == 0 { self.pick(&leaves) } else { self.pick(&shapes) };
        shape.chars().map(|part| if part == '$' { self.type_text(depth - 1) } else { part.into() }).collect()
    }

    fn value(&mut self, depth: usize) -> Value {
        match if depth == 0 { 0 } else { self.below(4) } {
            0 => value(self.pick(&["undef", "default", "2", "1.5", "a", "''", "__ptype", "true", "/a/", "Integer[1]"])),
            1 => (0..self.below(3)).map(|_| self.value(depth - 1)).collect::<Vec<_>>().into(),
            2 => (0..self.below(3)).map(|_| (self.value(0), self.value(depth - 1))).collect::<Map>().into(),
            _ => Value::Sensitive(self.value(0).into()),
        }
    }
}

fn through_a_catalog(value: &Value) -> Value {
    let data = value.to_rich_data().unwrap();
    assert!(ty("Data").is_instance(&data), "{data:?}");
    Value::from_rich_data(&data, &mut |_| Ok(None)).unwrap()
}

#[test]
fn a_type_survives_printing_and_a_catalog() {
    let mut random = Random(1);
    for _ in 0..CASES {
        let original = ty(&random.type_text(3));
        assert_eq!(ty(&original.to_string()), original);
        assert_eq!(through_a_catalog(&original.clone().into()), original.into());
    }
}

#[test]
fn a_value_has_its_own_type_and_survives_a_catalog() {
    let mut random = Random(2);
    for _ in 0..CASES {
        let value = random.value(3);
        assert!(Type::of(&value).is_instance(&value), "{value:?}");
        assert_eq!(through_a_catalog(&value), value);
    }
}

#[test]
fn a_type_that_accepts_a_value_accepts_its_type() {
    let mut random = Random(3);
    for _ in 0..CASES * 10 {
        let (ty, value) = (ty(&random.type_text(2)), random.value(2));
        assert!(!ty.is_instance(&value) || ty.is_assignable_from(&Type::of(&value)), "{ty} and {value:?}");
    }
}

#[test]
fn secrets_nested_deeply_keep_their_general_type() {
    let nested = |inner| format!("{}{inner}{}", "Sensitive[".repeat(100), "]".repeat(100));
    assert_eq!(ty(&nested("Integer[1, 2]")).generalize().to_string(), nested("Integer"));
}
