//! What a run has learnt of one template or function: whether holes can stand for its values, and which answers its
//! questions usually get.

use crate::answers::is_common;
use crate::messages::Message;
use bunraku_value::EcoString;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Finding out costs about as much as this many calls.
const CALLS_BEFORE_HOLES: usize = 8;

const MOST_USUAL_ANSWERS: usize = 32;
/// By how many calls the usual answers lead all others before they are tried, and at most.
const LEAD: RangeInclusive<usize> = 4..=12;

/// It decides how a result is made, and never what the result is.
#[derive(Default)]
pub struct Experience(Mutex<Learnt>);

#[derive(Default)]
struct Learnt {
    calls: usize,
    is_unsuited: bool,
    inspected: Arc<Vec<EcoString>>,
    usual_answers: Vec<Arc<Message>>,
    lead: usize,
}

impl Experience {
    /// For one that no recording could answer.
    pub fn count_call(&self) {
        self.learnt().calls += 1;
    }

    /// The variables to send whole. `None` unless holes are to be tried.
    pub fn inspected(&self) -> Option<Arc<Vec<EcoString>>> {
        let learnt = self.learnt();
        (learnt.calls >= CALLS_BEFORE_HOLES && !learnt.is_unsuited).then(|| learnt.inspected.clone())
    }

    pub fn note_inspected(&self, variable: EcoString) {
        Arc::make_mut(&mut self.learnt().inspected).push(variable);
    }

    pub fn give_up(&self) {
        self.learnt().is_unsuited = true;
    }

    /// Empty unless they are worth a rehearsal.
    pub fn usual_answers(&self) -> Vec<Arc<Message>> {
        let learnt = self.learnt();
        if LEAD.contains(&learnt.lead) { learnt.usual_answers.clone() } else { Vec::new() }
    }

    /// Those of a call that no recording began. `was_in_vain` if a rehearsal did not spare it Ruby, or could not have.
    pub fn note_answers<'a>(&self, answers: impl Iterator<Item = &'a Arc<Message>> + Clone, was_in_vain: bool) {
        let learnt = &mut *self.learnt();
        // Code could run on for ever with another call's number or text.
        let common: Vec<_> = answers.clone().take(MOST_USUAL_ANSWERS).take_while(|it| is_common(it)).cloned().collect();
        // A function that takes a list asks the same for each item, so its calls differ in length.
        let agrees =
            !common.is_empty() && answers.zip(&learnt.usual_answers).all(|(it, usual)| it.digest == usual.digest);
        if agrees && common.len() > learnt.usual_answers.len() {
            learnt.usual_answers = common;
        } else if agrees && !was_in_vain {
            learnt.lead = (learnt.lead + 1).min(*LEAD.end());
        } else if learnt.lead > 0 {
            learnt.lead /= 2;
        } else {
            learnt.usual_answers = common;
        }
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
