//! The plan's order, with one addition: what follows a concat file waits for the `File` that writes it.

use crate::providers::concat::writing_through;
use bunraku_plan::{Link, Plan, Vertex};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A vertex's own links, and those of the concat file that it writes.
pub(crate) fn links_from<'p>(plan: &'p Plan, vertex: Vertex) -> impl Iterator<Item = &'p Link> {
    let graph = plan.graph();
    let concat = writing_through(plan, vertex.resource()).map(|id| graph.start(id));
    [vertex].into_iter().chain(concat).flat_map(|from| graph.links_from(from)).filter(move |link| link.to != vertex)
}

pub(crate) fn sequence(plan: &Plan) -> Vec<Vertex> {
    let mut waiting_for = vec![0u32; plan.graph().capacity()];
    for link in plan.sequence().iter().flat_map(|vertex| links_from(plan, *vertex)) {
        waiting_for[link.to.index()] += 1;
    }
    let free = plan.sequence().iter().filter(|vertex| waiting_for[vertex.index()] == 0);
    let mut ready: BinaryHeap<_> = free.copied().map(Reverse).collect();
    let mut sequence = Vec::new();
    while let Some(Reverse(vertex)) = ready.pop() {
        sequence.push(vertex);
        for link in links_from(plan, vertex) {
            waiting_for[link.to.index()] -= 1;
            if waiting_for[link.to.index()] == 0 {
                ready.push(Reverse(link.to));
            }
        }
    }
    // A `File` that is declared to come after all of its concat cannot also be waited for by it.
    if sequence.len() < plan.sequence().len() { plan.sequence().into() } else { sequence }
}
