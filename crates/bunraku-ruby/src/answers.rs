//! Answers to Ruby's questions, and the errors among them.

use crate::changes::{Change, latest};
use crate::marshal::{Given, Mode, Writer};
use crate::messages::Message;
use bunraku_value::{EcoString, Error, ErrorKind, Result, Value};
use bunraku_world::Digest;
use std::sync::{Arc, OnceLock};

/// The messages for no value, and for `undef`, `false` and `true`.
static COMMON: [OnceLock<Option<Arc<Message>>>; 4] = [const { OnceLock::new() }; 4];

pub fn is_common(message: &Message) -> bool {
    COMMON.iter().filter_map(OnceLock::get).flatten().any(|common| common.digest == message.digest)
}

/// The exception that last left Ruby code, which a caller in Ruby may rescue by its class.
#[derive(Default)]
pub struct Raised {
    pub class: EcoString,
    pub message: String,
}

pub enum Answer {
    Value(Value, Mode),
    /// Ruby raises `class`, and names the error by `number` if it lets that through.
    Error {
        class: EcoString,
        message: String,
        number: usize,
    },
}

impl Answer {
    /// Keeps the error in `errors`. Fails for one that Ruby code must not rescue.
    pub fn of_error(error: Error, raised: &Raised, errors: &mut Vec<Error>) -> Result<Answer> {
        let class = match error.kind {
            ErrorKind::Unsupported => return Err(error),
            ErrorKind::Break => "StopIteration",
            ErrorKind::Next(_) | ErrorKind::Return(_) => "Bunraku::Jump",
            // Whatever passes through a manifest's expression becomes this.
            ErrorKind::Failed if error.location.is_some() => "Puppet::PreformattedError",
            ErrorKind::Failed if error.message == raised.message => &raised.class,
            ErrorKind::Failed => builtin_class(&error.message),
        };
        let message = match &error.location {
            Some(at) => {
                let column = at.column.map(|column| format!(", column: {column}")).unwrap_or_default();
                format!("{} (file: {}, line: {}{column})", error.message, at.file, at.line)
            }
            None => error.message.clone(),
        };
        errors.push(error);
        Ok(Answer::Error { class: class.into(), message, number: errors.len() - 1 })
    }

    /// Its message, if it is one of the few that most answers come to.
    pub fn as_common(&self) -> Option<Arc<Message>> {
        let number = match self {
            Answer::Value(Value::Undef, _) => 0,
            Answer::Value(Value::Array(boxed), Mode::Copied) => match boxed[..] {
                [Value::Undef] => 1,
                [Value::Bool(flag)] => 2 + usize::from(flag),
                _ => return None,
            },
            _ => return None,
        };
        let message = |bytes: Vec<u8>| Arc::new(Message { digest: Digest::of(&bytes), bytes });
        COMMON[number].get_or_init(|| self.write(&mut Given::default(), &[]).ok().map(message)).clone()
    }

    /// `changes` are those that other calls made while the question was open.
    pub fn write(&self, given: &mut Given, changes: &[Change]) -> Result<Vec<u8>> {
        let updates: Vec<_> = latest(changes).filter_map(|(old, new)| Some((given.number_of(old)?, new))).collect();
        let (verb, count) = if matches!(self, Answer::Value(..)) { ("value", 2) } else { ("error", 4) };
        let mut writer = Writer::message(given, verb, count);
        writer.array(updates.len());
        updates.into_iter().for_each(|(number, new)| writer.update(number, new));
        match self {
            Answer::Value(value, mode) => writer.write(value, *mode),
            Answer::Error { class, message, number } => writer.text(message).text(class).count(Some(*number)),
        };
        writer.finish()
    }
}

/// The class of the exception with which Puppet's own functions say this.
fn builtin_class(message: &str) -> &'static str {
    let after_name = message.strip_prefix('\'').and_then(|rest| rest.split_once("' ")).map_or("", |(_, rest)| rest);
    if message.starts_with("Function lookup()") {
        "Puppet::DataBinding::LookupError"
    } else if message.starts_with("The function '")
        || ["expects ", "parameter ", "block ", "does not expect "].iter().any(|start| after_name.starts_with(start))
    {
        "ArgumentError"
    } else {
        "Puppet::ParseError"
    }
}
