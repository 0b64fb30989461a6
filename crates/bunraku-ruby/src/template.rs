//! ERB templates, which get only the variables that they name.

use crate::changes::is_frozen;
use crate::exchange::Role;
use crate::experience::Experience;
use crate::marshal::{Mode, Writer};
use crate::messages::Written;
use crate::{Host, Scope, Session};
use bunraku_value::{EcoString, Error, Map, Result, Value};
use bunraku_world::Digest;
use memchr::memmem;
use std::collections::BTreeSet;
use std::fmt;

/// Words by which code can reach a variable without naming it.
const REFLECTION: [&str; 6] = ["instance_variable", "binding", "eval", "extend", "instance_exec", "ERB"];

#[derive(Clone, Copy, Debug)]
pub enum Template<'a> {
    /// `name` is what the manifest passed to `template`, and `path` the file that it leads to.
    File {
        name: &'a str,
        path: &'a str,
    },
    Inline(&'a str),
}

impl fmt::Display for Template<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Template::File { name, .. } => write!(f, "the template {name}"),
            Template::Inline(_) => f.write_str("an inline template"),
        }
    }
}

/// What is known of one template's text.
pub struct Profile {
    names: Names,
    experience: Experience,
}

impl Profile {
    pub fn of(source: &[u8]) -> Profile {
        Profile { names: Names::scan(source), experience: Experience::default() }
    }
}

/// What a template's code can see of the scope without asking.
#[derive(Default)]
struct Names {
    everything: bool,
    variables: BTreeSet<EcoString>,
    /// The keys in `@facts['key']`, which stand in for `facts` unless that is among the variables.
    facts: BTreeSet<EcoString>,
}

impl Names {
    fn scan(source: &[u8]) -> Names {
        let mut names = Names::default();
        for code in tags(source) {
            let code = String::from_utf8_lossy(code);
            names.everything |= REFLECTION.iter().any(|word| mentions(&code, word));
            for after in code.split('@').skip(1) {
                let (name, rest) = after.split_at(after.find(|c| !is_word(c)).unwrap_or(after.len()));
                match literal_key(rest) {
                    Some(key) if name == "facts" => names.facts.insert(key.into()),
                    _ => name.starts_with(|c: char| !c.is_ascii_digit()) && names.variables.insert(name.into()),
                };
            }
        }
        names
    }
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Whether a word that is no variable's name starts so, or ends so after an underscore.
fn mentions(code: &str, word: &str) -> bool {
    code.split(|c| !is_word(c) && c != '@').filter(|found| !found.starts_with('@')).any(|found| {
        found.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', 's']))
            || found.strip_suffix(word).is_some_and(|rest| rest.ends_with('_'))
    })
}

/// The text between each `<%` and its `%>`.
fn tags(mut source: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let inside = &source[memmem::find(source, b"<%")? + 2..];
        let is_escaped = |end: usize| inside[..end].ends_with(b"%");
        let end = memmem::find_iter(inside, b"%>").find(|&end| !is_escaped(end)).unwrap_or(inside.len());
        source = &inside[end..];
        Some(&inside[..end])
    })
}

/// The key of a leading `['key']`, unless it is assigned to.
fn literal_key(code: &str) -> Option<&str> {
    let quoted = code.strip_prefix('[')?;
    let quote = quoted.chars().next().filter(|quote| matches!(quote, '\'' | '"'))?;
    let (key, rest) = quoted[1..].split_once(quote)?;
    let rest = rest.strip_prefix(']')?.trim_start().trim_start_matches(['|', '&', '+']);
    let is_assigned = rest.starts_with('=') && !rest.starts_with("==") && !rest.starts_with("=~");
    (key.chars().all(|c| is_word(c) || c == '-') && !is_assigned).then_some(key)
}

/// The instance variable for a variable, without its `@`.
fn respell(name: &str) -> EcoString {
    name.chars().map(|letter| if is_word(letter) { letter } else { '_' }).collect()
}

impl Session {
    /// Renders one template in the caller's scope.
    pub fn render(&self, host: &mut dyn Host, template: Template<'_>) -> Result<Value> {
        let (code, profile) = match template {
            Template::File { name, path } => {
                let file = host.world().file(path);
                let file =
                    file.map_err(|error| Error::failed(format!("Could not read the template {path}: {error}")))?;
                let file = file.ok_or_else(|| Error::failed(format!("Could not find template '{name}'")))?;
                (file.digest, self.pool.replays.template(file.digest, &file.bytes))
            }
            Template::Inline(text) => (Digest([0; 16]), Profile::of(text.as_bytes()).into()),
        };
        let variables = self.variables(host, &profile.names);
        if let Some(text) = self.fill_stencil(host, template, code, &variables, &profile.experience)? {
            return Ok(text);
        }
        let tree = host.world().tree();
        let request = Written::new(tree, |given| {
            let mut writer = Writer::message(given, "render", 4);
            match template {
                Template::File { name, path } => writer.text(name).text(tree.portable(path)).count(None),
                Template::Inline(text) => writer.count(None).count(None).text(text),
            };
            writer.array(variables.len());
            for (name, value) in &variables {
                let mode = if is_frozen(name) { Mode::Frozen } else { Mode::Shared };
                writer.array(2).symbol(&["@", name].concat()).write(value, mode);
            }
            writer.finish()
        })?;
        let finished = self.send(host, &template, code, request, Role::Template)?;
        if finished.needed_ruby && finished.repeatable {
            profile.experience.count_call();
        }
        Ok(finished.value.unwrap_or_default())
    }

    fn variables(&self, host: &mut dyn Host, names: &Names) -> Vec<(EcoString, Value)> {
        if names.everything {
            let all = host.variables(Scope::Caller).into_iter();
            return all.filter_map(|(name, value)| Some((respell(name.as_str()?), value))).collect();
        }
        let named = names.variables.iter().filter_map(|name| Some((name.clone(), self.variable(host, name)?)));
        let mut variables: Vec<_> = named.filter(|(_, value)| !value.is_undef()).collect();
        if !names.facts.is_empty() && !names.variables.contains("facts") {
            let narrow = |facts: &Map| {
                let entries = names.facts.iter().filter_map(|key| facts.get_key_value(key.as_str()));
                Value::from(entries.map(|(key, value)| (key.clone(), value.clone())).collect::<Map>())
            };
            let facts = host.variable(Scope::Caller, "facts").map(|facts| facts.as_hash().map(narrow).unwrap_or(facts));
            variables.extend(facts.map(|facts| ("facts".into(), facts)));
        }
        variables
    }

    /// A fact such as `mtu_br-ex` is `@mtu_br_ex`.
    fn variable(&self, host: &mut dyn Host, name: &str) -> Option<Value> {
        host.variable(Scope::Caller, name).or_else(|| {
            let respelt = self.respelt.get_or_init(|| {
                let facts = host.variable(Scope::Top, "facts").unwrap_or_default();
                let names = facts.as_hash().into_iter().flat_map(Map::keys).filter_map(Value::as_str);
                names.filter(|name| !name.chars().all(is_word)).map(|name| (respell(name), name.into())).collect()
            });
            host.variable(Scope::Top, respelt.get(name)?)
        })
    }
}
