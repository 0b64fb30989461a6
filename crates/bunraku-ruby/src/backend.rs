//! Hiera backends, and asking their recorded calls again when their files have changed.

use crate::answers::Answer;
use crate::exchange::{Request, Role, Turn, chain};
use crate::marshal::{Given, Mode, PLACEHOLDER, Reader, Writer};
use crate::messages::Message;
use crate::questions::{strings, texts};
use crate::step::Step;
use crate::worker::ASIDE;
use crate::{Function, Host, Pool, Session};
use bunraku_value::{EcoString, Error, Hash, Map, Result, Value};
use bunraku_world::{Call, Digest, Tree, World};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, PoisonError};

/// A request's tag is this plus its context's number.
pub const FIRST_TAG: u32 = 2;
/// A survey that fails pays only where many keys are sought.
const CALLS_BEFORE_SURVEY: usize = 4;

/// What stands behind a backend's `Puppet::LookupContext`.
#[derive(Clone, Copy, Debug)]
pub struct LookupContext<'a> {
    /// Calls with the same number have the same function and options, and share the context's cache.
    pub id: u32,
    pub options: &'a Hash,
    pub module_name: Option<&'a str>,
}

pub struct Context {
    pub tag: u32,
    /// With paths relative to the root; `rooted` names those options.
    options: Value,
    rooted: Vec<EcoString>,
    module_name: Option<EcoString>,
    /// Of the function and all the above.
    digest: Digest,
    /// The keys in the cache, as Ruby inspects them.
    cached: RefCell<FxHashSet<EcoString>>,
    /// Replayed steps whose cache entries the worker lacks.
    unsent: RefCell<Vec<Arc<Step>>>,
    calls: Cell<usize>,
    /// Until a rehearsal has been in vain.
    rehearses: Cell<bool>,
    /// For one signature, the only keys that the backend can have.
    survey: OnceCell<Option<(Option<usize>, FxHashSet<EcoString>)>>,
}

impl Context {
    fn new(world: &dyn World, function: &Function, given: LookupContext<'_>) -> Result<Context> {
        let (mut options, mut rooted) = (Map::clone(given.options), Vec::new());
        for (name, value) in &mut options {
            if let (Value::Str(name), Value::Str(path)) = (name, &*value)
                && world.tree().portable(path) != path
                && path.starts_with(world.tree().root())
                && !path.contains("//")
                && path.len() > world.tree().root().len()
            {
                rooted.push(name.clone());
                *value = world.tree().portable(path).into();
            }
        }
        let mut context = Context {
            tag: FIRST_TAG + given.id,
            options: options.into(),
            rooted,
            module_name: given.module_name.map(EcoString::from),
            digest: function.digest,
            cached: RefCell::default(),
            unsent: RefCell::default(),
            calls: Cell::new(0),
            rehearses: Cell::new(function.repeatable),
            survey: OnceCell::new(),
        };
        let message = Message::new(world.tree(), context.request(function, Query::default())?);
        context.digest = chain([function.digest, message.digest]);
        Ok(context)
    }

    fn request(&self, function: &Function, query: Query<'_>) -> Result<Vec<u8>> {
        let keys = query.key.map(std::slice::from_ref).unwrap_or_default();
        self.request_for(if query.survey { "survey" } else { "backend" }, keys, function, query)
    }

    fn request_for(&self, verb: &'static str, keys: &[Value], function: &Function, query: Query) -> Result<Vec<u8>> {
        let mut given = Given::default();
        let mut writer = Writer::message(&mut given, verb, 4);
        writer.array(keys.len());
        keys.iter().for_each(|key| _ = writer.write(key, Mode::Copied));
        writer.array(3).text(&function.name).text(&function.path).count(query.choice);
        writer.array(3).write(&self.options, Mode::Copied).write(&texts(&self.rooted), Mode::Copied);
        writer.optional_text(self.module_name.as_deref()).value(&query.explaining.into());
        let body = writer.finish()?;
        given
            .is_empty()
            .then_some(body)
            .ok_or_else(|| Error::unsupported(format!("The options of {function} are not data")))
    }

    /// See [`Request::key`].
    fn record_key(&self, session: &Session, query: Query<'_>) -> Digest {
        let mut given = Given::default();
        let mut writer = Writer::new(&mut given);
        writer.binary([session.salt().0, self.digest.0].as_flattened());
        writer.count(query.choice).value(&query.survey.into()).value(&query.explaining.into());
        query.key.iter().for_each(|key| _ = writer.write(key, Mode::Copied));
        Digest::of(&writer.into_bytes())
    }

    pub fn lacks(&self, inspected_key: &str) -> bool {
        !self.cached.borrow().contains(inspected_key)
    }

    pub fn note_fills(&self, step: &Arc<Step>, worker_has_them: bool) {
        self.cached.borrow_mut().extend(step.fills.iter().map(|fill| fill.name.clone()));
        if !worker_has_them && !step.fills.is_empty() {
            self.unsent.borrow_mut().push(step.clone());
        }
    }

    pub fn take_unsent(&self) -> Vec<Arc<Step>> {
        self.unsent.take()
    }

    /// Whether the survey shows that the backend does not have the key. A key that Ruby inspects as other than
    /// itself in quotes cannot be sought in `cached`.
    fn rules_out(&self, key: &str, choice: Option<usize>) -> bool {
        matches!(self.survey.get(), Some(Some((surveyed, keys))) if *surveyed == choice && !keys.contains(key))
            && key.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\#".contains(&byte))
            && (self.cached.borrow().is_empty() || self.lacks(&["\"", key, "\""].concat()))
    }
}

#[derive(Clone, Copy, Default)]
struct Query<'a> {
    key: Option<&'a Value>,
    choice: Option<usize>,
    survey: bool,
    explaining: bool,
}

impl Session {
    /// Calls a Hiera backend with `key` (the segments for `data_dig`, nothing for `data_hash`), the options and a
    /// context. `None` when it called `not_found`.
    pub fn call_backend(
        &self,
        host: &mut dyn Host,
        function: &Function,
        key: Option<Value>,
        context: LookupContext<'_>,
    ) -> Result<Option<Value>> {
        let arguments =
            [key.clone().unwrap_or_default(), context.options.clone().into(), Value::Symbol(PLACEHOLDER.into())];
        let arguments = &arguments[usize::from(key.is_none())..];
        let choice = (!function.dispatches_itself).then(|| function.choose(arguments, None)).transpose()?;
        let context = self.context(host.world(), function, context)?;
        let query = Query { key: key.as_ref(), choice, survey: false, explaining: host.is_explaining() };
        let name = key.as_ref().and_then(Value::as_str).filter(|_| self.pool.settings.replay && !query.explaining);
        if let Some(name) = name {
            let surveyable = || self.pool.surveyable.lock().unwrap_or_else(PoisonError::into_inner);
            let calls = context.calls.replace(context.calls.get() + 1);
            let is_due = calls == CALLS_BEFORE_SURVEY || calls == 0 && surveyable().contains(&function.digest);
            if is_due && context.survey.get().is_none() {
                let survey = Query { key: None, survey: true, ..query };
                let keys = self.query(host, function, &context, survey, context.record_key(self, survey))?;
                let keys = keys.filter(Value::is_truthy).map(|keys| (choice, strings(&keys).into_iter().collect()));
                if context.survey.get_or_init(|| keys).is_some() {
                    surveyable().insert(function.digest);
                }
            }
            if context.rules_out(name, choice) {
                return Ok(None);
            }
        }
        let mut record_key = context.record_key(self, query);
        if let Some(name) = name.filter(|_| context.rehearses.get() && !self.is_recorded(host.world(), record_key)) {
            let is_alike = |key: &EcoString| {
                let arguments = [&[key.clone().into()], &arguments[1..]].concat();
                !context.rules_out(key, choice)
                    && (function.dispatches_itself || function.choose(&arguments, None).ok() == choice)
            };
            let keys = host.keys_beside(name).into_iter().filter(is_alike).map(Value::Str).collect();
            self.rehearse(host, function, &context, query, keys)?;
            record_key = context.record_key(self, query);
        }
        let found = self.query(host, function, &context, query, record_key)?;
        found.iter().try_for_each(|value| function.check_result(choice, value)).map(|()| found)
    }

    fn is_recorded(&self, world: &dyn World, key: Digest) -> bool {
        let steps = self.pool.replays.find(key, world.tree().memory());
        steps.is_some_and(|steps| steps.iter().any(|step| step.fits(&self.pool, world.tree())))
    }

    /// Records the calls for several keys in one request.
    fn rehearse(
        &self,
        host: &mut dyn Host,
        function: &Function,
        context: &Context,
        query: Query<'_>,
        mut keys: Vec<Value>,
    ) -> Result<()> {
        let record_key = |key: &Value| context.record_key(self, Query { key: Some(key), ..query });
        keys.retain(|key| !self.is_recorded(host.world(), record_key(key)));
        if keys.len() < 2 {
            return Ok(());
        }
        let body = &|| context.request_for("rehearse", &keys, function, query);
        let (key, role) = (context.record_key(self, query), Role::Rehearsal);
        let frames = self.exchange(host, Request { what: function, key, body, given: Given::default(), role })?;
        context.rehearses.set(false);
        for (key, frames) in keys.iter().zip(frames.value.iter().flat_map(Value::children)) {
            if self.record_rehearsed(host.world(), record_key(key), frames, &[])? {
                context.rehearses.set(true);
            }
        }
        Ok(())
    }

    fn query(
        &self,
        host: &mut dyn Host,
        function: &Function,
        context: &Context,
        query: Query<'_>,
        key: Digest,
    ) -> Result<Option<Value>> {
        let role = Role::Backend(function, context);
        let body = &|| context.request(function, query);
        let finished = self.exchange(host, Request { what: function, key, body, given: Given::default(), role })?;
        Ok(finished.value.filter(|_| finished.repeatable || !query.survey))
    }

    fn context(&self, world: &dyn World, function: &Function, given: LookupContext<'_>) -> Result<Rc<Context>> {
        if let Some(context) = self.contexts.borrow().get(&given.id) {
            return Ok(context.clone());
        }
        let context = Rc::new(Context::new(world, function, given)?);
        self.contexts.borrow_mut().insert(given.id, context.clone());
        Ok(context)
    }
}

/// A backend's call, with all that is needed to make it again without a host.
#[derive(Serialize, Deserialize)]
struct Transcript {
    #[serde(with = "serde_bytes")]
    request: Vec<u8>,
    /// The digest of each question, and its answer.
    turns: Vec<(Digest, Vec<u8>)>,
}

/// `None` for a call that spells out the root.
pub fn call(world: &dyn World, request: Vec<u8>, turns: &[Turn], last: &Step) -> Option<Call> {
    let steps = || turns.iter().map(|(step, _)| &**step).chain([last]);
    let sent = || turns.iter().map(|(_, answer)| &answer.bytes).chain([&request]);
    if sent().any(|bytes| world.tree().is_named_in(bytes)) || !steps().all(Step::is_portable) {
        return None;
    }
    let turns = turns.iter().map(|(step, answer)| (step.effect(), answer.bytes.clone())).collect();
    let reads = steps().flat_map(|step| step.reads.iter().cloned()).collect();
    Some(Call::new(postcard::to_stdvec(&Transcript { request, turns }).ok()?, last.effect(), reads))
}

impl Pool {
    /// Makes a recorded [`Call`] again on this pool's tree, and gives its answer. `None` when it now
    /// asks other questions, cannot be repeated, or does not finish.
    pub fn ask_again(self: &Arc<Self>, tree: &Tree, request: &[u8]) -> Option<Digest> {
        let Transcript { request, turns } = postcard::from_bytes(request).ok()?;
        let (session, world) = (Session::new(self.clone()), tree.recorder());
        session.request(tree.root(), FIRST_TAG, Default::default(), &request).ok()?;
        let mut turns = turns.into_iter();
        loop {
            let frame = session.receive().ok()?;
            if frame.tag == ASIDE {
                session.answer(&answer_library(&session, &world, &frame.body)?).ok()?;
                continue;
            }
            let (step, marks) = Step::observed(frame, &session, &world).ok()?;
            if !marks.allow_replay() {
                return None;
            }
            if step.is_outcome {
                session.open_requests.set(0);
                return turns.next().is_none().then(|| step.effect());
            }
            let (_, answer) = turns.next().filter(|(question, _)| *question == step.effect())?;
            session.answer(&answer).ok()?;
        }
    }
}

fn answer_library(session: &Session, world: &dyn World, question: &[u8]) -> Option<Vec<u8>> {
    let question = Reader::plain(question).ok()?;
    let [_, Value::Symbol(verb), Value::Str(path)] = question.as_array()? else { return None };
    let answer = Answer::Value(texts(&session.library(world, path).paths), Mode::Copied);
    answer.write(&mut Given::default(), &[]).ok().filter(|_| verb == "library")
}
