//! Functions that look only at the keys of their hashes, as a test for a key does.
//!
//! Ruby gets such hashes in outline, with holes for their values. A large value then need not cross, and one answer
//! serves for all hashes with the same keys.

use crate::exchange::{Finished, Role};
use crate::marshal::{Mode, Writer, is_scalar};
use crate::messages::Written;
use crate::{Api, Function, Host, Session};
use bunraku_value::{Result, Value};

impl Session {
    /// `None` when the function must get its arguments as they are.
    pub(crate) fn call_in_outline(
        &self,
        host: &mut dyn Host,
        function: &Function,
        choice: Option<usize>,
        arguments: &[Value],
    ) -> Result<Option<Finished>> {
        if function.experience.inspected().is_none() || host.block().is_some() || !has_outline(arguments) {
            return Ok(None);
        }
        let request = Written::new(host.world().tree(), |given| {
            let mut writer = Writer::message(given, "outline", 5);
            writer.text(&function.name).text(&function.path).value(&(function.api == Api::Legacy).into());
            writer.count(choice).array(arguments.len());
            for argument in arguments {
                match argument {
                    Value::Undef if function.api == Api::Legacy => writer.text(""),
                    other => writer.write(other, Mode::Outline),
                };
            }
            writer.finish()
        })?;
        let finished = self.send(host, function, function.digest, request, Role::Function(function))?;
        let Some([result]) = finished.value.as_ref().and_then(Value::as_array) else {
            function.experience.give_up();
            return Ok(None);
        };
        let constant = finished.constant.as_ref().map(|_| result.clone());
        Ok(Some(Finished { value: Some(result.clone()), constant, ..finished }))
    }
}

/// Whether there is a hash, and all is either a hole or a value that Ruby has no class of Puppet's for.
pub fn has_outline(arguments: &[Value]) -> bool {
    let is_suited = |argument: &Value| match argument {
        Value::Hash(entries) => {
            entries.iter().all(|(key, value)| is_scalar(key) && (is_scalar(value) || Mode::leaves_out(value)))
        }
        other => is_scalar(other),
    };
    arguments.iter().any(|argument| argument.as_hash().is_some()) && arguments.iter().all(is_suited)
}
