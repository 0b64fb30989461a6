//! Changes that Ruby code makes in place.

use crate::{Host, Scope};
use bunraku_value::{Error, Result, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The variables whose values Puppet freezes, at every depth.
const FROZEN: [&str; 3] = ["facts", "trusted", "server_facts"];

/// An array or hash, and what it became.
pub type Change = (Value, Value);

pub fn is_frozen(variable: &str) -> bool {
    FROZEN.contains(&variable.trim_start_matches("::"))
}

/// Fails for a frozen value that Ruby reached by another variable's name. `repeated` are the values that
/// Ruby was given more than once, as one object.
pub fn report(host: &mut dyn Host, changes: &[Change], repeated: &[Value]) -> Result<()> {
    if is_private(changes) {
        return Ok(());
    }
    let changed: FxHashSet<_> = changes.iter().filter_map(|(old, _)| old.address()).collect();
    let frozen = FROZEN.iter().find_map(|name| find(&host.variable(Scope::Top, name)?, &changed).cloned());
    let joined: Vec<_> = repeated.iter().filter(|value| find(value, &changed).is_some()).cloned().collect();
    if !joined.is_empty() {
        host.identity_seen(Some(&joined));
    }
    host.mutated(changes);
    frozen.map_or(Ok(()), |value| {
        let class = if value.as_hash().is_some() { "Hash" } else { "Array" };
        Err(Error::failed(format!("can't modify frozen {class}: {value}")))
    })
}

/// Whether the values that changed are held by nothing but this list and each other.
fn is_private(changes: &[Change]) -> bool {
    let mut parents: FxHashMap<_, usize> = changes.iter().map(|(old, _)| (old.address(), 0)).collect();
    for child in changes.iter().flat_map(|(old, _)| old.children()).filter(|child| child.address().is_some()) {
        parents.entry(child.address()).and_modify(|count| *count += 1);
    }
    changes.iter().all(|(old, _)| old.holders() == 1 + parents[&old.address()])
}

/// Each changed value with its last content, where it was changed again.
pub fn latest(changes: &[Change]) -> impl Iterator<Item = (&Value, &Value)> {
    changes.iter().enumerate().map(|(index, (old, new))| {
        let later = changes[index + 1..].iter();
        (old, later.fold(new, |last, (changed, newer)| if changed.address() == last.address() { newer } else { last }))
    })
}

/// A part of the value with one of those addresses.
fn find<'a>(value: &'a Value, addresses: &FxHashSet<usize>) -> Option<&'a Value> {
    if addresses.contains(&value.address()?) {
        Some(value)
    } else {
        value.children().find_map(|part| find(part, addresses))
    }
}
