//! Rendering EPP templates.

use super::{Mismatches, Use, write_interpolated};
use crate::scope::{Local, reject_reserved};
use crate::source::SourceId;
use crate::vm::Vm;
use bunraku_syntax::Name;
use bunraku_syntax::ast::{Expr, Parameter, Template};
use bunraku_value::{ErrorKind, Frame, Map, Result, Value, limits};
use std::sync::Arc;

#[derive(Default)]
pub struct Rendering {
    text: String,
    is_sensitive: bool,
}

impl Vm<'_> {
    /// A template from a file sees only global variables; an inline one also sees the caller's.
    pub fn render_epp(&mut self, source: SourceId, is_inline: bool, arguments: Option<&Map>) -> Result<Value> {
        let render = |vm: &mut Self| {
            let template = vm.parse_template(source)?;
            let outer = std::mem::take(&mut vm.rendering);
            let outcome = vm.in_block(|vm| vm.run_template(&template, arguments));
            let Rendering { text, is_sensitive } = std::mem::replace(&mut vm.rendering, outer);
            outcome.map(|()| if is_sensitive { Value::Sensitive(Arc::new(text.into())) } else { text.into() })
        };
        let rendered = match is_inline {
            true => self.within(source, self.scope, render),
            false => self.within_bare(source, self.scopes.global(self.scope), render),
        };
        rendered.or_else(|mut error| match &mut error.kind {
            ErrorKind::Next(value) => Ok(std::mem::take(value)),
            _ => {
                if error.location.is_some() {
                    let what = if is_inline { "inline_epp()" } else { "epp()" }.into();
                    error.trace.push(Frame { what, location: self.calls.last().map(|call| self.locate(*call)) });
                }
                Err(error)
            }
        })
    }

    fn run_template(&mut self, template: &Template, arguments: Option<&Map>) -> Result<()> {
        let given = arguments.into_iter().flatten().map(|(name, value)| match name {
            Value::Str(name) => (name.clone().into(), value.clone()),
            other => (other.to_string().into(), value.clone()),
        });
        match &template.parameters {
            Some(parameters) => self.bind_template_parameters(parameters, given.collect())?,
            None => self.temporaries().locals.extend(given.map(|(name, value)| Local { name, value: Some(value) })),
        }
        self.temporaries().block_locals().iter().try_for_each(|local| reject_reserved(&local.name))?;
        self.eval_block(&template.body, Use::Discarded).map(drop)
    }

    fn bind_template_parameters(&mut self, parameters: &[Parameter], mut given: Vec<(Name, Value)>) -> Result<()> {
        given.retain(|(name, value)| !value.is_undef() || parameters.iter().any(|parameter| parameter.name == *name));
        self.temporaries().bind_by_name(parameters, given.iter().map(|(name, value)| (name, value.clone())));
        drop(given);
        self.bind_defaults(parameters, |_, _, default| Ok(default))?;

        let mut mismatches = Mismatches::default();
        for extra in &self.temporaries().block_locals()[parameters.len()..] {
            mismatches.unknown(&extra.name, parameters);
        }
        let types = self.eval_parameter_types(parameters)?;
        let values: Vec<_> = self.temporaries().block_locals().iter().map(|local| local.value.clone()).collect();
        self.check_by_name(parameters, &types, values.iter().map(Option::as_ref), &mut mismatches)?;
        mismatches.into_result(&self.source_of(self.source).path)
    }

    pub(super) fn render_text(&mut self, text: &str) -> Result<Value> {
        self.rendering.text.push_str(text);
        limits::check_text(self.rendering.text.len()).map(|()| Value::Undef)
    }

    pub(super) fn render_expression(&mut self, block: &[Expr]) -> Result<Value> {
        match self.eval_block(block, Use::Kept)? {
            Value::Sensitive(secret) => {
                self.rendering.is_sensitive = true;
                write_interpolated(&secret, &mut self.rendering.text)?;
            }
            value => write_interpolated(&value, &mut self.rendering.text)?,
        }
        Ok(Value::Undef)
    }
}
