//! The order of a run: of the vertices whose dependencies are done, always the first in the catalog.

use crate::{Graph, Vertex};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(crate) fn sequence(graph: &Graph) -> Vec<Vertex> {
    let mut waiting_for = vec![0u32; graph.capacity()];
    for link in graph.links() {
        waiting_for[link.to.index()] += 1;
    }
    let mut ready: BinaryHeap<_> =
        graph.vertices().filter(|vertex| waiting_for[vertex.index()] == 0).map(Reverse).collect();
    let mut sequence = Vec::with_capacity(graph.capacity());
    while let Some(Reverse(vertex)) = ready.pop() {
        sequence.push(vertex);
        for link in graph.links_from(vertex) {
            waiting_for[link.to.index()] -= 1;
            if waiting_for[link.to.index()] == 0 {
                ready.push(Reverse(link.to));
            }
        }
    }
    sequence
}
