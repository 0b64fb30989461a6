//! Where a call's next step comes from: a recording, a rehearsal, or Ruby itself.

use super::{Exchange, Novelty, Role};
use crate::backend::FIRST_TAG;
use crate::marshal::Writer;
use crate::messages::{Message, Written};
use crate::session::Replayed;
use crate::step::{Marks, Sequel, Step};
use crate::worker::ASIDE;
use crate::{Host, Session};
use bunraku_value::Result;
use bunraku_world::{Question, World};
use std::sync::Arc;
use std::time::Instant;

const PLAIN_REQUEST: u32 = 1;

impl Exchange<'_> {
    pub(super) fn next_step(&mut self, host: &mut dyn Host) -> Result<Arc<Step>> {
        if !self.live {
            if let Some(step) = self.recorded(host.world()) {
                return Ok(step);
            }
            if self.rehearse(host)?
                && let Some(step) = self.recorded(host.world())
            {
                return Ok(step);
            }
            self.catch_up(host)?;
        }
        let step = Arc::new(self.receive(host)?);
        if self.repeatable && self.session.is_unaffected_by_other_nodes() {
            self.session.pool.replays.record(self.key, &step, host.world().tree().memory());
        }
        Ok(step)
    }

    /// For a function's call that no recording begins: tells whether it was tried with the usual answers.
    fn rehearse(&mut self, host: &mut dyn Host) -> Result<bool> {
        let Role::Function(function) = self.request.role else { return Ok(false) };
        if !self.repeatable || !self.turns.is_empty() {
            return Ok(false);
        }
        let answers = function.experience.usual_answers();
        self.novelty = Some(if answers.is_empty() { Novelty::Unrehearsed } else { Novelty::Rehearsed });
        if !answers.is_empty() {
            self.session.rehearse_call(host, function, self.key, &(self.request.body)()?, &answers)?;
        }
        Ok(!answers.is_empty())
    }

    fn recorded(&self, world: &dyn World) -> Option<Arc<Step>> {
        let pool = &self.session.pool;
        let fits = |step: &&Arc<Step>| {
            step.fits(pool, world.tree())
                && step.libraries.iter().all(|(path, digest)| self.session.library(world, path).digest == *digest)
                && self.context().is_none_or(|context| step.misses.iter().all(|key| context.lacks(key)))
        };
        let last_turn = self.repeatable.then_some(self.turns.last())?;
        let sequel = last_turn.and_then(|(question, answer)| question.sequel_to(answer)?.step.upgrade());
        sequel.filter(|step| fits(&step)).or_else(|| {
            let step = pool.replays.find(self.key, world.tree().memory())?.iter().find(fits)?.clone();
            if let Some((question, answer)) = last_turn {
                question.sequel.get_or_init(|| Sequel {
                    answer: answer.digest,
                    key: self.key,
                    step: Arc::downgrade(&step),
                });
            }
            Some(step)
        })
    }

    /// Starts the call in Ruby, and brings it to where the replay stopped.
    fn catch_up(&mut self, host: &mut dyn Host) -> Result<()> {
        self.session.make_up_loads(host)?;
        let body = (self.request.body)()?;
        let (tag, filling) = match self.request.role {
            Role::Backend(_, context) => (context.tag, context.take_unsent()),
            Role::Rehearsal => (FIRST_TAG, Vec::new()),
            _ => (PLAIN_REQUEST, Vec::new()),
        };
        self.live = true;
        let replayed = Replayed { turns: &self.turns, filling: &filling };
        let sent = self.session.request(host.world().tree().root(), tag, replayed, &body);
        sent.map_err(|cause| self.lost(host, &cause))?;
        self.session.patches_of_other_nodes().iter().for_each(|path| host.world().depend(path, Question::Content));
        for turn in 0..self.turns.len() {
            let step = self.receive(host)?;
            let (recorded, _) = &self.turns[turn];
            if !step.says_the_same_as(recorded) {
                return Err(self.lost(host, "it behaved differently when it was run again with the same inputs"));
            }
            if step.reads != recorded.reads {
                step.reads.iter().for_each(|read| host.world().depend(&read.path, read.question));
                self.repeatable = false;
            }
        }
        Ok(())
    }

    fn receive(&mut self, host: &mut dyn Host) -> Result<Step> {
        loop {
            let started = Instant::now();
            let frame = self.session.receive().map_err(|cause| self.lost(host, &cause))?;
            self.waited += started.elapsed();
            if self.waited > self.session.pool.settings.time_limit {
                return Err(self.lost(host, &self.session.pool.settings.timed_out()));
            }
            if frame.tag != ASIDE {
                let observed = Step::observed(frame, self.session, host.world());
                let (step, marks) = observed.map_err(|error| self.give_up(host, error))?;
                self.heed(marks);
                return Ok(step);
            }
            let answer = self.answer_aside(host, &frame.body).map_err(|error| self.give_up(host, error))?;
            self.session.answer(&answer.bytes).map_err(|cause| self.lost(host, &cause))?;
        }
    }

    fn heed(&mut self, marks: Marks) {
        let loading = matches!(self.request.role, Role::Load);
        self.repeatable &= !marks.unrepeatable && marks.patches.is_empty() && (loading || !marks.stateful);
        marks.patches.into_iter().for_each(|(path, patch)| self.session.add_patch(path, patch));
    }

    fn answer_aside(&mut self, host: &mut dyn Host, body: &[u8]) -> Result<Arc<Message>> {
        let outer = std::mem::take(&mut self.request.given);
        let (verb, arguments) = self.read(host, body, false)?;
        let answer = self.answer(host, verb, arguments);
        self.request.given = outer;
        answer
    }
}

impl Session {
    fn make_up_loads(&self, host: &mut dyn Host) -> Result<()> {
        for load in self.skipped_loads.take().iter().flat_map(|step| &step.loaded) {
            if self.is_new_load(host.world().tree().root(), load) {
                let request = Written::new(host.world().tree(), |given| {
                    let mut writer = Writer::message(given, "make_up", 2);
                    writer.text(&load.way).text(&load.feature);
                    writer.finish()
                })?;
                self.send(host, &"a module's library", self.salt(), request, Role::Unrecorded)?;
            }
        }
        Ok(())
    }
}
