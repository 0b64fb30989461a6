//! Chaining arrows. They become `before` and `notify` parameters once the catalog is complete.

use super::collectors::collector_number;
use super::parameter::is_catalog_type;
use super::{Parameter, ResourceId};
use crate::IndexSet;
use crate::source::Position;
use crate::vm::Vm;
use bunraku_syntax::ast::Arrow;
use bunraku_value::{Error, Kind, Reference, Result, Type, Value, bail, limits, ops};
use std::sync::Arc;

pub struct Relationship {
    /// Each is a reference or a collector.
    sources: Vec<Value>,
    targets: Vec<Value>,
    parameter: &'static str,
    position: Position,
}

impl Vm<'_> {
    /// Returns what a further arrow continues from.
    pub fn add_arrow(&mut self, arrow: Arrow, left: &Value, right: &Value, position: Position) -> Result<Value> {
        let (left, right) = (self.arrow_operands(left)?, self.arrow_operands(right)?);
        if !left.is_empty() && !right.is_empty() {
            let (first, second) = (self.as_ends(&left)?, self.as_ends(&right)?);
            let (sources, targets) =
                if matches!(arrow, Arrow::Before | Arrow::Notify) { (first, second) } else { (second, first) };
            let parameter = if matches!(arrow, Arrow::Before | Arrow::Require) { "before" } else { "notify" };
            self.deferrals.arrows.push(Relationship { sources, targets, parameter, position });
        }
        if let [only] = right.as_slice()
            && let Some(number) = collector_number(only)
        {
            let stand_ins = self.as_ends(&left)?;
            self.deferrals
                .collectors
                .get_mut(number)
                .into_iter()
                .for_each(|collector| collector.stand_ins = stand_ins.clone());
        }
        Ok(if right.is_empty() { left } else { right }.into())
    }

    /// Distinct types and collectors.
    fn arrow_operands(&mut self, operand: &Value) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        operand.flatten_into(&mut values);
        let mut operands = IndexSet::default();
        for value in values {
            let of = match &value {
                Value::Reference(reference) => {
                    Type::resource(reference.type_name.clone(), Some(reference.title.clone()))
                }
                Value::Str(text) => self.parse_type(text, &[])?,
                Value::Type(of) => of.clone(),
                other => bail!(
                    "Illegal relationship operand, can not form a relationship with {}. A Catalog type is required.",
                    ops::label(other)
                ),
            };
            if collector_number(&value).is_none() && !is_catalog_type(without_meta(&of)) {
                bail!(
                    "Illegal relationship operand, can not form a relationship with something of type {of}. A Catalog type is required."
                );
            }
            operands.insert(Value::Type(of));
        }
        Ok(operands.into_iter().collect())
    }

    fn as_ends(&mut self, operands: &[Value]) -> Result<Vec<Value>> {
        let as_end = |operand: &Value| match operand {
            Value::Type(of) if collector_number(operand).is_none() => {
                Ok(Value::Reference(Arc::new(self.reference_to(without_meta(of))?)))
            }
            collector => Ok(collector.clone()),
        };
        operands.iter().map(as_end).collect()
    }

    pub(super) fn resolve_arrows(&mut self) -> Result<()> {
        for relationship in std::mem::take(&mut self.deferrals.arrows) {
            self.resolve_arrow(&relationship).map_err(|error| self.at_position(error, Some(relationship.position)))?;
        }
        Ok(())
    }

    fn resolve_arrow(&mut self, relationship: &Relationship) -> Result<()> {
        let targets: Vec<_> = relationship.targets.iter().map(|target| self.expand(target, false)).collect();
        for sources in relationship.sources.iter().map(|source| self.expand(source, true)).collect::<Vec<_>>() {
            for targets in &targets {
                for source in &sources {
                    targets.iter().try_for_each(|target| self.relate(source, target, relationship.parameter))?;
                }
            }
        }
        Ok(())
    }

    /// The references that one end stands for.
    fn expand(&self, end: &Value, is_source: bool) -> Vec<Reference> {
        if let Value::Reference(reference) = end {
            return vec![Reference::clone(reference)];
        }
        let Some(collector) = collector_number(end).and_then(|number| self.deferrals.collectors.get(number)) else {
            return Vec::new();
        };
        if is_source && collector.collected.is_empty() {
            let earlier = |stand_in: &&Value| collector_number(stand_in) < collector_number(end);
            return collector
                .stand_ins
                .iter()
                .filter(earlier)
                .flat_map(|stand_in| self.expand(stand_in, true))
                .collect();
        }
        let resources = collector.collected.iter().map(|id| &self.resources[*id]);
        resources
            .map(|resource| Reference { type_name: resource.type_name.clone(), title: resource.title.clone() })
            .collect()
    }

    fn relate(&mut self, source: &Reference, target: &Reference, parameter: &str) -> Result<()> {
        limits::count_step()?;
        let id = self.find_reference(source)?.ok_or_else(|| {
            Error::failed(format!("Could not find resource '{source}' for relationship on '{target}'"))
        })?;
        if self.find_reference(target)?.is_none() {
            bail!("Could not find resource '{target}' for relationship from '{source}'");
        }
        let target = Value::Str(target.to_text());
        let resource = &mut self.resources[id];
        if let Some(existing) = resource.parameter(parameter)
            && let Value::Array(targets) = &mut *existing.value.borrow_mut()
        {
            Arc::make_mut(targets).push(target);
            return Ok(());
        }
        let targets: Vec<Value> = resource.get(parameter).into_iter().chain([target]).collect();
        resource.parameters.put(Parameter::implied(parameter, targets.into(), &resource.author));
        Ok(())
    }

    pub(super) fn find_reference(&mut self, reference: &Reference) -> Result<Option<ResourceId>> {
        match self.resources.by_key(&reference.type_name, &reference.title) {
            found @ Some(_) => Ok(found),
            None => self.find_resource(&reference.type_name, &reference.title),
        }
    }
}

/// `Type[File['/x']]` serves for `File['/x']`.
fn without_meta(of: &Type) -> &Type {
    match of.kind() {
        Kind::Type(Some(inner)) => inner,
        _ => of,
    }
}
