//! Types given as strings, one on each line, and what can be asked of a pair of them.
#![no_main]

use bunraku_value::{Type, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parse = |line| Type::parse_with(line, &mut |_| Ok(None)).ok();
    let types: Vec<Type> = text.splitn(2, '\n').filter_map(parse).collect();
    for ty in &types {
        _ = ty.generalize().to_string();
        _ = Type::alias("Named").define_alias(ty.clone());
        if let Ok(data) = Value::from(ty.clone()).to_rich_data() {
            _ = Value::from_rich_data(&data, &mut |_| Ok(None));
            _ = ty.assert_instance(format_args!("The value"), &data);
        }
        for other in &types {
            _ = ty.common(other).to_string();
        }
    }
});
