//! The steps of a lookup, for `--explain`.

use bunraku_value::{Map, Result, Value};
use std::cell::{Cell, RefCell};
use std::fmt;
use std::sync::Arc;

/// How a lookup went, as a tree. `Display` renders it as text.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    subject: Subject,
    name: String,
    /// A layer's configuration, a level's function, or a location as it was written.
    source: Option<String>,
    outcome: Outcome,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    Key,
    Layer,
    Level,
    Location,
    /// The one place of a level that names no location.
    Function,
    Interpolation,
    Note,
}

#[derive(Clone, Debug)]
enum Outcome {
    Found(Value),
    NotFound,
    Missing,
    Failed,
}

impl Step {
    pub fn new(subject: Subject, name: impl fmt::Display) -> Step {
        Step { subject, name: name.to_string(), source: None, outcome: Outcome::NotFound, steps: Vec::new() }
    }

    pub fn from(self, source: &str) -> Step {
        Step { source: Some(source.into()), ..self }
    }

    pub fn missing(self) -> Step {
        Step { outcome: Outcome::Missing, ..self }
    }

    fn redact(&mut self) {
        if let Outcome::Found(value) = &mut self.outcome {
            *value = Value::Sensitive(Arc::default());
        }
        self.steps.iter_mut().for_each(Step::redact);
    }

    fn to_value(&self) -> Value {
        let mut fields = Map::default();
        let mut set = |name: &str, value: Value| drop(fields.insert(name.into(), value));
        set("step", format!("{:?}", self.subject).to_lowercase().into());
        set(if self.subject == Subject::Note { "text" } else { "name" }, self.name.as_str().into());
        if let Some(source) = &self.source {
            set("source", source.as_str().into());
        }
        match &self.outcome {
            _ if self.subject == Subject::Note => {}
            Outcome::Found(value) => {
                set("outcome", "found".into());
                set("value", value.clone());
            }
            Outcome::NotFound => set("outcome", "not_found".into()),
            Outcome::Missing => set("outcome", "missing".into()),
            Outcome::Failed => set("outcome", "failed".into()),
        }
        if !self.steps.is_empty() {
            set("steps", self.steps.iter().map(Step::to_value).collect::<Vec<_>>().into());
        }
        fields.into()
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        let (name, source) = (&self.name, self.source.as_deref().unwrap_or_default());
        let outcome = match &self.outcome {
            Outcome::Found(value) => format!("found {}", show(value)),
            Outcome::NotFound => "no such key".into(),
            Outcome::Missing => "no such path".into(),
            Outcome::Failed => "failed".into(),
        };
        let heading = match self.subject {
            Subject::Key => format!("Searching for \"{name}\""),
            Subject::Layer if source.is_empty() => name.clone(),
            Subject::Layer => format!("{name} ({source})"),
            Subject::Level if self.steps.is_empty() => format!("Level \"{name}\" ({source}): no paths"),
            Subject::Level => format!("Level \"{name}\" ({source})"),
            Subject::Location if source.contains(['%', '*', '?', '{']) => format!("{name} ({source}): {outcome}"),
            Subject::Location | Subject::Function => format!("{name}: {outcome}"),
            Subject::Interpolation => match &self.outcome {
                Outcome::Found(value) => format!("{name} is {}", show(value)),
                _ => format!("{name} {outcome}"),
            },
            Subject::Note => name.clone(),
        };
        write_line(f, depth, &heading)?;
        self.steps.iter().try_for_each(|step| step.write(f, depth + 1))?;
        match &self.outcome {
            _ if self.subject != Subject::Key => Ok(()),
            Outcome::Found(value) => write_line(f, depth + 1, &format!("Result: {}", show(value))),
            _ => write_line(f, depth + 1, &format!("Result: {outcome}")),
        }
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Undef => "undef".into(),
        Value::Sensitive(_) => value.to_s(),
        _ => value.inspect(),
    }
}

fn write_line(f: &mut fmt::Formatter<'_>, depth: usize, text: &str) -> fmt::Result {
    write!(f, "{:1$}", "", depth * 2)?;
    text.chars()
        .try_for_each(|c| if c.is_control() { write!(f, "{}", c.escape_default()) } else { write!(f, "{c}") })?;
    writeln!(f)
}

impl Explanation {
    /// The tree as plain data, for JSON.
    pub fn to_value(&self) -> Value {
        self.steps.iter().map(Step::to_value).collect::<Vec<_>>().into()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps.iter().try_for_each(|step| step.write(f, 0))
    }
}

/// Collects steps while it is on.
#[derive(Default)]
pub(crate) struct Trace {
    on: Cell<bool>,
    /// The unfinished steps, outermost first.
    open: RefCell<Vec<Step>>,
    finished: RefCell<Vec<Step>>,
}

impl Trace {
    pub fn is_on(&self) -> bool {
        self.on.get()
    }

    pub fn record<T>(&self, work: impl FnOnce() -> T) -> (T, Explanation) {
        let result = self.switched(true, work);
        (result, Explanation { steps: self.finished.take() })
    }

    pub fn without<T>(&self, work: impl FnOnce() -> T) -> T {
        self.switched(false, work)
    }

    fn switched<T>(&self, on: bool, work: impl FnOnce() -> T) -> T {
        let before = self.on.replace(on);
        let result = work();
        self.on.set(before);
        result
    }

    pub fn open(&self, step: Step) {
        self.open.borrow_mut().push(step);
    }

    pub fn close(&self, result: &Result<Option<Value>>) {
        let outcome = match result {
            Ok(found) => found.clone().map_or(Outcome::NotFound, Outcome::Found),
            Err(_) => Outcome::Failed,
        };
        let step = self.open.borrow_mut().pop();
        if let Some(step) = step {
            self.add(|| Step { outcome, ..step });
        }
    }

    /// Adds a finished step to the innermost open one.
    pub fn add(&self, step: impl FnOnce() -> Step) {
        if self.is_on() {
            match self.open.borrow_mut().last_mut() {
                Some(parent) => parent.steps.push(step()),
                None => self.finished.borrow_mut().push(step()),
            }
        }
    }

    pub fn note(&self, text: impl FnOnce() -> String) {
        self.add(|| Step::new(Subject::Note, text()));
    }

    /// Hides what the innermost open step has found so far.
    pub fn redact(&self) {
        if let Some(step) = self.open.borrow_mut().last_mut().filter(|_| self.is_on()) {
            step.redact();
        }
    }
}
