//! Runs modules' Ruby code (templates, functions, Hiera backends and types) in plain Ruby processes.
//!
//! A call is an exchange of messages: the request, Ruby's questions with their answers, and the outcome. Each of
//! Ruby's messages is recorded under a digest of all that came before it, so that a later call which goes the same
//! way needs no Ruby.

mod answers;
mod backend;
mod call;
mod changes;
mod exchange;
mod experience;
mod function;
mod generations;
mod host;
mod marshal;
mod messages;
mod outline;
mod pipe;
mod pool;
mod questions;
mod rehearsal;
mod replays;
mod resource_type;
mod session;
mod stencil;
mod step;
mod template;
mod worker;

pub use backend::LookupContext;
pub use function::{Api, Function};
pub use host::{Arity, Host, Resource, RubyBlock, Scope};
pub use pool::{Pool, Settings};
pub use replays::Replays;
pub use session::Session;
pub use template::Template;
