//! A limit on nesting, since almost everything walks a value by recursion.

use crate::{Error, Result, Type, Value};

const MAX_DEPTH: usize = 1000;

impl Value {
    /// Fails on a value nested too deeply. A loop that can wrap its own result asks now and then.
    pub fn check_depth(&self) -> Result<()> {
        if self.fits(MAX_DEPTH) {
            Ok(())
        } else {
            Err(Error::unsupported(format!("A value nested more than {MAX_DEPTH} deep")))
        }
    }

    fn fits(&self, depth: usize) -> bool {
        let Some(rest) = depth.checked_sub(1) else { return false };
        match self {
            Value::Array(items) => items.iter().all(|item| item.fits(rest)),
            Value::Hash(entries) => entries.iter().all(|(key, value)| key.fits(rest) && value.fits(rest)),
            Value::Sensitive(secret) => secret.fits(rest),
            Value::Object(object) => object.arguments().values().all(|value| value.fits(rest)),
            Value::Iterator(sequence) => sequence.source().fits(rest),
            Value::Type(ty) => type_fits(ty, rest),
            _ => true,
        }
    }
}

fn type_fits(ty: &Type, depth: usize) -> bool {
    depth.checked_sub(1).is_some_and(|rest| ty.parts().into_iter().all(|part| type_fits(part, rest)))
}
