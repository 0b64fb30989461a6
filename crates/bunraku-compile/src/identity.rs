//! Changes that Ruby code makes in place.
//!
//! In Puppet they reach every variable that holds the same object, and no copy of it. Our arrays and hashes are
//! immutable, and an allocation stands for the object. Puppet copies values into resource parameters and out of
//! Hiera; we share them, until a change in place meets an allocation with several holders, or Ruby code acts on one
//! that stands for several objects. Then the compile starts again, and copies where Puppet does.

use crate::sharing::Sharing;
use crate::string_changes::holds_string;
use crate::vm::Vm;
use bunraku_value::{EcoString, Map, Result, Value, bail};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// One allocation may stand for several objects.
    Loose,
    /// That has come to matter, so this compile's result is void.
    Ambiguous,
    Exact,
}

impl Vm<'_> {
    /// A value that other nodes share, as the new object that Puppet would make.
    pub fn detach(&mut self, value: Value) -> Value {
        self.new_object(value, Sharing::note_fetched)
    }

    /// The same for a value that holds a part twice. Tells whether it can be used as it is, as no copy would keep that.
    pub fn share_linked(&mut self, value: &Value) -> bool {
        let is_loose = self.identity != Identity::Exact;
        if is_loose {
            self.sharing.note_linked(value);
        }
        is_loose
    }

    /// One of the code's own values, where Puppet copies it.
    pub fn copy(&mut self, value: Value) -> Value {
        self.new_object(value, Sharing::note_copied)
    }

    fn new_object(&mut self, value: Value, note: fn(&mut Sharing, &Value)) -> Value {
        if self.identity == Identity::Exact {
            return deep_copy(&value);
        }
        note(&mut self.sharing, &value);
        value
    }

    /// Ruby code has acted on each of these being one object, or with `None` on values that are not known.
    pub fn rely_on_identity(&mut self, values: Option<&[Value]>) {
        if !values.is_some_and(|values| values.iter().all(|value| self.sharing.is_one_object(value))) {
            self.require_exact_identity();
        }
    }

    fn require_exact_identity(&mut self) {
        if self.identity == Identity::Loose {
            self.identity = Identity::Ambiguous;
        }
    }

    /// Ends a compile whose result is void, so that the next can begin.
    pub fn stop_if_ambiguous(&self) -> Result<()> {
        if self.identity == Identity::Ambiguous {
            bail!("The compile must start again");
        }
        Ok(())
    }

    /// Each change is an old value and its replacement.
    pub fn apply_mutations(&mut self, changes: &[(Value, Value)]) {
        self.resources.revision += 1;
        let mut rewrite = Rewrite::new(changes);
        let mut reaches_any = false;
        self.scopes.values_mut().for_each(|value| reaches_any |= rewrite.in_place(value));
        let is_shared = rewrite.met_twice;

        // A parameter of the class or define being evaluated is the very object that its variable holds.
        let current = self.scopes[self.scope].resource;
        let mut reaches_others = false;
        for (id, resource) in self.resources.iter() {
            for parameter in resource.parameters.iter() {
                let is_reached = rewrite.in_place(&mut parameter.value.borrow_mut());
                reaches_any |= is_reached;
                reaches_others |= is_reached && id != current;
            }
        }
        if is_shared || reaches_others {
            self.require_exact_identity();
        } else if reaches_any {
            // The one holder may have another lookup's result than Ruby had.
            self.rely_on_identity(Some(&rewrite.changed));
        }
        rewrite.rewritten.retain(|_, (_, replacement)| replacement.is_some());
        self.mutations.0.push(rewrite);
    }

    /// Brings values that the evaluator has held since then, outside any variable, up to date.
    #[inline]
    pub fn catch_up(&mut self, since: Moment, values: &mut [Value]) {
        if since != self.mutations.now() {
            self.repeat_mutations(since, values);
        }
    }

    #[cold]
    fn repeat_mutations(&mut self, Moment(first): Moment, values: &mut [Value]) {
        self.refuse_old_strings(Moment(first), |old| values.iter().any(|value| holds_string(value, old)));
        let mut mutations = std::mem::take(&mut self.mutations);
        for rewrite in &mut mutations.0[first..] {
            if values.iter_mut().fold(false, |any, value| rewrite.in_place(value) | any) {
                self.rely_on_identity(Some(&rewrite.changed));
            }
        }
        self.mutations = mutations;
    }
}

pub fn deep_copy(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(deep_copy).collect::<Vec<_>>().into(),
        Value::Hash(entries) => {
            entries.iter().map(|(key, item)| (key.clone(), deep_copy(item))).collect::<Map>().into()
        }
        other => other.clone(),
    }
}

/// The changes in place so far, oldest first.
#[derive(Default)]
pub struct Mutations(Vec<Rewrite>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Moment(usize);

impl Mutations {
    pub fn now(&self) -> Moment {
        Moment(self.0.len())
    }

    pub fn note_string(&mut self, old: EcoString) {
        self.0.push(Rewrite { old_string: Some(old), ..Rewrite::new(&[]) });
    }

    pub fn old_strings(&self, Moment(first): Moment) -> impl Iterator<Item = &str> {
        self.0[first..].iter().filter_map(|rewrite| rewrite.old_string.as_deref())
    }
}

/// Replaces allocations wherever they are held.
struct Rewrite {
    /// What a string was before its change, which cannot be repeated since it has no address.
    old_string: Option<EcoString>,
    changed: Vec<Value>,
    /// What replaces each, by its address.
    targets: FxHashMap<usize, Value>,
    /// Whether something that changed has several holders.
    met_twice: bool,
    /// Each container with several holders, kept alive, with its replacement: holders that shared one still do.
    rewritten: FxHashMap<usize, (Value, Option<Value>)>,
}

impl Rewrite {
    fn new(changes: &[(Value, Value)]) -> Self {
        Rewrite {
            old_string: None,
            changed: changes.iter().map(|(old, _)| old.clone()).collect(),
            targets: changes.iter().filter_map(|(old, new)| Some((old.address()?, new.clone()))).collect(),
            met_twice: false,
            rewritten: FxHashMap::default(),
        }
    }

    fn in_place(&mut self, value: &mut Value) -> bool {
        self.replacement(value).map(|new| *value = new).is_some()
    }

    fn replacement(&mut self, value: &Value) -> Option<Value> {
        if let Value::Sensitive(secret) = value {
            return self.replacement(secret).map(|new| Value::Sensitive(Arc::new(new)));
        }
        let address = value.address()?;
        // A flat value is looked through faster than it is remembered.
        let is_target = self.targets.contains_key(&address);
        if !is_target
            && !value.children().any(|child| matches!(child, Value::Array(_) | Value::Hash(_) | Value::Sensitive(_)))
        {
            return None;
        }
        let is_shared = value.holders() > 1;
        if is_shared && let Some((_, known)) = self.rewritten.get(&address) {
            self.met_twice |= known.is_some();
            return known.clone();
        }
        let mut copy = None;
        for (index, child) in value.children().enumerate() {
            let Some(new) = self.replacement(child) else { continue };
            match copy.get_or_insert_with(|| value.clone()) {
                Value::Array(items) => Arc::make_mut(items)[index] = new,
                Value::Hash(entries) => Arc::make_mut(entries)[index] = new,
                _ => {}
            }
        }
        let copy = self.targets.get(&address).cloned().or(copy);
        if is_shared {
            self.rewritten.insert(address, (value.clone(), copy.clone()));
        }
        copy
    }
}
