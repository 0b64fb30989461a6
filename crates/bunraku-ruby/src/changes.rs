//! Changes that Ruby code makes in place.

use crate::marshal::address;
use crate::{Host, Scope};
use bunraku_value::{Error, Result, Value};

/// The variables whose values Puppet freezes, at every depth.
const FROZEN: [&str; 3] = ["facts", "trusted", "server_facts"];

/// An array or hash, and what it became.
pub type Change = (Value, Value);

pub fn is_frozen(variable: &str) -> bool {
    FROZEN.contains(&variable.trim_start_matches("::"))
}

/// Tells the host, outer values first. Fails for a frozen value that Ruby reached by another variable's name.
pub fn report(host: &mut dyn Host, changes: &[Change]) -> Result<()> {
    for (old, new) in changes.iter().rev() {
        let was_frozen = FROZEN.iter().any(|name| host.variable(Scope::Top, name).is_some_and(|all| holds(&all, old)));
        host.mutated(old, new.clone());
        if was_frozen {
            let class = if old.as_hash().is_some() { "Hash" } else { "Array" };
            return Err(Error::failed(format!("can't modify frozen {class}: {old}")));
        }
    }
    Ok(())
}

/// Each changed value with its last content, where it was changed again.
pub fn latest(changes: &[Change]) -> impl Iterator<Item = (&Value, &Value)> {
    changes.iter().enumerate().map(|(index, (old, new))| {
        let later = changes[index + 1..].iter();
        (old, later.fold(new, |last, (changed, newer)| if address(changed) == address(last) { newer } else { last }))
    })
}

/// Whether that very array or hash is somewhere in the value.
fn holds(value: &Value, part: &Value) -> bool {
    address(value) == address(part)
        || value.as_array().is_some_and(|items| items.iter().any(|item| holds(item, part)))
        || value.as_hash().is_some_and(|entries| entries.values().any(|item| holds(item, part)))
}
