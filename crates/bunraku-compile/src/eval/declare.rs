//! The expressions that make or amend resources: declarations, defaults, overrides, collectors and arrows.

use super::Use;
use crate::resources::{Declaration, Override, Parameters, Query};
use crate::vm::Vm;
use bunraku_catalog::capitalize;
use bunraku_syntax::ast::{Arrow, Attribute, BinaryOp, Collect, Expr, ExprKind, ResourceExpr, ResourceForm, Span};
use bunraku_value::types::ResourceName;
use bunraku_value::{EcoString, Error, Kind, Result, Value, bail, ops};
use rustc_hash::FxHashSet;

struct EvaluatedBody {
    titles: Vec<Value>,
    parameters: Parameters,
}

impl Vm<'_> {
    pub(super) fn eval_resource(&mut self, expr: &ResourceExpr, span: Span, usage: Use) -> Result<Value> {
        let type_name = self.declared_type_name(&expr.type_name)?;
        if expr.form == ResourceForm::Exported && !self.settings.storeconfigs {
            let message = "You cannot collect exported resources without storeconfigs being set; the export is ignored";
            self.warn(Some(self.position(span)), message.into());
        }

        let (mut bodies, start) = (Vec::with_capacity(expr.bodies.len()), self.mutations.now());
        let mut defaults: Option<Vec<_>> = None;
        for body in &expr.bodies {
            let (titles, has_default) = self.eval_titles(&body.title)?;
            let mut parameters = self.eval_attributes(&body.attributes)?;
            if let Some(repeated) = parameters.first_repeated() {
                bail!("The attribute '{}' has already been set", repeated.name);
            }
            if has_default {
                if defaults.is_some() {
                    bail!("The title 'default' has already been used in this resource expression");
                }
                parameters = defaults.insert(parameters.into_shared())[..].into();
            }
            bodies.push(EvaluatedBody { titles, parameters });
        }
        reject_repeated_titles(&bodies)?;

        let mut references = Vec::new();
        for body in bodies {
            let parameters = body.parameters.over(defaults.as_deref().unwrap_or_default());
            let is_title = |old: &str| body.titles.iter().any(|title| title.as_str() == Some(old));
            self.refuse_old_strings(start, |old| is_title(old) || parameters.hold_string(old));
            let position = Some(self.position(span));
            let declared = self.declare(Declaration {
                type_name: &type_name,
                titles: &body.titles,
                parameters,
                form: expr.form,
                position,
            })?;
            if usage == Use::Kept {
                references.extend(declared.into_iter().map(|id| self.resources[id].as_type()));
            }
        }
        Ok(if usage == Use::Kept { references.into() } else { Value::Undef })
    }

    fn declared_type_name(&mut self, expr: &Expr) -> Result<EcoString> {
        let is_type = |expr: &Expr| matches!(expr.kind, ExprKind::TypeName(_));
        let value = match &expr.kind {
            ExprKind::Name(name) => return Ok(name.clone()),
            ExprKind::Access(base, _) if is_type(base) => self.eval(expr)?,
            _ if is_type(expr) => self.eval(expr)?,
            _ => return self.fail(expr.span, "Illegal Resource Type expression, expected a name or a type reference"),
        };
        match &value {
            Value::Type(of) if matches!(of.kind(), Kind::Class(None)) => Ok("class".into()),
            other => self.untitled_type_name(other, expr.span),
        }
    }

    fn untitled_type_name(&self, value: &Value, span: Span) -> Result<EcoString> {
        match value {
            Value::Type(of) if let Kind::Resource(ResourceName { type_name: Some(name), title: None }) = of.kind() => Ok(name.clone()),
            other => self.fail(span, format!("Illegal Resource Type expression, expected result to be a type name, or untitled Resource, got {other}")),
        }
    }

    /// Also tells whether `default` is among them.
    fn eval_titles(&mut self, expr: &Expr) -> Result<(Vec<Value>, bool)> {
        let mut values = Vec::with_capacity(1);
        match self.eval(expr)? {
            Value::Undef => return self.fail(expr.span, "Missing title. The title expression resulted in undef"),
            value => value.flatten_into(&mut values),
        }
        let has_default = values.contains(&Value::Default);
        let title = |(index, value)| match value {
            Value::Default => None,
            Value::Str(title) if !title.is_empty() => Some(Ok(title.into())),
            Value::Str(_) => Some(self.fail(
                expr.span,
                format!("Empty string title at {index}. Title strings must have a length greater than zero."),
            )),
            Value::Undef => Some(self.fail(
                expr.span,
                format!("Missing title at index {index}. The title expression resulted in an undef title"),
            )),
            Value::Bytes(bytes) => Some(
                str::from_utf8(&bytes).map(Into::into).map_err(|_| Error::unsupported("A title that is not UTF-8")),
            ),
            other => Some(self.fail(
                expr.span,
                format!("Illegal title type at index {index}. Expected String, got {}", ops::label(&other)),
            )),
        };
        Ok((values.into_iter().enumerate().filter_map(title).collect::<Result<_>>()?, has_default))
    }

    fn eval_attributes(&mut self, attributes: &[Attribute]) -> Result<Parameters> {
        let (mut parameters, start) = (Parameters::with_capacity(attributes.len()), self.mutations.now());
        for attribute in attributes {
            let value = self.eval(&attribute.value)?;
            let mut add = |vm: &mut Self, name, value| {
                let made = vm.new_parameter(name, value, Some(vm.position(attribute.span)), attribute.appends);
                made.map(|parameter| parameters.push(parameter)).map_err(|error| vm.at(error, attribute.span))
            };
            match (&attribute.name, value) {
                (Some(name), value) => add(self, name.clone(), value)?,
                (None, Value::Hash(entries)) => {
                    for (name, value) in entries.iter() {
                        let Value::Str(name) = name else {
                            return self.fail(
                                attribute.span,
                                format!("An attribute's name must be a String, got {}", ops::label(name)),
                            );
                        };
                        add(self, name.clone().into(), value.clone())?;
                    }
                }
                (None, other) => {
                    return self.fail(
                        attribute.value.span,
                        format!("Expected value of type Hash, got {}", ops::label(&other)),
                    );
                }
            }
        }
        self.refuse_old_strings(start, |old| parameters.hold_string(old));
        Ok(parameters)
    }

    pub(super) fn eval_defaults(&mut self, of: &Expr, attributes: &[Attribute]) -> Result<Value> {
        let value = self.eval(of)?;
        let type_name = capitalize(&self.untitled_type_name(&value, of.span)?);
        for parameter in self.eval_attributes(attributes)?.into_shared() {
            let defaults = &mut self.scopes[self.scope].defaults;
            if defaults.iter().any(|(for_type, default)| *for_type == type_name && default.name == parameter.name) {
                let message =
                    format!("Default already defined for {type_name} {{ {} }}; cannot redefine", parameter.name);
                return Err(self.at_position(Error::failed(message), parameter.position));
            }
            defaults.push((type_name.clone(), parameter));
        }
        Ok(value)
    }

    pub(super) fn eval_override(&mut self, targets: &Expr, attributes: &[Attribute], span: Span) -> Result<Value> {
        let value = self.eval(targets)?;
        let amendment = self.eval_amendment(attributes, span)?;
        let mut references = Vec::new();
        value.flatten_into(&mut references);
        for reference in references {
            match &reference {
                Value::Type(of)
                    if let Kind::Resource(ResourceName { type_name: Some(type_name), title: Some(title) }) =
                        of.kind() =>
                {
                    let of = self.resource_type(type_name)?;
                    self.add_override(&of.name(), title, amendment.clone())?;
                }
                other => bail!("Resource Override can only operate on resources, got: {other}"),
            }
        }
        Ok(value)
    }

    fn eval_amendment(&mut self, attributes: &[Attribute], span: Span) -> Result<Override> {
        let parameters = self.eval_attributes(attributes)?.into_shared();
        Ok(Override { parameters, author: self.scopes[self.scope].definition.clone(), position: self.position(span) })
    }

    pub(super) fn eval_collect(&mut self, collect: &Collect, span: Span) -> Result<Value> {
        if collect.exported && !self.settings.storeconfigs {
            let message =
                "You cannot collect exported resources without storeconfigs being set; the collection will be ignored";
            self.warn(Some(self.position(span)), message.into());
        }
        if collect.type_name.eq_ignore_ascii_case("class") {
            bail!("Classes cannot be collected");
        }
        let of = self.resource_type(&collect.type_name.to_lowercase())?;
        let amendment =
            (!collect.attributes.is_empty()).then(|| self.eval_amendment(&collect.attributes, span)).transpose()?;
        let query = collect.query.as_ref().map(|query| self.eval_query(query)).transpose()?;
        Ok(self.add_collector(of.name(), query, collect.exported, amendment))
    }

    fn eval_query(&mut self, expr: &Expr) -> Result<Query> {
        match &super::unparenthesized(expr).kind {
            ExprKind::Binary(BinaryOp::And, left, right) => {
                Ok(Query::And([self.eval_query(left)?, self.eval_query(right)?].into()))
            }
            ExprKind::Binary(BinaryOp::Or, left, right) => {
                Ok(Query::Or([self.eval_query(left)?, self.eval_query(right)?].into()))
            }
            ExprKind::Binary(operator @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right) => {
                let attribute = self.eval_query_operand(left)?.to_string().into();
                Query::comparison(attribute, *operator == BinaryOp::Equal, self.eval_query_operand(right)?)
            }
            _ => self.fail(expr.span, "A collector's query may only compare with == and !=, joined by 'and' and 'or'"),
        }
    }

    fn eval_query_operand(&mut self, expr: &Expr) -> Result<Value> {
        use ExprKind::*;
        match &super::unparenthesized(expr).kind {
            Access(..) => self.eval(expr).and_then(|value| self.as_parameter_value(value)),
            Variable(_) | MatchVariable(_) | Bool(_) | Str(_) | Interpolated(_) | Int(_) | Float(_) | Undef
            | Name(_) => self.eval(expr),
            _ => self.fail(expr.span, "A collector's query cannot hold this kind of expression"),
        }
    }

    pub(super) fn eval_arrow(&mut self, arrow: Arrow, left: &Expr, right: &Expr, span: Span) -> Result<Value> {
        let (left, right) = (self.eval(left)?, self.eval(right)?);
        self.add_arrow(arrow, &left, &right, self.position(span))
    }
}

fn reject_repeated_titles(bodies: &[EvaluatedBody]) -> Result<()> {
    if matches!(bodies, [only] if only.titles.len() < 2) {
        return Ok(());
    }
    let mut seen = FxHashSet::default();
    match bodies.iter().flat_map(|body| &body.titles).filter_map(Value::as_str).find(|title| !seen.insert(*title)) {
        Some(title) => bail!("The title '{title}' has already been used in this resource expression"),
        None => Ok(()),
    }
}
