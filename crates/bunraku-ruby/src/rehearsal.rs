//! Recording steps ahead of need, since waking the worker costs more than most steps do.
//!
//! A step is recorded under the answers that led to it. One that followed a wrong guess is therefore never replayed.

use crate::exchange::{Request, Role};
use crate::marshal::{Given, Writer};
use crate::messages::Message;
use crate::step::Step;
use crate::worker::Frame;
use crate::{Function, Host, Session};
use bunraku_value::{Result, Value};
use bunraku_world::{Digest, World};
use std::sync::Arc;

impl Session {
    /// Runs a function's call in one request, as if its questions got these answers.
    pub(crate) fn rehearse_call(
        &self,
        host: &mut dyn Host,
        function: &Function,
        key: Digest,
        request: &[u8],
        answers: &[Arc<Message>],
    ) -> Result<()> {
        let body = &|| {
            let mut given = Given::default();
            let mut writer = Writer::message(&mut given, "rehearse", 2);
            writer.binary(request).array(answers.len());
            answers.iter().for_each(|answer| _ = writer.binary(&answer.bytes));
            writer.finish()
        };
        let rehearsal = Request { what: function, key, body, given: Given::default(), role: Role::Unrecorded };
        let frames = self.exchange(host, rehearsal)?.value.unwrap_or_default();
        self.record_rehearsed(host.world(), key, &frames, answers).map(drop)
    }

    /// Tells whether any of the frames could be recorded. The first goes under `key`.
    pub(crate) fn record_rehearsed(
        &self,
        world: &dyn World,
        first_key: Digest,
        frames: &Value,
        answers: &[Arc<Message>],
    ) -> Result<bool> {
        let Value::Bytes(frames) = frames else { return Ok(false) };
        let (mut frames, mut answers, mut key, mut recorded) = (&frames[..], answers.iter(), Some(first_key), false);
        while let Some((own_key, frame)) = key.zip(Frame::read(&mut frames).ok()) {
            let (step, marks) = Step::observed(frame, self, world)?;
            if !marks.allow_replay() || !self.is_unaffected_by_other_nodes() {
                break;
            }
            key = answers.next().map(|answer| step.key_after(own_key, answer));
            self.pool.replays.record(own_key, &Arc::new(step), world.tree().memory());
            recorded = true;
        }
        Ok(recorded)
    }
}
