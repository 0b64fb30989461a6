//! Object types with type parameters, such as `Error['kind']`.

use super::Object;
use crate::types::{Kind, Type};
use crate::{Map, Result, Value, bail};

impl Type {
    /// The `[]` operator on a named object type: parameters in order, or by name in one hash.
    pub(in crate::types) fn extend(&self, args: &[Value]) -> Result<Type> {
        let label = self.name();
        let Some(declared) = self.definition().map(|definition| &definition.parameters).filter(|all| !all.is_empty())
        else {
            bail!("The {label}-Type cannot be parameterized using []");
        };
        let mut parameters: Map = match args {
            [only @ Value::Hash(by_name)] if declared.values().take(1).all(|first| !first.ty.is_instance(only)) => {
                Map::clone(by_name)
            }
            _ => declared.values().map(|parameter| parameter.key()).zip(args.iter().cloned()).collect(),
        };
        for (name, value) in &parameters {
            match name.as_str().and_then(|name| declared.get(name)) {
                None => bail!("'{name}' is not a known type parameter for {label}-Type"),
                Some(_) if matches!(value, Value::Default) => {}
                Some(parameter) => parameter.ty.assert_instance(parameter, value)?,
            }
        }
        parameters.retain(|_, value| !matches!(value, Value::Default));
        if parameters.is_empty() {
            bail!("The {label}-Type cannot be parameterized using an empty parameter list");
        }
        Ok(Kind::Extension { base: self.clone(), parameters: parameters.into() }.into())
    }

    /// The arguments that [`Type::extend`] would need: in order for up to two, and otherwise by name.
    pub(crate) fn positional_parameters(&self, given: &Map) -> Vec<Value> {
        let declared = self.definition().into_iter().flat_map(|definition| definition.parameters.keys());
        let mut args: Vec<_> =
            declared.map(|name| given.get(name.as_str()).cloned().unwrap_or(Value::Default)).collect();
        if args.len() > 2 {
            return vec![given.clone().into()];
        }
        while args.pop_if(|last| matches!(last, Value::Default)).is_some() {}
        args
    }
}

impl Object {
    /// The type with each of its parameters taken from the attribute of that name.
    pub(in crate::types) fn exact_type(&self) -> Type {
        let declared = self.ty.definition().into_iter().flat_map(|definition| definition.parameters.values());
        let value = |name: &str| self.values.get(name).cloned().unwrap_or_default();
        let parameters: Map = declared.map(|parameter| (parameter.key(), value(&parameter.name))).collect();
        if parameters.is_empty() {
            return self.ty.clone();
        }
        Kind::Extension { base: self.ty.clone(), parameters: parameters.into() }.into()
    }
}
