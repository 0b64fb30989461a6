//! Ruby's `Dir.glob`, in its order, over the recorded world.

use bunraku_value::{EcoString, Error, Regexp, Result, eco_format};
use bunraku_world::{Kind, World};
use std::iter::Peekable;
use std::str::Chars;

/// How many folders and alternatives one pattern may visit.
const MAX_VISITS: usize = 100_000;

/// The files that an absolute pattern matches.
pub fn files(world: &dyn World, pattern: &str) -> Result<Vec<EcoString>> {
    let mut walk = Walk { world, found: Vec::new(), visits: 0 };
    walk.descend("", pattern.trim_start_matches('/'))?;
    Ok(walk.found)
}

struct Walk<'a> {
    world: &'a dyn World,
    found: Vec<EcoString>,
    visits: usize,
}

impl Walk<'_> {
    fn visit(&mut self, pattern: &str) -> Result<()> {
        self.visits += 1;
        if self.visits > MAX_VISITS {
            return Err(Error::unsupported(format!("The glob '{pattern}' takes more than {MAX_VISITS} steps")));
        }
        Ok(())
    }

    fn descend(&mut self, folder: &str, pattern: &str) -> Result<()> {
        self.visit(pattern)?;
        let (segment, rest) = split_segment(pattern);
        if let ("**", Some(rest)) = (segment, rest) {
            return self.descend_recursively(folder, rest.trim_start_matches("**/"));
        }
        if let Some(alternatives) = expand_braces(pattern).filter(|_| expand_braces(segment).is_some()) {
            return alternatives.iter().try_for_each(|alternative| self.descend(folder, alternative));
        }
        if !segment.contains(['*', '?', '[', '\\']) {
            return self.matched(eco_format!("{folder}/{segment}"), rest);
        }
        let matcher = name_matcher(segment)?;
        if matcher.is_match(".")? {
            self.matched(eco_format!("{folder}/."), rest)?;
        }
        for (name, _) in self.world.list(folder).iter() {
            if matcher.is_match(name)? {
                self.matched(eco_format!("{folder}/{name}"), rest)?;
            }
        }
        Ok(())
    }

    /// After `**/`, files and folders take turns in the order of their names.
    fn descend_recursively(&mut self, folder: &str, pattern: &str) -> Result<()> {
        self.visit(pattern)?;
        let (segment, rest) = split_segment(pattern);
        if let Some(alternatives) = expand_braces(pattern).filter(|_| segment.contains('/')) {
            return alternatives.iter().try_for_each(|alternative| self.descend_recursively(folder, alternative));
        }
        let matcher = name_matcher(segment)?;
        for (name, kind) in self.world.list(folder).iter() {
            let path = eco_format!("{folder}/{name}");
            if matcher.is_match(name)? {
                self.matched(path.clone(), rest)?;
            }
            if *kind == Kind::Folder && !name.starts_with('.') && !self.world.is_link(folder, name) {
                self.descend_recursively(&path, pattern)?;
            }
        }
        Ok(())
    }

    fn matched(&mut self, path: EcoString, rest: Option<&str>) -> Result<()> {
        match rest {
            Some(rest) => return self.descend(&path, rest),
            None if self.world.kind(&path) == Some(Kind::File) => self.found.push(path),
            None => {}
        }
        Ok(())
    }
}

/// The unescaped characters of a pattern, each with its offset and the number of braces around it.
fn structure(pattern: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let (mut depth, mut escaped) = (0usize, false);
    pattern.char_indices().filter_map(move |(offset, c)| {
        if std::mem::take(&mut escaped) {
            return None;
        }
        escaped = c == '\\';
        depth = depth.saturating_sub(usize::from(c == '}'));
        let around = depth;
        depth += usize::from(c == '{');
        Some((offset, c, around))
    })
}

fn split_segment(pattern: &str) -> (&str, Option<&str>) {
    match structure(pattern).find(|&(_, c, depth)| c == '/' && depth == 0) {
        Some((slash, ..)) => (&pattern[..slash], Some(&pattern[slash + 1..])),
        None => (pattern, None),
    }
}

/// One pattern for each alternative of the first braces.
fn expand_braces(pattern: &str) -> Option<Vec<String>> {
    let mut marks = structure(pattern).skip_while(|&(_, c, _)| c != '{');
    let mut cuts = vec![marks.next()?.0];
    for (offset, c, depth) in marks {
        if matches!((c, depth), (',', 1) | ('}', 0)) {
            cuts.push(offset);
        }
        if (c, depth) == ('}', 0) {
            let (before, after) = (&pattern[..cuts[0]], &pattern[offset + 1..]);
            return Some(cuts.windows(2).map(|cut| [before, &pattern[cut[0] + 1..cut[1]], after].concat()).collect());
        }
    }
    None
}

/// A wildcard does not match a leading dot.
fn name_matcher(segment: &str) -> Result<Regexp> {
    let mut source = String::from(if segment.starts_with('.') { r"(?m)\A" } else { r"(?m)\A(?!\.)" });
    let (mut chars, mut braces) = (segment.chars().peekable(), 0usize);
    while let Some(c) = chars.next() {
        source += &match c {
            '\\' => chars.next().map(literal).unwrap_or_default(),
            '[' if chars.clone().any(|later| later == ']') => character_class(&mut chars),
            '*' => ".*".into(),
            '?' => ".".into(),
            '{' if chars.clone().any(|later| later == '}') => {
                braces += 1;
                "(?:".into()
            }
            ',' if braces > 0 => "|".into(),
            '}' if braces > 0 => {
                braces -= 1;
                ")".into()
            }
            _ => literal(c),
        };
    }
    Regexp::new(&(source + r"\z"))
}

fn literal(c: char) -> String {
    Regexp::escape(c.encode_utf8(&mut [0; 4]))
}

/// Reads from after `[`. An empty class matches nothing, and a backward range only its ends.
fn character_class(chars: &mut Peekable<Chars<'_>>) -> String {
    let negation = if chars.next_if(|c| matches!(c, '!' | '^')).is_some() { "^" } else { "" };
    // No name holds a slash, so it keeps the class from being empty.
    let mut members = String::from("/");
    while let Some(first) = chars.next().filter(|&c| c != ']') {
        let first = if first == '\\' { chars.next().unwrap_or(first) } else { first };
        members += &literal(first);
        if chars.next_if_eq(&'-').is_some() {
            members += &match chars.next_if(|&c| c != ']') {
                Some(last) if last >= first => format!("-{}", literal(last)),
                last => literal(last.unwrap_or('-')),
            };
        }
    }
    format!("[{negation}{members}]")
}
