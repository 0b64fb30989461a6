//! `notify`: a message, and a change on every run.

use super::Provider;
use crate::step::{Change, Step};
use crate::values::{Parameters, literal};
use anyhow::Result;
use bunraku_catalog::Data;

pub(super) static PROVIDER: Provider = Provider {
    name: "notify",
    locators: "",
    attributes: "message withpath",
    variants: &[],
    validate: |_, _, _| {},
    apply,
    refresh: None,
    read: super::read_action,
};

fn apply(step: &mut Step) -> Result<()> {
    let message = step.resource.get("message").cloned().unwrap_or_else(|| step.name().into());
    let (text, defined) = match &message {
        _ if step.resource.is_sensitive("message") => ("Sensitive [value redacted]".into(), "[redacted]".into()),
        Data::Str(text) => (text.to_string(), literal(&step.log.masked(text).into())),
        other => (literal(other), literal(other)),
    };
    let change = Change::new("message", "absent", message).saying(format!("defined 'message' as {defined}"));
    step.change(change, |step| {
        match step.resource.switch("withpath", false) {
            true => step.say_of("message", &text),
            false => step.log.say(step.level(), "", &text),
        }
        Ok(())
    })
}
