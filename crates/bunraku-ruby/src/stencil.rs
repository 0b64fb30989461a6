//! Templates that only copy the strings in which nodes differ, such as a host's name.
//!
//! Ruby renders such a template once, with holes for its strings, and each node fills them in here. A variable at
//! whose strings the template turns out to look is sent whole from then on.

use crate::exchange::Role;
use crate::marshal::{Mode, Writer};
use crate::messages::Written;
use crate::{Host, Session, Template};
use bunraku_value::{EcoString, Result, Value, limits};
use bunraku_world::Digest;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Making a stencil costs about as much as this many renderings.
const RENDERINGS_BEFORE_STENCIL: usize = 8;

/// What a run has learnt of one template. It decides how the text is made, and never what the text is.
#[derive(Default)]
pub struct Experience(Mutex<Learnt>);

#[derive(Default)]
struct Learnt {
    renderings: usize,
    is_unsuited: bool,
    inspected: Arc<Vec<EcoString>>,
}

impl Experience {
    /// For one that no recording could answer.
    pub fn count_rendering(&self) {
        self.learnt().renderings += 1;
    }

    /// The variables to send whole. `None` unless a stencil is to be tried.
    fn inspected(&self) -> Option<Arc<Vec<EcoString>>> {
        let learnt = self.learnt();
        (learnt.renderings >= RENDERINGS_BEFORE_STENCIL && !learnt.is_unsuited).then(|| learnt.inspected.clone())
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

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
                Some(Value::Str(name)) if !inspected.contains(name) => {
                    Arc::make_mut(&mut experience.learnt().inspected).push(name.clone());
                }
                _ => experience.learnt().is_unsuited = true,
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
        other => matches!(other, Value::Undef | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Str(_)),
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
