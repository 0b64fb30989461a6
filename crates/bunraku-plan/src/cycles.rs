//! Dependency cycles: one loop for each strongly connected component, as Puppet counts them.

use crate::{Graph, Link, Vertex};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub(crate) fn find(graph: &Graph) -> Vec<Vec<Link>> {
    let components = components(graph);
    let mut is_reported = vec![false; graph.capacity()];
    let mut cycles = Vec::new();
    for vertex in graph.vertices() {
        let component = components[vertex.index()];
        if !std::mem::replace(&mut is_reported[component], true) {
            cycles.extend(shortest_loop(graph, vertex, |other| components[other.index()] == component));
        }
    }
    cycles
}

/// Each vertex's component, named by the index of one of its vertices. Kosaraju's two passes, without recursion.
fn components(graph: &Graph) -> Vec<usize> {
    let mut finished = Vec::new();
    let mut is_seen = vec![false; graph.capacity()];
    for root in graph.vertices() {
        if std::mem::replace(&mut is_seen[root.index()], true) {
            continue;
        }
        let mut stack = vec![(root, graph.links_from(root).iter())];
        while let Some((vertex, links)) = stack.last_mut() {
            match links.find(|link| !std::mem::replace(&mut is_seen[link.to.index()], true)) {
                Some(link) => stack.push((link.to, graph.links_from(link.to).iter())),
                None => {
                    finished.push(vertex.index());
                    stack.pop();
                }
            }
        }
    }
    let mut predecessors = vec![Vec::new(); graph.capacity()];
    for link in graph.links() {
        predecessors[link.to.index()].push(link.from.index());
    }
    let mut components = vec![usize::MAX; graph.capacity()];
    for root in finished.into_iter().rev() {
        let mut stack = vec![root];
        while let Some(index) = stack.pop() {
            if components[index] == usize::MAX {
                components[index] = root;
                stack.extend(&predecessors[index]);
            }
        }
    }
    components
}

fn shortest_loop(graph: &Graph, start: Vertex, is_inside: impl Fn(Vertex) -> bool) -> Option<Vec<Link>> {
    let mut reached_by = FxHashMap::<Vertex, Link>::default();
    let mut queue = VecDeque::from([start]);
    while let Some(vertex) = queue.pop_front() {
        for link in graph.links_from(vertex).iter().filter(|link| is_inside(link.to)) {
            if link.to == start {
                let mut links: Vec<Link> =
                    std::iter::successors(Some(*link), |later| reached_by.get(&later.from).copied()).collect();
                links.reverse();
                return Some(links);
            }
            reached_by.entry(link.to).or_insert_with(|| {
                queue.push_back(link.to);
                *link
            });
        }
    }
    None
}
