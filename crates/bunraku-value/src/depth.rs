//! A limit on nesting, since almost everything walks a value by recursion.

use crate::{Error, Result, Type, Value};

const MAX_DEPTH: usize = 1000;
/// A value that holds another twice is small, but walking it takes twice as long.
const MAX_PARTS: usize = 20_000_000;

impl Value {
    /// Fails on a value that is nested too deeply, or too large to walk. A loop that can wrap its own result asks now
    /// and then.
    pub fn check_depth(&self) -> Result<()> {
        let mut parts = 0;
        match self.fits(MAX_DEPTH, &mut parts) {
            true => Ok(()),
            false if parts > MAX_PARTS => {
                Err(Error::runaway(format!("A value is over the limit of {MAX_PARTS} parts")))
            }
            false => Err(Error::unsupported(format!("A value nested more than {MAX_DEPTH} deep"))),
        }
    }

    fn fits(&self, depth: usize, parts: &mut usize) -> bool {
        *parts += 1;
        let Some(rest) = depth.checked_sub(1).filter(|_| *parts <= MAX_PARTS) else { return false };
        match self {
            Value::Array(items) => items.iter().all(|item| item.fits(rest, parts)),
            Value::Hash(entries) => entries.iter().all(|(key, value)| key.fits(rest, parts) && value.fits(rest, parts)),
            Value::Sensitive(secret) => secret.fits(rest, parts),
            Value::Object(object) => object.arguments().values().all(|value| value.fits(rest, parts)),
            Value::Iterator(sequence) => sequence.source().fits(rest, parts),
            Value::Type(ty) => type_fits(ty, rest),
            _ => true,
        }
    }
}

fn type_fits(ty: &Type, depth: usize) -> bool {
    depth.checked_sub(1).is_some_and(|rest| ty.parts().into_iter().all(|part| type_fits(part, rest)))
}
