//! The parameters of one resource, in the order in which they were set.

use super::Parameter;
use crate::string_changes::holds_string;
use bunraku_syntax::Name;
use std::ops::Deref;
use std::rc::Rc;

#[derive(Default)]
pub struct Parameters {
    all: Vec<Held>,
    names: NameFilter,
}

/// Most parameters belong to one resource, and lie side by side since every later step reads them all.
pub enum Held {
    Own(Parameter),
    Shared(Rc<Parameter>),
}

/// Tells of most names that they are absent, without a look at any that is there.
#[derive(Clone, Copy, Default)]
pub struct NameFilter(u64);

impl NameFilter {
    fn may_hold<Text>(self, name: &Name<Text>) -> bool {
        self.0 & Self::bit(name) != 0
    }

    /// Tells whether it may have been there before.
    pub fn add(&mut self, name: &Name) -> bool {
        let before = self.0;
        self.0 |= Self::bit(name);
        self.0 == before
    }

    fn bit<Text>(name: &Name<Text>) -> u64 {
        1 << (name.scattered() >> 26)
    }
}

impl Parameters {
    pub fn with_capacity(capacity: usize) -> Self {
        Parameters { all: Vec::with_capacity(capacity), names: NameFilter::default() }
    }

    pub fn make_room_for(&mut self, count: usize) {
        self.all.reserve_exact(count.saturating_sub(self.all.len()));
    }

    #[inline]
    pub fn named(&self, name: Name<&str>) -> Option<&Parameter> {
        self.names.may_hold(&name).then(|| self.iter().find(|parameter| parameter.name == name))?
    }

    /// Those that have one of the names.
    #[inline]
    pub fn among<const N: usize>(&self, names: [Name<&'static str>; N]) -> impl Iterator<Item = &Parameter> {
        let candidates = if names.iter().any(|name| self.names.may_hold(name)) { &self.all[..] } else { &[] };
        candidates.iter().map(Deref::deref).filter(move |it| names.iter().any(|name| it.name == *name))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.all.iter().map(Deref::deref)
    }

    pub fn hold_string(&self, string: &str) -> bool {
        self.iter().any(|parameter| holds_string(&parameter.value.borrow(), string))
    }

    /// Adds it even if another has its name.
    pub fn push(&mut self, parameter: impl Into<Held>) {
        let parameter = parameter.into();
        self.names.add(&parameter.name);
        self.all.push(parameter);
    }

    /// Replaces the one of that name, or else follows the others.
    pub fn put(&mut self, parameter: impl Into<Held>) {
        let parameter = parameter.into();
        if self.names.add(&parameter.name)
            && let Some(existing) = self.all.iter_mut().find(|existing| existing.name == parameter.name)
        {
            *existing = parameter;
        } else {
            self.all.push(parameter);
        }
    }

    pub fn first_repeated(&self) -> Option<&Parameter> {
        let mut seen = NameFilter::default();
        let is_repeated = |(index, it): &(usize, &Parameter)| {
            seen.add(&it.name) && self.all[..*index].iter().any(|earlier| earlier.name == it.name)
        };
        self.iter().enumerate().find(is_repeated).map(|(_, repeated)| repeated)
    }

    /// Adds the defaults for which it has no value.
    pub fn fill<'d>(&mut self, defaults: impl Iterator<Item = &'d Rc<Parameter>>) {
        for default in defaults {
            if self.named(default.name.borrowed()).is_none() {
                self.push(default.clone());
            }
        }
    }

    /// These, replacing and following `base`.
    pub fn over(self, base: &[Rc<Parameter>]) -> Parameters {
        if base.is_empty() {
            return self;
        }
        let mut merged = Parameters::from(base);
        merged.extend(self.all);
        merged
    }

    pub fn into_shared(self) -> Vec<Rc<Parameter>> {
        let share = |held| match held {
            Held::Own(parameter) => Rc::new(parameter),
            Held::Shared(parameter) => parameter,
        };
        self.all.into_iter().map(share).collect()
    }
}

impl Deref for Parameters {
    type Target = [Held];

    fn deref(&self) -> &[Held] {
        &self.all
    }
}

impl<T: Into<Held>> Extend<T> for Parameters {
    fn extend<I: IntoIterator<Item = T>>(&mut self, parameters: I) {
        parameters.into_iter().for_each(|parameter| self.put(parameter));
    }
}

impl<T: Into<Held>> FromIterator<T> for Parameters {
    fn from_iter<I: IntoIterator<Item = T>>(parameters: I) -> Self {
        let parameters = parameters.into_iter();
        let mut all = Parameters::with_capacity(parameters.size_hint().0);
        all.extend(parameters);
        all
    }
}

impl From<&[Rc<Parameter>]> for Parameters {
    fn from(shared: &[Rc<Parameter>]) -> Self {
        let mut all = Parameters::with_capacity(shared.len());
        shared.iter().for_each(|parameter| all.push(parameter.clone()));
        all
    }
}

impl Deref for Held {
    type Target = Parameter;

    #[inline]
    fn deref(&self) -> &Parameter {
        match self {
            Held::Own(parameter) => parameter,
            Held::Shared(parameter) => parameter,
        }
    }
}

impl From<Parameter> for Held {
    fn from(parameter: Parameter) -> Self {
        Held::Own(parameter)
    }
}

impl From<Rc<Parameter>> for Held {
    fn from(parameter: Rc<Parameter>) -> Self {
        Held::Shared(parameter)
    }
}
