//! The outcome of a comparison, as masked data. These types are the JSON schema: see `docs/reports.md`.

use serde::{Deserialize, Serialize};

/// One resource of the literal views, which go by `Type[title]` and interpret nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub resource: String,
    pub presence: Presence,
    /// Whether a provider acts on the resource.
    pub core: bool,
    /// Those that differ, by name, except `content`.
    pub parameters: Vec<Parameter>,
    pub content: Option<Detail>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    OnlyOld,
    OnlyNew,
    Both,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
    /// For a nested value or a text of several lines, the parts that differ.
    pub edits: Vec<Edit>,
}

/// A difference at one place in a resource's parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// Such as `config.kafka."ssl.key.location"` or `path[0]`.
    pub path: String,
    #[serde(flatten)]
    pub detail: Detail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Detail {
    /// In Puppet's syntax; `None` where the value is not set.
    Value {
        old: Option<String>,
        new: Option<String>,
    },
    Text {
        hunks: Vec<Hunk>,
    },
}

/// As in a unified diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    /// `@@ -1,2 +1,3 @@`
    pub header: String,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub sign: Sign,
    /// With its line end, if it has one.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sign {
    #[serde(rename = " ")]
    Context,
    #[serde(rename = "-")]
    Old,
    #[serde(rename = "+")]
    New,
}

/// One resource of the summary, which follows identities and renames and compares as the agent does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub action: Action,
    pub resource: String,
    /// The old reference of a renamed resource.
    pub was: Option<String>,
    /// The class or define whose own change explains this one.
    pub within: Option<String>,
    pub reach: Reach,
    /// For a rename, only what differs besides the name.
    pub edits: Vec<Edit>,
    pub causes: Vec<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Renamed,
    Added,
    Removed,
    Changed,
}

/// How far a change goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// The agent acts on it.
    Machine,
    /// It is a class or define, and the agent acts on a change inside it.
    Contents,
    /// It is exported: the nodes that collect it change, and this one does not.
    Collectors,
    /// The agent does nothing because of it.
    Catalog,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cause {
    pub kind: CauseKind,
    /// Relative to the root of the code.
    pub file: String,
    pub line: Option<u32>,
    /// The Hiera key.
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    Hiera,
    Template,
    ServedFile,
    /// An edited line.
    Manifest,
    /// No edit was found; this is where the resource is declared.
    Declaration,
}

/// Something that happens on the host, or to its runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    pub resource: String,
    /// For a refresh, its path from the changed resource up to but without `resource`.
    /// For a relationship or a change of order, what is at the other end.
    pub chain: Vec<String>,
    /// The added or renamed class or define that the resource is in.
    pub within: Option<String>,
    pub remark: Option<String>,
}

/// The remark on a folder that stays although the new catalog removes or purges it.
pub const NEEDS_FORCE: &str = "a folder, which Puppet removes only with force";

/// In the order in which a report tells them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    Restarts,
    Stops,
    Starts,
    /// A resource that is neither a service nor an exec gets a refresh.
    Refreshes,
    Runs,
    Installs,
    Upgrades,
    Uninstalls,
    Creates,
    Deletes,
    /// A key or credential leaves the catalog and stays on the host.
    CredentialStays,
    Stays,
    RefreshLost,
    RefreshGained,
    DependencyLost,
    DependencyGained,
    RunsEarlier,
    RunsLater,
}

impl EffectKind {
    /// Whether only the order of the run changes.
    pub fn is_order(self) -> bool {
        self >= EffectKind::DependencyLost
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    pub text: String,
}

impl Note {
    pub fn new(kind: NoteKind, text: impl Into<String>) -> Self {
        Note { kind, text: text.into() }
    }
}

/// Gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// Only the new side fails to compile.
    CompileFails,
    /// The new catalog compiles, and the agent would reject it.
    RunFails,
    /// Neither side compiles.
    StillBroken,
    NotCompared,
    Fixed,
    /// The agent's run fails in this way on both sides.
    RunStillFails,
    Warning,
    NotChecked,
}

impl NoteKind {
    pub fn is_failure(self) -> bool {
        self <= NoteKind::NotCompared
    }
}
