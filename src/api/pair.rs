//! The old and the new version of anything.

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

    /// The same value for both.
    pub fn same(value: T) -> Self
    where
        T: Clone,
    {
        Self { old: value.clone(), new: value }
    }

    /// The old, then the new.
    pub fn both(self) -> [T; 2] {
        [self.old, self.new]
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
