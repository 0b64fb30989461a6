//! One call from request to outcome: replayed for as long as recordings fit, and then run in Ruby.
//!
//! A replay puts the recorded questions to the host again, effects included. When an answer leads to no recording,
//! Ruby starts from the beginning and is given the answers so far, so that the host sees no question twice.

mod steps;

use crate::answers::{Answer, Raised};
use crate::backend::Context;
use crate::changes::{self, is_frozen};
use crate::marshal::{Given, Mode, Reader, is_scalar};
use crate::messages::{Key, Known, Message, Purpose, Written};
use crate::step::Step;
use crate::{Function, Host, Session, questions};
use bunraku_value::{Error, Frame, Level, Location, Result, Value};
use bunraku_world::{Digest, World};
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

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
