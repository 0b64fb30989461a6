//! Seeded random graphs: the verdict on a rewiring equals that of a plain transitive closure.

use crate::support::*;
use bunraku_report::{Options, State};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// Links run forwards, so the order of the run is always the catalog's. `true` marks a refresh.
type Links = BTreeSet<(usize, usize, bool)>;

fn closure(links: &Links, size: usize, refreshes: bool) -> Vec<BTreeSet<usize>> {
    let mut before = vec![BTreeSet::new(); size];
    for (from, to, _) in links.iter().filter(|link| link.2 || !refreshes) {
        let inherited = before[*from].clone();
        before[*to].extend(inherited.into_iter().chain([*from]));
    }
    before
}

fn services(links: &Links, size: usize) -> Value {
    let service = |id: usize| {
        let sources = |refreshes| -> Vec<String> {
            links
                .iter()
                .filter(|link| (link.1, link.2) == (id, refreshes))
                .map(|link| format!("Service[{}]", link.0))
                .collect()
        };
        (format!("Service[{id}]"), json!({"require": sources(false), "subscribe": sources(true)}))
    };
    Value::Object((0..size).map(service).collect::<Map<_, _>>())
}

#[test]
fn a_rewiring_counts_exactly_when_the_closure_differs() {
    let mut seed = 7u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % limit
    };
    let mut verdicts = [0, 0];
    for round in 0..200 {
        // Some graphs lie across two of the batches in which reachability is worked out.
        let first = if round % 40 == 0 { 509 } else { 0 };
        let size = first + 6;
        let mut link = || {
            let from = below(5);
            (first + from, first + from + 1 + below(5 - from), below(2) == 0)
        };
        let old: Links = (0..10).map(|_| link()).collect();
        let new: Links = old.symmetric_difference(&[link()].into()).copied().collect();
        let differs =
            [false, true].into_iter().any(|refreshes| closure(&old, size, refreshes) != closure(&new, size, refreshes));
        let [before, after] = [&old, &new].map(|links| catalog(services(links, size)));
        let state = review(&[node(HOST, &before, &after)], Options::default()).nodes[0].state;
        assert_eq!(state, if differs { State::CoreDiff } else { State::Diff }, "{old:?}\n{new:?}");
        verdicts[usize::from(differs)] += 1;
    }
    assert!(verdicts.iter().all(|count| *count > 30), "{verdicts:?}");
}
