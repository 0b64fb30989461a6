//! The evaluator as the built-in functions, Hiera and Ruby see it.

mod backends;
mod hiera;
mod ruby;

pub use backends::Backends;

use crate::eval::{Block, Use};
use crate::scope::ScopeId;
use crate::vm::Vm;
use bunraku_syntax::Name;
use bunraku_value::{Level, PuppetVersion, Result, Size, Type, TypeHost, Value, bail};
use std::time::SystemTime;

/// The evaluator at one call of a function.
pub struct Host<'h, 'a> {
    pub vm: &'h mut Vm<'a>,
    pub block: Option<&'h Block<'h>>,
    pub usage: Use,
}

impl<'a> Vm<'a> {
    /// For a call without a lambda.
    pub fn host(&mut self) -> Host<'_, 'a> {
        Host { vm: self, block: None, usage: Use::Kept }
    }
}

impl Host<'_, '_> {
    /// How many arguments the call's lambda takes.
    pub fn lambda_size(&self) -> Option<Size> {
        let arity = self.block?.arity();
        Some(Size { min: Some(arity.min as i64), max: arity.max.map(|max| max as i64) })
    }

    fn run_block(&mut self, arguments: &[Value]) -> Result<Value> {
        let Some(block) = self.block else { bail!("The function needs a lambda, but was given none") };
        self.vm.call_block(block, arguments)
    }
}

impl TypeHost for Host<'_, '_> {
    fn current_time(&mut self) -> SystemTime {
        self.vm.world.now()
    }
}

impl bunraku_functions::Host for Host<'_, '_> {
    fn find_type(&mut self, name: &str) -> Result<Option<Type>> {
        self.vm.find_type(name)
    }

    fn call_lambda(&mut self, args: &[Value]) -> Result<Value> {
        self.run_block(args)
    }

    fn log(&mut self, level: Level, message: String) {
        if level >= Level::Notice {
            let container = &self.vm.resources[self.vm.scopes[self.vm.scope].resource];
            self.vm.journal.log(level, format!("Scope({container}): {message}"));
        }
    }

    fn warn_once(&mut self, key: &str, message: &str) {
        self.vm.journal.log_once(Level::Warning, key, message.into());
    }

    fn facts(&mut self) -> Value {
        self.vm.want_facts();
        self.vm.scopes[ScopeId::TOP].variables.get(Name::new("facts")).cloned().unwrap_or_default()
    }

    fn annotations(&mut self) -> &mut bunraku_functions::Annotations {
        &mut self.vm.annotations
    }

    fn puppet_version(&self) -> &PuppetVersion {
        &self.vm.settings.puppet_version
    }
}
