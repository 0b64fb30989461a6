//! Octal and symbolic modes.

/// Each class's letter, the shift of its bits, and its own special bit.
const CLASSES: [(char, u32, u32); 3] = [('u', 6, 0o4000), ('g', 3, 0o2000), ('o', 0, 0o1000)];

/// The bits that `text` asks of a file that has `current`. `None` if it is no mode.
pub(super) fn resolve(text: &str, current: u32, is_folder: bool) -> Option<u32> {
    match u32::from_str_radix(text, 8) {
        // Whoever may read a folder may search it.
        Ok(bits) if is_folder => Some((bits | (bits & 0o444) >> 2) & 0o7777),
        Ok(bits) => Some(bits & 0o7777),
        Err(_) => {
            let is_searchable = is_folder || current & 0o111 != 0;
            text.split(',').try_fold(current, |mode, clause| apply_clause(clause.trim(), mode, is_searchable))
        }
    }
}

fn apply_clause(clause: &str, before: u32, is_searchable: bool) -> Option<u32> {
    let (who, actions) = clause.split_at(clause.find(['-', '+', '='])?);
    let is_meant = |class: char| who.is_empty() || who.contains([class, 'a']);
    let mut mode = before;
    for (class, shift, special) in CLASSES.into_iter().filter(|(class, ..)| is_meant(*class)) {
        let mut operator = '+';
        for letter in actions.chars() {
            let bits = match letter {
                '-' | '+' | '=' => {
                    operator = letter;
                    mode &= if letter == '=' { !(7 << shift) } else { !0 };
                    0
                }
                'r' => 4 << shift,
                'w' => 2 << shift,
                'x' => 1 << shift,
                'X' if operator == '+' => u32::from(is_searchable) << shift,
                's' if class == 'o' => 0,
                's' => special,
                't' => 0o1000,
                _ => (before >> CLASSES.iter().find(|(copied, ..)| *copied == letter)?.1 & 7) << shift,
            };
            mode = if operator == '-' { mode & !bits } else { mode | bits };
        }
    }
    Some(mode)
}

/// A text that resolves to these bits: in octal, unless that would add search bits to a folder.
pub(super) fn spell(bits: u32, is_folder: bool) -> String {
    let octal = format!("{bits:04o}");
    if resolve(&octal, bits, is_folder) == Some(bits) {
        return octal;
    }
    let clause = |(class, shift, _): (char, u32, u32)| {
        let letters = [(4, 'r'), (2, 'w'), (1, 'x')].into_iter().filter(|(bit, _)| bits >> shift & bit != 0);
        format!("{class}={}", letters.map(|(_, letter)| letter).collect::<String>())
    };
    CLASSES.map(clause).join(",")
}
