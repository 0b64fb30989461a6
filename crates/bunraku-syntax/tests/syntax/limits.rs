use bunraku_syntax::{MAX_NESTING, Options, parse_program, parse_template};

/// Each way to nest or chain: what opens a level, the middle, and what closes one.
const SHAPES: [(&str, &str, &str); 10] = [
    ("(", "1", ")"),
    ("[", "1", "]"),
    ("!", "1", ""),
    ("\"${", "1", "}\""),
    ("$a = ", "1", ""),
    ("if f() { ", "f()", "}"),
    ("", "1", " + 1"),
    ("", "$a", ".f"),
    ("", "A[1]", " -> A[1]"),
    ("", "if f() {}", " elsif f() {}"),
];

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_beyond() {
    for (open, middle, close) in SHAPES {
        let parse = |levels: u32| {
            let source = open.repeat(levels as usize) + middle + &close.repeat(levels as usize);
            parse_program(&source, Options::default()).map(drop)
        };
        assert_eq!(parse(MAX_NESTING / 2 - 10), Ok(()), "{open}{middle}{close}");
        assert!(parse(MAX_NESTING * 20).unwrap_err().message.contains("levels deep"), "{open}{middle}{close}");
    }
}

#[test]
fn long_lists_are_not_nesting() {
    let source = format!("$a = [{}]\n{}", "$b[1] + 1, ".repeat(5000), "f(1)\n".repeat(5000));
    assert_eq!(parse_program(&source, Options::default()).unwrap().body.len(), 5001);
}

#[test]
fn an_error_in_damaged_text_names_a_line_of_that_text() {
    let sample = "class é($a = 0x1) { <%= \"é\\u{e9}${b['é']}\" -%> f(@(\"É\"/L), /é\\//)\n  é$c\\\n  |- É\n<%# é %>}";
    let cuts: Vec<_> = sample.char_indices().map(|(index, _)| index).collect();
    for (index, &from) in cuts.iter().enumerate() {
        for &to in &cuts[index..] {
            let source = [&sample[..from], &sample[to..]].concat();
            let errors =
                [parse_program(&source, Options::default()).err(), parse_template(&source, Options::default()).err()];
            for span in errors.into_iter().flatten().filter_map(|error| error.span) {
                assert_eq!(span.line as usize, source[..span.start as usize].split('\n').count(), "{source:?}");
            }
        }
    }
}
