//! Finds where a value departs from a type.

mod wording;

use super::{Callable, Kind, Member, Size, Type, struct_size, tuple_size};
use crate::{EcoString, Error, Result, Value};
use std::fmt::Display;

#[derive(Clone)]
pub(super) struct Mismatch {
    path: Vec<Step>,
    problem: Problem,
}

#[derive(Clone, PartialEq)]
pub(super) enum Step {
    Parameter(EcoString),
    Entry(EcoString),
    Key(EcoString),
    Index(usize),
    /// One of a variant's types or of a function's signatures.
    Alternative(usize),
    Block,
    Return,
}

#[derive(Clone)]
pub(super) enum Problem {
    Type { expected: Type, actual: Type },
    Pattern { expected: Type, actual: Type },
    Size { expected: Size, actual: Size },
    Count { expected: Size, actual: Size },
    MissingKey(EcoString),
    ExtraKey(EcoString),
    UnknownType(EcoString),
    MissingBlock,
    UnexpectedBlock,
}

impl Type {
    /// "{subject} expects a String value, got Integer", for a value that is no instance; a line for each fault.
    pub fn describe_mismatch(&self, subject: &str, value: &Value) -> String {
        self.faults_in(subject, value).unwrap_or_else(|| {
            let whole = Mismatch::new(&[], Problem::Type { expected: self.clone(), actual: Type::of(value) });
            format!("{subject} {whole}").trim_start().into()
        })
    }

    /// Why a class, a defined type or a template refuses this value for a parameter. Puppet lets a value pass
    /// that is no instance if it finds nothing to say, as with the size of an `Array[Any, 2]`.
    pub fn parameter_mismatch(&self, name: &str, value: &Value) -> Option<String> {
        if self.is_instance(value) { None } else { self.faults_in(&format!("parameter '{name}'"), value) }
    }

    fn faults_in(&self, subject: &str, value: &Value) -> Option<String> {
        let lines: Vec<_> =
            describe(self, &Type::of(value), &[]).iter().map(|fault| format!("{subject} {fault}")).collect();
        (!lines.is_empty()).then(|| lines.join("\n  ").trim_start().into())
    }

    /// Fails with "{subject} has wrong type, expects ..." unless the value is an instance.
    pub fn assert_instance(&self, subject: impl Display, value: &Value) -> Result<()> {
        if self.is_instance(value) {
            return Ok(());
        }
        Err(Error::failed(self.describe_mismatch(&format!("{subject} has wrong type,"), value)))
    }
}

impl Mismatch {
    pub(super) fn new(path: &[Step], problem: Problem) -> Mismatch {
        Mismatch { path: path.to_vec(), problem }
    }

    pub(super) fn without_step(mut self, index: usize) -> Mismatch {
        if index < self.path.len() {
            self.path.remove(index);
        }
        self
    }

    fn place(&self) -> impl Iterator<Item = &Step> {
        self.path.iter().filter(|step| !matches!(step, Step::Alternative(_)))
    }

    /// One fault that says both, if they are of a kind and in one place.
    fn join(self, other: &Mismatch) -> Option<Mismatch> {
        use Problem::{Count, MissingBlock, Pattern, Size, Type as Wrong, UnexpectedBlock};
        if !self.place().eq(other.place()) {
            return None;
        }
        let either = |a: Type, b: &Type| Type::variant([a, b.clone()]).normalize();
        let problem = match (self.problem, &other.problem) {
            (Wrong { expected, actual }, Wrong { expected: more, .. } | Pattern { expected: more, .. }) => {
                Wrong { expected: either(expected, more), actual }
            }
            (Pattern { expected, actual }, Wrong { expected: more, .. } | Pattern { expected: more, .. }) => {
                Pattern { expected: either(expected, more), actual }
            }
            (Size { expected, actual }, Size { expected: more, .. }) => Size { expected: expected.span(more), actual },
            (Count { expected, actual }, Count { expected: more, .. }) => {
                Count { expected: expected.span(more), actual }
            }
            (same @ MissingBlock, MissingBlock) | (same @ UnexpectedBlock, UnexpectedBlock) => same,
            _ => return None,
        };
        Some(Mismatch { path: self.path, problem })
    }
}

/// Sums up the faults of each alternative in one, if it can. `position` is the step of the path that tells them apart.
pub(super) fn merge(alternatives: Vec<Vec<Mismatch>>, position: usize) -> Vec<Mismatch> {
    let count = alternatives.len();
    let faults = alternatives.concat();
    let kinds: [fn(&Problem) -> bool; 4] = [
        |problem| matches!(problem, Problem::Size { .. } | Problem::Count { .. }),
        |problem| matches!(problem, Problem::MissingBlock),
        |problem| matches!(problem, Problem::UnexpectedBlock),
        |problem| matches!(problem, Problem::Type { .. } | Problem::Pattern { .. }),
    ];
    let joined = kinds.into_iter().find_map(|is_kind| {
        let alike: Vec<_> = faults.iter().filter(|fault| is_kind(&fault.problem)).collect();
        let (first, rest) = alike.split_first().filter(|_| alike.len() == count)?;
        rest.iter().try_fold((*first).clone(), |all, one| all.join(one))
    });
    match (joined, &faults[..]) {
        (Some(only), _) => vec![only.without_step(position)],
        (None, [only]) => vec![only.clone().without_step(position)],
        _ => faults,
    }
}

pub(super) fn describe(expected: &Type, actual: &Type, path: &[Step]) -> Vec<Mismatch> {
    match expected.unknown_name() {
        Some(name) => vec![Mismatch::new(path, Problem::UnknownType(name))],
        None => Search { written: expected, actual, path }.against(&expected.normalize()),
    }
}

struct Search<'a> {
    /// The expected type as the message should name it: with its alias or its `Optional`.
    written: &'a Type,
    actual: &'a Type,
    path: &'a [Step],
}

impl Search<'_> {
    fn against(&self, expected: &Type) -> Vec<Mismatch> {
        let actual = self.actual;
        match (expected.kind(), actual.kind()) {
            (Kind::Optional(None), _) | (Kind::Optional(_), Kind::Undef) => Vec::new(),
            (Kind::Variant(types), _) => self.variant(types),
            (Kind::Optional(Some(inner)), _) if self.is_alias() => self.against(inner),
            (Kind::Optional(Some(inner)), _) => Search { written: expected, ..*self }.against(inner),
            (Kind::Alias(_), _) => match expected.resolved().normalize() {
                target if is_circular(&target) => self.wrong_type(actual),
                target => Search { written: expected, ..*self }.against(&target),
            },
            (Kind::Enum { .. } | Kind::Pattern(_), _) => {
                self.fault(Problem::Pattern { expected: self.written.normalize(), actual: actual.normalize() })
            }
            (Kind::Array(element, size), Kind::Tuple(types, their_size)) => {
                self.sized(size.unwrap_or(Size::ANY), their_size.unwrap_or(Size::of(types.len())), || {
                    types
                        .iter()
                        .enumerate()
                        .flat_map(|(index, ty)| self.inside(Step::Index(index), element, ty))
                        .collect()
                })
            }
            (Kind::Array(_, size), Kind::Array(element, their_size)) => {
                self.sized(size.unwrap_or(Size::ANY), their_size.unwrap_or(Size::ANY), || {
                    self.wrong_type(&Type::array(element.clone(), None))
                })
            }
            (Kind::Hash(key, value, size), Kind::Struct(members)) => {
                self.sized(size.unwrap_or(Size::ANY), struct_size(members), || {
                    members.iter().flat_map(|member| self.entry(key, value, member)).collect()
                })
            }
            (Kind::Hash(_, _, size), Kind::Hash(..)) => self.whole_hash(size.unwrap_or(Size::ANY)),
            (Kind::Struct(members), Kind::Hash(..)) => self.whole_hash(struct_size(members)),
            (Kind::Struct(members), Kind::Struct(theirs)) => self.structure(members, theirs),
            (Kind::Tuple(types, size), _) => self.tuple(types, tuple_size(types, *size)),
            (Kind::Array(..) | Kind::Hash(..) | Kind::Struct(_), _) => self.wrong_type(actual),
            _ if expected.is_assignable_from(actual) => Vec::new(),
            (Kind::Callable(ours), Kind::Callable(theirs)) => self.callable(ours, theirs),
            _ => self.wrong_type(actual),
        }
    }

    fn variant(&self, types: &[Type]) -> Vec<Mismatch> {
        let undef = matches!(self.written.kind(), Kind::Optional(_)).then(Type::undef);
        let each = undef
            .iter()
            .chain(types)
            .enumerate()
            .map(|(index, ty)| self.below(Step::Alternative(index), ty, self.actual));
        let each: Vec<_> = each.collect();
        if each.iter().any(Vec::is_empty) {
            return Vec::new();
        }
        let faults = merge(each, self.path.len());
        if self.is_alias() && faults.len() == 1 { self.wrong_type(self.actual) } else { faults }
    }

    fn entry(&self, key: &Type, value: &Type, given: &Member) -> Vec<Mismatch> {
        let of_key = self.inside(Step::Key(given.name.clone()), key, &given.key_type());
        [of_key, self.inside(Step::Entry(given.name.clone()), value, &given.value)].concat()
    }

    fn whole_hash(&self, expected: Size) -> Vec<Mismatch> {
        let Kind::Hash(key, value, size) = self.actual.kind() else { return self.wrong_type(self.actual) };
        self.sized(expected, size.unwrap_or(Size::ANY), || {
            self.wrong_type(&Type::hash(key.clone(), value.clone(), None))
        })
    }

    fn structure(&self, members: &[Member], theirs: &[Member]) -> Vec<Mismatch> {
        let known = members.iter().flat_map(|member| match theirs.iter().find(|their| their.name == member.name) {
            Some(their) => self.entry(&member.key_type(), &member.value, their),
            None if member.optional => Vec::new(),
            None => self.fault(Problem::MissingKey(member.name.clone())),
        });
        let extra = theirs.iter().filter(|their| members.iter().all(|member| member.name != their.name));
        known.chain(extra.flat_map(|their| self.fault(Problem::ExtraKey(their.name.clone())))).collect()
    }

    fn tuple(&self, types: &[Type], size: Size) -> Vec<Mismatch> {
        match self.actual.kind() {
            Kind::Tuple(theirs, their_size) => self.sized(size, tuple_size(theirs, *their_size), || {
                let last = types.len().saturating_sub(1);
                let pairs = super::positions(types).zip(theirs).enumerate();
                pairs
                    .flat_map(|(index, (ours, theirs))| self.below(Step::Index(index.min(last)), ours, theirs))
                    .collect()
            }),
            Kind::Array(..) if types.is_empty() => Vec::new(),
            Kind::Array(element, their_size) => self.sized(size, their_size.unwrap_or(Size::ANY), || {
                types.iter().enumerate().flat_map(|(index, ty)| self.below(Step::Index(index), ty, element)).collect()
            }),
            _ => self.wrong_type(self.actual),
        }
    }

    fn callable(&self, ours: &Callable, theirs: &Callable) -> Vec<Mismatch> {
        let mut faults = match (&ours.parameters, &theirs.parameters) {
            (Some(expected), Some(actual)) => describe(expected, actual, self.path),
            _ => Vec::new(),
        };
        for fault in &mut faults {
            if let Problem::Size { expected, actual } = fault.problem {
                fault.problem = Problem::Count { expected, actual };
            }
        }
        if let (true, Some(returns)) = (faults.is_empty(), &ours.returns) {
            faults = self.inside(Step::Return, returns, &theirs.returns.clone().unwrap_or_else(Type::any));
        }
        if faults.is_empty() { self.wrong_type(self.actual) } else { faults }
    }

    fn inside(&self, step: Step, expected: &Type, actual: &Type) -> Vec<Mismatch> {
        if expected.is_assignable_from(actual) { Vec::new() } else { self.below(step, expected, actual) }
    }

    /// Searches even where the types fit, as Puppet does in variants and tuples. An `Enum` then always has a fault.
    fn below(&self, step: Step, expected: &Type, actual: &Type) -> Vec<Mismatch> {
        describe(expected, actual, &[self.path, &[step]].concat())
    }

    fn sized(&self, expected: Size, actual: Size, otherwise: impl FnOnce() -> Vec<Mismatch>) -> Vec<Mismatch> {
        if expected.covers(&actual) { otherwise() } else { self.fault(Problem::Size { expected, actual }) }
    }

    fn wrong_type(&self, actual: &Type) -> Vec<Mismatch> {
        self.fault(Problem::Type { expected: self.written.normalize(), actual: actual.normalize() })
    }

    fn fault(&self, problem: Problem) -> Vec<Mismatch> {
        vec![Mismatch::new(self.path, problem)]
    }

    fn is_alias(&self) -> bool {
        matches!(self.written.kind(), Kind::Alias(_))
    }
}

/// Whether a type can come back to itself without entering a collection, so that searching it would never end.
fn is_circular(ty: &Type) -> bool {
    fn returns<'a>(ty: &'a Type, open: &mut Vec<&'a Type>) -> bool {
        match ty.kind() {
            Kind::Alias(_) if open.contains(&ty) => true,
            Kind::Alias(alias) => {
                open.push(ty);
                let found = alias.target().is_none_or(|target| returns(target, open));
                open.pop();
                found
            }
            Kind::Optional(Some(inner)) => returns(inner, open),
            Kind::Variant(types) => types.iter().any(|ty| returns(ty, open)),
            _ => false,
        }
    }
    returns(ty, &mut Vec::new())
}
