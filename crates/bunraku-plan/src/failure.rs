//! What compiles, but makes the agent's run fail.

use crate::{Link, Plan};
use ecow::EcoString;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// The resource at fault; for a cycle, its first.
    pub resource: usize,
    /// What is wrong, without the resource's own name. Holds no value of a sensitive parameter.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FailureKind {
    /// The shortest loop through one resource of a knot. Each link starts where the one before it ends.
    Cycle(Vec<Link>),
    /// A relationship, schedule or filebucket that is not in the catalog.
    DanglingReference { parameter: EcoString },
    /// The type rejects this value, or its combination with another.
    InvalidValue { parameter: EcoString },
    /// Two files whose paths are equal once cleaned.
    Duplicate { other: usize },
    /// None of the `puppet:///` sources exists.
    MissingSource,
    /// A concat file in numeric order, with fragments that cannot be compared.
    UnsortableFragments { number: usize, text: usize },
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, resource: usize, message: String) -> Self {
        Failure { kind, resource, message }
    }

    pub(crate) fn cycle(plan: &Plan, links: Vec<Link>) -> Self {
        let mut ids: Vec<usize> = links.iter().map(|link| link.from.resource()).collect();
        ids.dedup();
        let first = ids.first().copied().unwrap_or_default();
        let names: Vec<String> = ids.iter().chain([&first]).map(|id| plan.resource(*id).to_string()).collect();
        Failure::new(FailureKind::Cycle(links), first, format!("dependency cycle: {}", names.join(" => ")))
    }

    /// Whether the agent gives up the whole run, rather than this resource and those that depend on it.
    pub fn stops_run(&self) -> bool {
        !matches!(self.kind, FailureKind::MissingSource | FailureKind::UnsortableFragments { .. })
    }
}
