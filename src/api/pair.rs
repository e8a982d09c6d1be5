//! The old and the new version of anything.

use std::ops::{Index, IndexMut};

use super::Side;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pair<T> {
    pub old: T,
    pub new: T,
}

impl<T> Pair<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Pair<U> {
        Pair { old: change(self.old), new: change(self.new) }
    }

    /// `None` unless `change` gives something for both.
    pub fn try_map<U>(self, mut change: impl FnMut(T) -> Option<U>) -> Option<Pair<U>> {
        Some(Pair { old: change(self.old)?, new: change(self.new)? })
    }

    pub fn as_ref(&self) -> Pair<&T> {
        Pair { old: &self.old, new: &self.new }
    }

    pub fn zip<U>(self, other: Pair<U>) -> Pair<(T, U)> {
        Pair { old: (self.old, other.old), new: (self.new, other.new) }
    }

    #[must_use]
    pub fn swapped(self) -> Self {
        Self { old: self.new, new: self.old }
    }

    /// The old, then the new.
    pub fn both(self) -> [T; 2] {
        [self.old, self.new]
    }
}

impl<T> Pair<Option<T>> {
    /// Those of the versions that have one.
    pub fn present(self) -> impl DoubleEndedIterator<Item = T> {
        self.both().into_iter().flatten()
    }

    /// `None` unless both versions have one.
    pub fn transpose(self) -> Option<Pair<T>> {
        self.try_map(|value| value)
    }
}

impl<T> Index<Side> for Pair<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }
}

impl<T> IndexMut<Side> for Pair<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Old => &mut self.old,
            Side::New => &mut self.new,
        }
    }
}

impl<T: PartialEq> Pair<T> {
    pub fn differs(&self) -> bool {
        self.old != self.new
    }
}

impl Pair<bool> {
    pub fn is_gained(self) -> bool {
        !self.old && self.new
    }

    pub fn is_lost(self) -> bool {
        self.old && !self.new
    }
}

impl<T> From<[T; 2]> for Pair<T> {
    fn from([old, new]: [T; 2]) -> Self {
        Self { old, new }
    }
}
