//! Templates that only copy the strings in which nodes differ, such as a host's name.
//!
//! Ruby renders such a template once, with holes for its strings, and each node fills them in here. A variable at
//! whose strings the template turns out to look is sent whole from then on.

use crate::exchange::Role;
use crate::experience::Experience;
use crate::marshal::{Mode, Writer, is_scalar};
use crate::messages::Written;
use crate::{Host, Session, Template};
use bunraku_value::{EcoString, Result, Value, limits};
use bunraku_world::Digest;

impl Session {
    /// `None` when the template must be rendered as it is.
    pub(crate) fn fill_stencil(
        &self,
        host: &mut dyn Host,
        template: Template<'_>,
        code: Digest,
        variables: &[(EcoString, Value)],
        experience: &Experience,
    ) -> Result<Option<Value>> {
        let Template::File { path, .. } = template else { return Ok(None) };
        while let Some(inspected) = experience.inspected() {
            if !variables.iter().all(|(_, value)| is_plain(value)) {
                break;
            }
            let (tree, mut strings) = (host.world().tree(), Vec::new());
            let request = Written::new(tree, |given| {
                let mut writer = Writer::message(given, "stencil", 2);
                writer.text(tree.portable(path)).array(variables.len());
                for (name, value) in variables {
                    let mode = if inspected.contains(name) { Mode::Copied } else { Mode::Hollow };
                    writer.array(2).text(name).write(value, mode);
                    if mode == Mode::Hollow {
                        gather_strings(value, &mut strings);
                    }
                }
                writer.finish()
            })?;
            match &self.send(host, &template, code, request, Role::Template)?.value {
                Some(Value::Array(parts)) if let Some(texts) = filled(parts, &strings) => {
                    limits::check_text(texts.iter().map(|text| text.len()).sum())?;
                    return Ok(Some(texts.concat().into()));
                }
                Some(Value::Str(name)) if !inspected.contains(name) => experience.note_inspected(name.clone()),
                _ => experience.give_up(),
            }
        }
        Ok(None)
    }
}

/// Other values are objects in Ruby, with methods of their own.
fn is_plain(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_plain),
        Value::Hash(entries) => entries.iter().all(|(key, item)| is_plain(key) && is_plain(item)),
        other => is_scalar(other),
    }
}

/// Those that [`Mode::Hollow`] leaves out, in its order.
fn gather_strings<'v>(value: &'v Value, strings: &mut Vec<&'v str>) {
    match value {
        Value::Str(text) if !text.is_empty() => strings.push(text),
        other => other.children().for_each(|child| gather_strings(child, strings)),
    }
}

/// `None` when a part is not text.
fn filled<'t>(parts: &'t [Value], strings: &[&'t str]) -> Option<Vec<&'t str>> {
    let text = |part: &'t Value| match part {
        Value::Int(hole) => strings.get(*hole as usize).copied(),
        other => other.as_str(),
    };
    parts.iter().map(text).collect()
}
