//! One call from request to outcome: replayed for as long as recordings fit, and then run in Ruby.
//!
//! A replay puts the recorded questions to the host again, effects included. When an answer leads to no recording,
//! Ruby starts from the beginning and is given the answers so far, so that the host sees no question twice.

use crate::answers::{Answer, Raised};
use crate::backend::{Context, FIRST_TAG};
use crate::changes::{self, is_frozen};
use crate::marshal::{Given, Mode, Reader, Writer, is_scalar};
use crate::messages::{Key, Known, Message, Purpose, Written};
use crate::session::Replayed;
use crate::step::{Marks, Sequel, Step};
use crate::worker::ASIDE;
use crate::{Function, Host, Session, questions};
use bunraku_value::{Error, Frame, Level, Location, Result, Value};
use bunraku_world::{Digest, Question, World};
use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

const PLAIN_REQUEST: u32 = 1;
/// A call that asks more is not recorded, nor are its answers kept.
const MOST_QUESTIONS: usize = 10_000;

pub struct Request<'a> {
    /// Names the code in messages.
    pub what: &'a dyn Display,
    /// Under which its first step is recorded. It covers the session's salt, the code and the request itself.
    pub key: Digest,
    pub body: &'a dyn Fn() -> Result<Vec<u8>>,
    pub given: Given,
    pub role: Role<'a>,
}

#[derive(Clone, Copy)]
pub enum Role<'a> {
    Load,
    Template,
    Unrecorded,
    /// Of a backend's calls.
    Rehearsal,
    Function(&'a Function),
    Backend(&'a Function, &'a Context),
}

pub struct Finished {
    /// `None` when a backend found nothing.
    pub value: Option<Value>,
    /// For a load, stands for all that it saw.
    pub digest: Digest,
    pub repeatable: bool,
    pub needed_ruby: bool,
    /// The value as it is shared, if the call was replayed and did nothing but return it.
    pub constant: Option<Value>,
}

/// A question, and the answer that it got.
pub type Turn = (Arc<Step>, Arc<Message>);

struct Exchange<'a> {
    session: &'a Session,
    request: Request<'a>,
    key: Digest,
    turns: Vec<Turn>,
    /// The host's errors, which Ruby knows by their position.
    errors: Vec<Error>,
    live: bool,
    repeatable: bool,
    /// Set for a function's call that no recording began.
    novelty: Option<Novelty>,
    waited: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Novelty {
    Unrehearsed,
    Rehearsed,
}

impl Session {
    /// Makes a call whose request is already written.
    pub(crate) fn send(
        &self,
        host: &mut dyn Host,
        what: &dyn Display,
        code: Digest,
        Written(message, given): Written,
        role: Role<'_>,
    ) -> Result<Finished> {
        let (key, body) = (chain([self.salt(), code, message.digest]), &|| Ok(message.bytes.clone()));
        self.exchange(host, Request { what, key, body, given, role })
    }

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

    pub(crate) fn exchange(&self, host: &mut dyn Host, request: Request<'_>) -> Result<Finished> {
        let repeatable = self.pool.settings.replay
            && match request.role {
                Role::Function(function) | Role::Backend(function, _) => function.repeatable,
                Role::Unrecorded | Role::Rehearsal => false,
                Role::Load | Role::Template => true,
            };
        let (key, turns, errors, waited) = (request.key, Vec::new(), Vec::new(), Duration::ZERO);
        Exchange { session: self, request, key, turns, errors, live: false, repeatable, novelty: None, waited }
            .run(host)
    }
}

pub fn chain<const N: usize>(digests: [Digest; N]) -> Digest {
    Digest::of(digests.map(|digest| digest.0).as_flattened())
}

impl Exchange<'_> {
    fn run(mut self, host: &mut dyn Host) -> Result<Finished> {
        loop {
            let step = self.next_step(host)?;
            self.apply(host, &step);
            if let Some(result) = step.result.get() {
                self.close(host.world(), &step);
                return Ok(self.shared_result(host, &step, result));
            }
            if let Some(result) = step.linked_result.get().filter(|result| host.share_linked(result)) {
                self.close(host.world(), &step);
                return Ok(self.finished(&step, Some(result.clone())));
            }
            let message = self.read_step(host, &step);
            let (verb, arguments) = message.map_err(|error| self.give_up(host, error))?;
            if step.is_outcome {
                self.close(host.world(), &step);
                let value = self.report_changes(host).and_then(|()| self.outcome(verb, arguments))?;
                if self.live || self.request.given.consulted {
                    return Ok(self.finished(&step, value));
                }
                if self.request.given.is_linked {
                    let shared = value.iter().filter(|value| host.share_linked(value));
                    shared.for_each(|value| _ = step.linked_result.set(value.clone()));
                    return Ok(self.finished(&step, value));
                }
                return Ok(self.shared_result(host, &step, step.result.get_or_init(|| value)));
            }
            let salt = self.session.salt();
            let answer = self.answer(host, verb, arguments).map_err(|error| self.give_up(host, error))?;
            // No key tells that answering has changed Ruby's own classes.
            self.repeatable &= self.session.salt() == salt;
            if self.live {
                self.session.answer(&answer.bytes).map_err(|cause| self.lost(host, &cause))?;
            }
            self.key = step.key_after(self.key, &answer);
            self.repeatable &= !self.live || self.turns.len() < MOST_QUESTIONS;
            if self.repeatable || !self.live || matches!(self.request.role, Role::Backend(..)) {
                self.turns.push((step, answer));
            }
        }
    }

    fn read_step<'b>(&mut self, host: &mut dyn Host, step: &'b Step) -> Result<(&'b str, Vec<Value>)> {
        if let Some((verb, arguments)) = step.question.get() {
            return Ok((verb, arguments.iter().map(|argument| host.detach(argument.clone())).collect()));
        }
        let (verb, arguments) = self.read(host, &step.body, step.is_outcome)?;
        if !(step.is_outcome || self.live || self.request.given.consulted || self.request.given.is_linked) {
            step.question.get_or_init(|| (verb.into(), arguments.clone()));
            return self.read_step(host, step);
        }
        Ok((verb, arguments))
    }

    fn read<'b>(&mut self, host: &mut dyn Host, body: &'b [u8], is_outcome: bool) -> Result<(&'b str, Vec<Value>)> {
        (self.request.given.consulted, self.request.given.is_linked) = (false, false);
        let parse_type = &mut |source: &str| host.parse_type(source, &[]);
        let message = Reader::new(body, &mut self.request.given, parse_type).message()?;
        let Some(foreign) = self.request.given.foreign.take() else { return Ok(message) };
        let is_result = is_outcome && self.request.given.changes.is_empty();
        match self.request.role {
            Role::Function(_) if is_result && !host.uses_result() => Ok(message),
            _ => Err(self.lacking(&foreign)),
        }
    }

    fn lacking(&self, what: &dyn Display) -> Error {
        Error::unsupported(format!("Ruby code in {} uses {what}, which is not supported", self.request.what))
    }

    fn shared_result(&self, host: &mut dyn Host, last: &Step, result: &Option<Value>) -> Finished {
        let is_constant = !self.live && self.turns.is_empty() && last.only_speaks();
        let constant = result.clone().filter(|_| is_constant);
        Finished { constant, ..self.finished(last, result.clone().map(|value| host.detach(value))) }
    }

    fn finished(&self, last: &Step, value: Option<Value>) -> Finished {
        let digest = if matches!(self.request.role, Role::Load) { chain([self.key, last.id()]) } else { self.key };
        Finished { value, digest, repeatable: self.repeatable, needed_ruby: self.live, constant: None }
    }

    fn function(&self) -> Option<&Function> {
        match self.request.role {
            Role::Function(function) | Role::Backend(function, _) => Some(function),
            _ => None,
        }
    }

    fn context(&self) -> Option<&Context> {
        match self.request.role {
            Role::Backend(_, context) => Some(context),
            _ => None,
        }
    }

    fn next_step(&mut self, host: &mut dyn Host) -> Result<Arc<Step>> {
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

    fn apply(&self, host: &mut dyn Host, step: &Arc<Step>) {
        match self.context() {
            Some(context) => context.note_fills(step, self.live),
            None => step.reads.iter().for_each(|read| host.world().depend(&read.path, read.question)),
        }
        if self.live {
            step.loaded.iter().for_each(|load| _ = self.session.is_new_load(host.world().tree().root(), load));
        } else if !step.loaded.is_empty() {
            self.session.skipped_loads.borrow_mut().push(step.clone());
        }
        if step.sees_identity {
            host.identity_seen(self.repeatable.then_some(&self.request.given.repeated));
        }
        step.secrets.iter().for_each(|text| host.secret(text));
        for log in &step.logs {
            host.log(Level::from_name(&log.level).unwrap_or(Level::Warning), log.message.clone(), log.once.as_deref());
        }
    }

    fn report_changes(&mut self, host: &mut dyn Host) -> Result<()> {
        let changes = std::mem::take(&mut self.request.given.changes);
        changes::report(host, &changes, &self.request.given.repeated)
            .map(|()| self.session.changes.borrow_mut().extend(changes))
    }

    /// Reports the changes that came with a question, and puts it to the host.
    fn answer(&mut self, host: &mut dyn Host, verb: &str, arguments: Vec<Value>) -> Result<Arc<Message>> {
        let changed = self.report_changes(host);
        let known_changes = self.session.changes.borrow().len();
        let result = changed.and_then(|()| match (verb, &arguments[..]) {
            ("library", [Value::Str(path)]) => Ok(questions::texts(&self.session.library(host.world(), path).paths)),
            ("unpin", []) => {
                self.session.core.take();
                Ok(Value::Undef)
            }
            _ => questions::answer(host, self.function(), verb, &arguments),
        });
        let answer = match (result, verb, &arguments[..]) {
            (Ok(value), "variable", [_, Value::Str(name)]) if is_frozen(name) => Answer::Value(value, Mode::Frozen),
            // The array around such an answer is ours, so nothing can come to change it.
            (Ok(value), "variable" | "function", _) if value.children().all(is_scalar) => {
                Answer::Value(value, Mode::Copied)
            }
            (Ok(value), ..) => Answer::Value(value, Mode::Shared),
            (Err(error), ..) => Answer::of_error(error, &self.session.raised.borrow(), &mut self.errors)?,
        };
        if let Some(message) = answer.as_common().filter(|_| self.session.changes.borrow().len() == known_changes) {
            return Ok(message);
        }
        let (tree, given) = (host.world().tree(), &mut self.request.given);
        if let ("variable", Answer::Value(Value::Array(found), mode), true) = (verb, &answer, given.is_empty()) {
            let key = Key { purpose: Purpose::Variable(*mode), values: found.to_vec() };
            let mut messages = self.session.messages.borrow_mut();
            let Written(message, numbered) = match messages.find(&key) {
                Some(Known::Message(written)) => written,
                _ => Written::new(tree, |given| answer.write(given, &[]))
                    .inspect(|written| messages.keep_message(&key, written))?,
            };
            *given = numbered;
            return Ok(message);
        }
        Ok(Message::new(tree, answer.write(given, &self.session.changes.borrow()[known_changes..])?))
    }

    /// A backend's reads go to the world as one call, which can be made again to see whether they mattered.
    fn close(&self, world: &dyn World, last: &Arc<Step>) {
        if self.live {
            self.session.open_requests.update(|open| open - 1);
        }
        if let (Some(novelty), Some(function)) = (self.novelty, self.function()) {
            let was_in_vain = !self.repeatable || self.live && novelty == Novelty::Rehearsed;
            function.experience.note_answers(self.turns.iter().map(|(_, answer)| answer), was_in_vain);
        }
        if self.context().is_none() {
            return;
        }
        let steps = || self.turns.iter().map(|(step, _)| step).chain([last]);
        if let Some(call) = last.call.get() {
            world.call(call);
        } else if self.repeatable
            && let Some(call) =
                (self.request.body)().ok().and_then(|body| crate::backend::call(world, body, &self.turns, last))
        {
            world.call(last.call.get_or_init(|| Arc::new(call)));
        } else {
            steps().flat_map(|step| &step.reads).for_each(|read| world.depend(&read.path, read.question));
        }
    }

    fn outcome(&mut self, verb: &str, mut arguments: Vec<Value>) -> Result<Option<Value>> {
        let location = |place: &Value| match place.as_array()? {
            [Value::Str(file), Value::Int(line)] => {
                Some(Location { file: file.clone(), line: *line as u32, column: None })
            }
            _ => None,
        };
        match (verb, &arguments[..]) {
            ("return", _) => Ok(arguments.pop()),
            ("missing", _) => Ok(None),
            ("rethrow", &[Value::Int(number)]) if (number as usize) < self.errors.len() => {
                Err(self.errors.swap_remove(number as usize))
            }
            ("error", [Value::Str(class), message, in_manifest, in_ruby]) => {
                self.session.raised.replace(Raised { class: class.clone(), message: message.to_string() });
                let mut error = Error::failed(message.to_string());
                error.location = location(in_manifest);
                let frame = |location| Frame { what: self.request.what.to_string().into(), location: Some(location) };
                error.trace.extend(location(in_ruby).map(frame));
                Err(error)
            }
            _ => Err(self.lacking(arguments.first().unwrap_or(&Value::Undef))),
        }
    }

    /// Leaves the call without its outcome. The worker is in the middle of it, and so is of no more use.
    fn give_up(&self, host: &dyn Host, error: Error) -> Error {
        if self.live {
            self.session.lose(&error.message);
        }
        let reads = self.turns.iter().flat_map(|(step, _)| &step.reads);
        reads.for_each(|read| host.world().depend(&read.path, read.question));
        host.world().volatile("a call into Ruby did not finish");
        error
    }

    fn lost(&self, host: &dyn Host, cause: &str) -> Error {
        self.session.lose(cause);
        host.world().volatile(cause);
        Error::runaway(format!("Could not run the Ruby code of {}: {cause}", self.request.what))
    }
}
