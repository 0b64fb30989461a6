//! What a side makes of a node before compiling it: its facts, its classes and its environment.

use crate::code::Files;
use crate::inventory::{Classifier, Member, Node};
use crate::outcome::Failure;
use crate::settings::Options;
use crate::side::Side;
use anyhow::Result;
use bunraku_confine::Confinement;
use bunraku_value::EcoString;
use bunraku_world::Digest;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// Sides on the same files, by the name of their environment.
pub type Environments<'run> = BTreeMap<EcoString, Arc<Side<'run>>>;

pub(crate) struct Reception<'run> {
    pub(crate) options: Options,
    classifier: Option<Arc<Classifier>>,
    overrides: Digest,
    /// The same files as each other environment that the classifier has named, or why they are not one.
    others: Mutex<BTreeMap<EcoString, Result<Arc<Side<'run>>, String>>>,
}

impl Reception<'_> {
    pub(crate) fn new(options: &Options, files: &Files, confinement: &Confinement) -> Result<Self> {
        let classifier =
            options.enc.as_deref().map(|command| Classifier::new(command, files, confinement)).transpose()?;
        Ok(Reception::with(options.clone(), classifier.map(Arc::new)))
    }

    fn with(options: Options, classifier: Option<Arc<Classifier>>) -> Self {
        let overrides = Digest::of(format!("{:?}", options.facts).as_bytes());
        Reception { options, classifier, overrides, others: Mutex::default() }
    }
}

impl<'run> Side<'run> {
    /// The side that compiles the node, if the classifier puts it in another environment.
    pub(crate) fn delegate(&self, node: &Node) -> Option<Arc<Side<'run>>> {
        self.other_environment(node.name())?.ok()
    }

    /// The environments besides its own in which this side has some of the members.
    pub(crate) fn other_environments(&self, members: &[Member], jobs: usize) -> Environments<'run> {
        let classified = if self.reception.classifier.is_some() { members } else { &[] };
        let sides = crate::map_in_parallel(classified, jobs, |member| self.other_environment(&member.name)?.ok());
        sides.into_iter().flatten().map(|side| (side.settings().environment.clone(), side)).collect()
    }

    fn other_environment(&self, node: &EcoString) -> Option<Result<Arc<Side<'run>>, String>> {
        let Reception { options, classifier, others, .. } = &self.reception;
        let answer = classifier.as_ref()?.answer(node);
        let name = answer.as_ref().as_ref().ok()?.environment.as_ref();
        let name = name.filter(|name| **name != self.settings().environment)?;
        let open = || {
            let options = Options { environment: Some(name.to_string()), ..options.clone() };
            let reception = Reception::with(options.clone(), classifier.clone());
            let side = Side::on(self.run, self.files.clone(), &options, reception);
            side.map(Arc::new).map_err(|error| format!("{error:#}"))
        };
        Some(others.lock().unwrap_or_else(PoisonError::into_inner).entry(name.clone()).or_insert_with(open).clone())
    }

    /// Covers all that a compile is told of the node. `None` when that cannot be had.
    pub(crate) fn node_digest(&self, node: &Node) -> Option<Digest> {
        let answer = self.reception.classifier.as_ref().map(|classifier| classifier.answer(node.name()));
        let classes = answer.map(|answer| answer.as_ref().as_ref().ok().map(|found| found.digest));
        let classes = classes.unwrap_or(Some(Digest::of(b"")))?;
        self.other_environment(node.name()).is_none().then_some(())?;
        Some(Digest::of_parts([node.digest()?, self.reception.overrides, classes]))
    }

    pub(crate) fn describe(&self, node: &Node) -> Result<bunraku_compile::Node, Box<Failure>> {
        let facts = node.facts().and_then(|mut facts| {
            self.reception.options.facts.iter().try_for_each(|fact| fact.apply(&mut facts)).map(|()| facts)
        });
        let facts = facts.map_err(|error| Failure {
            is_unsupported: true,
            lacks_facts: true,
            message: format!("{error:#}"),
            ..Failure::default()
        })?;
        let mut described = bunraku_compile::Node {
            name: node.name().clone(),
            facts: facts.values.into(),
            trusted_extensions: facts.trusted_extensions,
            ..Default::default()
        };
        let Some(classifier) = &self.reception.classifier else { return Ok(described) };
        if let Some(Err(cause)) = self.other_environment(node.name()) {
            let message = format!("Could not use the environment that the node classifier gives: {cause}");
            return Err(Box::new(Failure { message: self.relative(&message), ..Failure::default() }));
        }
        match classifier.answer(node.name()).as_ref() {
            Ok(found) => (described.classes, described.parameters) = (found.classes.clone(), found.parameters.clone()),
            Err(failure) => {
                let hint = failure.hint.as_deref().map(|hint| self.relative(hint));
                return Err(Box::new(Failure { hint, ..Failure::clone(failure) }));
            }
        }
        Ok(described)
    }
}
