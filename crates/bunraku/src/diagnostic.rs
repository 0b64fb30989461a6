//! A compile's failure as a person reads it.

use bunraku_fleet::Failure;

const UNSUPPORTED: &str = "unsupported: ";
const NO_FACTS: &str = "not compiled: ";

/// How much of a long line is quoted on either side of the column.
const REACH: usize = 100;

/// Whether a rendered failure says that the node is broken, rather than that it could not be compiled here.
pub fn is_puppets(rendered: &str) -> bool {
    !rendered.starts_with(UNSUPPORTED) && !rendered.starts_with(NO_FACTS)
}

pub fn render(failure: &Failure) -> String {
    let label = match failure {
        Failure { lacks_facts: true, .. } => NO_FACTS,
        Failure { is_unsupported: true, .. } => UNSUPPORTED,
        _ => "error: ",
    };
    let mut lines = vec![format!("{label}{}", failure.message.trim_end())];
    let number = failure.place.as_ref().map_or_else(|| " ".to_owned(), |place| place.line.to_string());
    let margin = " ".repeat(number.len());
    if let Some(place) = &failure.place {
        lines.push(format!("{margin}--> {place}"));
        if let Some(source) = &failure.source_line {
            let column = place.column.map_or(0, |column| column.saturating_sub(1) as usize);
            let skipped = column.saturating_sub(REACH);
            let quote: String = source.chars().skip(skipped).take(2 * REACH).collect();
            lines.extend([format!("{margin} |"), format!("{number} | {quote}")]);
            let indent = quote.chars().take(column - skipped).map(|letter| if letter == '\t' { letter } else { ' ' });
            lines.extend(place.column.map(|_| format!("{margin} | {}^", indent.collect::<String>())));
        }
    }
    lines.extend(failure.hint.iter().map(|hint| format!("{margin} = hint: {hint}")));
    let frames = failure.trace.iter().map(|frame| match &frame.place {
        Some(place) => format!("{margin} = in {}, from {place}", frame.what),
        None => format!("{margin} = in {}", frame.what),
    });
    let frames: Vec<_> = frames.collect();
    for repeats in frames.chunk_by(PartialEq::eq) {
        lines.push(match repeats.len() {
            1 => repeats[0].clone(),
            times => format!("{} ({times} times)", repeats[0]),
        });
    }
    lines.join("\n") + "\n"
}
