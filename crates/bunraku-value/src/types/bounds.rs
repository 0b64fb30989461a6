//! Inclusive ranges whose ends may be open.

/// An inclusive range; `None` leaves that end open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds<T> {
    pub min: Option<T>,
    pub max: Option<T>,
}

/// The permitted length of a string or a collection.
pub type Size = Bounds<i64>;

impl<T: Copy + PartialOrd> Bounds<T> {
    pub const OPEN: Self = Bounds { min: None, max: None };

    pub const fn between(min: T, max: T) -> Self {
        Bounds { min: Some(min), max: Some(max) }
    }

    pub const fn exactly(value: T) -> Self {
        Bounds::between(value, value)
    }

    pub const fn at_least(min: T) -> Self {
        Bounds { min: Some(min), max: None }
    }

    pub fn is_open(&self) -> bool {
        self.min.is_none() && self.max.is_none()
    }

    pub fn contains(&self, value: T) -> bool {
        self.min.is_none_or(|min| min <= value) && self.max.is_none_or(|max| value <= max)
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.min.is_none_or(|min| other.min.is_some_and(|other| min <= other))
            && self.max.is_none_or(|max| other.max.is_some_and(|other| other <= max))
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let ends_before = |a: &Self, b: &Self| a.max.zip(b.min).is_some_and(|(max, min)| max < min);
        !ends_before(self, other) && !ends_before(other, self)
    }

    /// The smallest range that covers both.
    pub(crate) fn span(&self, other: &Self) -> Self {
        Bounds {
            min: self.min.zip(other.min).map(|(a, b)| if a <= b { a } else { b }),
            max: self.max.zip(other.max).map(|(a, b)| if a >= b { a } else { b }),
        }
    }
}

impl Size {
    pub const ANY: Size = Size::at_least(0);
    pub const EMPTY: Size = Size::exactly(0);

    pub fn of(length: usize) -> Size {
        Size::exactly(length as i64)
    }

    pub fn admits(&self, length: usize) -> bool {
        self.contains(length as i64)
    }

    /// The part of an integer range that a length can take.
    pub(crate) fn non_negative(self) -> Size {
        Size { min: Some(self.min.unwrap_or(0).max(0)), max: self.max.map(|max| max.max(0)) }
    }
}
