//! Function calls.

use super::{Block, Use};
use crate::hosts::Host;
use crate::loader::{Function, Named};
use crate::vm::Vm;
use bunraku_syntax::ast::{Call, ExprKind, Span};
use bunraku_value::{Error, Result, Value, limits};

impl Vm<'_> {
    pub(super) fn eval_call(&mut self, call: &Call, span: Span, usage: Use) -> Result<Value> {
        let (name, arguments) = match &call.callee.kind {
            ExprKind::Name(name) => (name.as_str(), self.eval_list(&call.arguments)?),
            _ => ("new", [vec![self.eval(&call.callee)?], self.eval_list(&call.arguments)?].concat()),
        };
        // `each` returns what it was given, so it alone never looks at its lambda's value.
        let lambda_usage = if name == "each" { Use::Discarded } else { Use::Kept };
        let block = call.lambda.as_ref().map(|lambda| self.lambda_block(lambda, lambda_usage));

        if let Some(receiver @ (Value::Object(_) | Value::Type(_) | Value::Uri(_))) = arguments.first() {
            if let Some(backend) = self.backends.of_context(receiver, name) {
                return self.call_context_method(&backend, name, &arguments[1..], block.as_ref());
            }
            if let Some(member) = receiver.member(name).filter(|_| arguments.len() == 1) {
                return member;
            }
        }
        let function = self.function(name)?;
        self.calls.push(self.position(span));
        let result = self.call(&function, arguments, block.as_ref(), usage);
        self.calls.pop();
        result
    }

    pub fn function(&mut self, name: &str) -> Result<Function> {
        let found = self.find_function(name)?.or_else(|| crate::builtins::find_in_puppetdb(name).map(Function::Scoped));
        found.ok_or_else(|| {
            Error::failed(format!("Unknown function: '{name}'.")).with_hint(self.suggest(Named::Function, name))
        })
    }

    pub fn call_by_name(&mut self, name: &str, arguments: Vec<Value>, block: Option<&Block>) -> Result<Value> {
        let function = self.function(name)?;
        self.call(&function, arguments, block, Use::Kept)
    }

    pub fn call(
        &mut self,
        function: &Function,
        arguments: Vec<Value>,
        block: Option<&Block>,
        usage: Use,
    ) -> Result<Value> {
        arguments.iter().for_each(|argument| self.journal.note_if_sensitive(argument));
        let start = self.mutations.now();
        let mut host = Host { vm: self, block, usage };
        let lambda = host.lambda_size();
        let result = match function {
            Function::Pure(builtin) => {
                let result = builtin.call::<dyn bunraku_functions::Host + '_>(&mut host, &arguments, lambda);
                result.inspect(|result| self.journal.note_derived(&arguments, result))
            }
            Function::Scoped(builtin) => builtin.call(&mut host, &arguments, lambda),
            Function::Ruby(function) => {
                let is_text = |argument: &&Value| matches!(argument, Value::Str(_) | Value::Sensitive(_));
                let texts: Vec<Value> = arguments.iter().filter(is_text).cloned().collect();
                let result = host.vm.ruby.clone().call(&mut host, function, arguments);
                result.inspect(|result| self.journal.note_derived(&texts, result))
            }
            Function::Puppet(function) => self.call_puppet_function(function, arguments, block),
        };
        let mut result = self.unreported.take().map_or(result, Err)?;
        self.catch_up(start, std::slice::from_mut(&mut result));
        self.stop_if_ambiguous()?;
        self.scale.admit(&result)?;
        limits::count_step()?;
        self.journal.note_if_sensitive(&result);
        Ok(result)
    }
}
