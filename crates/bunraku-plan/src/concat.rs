//! The files that the concat module assembles on the agent.

use crate::{Failure, FailureKind, Plan, Role};
use bunraku_catalog::{Data, Layout, Resource};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    /// In the order of the file.
    pub fragments: Vec<usize>,
    /// The text. A fragment with a `source` stands in it as the line `<content of URL>`. Where the agent merges
    /// the fragments (a `format` other than plain) or resolves a `Deferred`, an array of the fragments' contents.
    pub content: Data,
    /// Whether any fragment's content is sensitive.
    pub sensitive: bool,
    /// A `File` declared for the same path. It gets this content in place of its own, and keeps its other attributes.
    pub declared_file: Option<usize>,
}

impl Plan<'_> {
    /// The fragments that no concat file takes.
    pub fn orphans(&self) -> impl Iterator<Item = usize> {
        let taken: FxHashSet<_> = self.assemblies.values().flat_map(|assembly| &assembly.fragments).collect();
        (0..self.roles.len()).filter(move |id| self.role(*id) == Role::Fragment && !taken.contains(id))
    }
}

pub(crate) fn assemble(plan: &Plan, failures: &mut Vec<Failure>) -> FxHashMap<usize, Assembly> {
    let mut by_target = FxHashMap::<&str, Vec<usize>>::default();
    let mut by_tag = FxHashMap::<Vec<u8>, Vec<usize>>::default();
    for (id, fragment) in plan.catalog.resources.iter().enumerate().filter(|(id, _)| plan.role(*id) == Role::Fragment) {
        if let Some(target) = fragment.text("target") {
            by_target.entry(target).or_default().push(id);
        }
        if let Some(tag) = tag_key(fragment) {
            by_tag.entry(tag).or_default().push(id);
        }
    }
    let mut assemblies = FxHashMap::default();
    for (id, file) in plan.managed().filter(|(_, resource)| resource.type_name == "Concat_file") {
        let tagged = tag_key(file).and_then(|tag| by_tag.get(&tag));
        let lists = [by_target.get(plan.name(id)), by_target.get(file.title.as_str()), tagged];
        let mut fragments: Vec<usize> = lists.into_iter().flatten().flatten().copied().collect();
        fragments.sort_unstable();
        fragments.dedup();
        failures.extend(sort(plan, id, &mut fragments));
        let is_sensitive = |fragment: &Resource| {
            fragment.is_sensitive("content") || fragment.get("content").and_then(Data::rich_type) == Some("Sensitive")
        };
        let assembly = Assembly {
            content: content(file, fragments.iter().map(|id| plan.resource(*id))),
            sensitive: fragments.iter().any(|id| is_sensitive(plan.resource(*id))),
            declared_file: (plan.path(id).and_then(|path| plan.find("File", &path)))
                .filter(|holder| plan.resource(*holder).type_name == "File" && plan.role(*holder) == Role::Managed),
            fragments,
        };
        assemblies.insert(id, assembly);
    }
    assemblies
}

/// The module compares the whole values, so `'a'` does not match `['a']`.
fn tag_key(resource: &Resource) -> Option<Vec<u8>> {
    Some(resource.get("tag")?.to_json(Layout::Compact))
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum SortKey {
    /// The count of significant digits, then the digits.
    Number(usize, String),
    Text(String),
}

impl SortKey {
    fn new(text: &str, is_numeric: bool) -> Self {
        if is_numeric && !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
            let digits = text.trim_start_matches('0');
            return SortKey::Number(digits.len(), digits.into());
        }
        SortKey::Text(text.into())
    }
}

/// By order, then by name. Ruby cannot compare a number with a text, so the file then fails.
fn sort(plan: &Plan, file: usize, fragments: &mut [usize]) -> Option<Failure> {
    let is_numeric = plan.resource(file).text("order") != Some("alpha");
    let key = |id: usize| {
        let order = plan.resource(id).get("order").and_then(Data::scalar_text).unwrap_or("10".into());
        let joined = format!("{order}___{}", plan.name(id));
        let (order, name) = joined.split_once(if is_numeric { "___" } else { "__" }).unwrap_or_default();
        (SortKey::new(order, is_numeric), SortKey::new(name, is_numeric), id)
    };
    let mut keys: Vec<_> = fragments.iter().map(|id| key(*id)).collect();
    keys.sort_unstable();
    fragments.iter_mut().zip(&keys).for_each(|(slot, (_, _, id))| *slot = *id);

    let clash = |one: &SortKey, other: &SortKey| matches!((one, other), (SortKey::Number(..), SortKey::Text(_)));
    let [(.., number), (.., text)] = keys
        .array_windows()
        .find(|[one, other]| clash(&one.0, &other.0) || (one.0 == other.0 && clash(&one.1, &other.1)))?;
    let message = format!(
        "in numeric order, {} sorts as a number and {} as text, and the two cannot be compared",
        plan.resource(*number),
        plan.resource(*text)
    );
    Some(Failure::new(FailureKind::UnsortableFragments { number: *number, text: *text }, file, message))
}

fn content<'r>(file: &Resource, fragments: impl Iterator<Item = &'r Resource> + Clone) -> Data {
    let piece = |fragment: &Resource| match (fragment.get("content"), fragment.get("source")) {
        (Some(content), _) => content.unwrapped().clone(),
        (None, Some(source)) if source.is_deferred() => source.clone(),
        (None, Some(source)) => format!("<content of {}>\n", source.strings().collect::<Vec<_>>().join(" or ")).into(),
        (None, None) => "".into(),
    };
    let unassembled = || Data::Array(fragments.clone().map(piece).collect());
    if file.text("format").is_some_and(|format| format != "plain") {
        return unassembled();
    }
    let mut text = Vec::new();
    for fragment in fragments.clone() {
        let piece = piece(fragment);
        let Some(bytes) = piece.as_bytes() else { return unassembled() };
        text.extend_from_slice(&bytes);
        if file.flag("ensure_newline") == Some(true) && !bytes.ends_with(b"\n") {
            text.push(b'\n');
        }
    }
    Data::from_bytes(text)
}
