//! What a report holds. These types are the JSON schema: see `docs/reports.md`.

use crate::pcc::Views;
use bunraku_diff::{Change, Effect, Entry, Excerpted, Note, Presence, texts};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Goes up when a key is removed or changes its meaning, not when one is added.
pub const SCHEMA_VERSION: u32 = 1;

/// Starts the keys of `ignored` that count a hazard rule's silenced findings. Only rules that had some are listed.
pub(crate) const SILENCED: &str = "silenced ";

/// Gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Error,
    Fail,
    Cancelled,
    CoreDiff,
    Diff,
    Noop,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            State::Error => "error",
            State::Fail => "fail",
            State::Cancelled => "cancelled",
            State::CoreDiff => "core_diff",
            State::Diff => "diff",
            State::Noop => "noop",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            State::Error => "The change breaks the node",
            State::Fail => "Broken on both sides, or not comparable",
            State::Cancelled => "Not compared: the run was stopped",
            State::CoreDiff => "The machine or its run changes",
            State::Diff => "The catalogs differ, and the machine does not change",
            State::Noop => "No difference, or the change fixes the node",
        }
    }
}

/// Where a node's catalogs came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    #[default]
    Native,
    /// The installed Puppet, by choice.
    Puppet,
    /// The installed Puppet, because the native compile was unsupported.
    Fallback,
    /// The new side was not compiled: nothing that the old compile read has changed.
    Untouched,
    /// Catalog files.
    Files,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    /// Lists added and removed resources, and details the modified ones.
    #[default]
    Standard,
    /// Only the resources that a provider acts on.
    Core,
    /// Details the added and removed resources too.
    Full,
}

impl View {
    pub(crate) const ALL: [View; 3] = [View::Standard, View::Core, View::Full];

    pub(crate) fn name(self) -> &'static str {
        match self {
            View::Standard => "Standard",
            View::Core => "Core",
            View::Full => "Full",
        }
    }

    pub(crate) fn select(self, entries: &[Entry]) -> Selection<'_> {
        let shown = entries.iter().filter(|entry| self != View::Core || entry.core);
        let only = |presence| shown.clone().filter(|entry| entry.presence == presence).collect();
        let is_detailed = |entry: &&Entry| {
            entry.presence == Presence::Both
                || (self == View::Full && (entry.content.is_some() || !entry.parameters.is_empty()))
        };
        Selection {
            only_old: only(Presence::OnlyOld),
            only_new: only(Presence::OnlyNew),
            detailed: shown.clone().filter(is_detailed).collect(),
        }
    }
}

/// What one view shows.
pub(crate) struct Selection<'e> {
    pub only_old: Vec<&'e Entry>,
    pub only_new: Vec<&'e Entry>,
    pub detailed: Vec<&'e Entry>,
}

impl Selection<'_> {
    pub fn len(&self) -> usize {
        self.only_old.len() + self.only_new.len() + self.detailed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Something that the change introduces, which compiles but fails or never settles on the host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hazard {
    pub rule: String,
    pub message: String,
    /// Each resource involved, with its file and line.
    pub resources: Vec<String>,
    /// What the user will see on the host.
    pub symptom: String,
    pub fix: String,
    pub fails_run: bool,
}

/// Everything that is said of a node, or of a group of nodes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub notes: Vec<Note>,
    pub hazards: Vec<Hazard>,
    pub effects: Vec<Effect>,
    pub changes: Vec<Change>,
    pub entries: Vec<Entry>,
}

texts! {
    Hazard { message, resources, symptom, fix; rule, fails_run }
    Findings { notes, hazards, effects, changes, entries; }
}

/// All of one node: its `host.json`, less the keys that are derived from these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NodeReport {
    pub host: String,
    pub state: State,
    pub fixed: bool,
    pub engine: Engine,
    pub addresses: Vec<String>,
    /// Whether the old and the new side have a catalog.
    pub catalogs: [bool; 2],
    /// The number of resources in the old catalog.
    pub resources: usize,
    /// For each ignore rule, how many changes it hid.
    pub ignored: BTreeMap<String, usize>,
    #[serde(flatten)]
    pub findings: Findings,
    #[serde(skip)]
    pub excerpted: Vec<Excerpted>,
}

#[derive(Clone, Debug, Serialize)]
pub struct NodeLine {
    pub host: String,
    pub state: State,
    /// The node is broken on the old side, and not on the new.
    pub fixed: bool,
    /// The agent's run fails on both sides, for a reason that the change neither brings nor removes.
    pub run_still_fails: bool,
    pub engine: Engine,
    pub added: usize,
    pub removed: usize,
    pub modified: usize,
    /// Kept only with `Options::node_views`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<Views>,
}

/// What holds for exactly these nodes. No finding is in two groups.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub hosts: Vec<String>,
    #[serde(flatten)]
    pub findings: Findings,
}

/// What was compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The old side, as a reader would name it: a short commit, a folder, a file.
    pub from: String,
    pub to: String,
    pub puppet_version: String,
    pub job_id: Option<u64>,
    pub change_id: Option<u64>,
    /// Every path that differs between the sides, relative to their roots. The report picks out the agent's own code.
    #[serde(skip)]
    pub changed_files: Vec<String>,
    /// Anything else that concerns the whole run, such as an edit to `bunraku.toml`. One sentence each.
    pub notices: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<crate::Share>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub schema_version: u32,
    #[serde(flatten)]
    pub run: Run,
    pub exit_code: u8,
    /// What can change hosts without changing a catalog: changed code that runs there, and what only the server has.
    pub not_checked: Vec<String>,
    pub ignored: BTreeMap<String, usize>,
    /// By name.
    pub nodes: Vec<NodeLine>,
    /// Failures first, then from the fewest nodes to the most.
    pub groups: Vec<Group>,
}

pub(crate) fn exit_code(nodes: &[NodeLine]) -> u8 {
    if nodes.is_empty() || nodes.iter().any(|node| node.state < State::CoreDiff) {
        1
    } else if nodes.iter().any(|node| node.state == State::CoreDiff || node.fixed) {
        2
    } else {
        0
    }
}
