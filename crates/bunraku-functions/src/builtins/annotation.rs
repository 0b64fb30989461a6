//! `annotate`: objects attached to a type or to another object for the rest of a compile.

use super::Overloads;
use crate::{Host, Lambda, builtin};
use bunraku_value::{Error, Hash, Kind, Result, Type, Value, bail};
use std::sync::Arc;

pub const OVERLOADS: Overloads = &[ANNOTATE, ANNOTATE_ANEW, ANNOTATE_MANY];

/// The annotations of one compile: their type, what they are attached to, and themselves.
#[derive(Default)]
pub struct Annotations(Vec<(Type, Value, Value)>);

impl Annotations {
    fn position(&self, ty: &Type, subject: &Value) -> Option<usize> {
        let is_subject = |known: &Value| match (known, subject) {
            (Value::Object(known), Value::Object(subject)) => Arc::ptr_eq(known, subject),
            _ => known == subject,
        };
        self.0.iter().position(|(known_type, known, _)| known_type == ty && is_subject(known))
    }

    fn get(&self, ty: &Type, subject: &Value) -> Option<Value> {
        Some(self.0[self.position(ty, subject)?].2.clone())
    }

    fn remove(&mut self, ty: &Type, subject: &Value) -> Option<Value> {
        Some(self.0.remove(self.position(ty, subject)?).2)
    }
}

/// The attributes that the subject's own definition gives to an annotation of this type.
fn declared(ty: &Type, subject: &Value) -> Result<Option<Value>> {
    let Value::Type(subject) = subject else { return Ok(None) };
    let Kind::Object(object) = subject.kind() else { return Ok(None) };
    let Some(annotations) = object.annotations() else { bail!("The type {} declares no annotations", subject.name()) };
    Ok(annotations.get(&Value::Type(ty.clone())).cloned())
}

fn attach(host: &mut dyn Host, ty: &Type, subject: &Value, attributes: Value) -> Result<Value> {
    // Ruby attaches by identity, which only these values have here.
    let is_object_type = matches!(subject, Value::Type(subject) if matches!(subject.kind(), Kind::Object(_)));
    if !is_object_type && !matches!(subject, Value::Object(_)) {
        return Err(Error::unsupported("Annotating a value that is neither an object nor an Object type"));
    }
    let annotation = ty.instantiate(&[attributes], host)?;
    host.annotations().remove(ty, subject);
    host.annotations().0.push((ty.clone(), subject.clone(), annotation.clone()));
    Ok(annotation)
}

/// The subject's annotation. If it has none, the declared attributes make one, or else the `fallback` ones.
fn find_or_attach(
    host: &mut dyn Host,
    ty: &Type,
    subject: &Value,
    fallback: impl FnOnce(&mut dyn Host) -> Result<Value>,
) -> Result<Value> {
    if let Some(annotation) = host.annotations().get(ty, subject) {
        return Ok(annotation);
    }
    match declared(ty, subject)?.map_or_else(|| fallback(host), Ok)? {
        Value::Undef => Ok(Value::Undef),
        attributes => attach(host, ty, subject, attributes),
    }
}

#[builtin]
fn annotate(
    host: &mut dyn Host,
    #[ty("Type[Annotation]")] ty: &Type,
    value: &Value,
    lambda: Option<Lambda<0>>,
) -> Result<Value> {
    find_or_attach(host, ty, value, |host| lambda.map_or(Ok(Value::Undef), |lambda| lambda.call(host, [])))
}

#[builtin(name = "annotate")]
fn annotate_anew(
    host: &mut dyn Host,
    #[ty("Type[Annotation]")] ty: &Type,
    value: &Value,
    #[ty("Variant[Enum[clear], Hash[String, Any]]")] attributes: &Value,
) -> Result<Value> {
    let clears = attributes.as_str().is_some();
    if declared(ty, value)?.is_some() {
        bail!("attempt to {} {} annotation declared on a type", if clears { "clear" } else { "redefine" }, ty.name());
    }
    if clears { Ok(host.annotations().remove(ty, value).into()) } else { attach(host, ty, value, attributes.clone()) }
}

#[builtin(name = "annotate")]
fn annotate_many(
    host: &mut dyn Host,
    pcore: &Type,
    value: &Value,
    #[ty("Hash[Type[Annotation], Hash[String, Any]]")] annotations: &Hash,
) -> Result<Value> {
    if pcore.name() != "Pcore" {
        bail!("annotate() takes several annotations only after the type Pcore, got {}", pcore.name());
    }
    for (ty, attributes) in annotations.iter() {
        let Value::Type(ty) = ty else { continue };
        find_or_attach(host, ty, value, |_| Ok(attributes.clone()))?;
    }
    Ok(value.clone())
}
