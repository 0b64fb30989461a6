//! The fleet's nodes and their facts.

mod classifier;
mod facts;
mod overrides;
mod selector;

pub(crate) use classifier::Classifier;
pub(crate) use facts::hint_for_agents_fact;
pub use facts::{Facts, Format};
pub use overrides::FactOverride;
pub use selector::{Candidate, Contents, Selector};

use anyhow::{Context, Result, bail, ensure};
use bunraku_value::EcoString;
use bunraku_world::Digest;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const DEEPEST_CACHE: usize = 3;

/// A node of the fleet. Its facts stay on disk until its turn comes.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: EcoString,
    path: PathBuf,
    format: Format,
}

/// A node with its facts read, but not parsed: a node that is skipped needs only their digest.
pub struct Node<'a> {
    member: &'a Member,
    facts: std::io::Result<Vec<u8>>,
}

impl Member {
    fn of_file(path: PathBuf) -> Option<Member> {
        let format = Format::of_extension(path.extension()?.to_str()?)?;
        let name = path.file_stem()?.to_string_lossy();
        (!name.starts_with('.')).then(|| EcoString::from(name.as_ref())).map(|name| Member { name, path, format })
    }

    pub fn load(&self) -> Node<'_> {
        Node { member: self, facts: std::fs::read(&self.path) }
    }
}

impl Candidate for Member {
    fn name(&self) -> &str {
        &self.name
    }

    fn facts(&self) -> Result<Facts> {
        self.load().facts()
    }
}

impl Node<'_> {
    pub fn name(&self) -> &EcoString {
        &self.member.name
    }

    pub fn facts(&self) -> Result<Facts> {
        let bytes = self.facts.as_ref().map_err(|error| anyhow::anyhow!("{error}"));
        let facts = bytes.and_then(|bytes| Facts::parse(bytes, self.member.format));
        facts.with_context(|| format!("Could not read the facts in {}", self.member.path.display()))
    }

    /// Whether Facter was run by hand: it then leaves out legacy facts, which an agent of Puppet 7 sends.
    pub fn lacks_legacy_facts(&self) -> bool {
        // Most files have them, and a search spares parsing those.
        self.facts.as_ref().is_ok_and(|bytes| memchr::memmem::find(bytes, b"osfamily").is_none())
            && self.facts().is_ok_and(|facts| facts.dig("facterversion").is_some() && facts.dig("osfamily").is_none())
    }

    /// Covers all that a compile is told of the node. `None` when its facts cannot be read.
    pub(crate) fn digest(&self) -> Option<Digest> {
        Some(Digest::of_parts([self.name().as_bytes(), &[self.member.format as u8], self.facts.as_ref().ok()?]))
    }
}

/// The nodes that have a fact file at one of `places`, sorted by name. A place is a folder or a single file, and a
/// later one overrides an earlier one.
pub fn members(places: &[PathBuf]) -> Result<Vec<Member>> {
    let mut members = BTreeMap::new();
    for place in places {
        members.extend(members_at(place).with_context(|| format!("cannot read the facts in {}", place.display()))?);
    }
    let names: Vec<_> = places.iter().map(|place| place.display().to_string()).collect();
    ensure!(!members.is_empty(), "no facts in {}: expected a NODE.json or NODE.yaml for each node", names.join(" or "));
    Ok(members.into_values().collect())
}

fn members_at(place: &Path) -> Result<BTreeMap<EcoString, Member>> {
    let paths = if place.is_file() {
        vec![place.to_owned()]
    } else {
        place.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?
    };
    let mut members = BTreeMap::new();
    for member in paths.into_iter().filter_map(Member::of_file) {
        if let Some(twin) = members.insert(member.name.clone(), member) {
            bail!("the node {} has two fact files; keep one", twin.name);
        }
    }
    if members.is_empty() { cached_by_servers(place) } else { Ok(members) }
}

/// The files in `facts` folders further down, as in a server's `yaml` folder or the copies of several. Of those for one
/// node, the newest counts.
fn cached_by_servers(place: &Path) -> Result<BTreeMap<EcoString, Member>> {
    let top = glob::Pattern::escape(&place.to_string_lossy());
    let mut members = Vec::new();
    for depth in 0..=DEEPEST_CACHE {
        members
            .extend(glob::glob(&format!("{top}/{}facts/*", "*/".repeat(depth)))?.flatten().filter_map(Member::of_file));
    }
    members.sort_by_cached_key(|member| member.path.metadata().and_then(|file| file.modified()).ok());
    Ok(members.into_iter().map(|member| (member.name.clone(), member)).collect())
}
