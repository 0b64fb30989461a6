//! Resources that the agent reaches in another order.

use crate::compare::Sides;
use crate::effects::effect;
use crate::relations::common;
use crate::{Effect, EffectKind};

/// Tells the fewest resources whose moving explains the new order. Those that move together are one effect.
pub(crate) fn compare(sides: &Sides) -> Vec<Effect> {
    let is_ordered = |plan: &bunraku_plan::Plan| plan.has_order() && crate::relations::is_acyclic(plan);
    if !is_ordered(sides.old) || !is_ordered(sides.new) {
        return Vec::new();
    }
    let mut counterparts = vec![None; sides.pairing.news.len()];
    common(sides).into_iter().for_each(|[old, new]| counterparts[old] = Some(new));
    let mut old_ranks = vec![None; sides.pairing.olds.len()];
    for (rank, id) in sides.old.order().filter_map(|id| counterparts[id]).enumerate() {
        old_ranks[id] = Some(rank);
    }
    let (ids, ranks): (Vec<usize>, Vec<usize>) = sides.new.order().filter_map(|id| Some((id, old_ranks[id]?))).unzip();
    let steady = longest_increasing(&ranks);
    let moved: Vec<usize> = (0..ids.len()).filter(|at| steady.binary_search(at).is_err()).collect();
    let told = |block: &[usize]| {
        let first = block[0];
        let (before, after) = steady.split_at(steady.partition_point(|at| *at < first));
        let (kind, other) = match after.first() {
            Some(next) if ranks[*next] < ranks[first] => (EffectKind::RunsEarlier, next),
            _ => (EffectKind::RunsLater, before.last()?),
        };
        let remark = (block.len() > 1).then(|| format!("with the {} after it", block.len() - 1));
        let chain = vec![sides.new.resource(ids[*other]).to_string()];
        Some(Effect { chain, ..effect(kind, sides.new.resource(ids[first]), remark.as_deref()) })
    };
    moved.chunk_by(|a, b| a + 1 == *b && ranks[*a] + 1 == ranks[*b]).filter_map(told).collect()
}

/// The positions of a longest increasing subsequence, in order.
fn longest_increasing(values: &[usize]) -> Vec<usize> {
    // For each length, the position of the smallest value that ends a subsequence of it.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; values.len()];
    for (position, value) in values.iter().enumerate() {
        let length = ends.partition_point(|end| values[*end] < *value);
        previous[position] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let mut positions: Vec<usize> = std::iter::successors(ends.last().copied(), |at| previous[*at]).collect();
    positions.reverse();
    positions
}
