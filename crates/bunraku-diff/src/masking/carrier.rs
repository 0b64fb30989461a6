//! Whether a plain value has gone into a withheld text, in any of the forms that a secret is sought in.

use super::credentials::SHORTEST_CREDENTIAL;
use super::{forms, skeleton};
use memchr::memmem;

pub(super) struct Carrier<'t> {
    text: &'t [u8],
    skeleton: Vec<u8>,
}

impl<'t> Carrier<'t> {
    pub(super) fn new(text: &'t [u8]) -> Self {
        Carrier { text, skeleton: skeleton::of(text) }
    }

    pub(super) fn holds(&self, value: &[u8]) -> bool {
        let as_it_is = |form: &[u8]| memmem::find(self.text, form).is_some();
        let respelt = |form: &[u8]| {
            let form = skeleton::of(form);
            form.len() >= SHORTEST_CREDENTIAL && memmem::find(&self.skeleton, &form).is_some()
        };
        as_it_is(value)
            || respelt(value)
            || forms::embedded_base64(value).any(|form| respelt(form.as_bytes()))
            || forms::of_password(value).iter().any(|form| as_it_is(form.as_bytes()))
    }
}
