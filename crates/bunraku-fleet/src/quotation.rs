//! The line that an error quotes. A failed compile cannot tell what is secret, so what may be is left out.

use bunraku_value::Location;
use bunraku_world::World;

/// Words beside which a literal text is likely to be withheld.
const SECRETIVE: [&str; 3] = ["password", "secret", "Sensitive("];

/// Only code is quoted: no line of data, no text of a template, and no paragraph that mentions `show_diff`.
pub(crate) fn source_line(location: &Location, world: &dyn World) -> Option<String> {
    let code_of = match location.file.rsplit_once('.')?.1 {
        "pp" | "rb" => str::to_owned,
        "epp" | "erb" => without_text,
        _ => return None,
    };
    let code = code_of(&String::from_utf8_lossy(&world.file(&location.file).ok()??.bytes));
    let lines: Vec<&str> = code.lines().map(str::trim_end).collect();
    let (before, rest) = lines.split_at_checked(location.line.checked_sub(1)? as usize)?;
    let has_text = |line: &&&str| !line.is_empty();
    let mut paragraph = before.iter().rev().take_while(has_text).chain(rest.iter().take_while(has_text));
    let line = rest.first().filter(|line| !line.is_empty())?;
    let sets_secret = line.contains(['\'', '"']) && SECRETIVE.iter().any(|word| line.contains(word));
    (!sets_secret && !paragraph.any(|line| line.contains("show_diff"))).then(|| (*line).to_owned())
}

/// A template with spaces in place of all that is outside its tags.
fn without_text(template: &str) -> String {
    let mut code = String::new();
    for piece in template.split_inclusive("%>") {
        let (text, tag) = piece.split_at(piece.find("<%").unwrap_or(piece.len()));
        code.extend(text.chars().map(|letter| if letter.is_whitespace() { letter } else { ' ' }));
        code.push_str(tag);
    }
    code
}
