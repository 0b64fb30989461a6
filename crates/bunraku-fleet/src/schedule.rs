//! Runs one task per node on several threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Deeply nested manifests and data recurse. Only the pages that are used cost memory.
pub const STACK_SIZE: usize = 256 << 20;

/// Maps `items` on `jobs` threads, keeping their order.
pub fn map_in_parallel<T: Sync, R: Send>(items: &[T], jobs: usize, task: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions.map_while(|position| Some((position, task(items.get(position)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // The calling thread works too, so the work gets done however few others can be started.
        let spawn = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..jobs.min(items.len())).map_while(spawn).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs two tasks at once.
pub fn join<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}
