//! The notations of scalars: numbers, times, versions, URIs, regular expressions and formats.
//! The first line names a type or a function, and each other line is an argument.
#![no_main]

use bunraku_value::{Regexp, Timespan, Timestamp, Type, TypeHost, Value, ops, sprintf};
use std::time::SystemTime;

struct StoppedClock;

impl TypeHost for StoppedClock {
    fn current_time(&mut self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines: Vec<&str> = text.lines().take(8).collect();
    let [name, texts @ ..] = &lines[..] else { return };
    let argument = |&text: &&str| ops::to_number(&text.into()).unwrap_or_else(|| text.into());
    let arguments: Vec<Value> = texts.iter().map(argument).collect();
    match (*name, texts) {
        ("sprintf", [format, ..]) => _ = sprintf(format, &arguments[1..]),
        ("match", [pattern, subject]) => _ = Regexp::new(pattern).map(|regexp| regexp.captures(subject)),
        ("strftime", [_, format, zone @ ..]) => {
            _ = Timestamp::from_value(&arguments[0]).map(|time| time.format(format, zone.first().copied()));
            _ = Timespan::from_value(&arguments[0]).map(|span| span.format(format));
        }
        // These would count up to their argument.
        _ if ["Array", "Tuple", "Hash", "Struct"]
            .iter()
            .any(|list| name.trim_matches(':').eq_ignore_ascii_case(list)) => {}
        _ => {
            let made = Type::builtin(name).map(|ty| ty.instantiate(&arguments, &mut StoppedClock));
            if let Some(Ok(value)) = made {
                _ = (value.inspect(), value.to_rich_data(), Type::of(&value).to_string());
            }
        }
    }
});
