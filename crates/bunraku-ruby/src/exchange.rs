//! One call from request to outcome: replayed for as long as recordings fit, and then run in Ruby.
//!
//! A replay puts the recorded questions to the host again, effects included. When an answer leads to no recording,
//! Ruby starts from the beginning and is given the answers so far, so that the host sees no question twice.

use crate::backend::Context;
use crate::marshal::{Given, Reader, Writer, address};
use crate::step::{Marks, Step, names_root};
use crate::worker::ASIDE;
use crate::{Function, Host, Scope, Session, questions};
use bunraku_value::{Error, ErrorKind, Frame, Level, Location, Result, Value};
use bunraku_world::{Digest, World};
use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

const PLAIN_REQUEST: u32 = 1;
/// A call that asks more is not recorded, nor are its answers kept.
const MOST_QUESTIONS: usize = 10_000;

pub struct Request<'a> {
    /// Names the code in messages.
    pub what: &'a dyn Display,
    /// Of the request and the code that it runs.
    pub digest: Digest,
    pub body: &'a dyn Fn() -> Result<Vec<u8>>,
    pub given: Given,
    pub role: Role<'a>,
}

#[derive(Clone, Copy)]
pub enum Role<'a> {
    Load,
    Template,
    Block,
    Function(&'a Function),
    Backend(&'a Function, &'a Context),
}

pub struct Finished {
    /// `None` when a backend found nothing.
    pub value: Option<Value>,
    /// Stands for all that the call saw and did.
    pub digest: Digest,
    pub repeatable: bool,
}

/// A question, and the answer that it got.
pub type Turn = (Arc<Step>, Vec<u8>);

struct Exchange<'a> {
    session: &'a Session,
    request: Request<'a>,
    key: Digest,
    turns: Vec<Turn>,
    /// The host's errors, which Ruby knows by their position.
    errors: Vec<Error>,
    live: bool,
    repeatable: bool,
    waited: Duration,
}

/// The digest of a request. One that spells out the root means something else to another tree.
pub fn digest_request(world: &dyn World, code: Digest, body: &[u8]) -> Digest {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&code.0).update(body);
    if names_root(world.tree(), body) {
        hasher.update(world.tree().root().as_bytes());
    }
    (&mut hasher).into()
}

impl Session {
    /// Makes a call whose request is already written.
    pub(crate) fn send(
        &self,
        host: &mut dyn Host,
        what: &dyn Display,
        code: Digest,
        (body, given): (Vec<u8>, Given),
        role: Role<'_>,
    ) -> Result<Finished> {
        let digest = digest_request(host.world(), code, &body);
        self.exchange(host, Request { what, digest, body: &|| Ok(body.clone()), given, role })
    }

    pub(crate) fn exchange(&self, host: &mut dyn Host, request: Request<'_>) -> Result<Finished> {
        let repeatable = self.pool.settings.replay
            && match request.role {
                Role::Function(function) | Role::Backend(function, _) => function.repeatable,
                Role::Block => false,
                Role::Load | Role::Template => true,
            };
        let (key, turns, errors) = (chain(self.salt(), request.digest), Vec::new(), Vec::new());
        Exchange { session: self, request, key, turns, errors, live: false, repeatable, waited: Duration::ZERO }
            .run(host)
    }
}

fn chain(first: Digest, second: Digest) -> Digest {
    Digest::of([first.0, second.0].as_flattened())
}

impl Exchange<'_> {
    fn run(mut self, host: &mut dyn Host) -> Result<Finished> {
        loop {
            let step = self.next_step(host)?;
            self.apply(host, &step);
            let message = self.read(host, &step.body, step.is_outcome);
            let (verb, arguments) = message.map_err(|error| self.give_up(host, error))?;
            let changed = self.report_changes(host);
            if step.is_outcome {
                self.close(host.world(), &step);
                let value = changed.and_then(|()| self.outcome(verb, arguments))?;
                return Ok(Finished { value, digest: self.key_after(&step), repeatable: self.repeatable });
            }
            let known_changes = self.session.changes.borrow().len();
            let result = changed.and_then(|()| questions::answer(host, self.function(), verb, arguments));
            let answer = self.write_answer(result, known_changes).map_err(|error| self.give_up(host, error))?;
            if self.live {
                self.session.answer(&answer).map_err(|cause| self.lost(host, &cause))?;
            }
            self.key = digest_request(host.world(), chain(self.key, step.id()), &answer);
            self.repeatable &= !self.live || self.turns.len() < MOST_QUESTIONS;
            if self.repeatable || matches!(self.request.role, Role::Backend(..)) {
                self.turns.push((step, answer));
            }
        }
    }

    fn read<'b>(&mut self, host: &mut dyn Host, body: &'b [u8], is_outcome: bool) -> Result<(&'b str, Vec<Value>)> {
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

    fn key_after(&self, step: &Step) -> Digest {
        if matches!(self.request.role, Role::Load) { chain(self.key, step.id()) } else { self.key }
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
            self.catch_up(host)?;
        }
        let step = Arc::new(self.receive(host)?);
        if self.repeatable && self.session.is_unaffected_by_other_nodes() {
            self.session.pool.replays.record(self.key, &step, host.world().tree().memory());
        }
        Ok(step)
    }

    fn recorded(&self, world: &dyn World) -> Option<Arc<Step>> {
        let pool = &self.session.pool;
        let fits = |step: &&Arc<Step>| {
            step.fits(pool, world.tree())
                && step.libraries.iter().all(|(path, digest)| self.session.library(world, path).digest == *digest)
                && self.context().is_none_or(|context| step.misses.iter().all(|key| context.lacks(key)))
        };
        self.repeatable.then(|| pool.replays.find(self.key, world.tree().memory()))??.iter().find(fits).cloned()
    }

    /// Starts the call in Ruby, and brings it to where the replay stopped.
    fn catch_up(&mut self, host: &mut dyn Host) -> Result<()> {
        let body = (self.request.body)()?;
        let (tag, fills) = self.context().map_or((PLAIN_REQUEST, Vec::new()), |it| (it.tag, it.take_unsent()));
        self.live = true;
        let sent = self.session.request(host.world().tree().root(), tag, &fills, &body);
        sent.map_err(|cause| self.lost(host, &cause))?;
        for turn in 0..self.turns.len() {
            let step = self.receive(host)?;
            let (recorded, answer) = &self.turns[turn];
            if step.body != recorded.body {
                return Err(self.lost(host, "it behaved differently when it was run again with the same inputs"));
            }
            if step.reads != recorded.reads {
                step.reads.iter().for_each(|read| host.world().depend(&read.path, read.question));
                self.repeatable = false;
            }
            self.session.answer(answer).map_err(|cause| self.lost(host, &cause))?;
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
            self.session.answer(&answer).map_err(|cause| self.lost(host, &cause))?;
        }
    }

    fn heed(&mut self, marks: Marks) {
        let loading = matches!(self.request.role, Role::Load);
        self.repeatable &= !marks.unrepeatable && marks.patches.is_empty() && (loading || !marks.stateful);
        marks.patches.into_iter().for_each(|patch| self.session.add_patch(patch));
    }

    fn answer_aside(&mut self, host: &mut dyn Host, body: &[u8]) -> Result<Vec<u8>> {
        let outer = std::mem::take(&mut self.request.given);
        let (verb, arguments) = self.read(host, body, false)?;
        let result = match (verb, &arguments[..]) {
            ("library", [Value::Str(path)]) => Ok(questions::texts(&self.session.library(host.world(), path).paths)),
            _ => questions::answer(host, None, verb, arguments),
        };
        let answer = self.write_answer(result, usize::MAX);
        self.request.given = outer;
        answer
    }

    fn apply(&self, host: &mut dyn Host, step: &Arc<Step>) {
        match self.context() {
            Some(context) => context.note_fills(step, self.live),
            None => step.reads.iter().for_each(|read| host.world().depend(&read.path, read.question)),
        }
        for log in &step.logs {
            host.log(Level::from_name(&log.level).unwrap_or(Level::Warning), log.message.clone(), log.once.as_deref());
        }
    }

    fn report_changes(&mut self, host: &mut dyn Host) -> Result<()> {
        let changes = std::mem::take(&mut self.request.given.changes);
        for (old, new) in changes.iter().rev() {
            let mut frozen =
                ["facts", "trusted", "server_facts"].into_iter().filter_map(|name| host.variable(Scope::Top, name));
            if old != new && frozen.any(|value| holds(&value, old)) {
                let class = if old.as_hash().is_some() { "Hash" } else { "Array" };
                return Err(Error::failed(format!("In {}: can't modify frozen {class}", self.request.what)));
            }
            host.mutated(old, new.clone());
        }
        self.session.changes.borrow_mut().extend(changes);
        Ok(())
    }

    /// `[kind, updates, value or message, error's number]`. Fails for an error that Ruby code must not rescue.
    fn write_answer(&mut self, result: Result<Value>, known_changes: usize) -> Result<Vec<u8>> {
        let (kind, value, number) = match result {
            Ok(value) => ("value", value, None),
            Err(error) => {
                let kind = match error.kind {
                    ErrorKind::Unsupported => return Err(error),
                    ErrorKind::Failed => "failed",
                    ErrorKind::Break => "break",
                    _ => "jump",
                };
                let message = error.location.as_ref().map_or_else(|| error.message.clone(), |at| located(&error, at));
                self.errors.push(error);
                (kind, message.into(), Some(self.errors.len() - 1))
            }
        };
        let changes = self.session.changes.borrow();
        let given = &mut self.request.given;
        let nested = changes.get(known_changes..).unwrap_or_default();
        let updates: Vec<_> = latest(nested).filter_map(|(old, new)| Some((given.number_of(old)?, new))).collect();
        let mut writer = Writer::message(given, kind, 3);
        writer.array(updates.len());
        updates.into_iter().for_each(|(number, new)| writer.update(number, new));
        writer.value(&value).count(number);
        writer.finish()
    }

    /// A backend's reads go to the world as one call, which can be made again to see whether they mattered.
    fn close(&self, world: &dyn World, last: &Arc<Step>) {
        if self.live {
            self.session.open_requests.update(|open| open - 1);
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
            ("error", [message, in_manifest, in_ruby]) => {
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
        Error::unsupported(format!("Could not run the Ruby code of {}: {cause}", self.request.what))
    }
}

/// Each changed value with its last content, where that was changed again.
fn latest(changes: &[(Value, Value)]) -> impl Iterator<Item = (&Value, &Value)> {
    changes.iter().enumerate().map(|(index, (old, new))| {
        let mut last = new;
        for (changed, newer) in &changes[index + 1..] {
            if address(changed) == address(last) {
                last = newer;
            }
        }
        (old, last)
    })
}

/// Whether that very array or hash is somewhere in the value.
fn holds(value: &Value, part: &Value) -> bool {
    address(value) == address(part)
        || value.as_array().is_some_and(|items| items.iter().any(|item| holds(item, part)))
        || value.as_hash().is_some_and(|entries| entries.values().any(|item| holds(item, part)))
}

fn located(error: &Error, at: &Location) -> String {
    let column = at.column.map(|column| format!(", column: {column}")).unwrap_or_default();
    format!("{} (file: {}, line: {}{column})", error.message, at.file, at.line)
}
