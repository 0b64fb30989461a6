//! Takes the nodes in turn, and decides which of them enter the report: `--shard` and `--fail-fast`.

use crate::terminal;
use anyhow::Result;
use bunraku_fleet::{Code, Exported, Options, Repository};
use bunraku_report::{Node, Residue, Reviewer, Share, State};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

#[derive(clap::Args)]
pub struct Turns {
    /// Report only the Ith of N parts of the nodes, for `bunraku merge`; I counts from 1 or from 0
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Share>,

    /// Do not compile the other shards' nodes. Then their secrets are not masked, and their failures cancel nothing
    #[arg(long)]
    shard_alone: bool,

    /// Stop at the first node by name that fails, and report the rest as cancelled
    #[arg(long)]
    fail_fast: bool,
}

/// One node's way into the report. Another shard's node brings only its secrets.
pub struct Turn<'a> {
    reviewer: &'a Reviewer,
    name: &'a str,
    is_own: bool,
    place: usize,
    queue: &'a Queue,
}

/// Under `--fail-fast` each node waits for those before it, so that timing does not decide which are cancelled.
struct Queue {
    fail_fast: bool,
    progress: Mutex<Progress>,
    has_moved: Condvar,
}

#[derive(Default)]
struct Progress {
    admitted: usize,
    is_stopped: bool,
}

/// The nodes that a run has dealt with.
pub struct Taken<'n, T> {
    /// All before the first that was cancelled.
    pub reached: &'n [T],
    /// Those of them whose secrets are known.
    pub compared: Vec<&'n T>,
}

impl Turns {
    /// Lets `bunraku merge` tell shards that were compiled in different ways. It comes before `take`.
    pub fn record_setup(&self, sides: &[(&Code, &Options)], reviewer: &Reviewer) {
        if self.shard.is_some() {
            reviewer.take_setup(&setup(sides));
        }
    }

    /// Has `review` add each node to its turn.
    pub fn take<'n, T: Sync>(
        &self,
        nodes: &'n [T],
        name: fn(&T) -> &str,
        reviewer: &Reviewer,
        jobs: usize,
        review: impl Fn(&T, &Turn) -> Result<()> + Sync,
    ) -> Result<Taken<'n, T>> {
        if let Some(share) = &self.shard {
            reviewer.take_share(share, nodes.iter().map(name));
        }
        let is_own = |position: usize| self.shard.as_ref().is_none_or(|share| share.holds(position));
        let positions = (0..nodes.len()).filter(|position| !self.shard_alone || is_own(*position));
        let line: Vec<(usize, usize)> = positions.enumerate().collect();
        let queue = Queue { fail_fast: self.fail_fast, progress: Mutex::default(), has_moved: Condvar::new() };
        let results = terminal::map_with_progress(&line, jobs, |&(place, position)| {
            let node = &nodes[position];
            let turn = Turn { reviewer, name: name(node), is_own: is_own(position), place, queue: &queue };
            if queue.progress().is_stopped { Ok(()) } else { review(node, &turn).inspect_err(|_| queue.stop()) }
        });
        results.into_iter().collect::<Result<()>>()?;

        let (compared, cancelled) = line.split_at(queue.progress().admitted);
        for (_, position) in cancelled.iter().filter(|(_, position)| is_own(*position)) {
            reviewer.add_cancelled(name(&nodes[*position]))?;
        }
        Ok(Taken {
            reached: cancelled.first().map_or(nodes, |(_, position)| &nodes[..*position]),
            compared: compared.iter().map(|(_, position)| &nodes[*position]).collect(),
        })
    }
}

/// What all shards must agree on beside their labels. No path is among it, as those differ between machines.
fn setup(sides: &[(&Code, &Options)]) -> String {
    let describe = |(code, options): &(&Code, &Options)| {
        let head = || Repository::open(&code.user_folder()).and_then(|repository| repository.commit("HEAD")).ok();
        let commit = code.commit().map(str::to_owned).or_else(head);
        let Options { environment, engine, facts, exported, .. } = options;
        let exported = (matches!(exported, Exported::Off), exported.is_fleet());
        format!("{:?}", (commit, environment, engine, facts, exported, options.enc.is_some()))
    };
    sides.iter().map(describe).collect()
}

impl Turn<'_> {
    /// Whether a node that was proved untouched must still go through `add`.
    pub fn needs_untouched_catalog(&self) -> bool {
        self.is_own && self.reviewer.needs_untouched_catalogs()
    }

    /// Tells whether the node counts, rather than being cancelled.
    pub fn add(&self, node: &Node) -> Result<bool> {
        let judged = self.reviewer.judge(node);
        let counts = self.queue.admits(self.place, matches!(judged.state(), State::Error | State::Fail));
        if counts && self.is_own {
            self.reviewer.enter(judged)?;
        } else if counts {
            self.reviewer.overhear(judged);
        }
        Ok(counts)
    }

    /// Likewise.
    pub fn add_untouched(&self, residue: &Residue) -> Result<bool> {
        let counts = self.queue.admits(self.place, false);
        if counts && self.is_own {
            self.reviewer.add_untouched(self.name, residue)?;
        } else if counts {
            self.reviewer.overhear_untouched(residue);
        }
        Ok(counts)
    }
}

impl Drop for Turn<'_> {
    /// The nodes behind one that has panicked would wait for ever.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.queue.stop();
        }
    }
}

impl Queue {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn admits(&self, place: usize, fails: bool) -> bool {
        let must_wait = |progress: &mut Progress| self.fail_fast && !progress.is_stopped && progress.admitted < place;
        let mut progress =
            self.has_moved.wait_while(self.progress(), must_wait).unwrap_or_else(PoisonError::into_inner);
        if progress.is_stopped {
            return false;
        }
        *progress = Progress { admitted: progress.admitted + 1, is_stopped: self.fail_fast && fails };
        self.has_moved.notify_all();
        true
    }

    fn stop(&self) {
        self.progress().is_stopped = true;
        self.has_moved.notify_all();
    }
}
