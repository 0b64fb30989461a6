//! One unbroken stretch of versions.

use super::SemVer;
use std::cmp::Ordering;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Bound {
    pub version: SemVer,
    pub exclusive: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Interval {
    /// Pre-releases too, unlike a pair of bounds.
    All,
    Exactly(SemVer),
    Between(Option<Bound>, Option<Bound>),
}

impl Bound {
    pub fn including(version: SemVer) -> Bound {
        Bound { version, exclusive: false }
    }

    pub fn excluding(version: SemVer) -> Bound {
        Bound { version, exclusive: true }
    }

    /// Whether a version that is `inward` of this bound lies inside it.
    fn admits(&self, inward: Ordering) -> bool {
        inward.is_gt() || (inward.is_eq() && !self.exclusive)
    }
}

impl Interval {
    pub fn nothing() -> Interval {
        Interval::Between(None, Some(Bound::excluding(SemVer::lowest())))
    }

    pub fn lower(&self) -> Bound {
        match self {
            Interval::Exactly(version) => Bound::including(version.clone()),
            Interval::Between(Some(lower), _) => lower.clone(),
            _ => Bound::including(SemVer::lowest()),
        }
    }

    pub fn upper(&self) -> Bound {
        match self {
            Interval::Exactly(version) => Bound::including(version.clone()),
            Interval::Between(_, Some(upper)) => upper.clone(),
            _ => Bound::including(SemVer::highest()),
        }
    }

    /// What lies between two bounds, if anything does.
    pub fn spanning(lower: Bound, upper: Bound) -> Option<Interval> {
        match lower.version.compare(&upper.version) {
            Ordering::Greater => None,
            Ordering::Equal => (!lower.exclusive && !upper.exclusive).then_some(Interval::Exactly(lower.version)),
            Ordering::Less if upper == Interval::All.upper() => Some(Interval::Between(Some(lower), None)),
            Ordering::Less if lower == Interval::All.lower() => Some(Interval::Between(None, Some(upper))),
            Ordering::Less => Some(Interval::Between(Some(lower), Some(upper))),
        }
    }

    pub fn contains(&self, version: &SemVer) -> bool {
        if let Interval::Exactly(only) = self {
            return only == version;
        }
        let (lower, upper) = (self.lower(), self.upper());
        lower.admits(version.compare(&lower.version)) && upper.admits(upper.version.compare(version))
    }

    /// A pre-release counts only where a bound is a pre-release of the same version.
    pub fn allows_prerelease(&self, version: &SemVer) -> bool {
        let names_it = |bound: Bound| !bound.version.is_stable() && bound.version.0.numbers == version.0.numbers;
        *self == Interval::All || names_it(self.lower()) || names_it(self.upper())
    }

    pub fn intersection(&self, other: &Interval) -> Option<Interval> {
        if *self == Interval::All {
            return Some(other.clone());
        }
        let tighter = |a: Bound, b: Bound, inward: Ordering| match a.version.compare(&b.version) {
            Ordering::Equal if a.exclusive => a,
            order if order == inward => a,
            _ => b,
        };
        let lower = tighter(self.lower(), other.lower(), Ordering::Greater);
        Interval::spanning(lower, tighter(self.upper(), other.upper(), Ordering::Less))
    }

    /// The one interval that two make, if they overlap or touch.
    pub fn union(&self, other: &Interval) -> Option<Interval> {
        if *self == Interval::All {
            return Some(Interval::All);
        }
        let overlap = self.contains(&other.lower().version) || other.contains(&self.lower().version);
        if !overlap && !self.is_followed_by(other) && !other.is_followed_by(self) {
            return None;
        }
        let looser = |a: Bound, b: Bound, outward: Ordering| match a.version.compare(&b.version) {
            Ordering::Equal if !a.exclusive => a,
            order if order == outward => a,
            _ => b,
        };
        let lower = looser(self.lower(), other.lower(), Ordering::Less);
        Interval::spanning(lower, looser(self.upper(), other.upper(), Ordering::Greater))
    }

    fn is_followed_by(&self, other: &Interval) -> bool {
        let Bound { version: end, exclusive } = self.upper();
        let next = if exclusive { end } else { SemVer::release([end.major(), end.minor(), end.patch() + 1]) };
        other.lower() == Bound::including(next)
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show =
            |sign: char, bound: &Bound| format!("{sign}{}{}", if bound.exclusive { "" } else { "=" }, bound.version);
        match self {
            _ if *self == Interval::nothing() => f.write_str("<0.0.0"),
            Interval::All | Interval::Between(None, None) => f.write_str("*"),
            Interval::Exactly(version) => version.fmt(f),
            Interval::Between(Some(lower), None) => f.write_str(&show('>', lower)),
            Interval::Between(None, Some(upper)) => f.write_str(&show('<', upper)),
            Interval::Between(Some(lower), Some(upper)) => write!(f, "{} {}", show('>', lower), show('<', upper)),
        }
    }
}
