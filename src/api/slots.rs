//! A sparse table of values that are made on first use.

use std::sync::OnceLock;

/// Most comparisons of a large SDK touch few of its entries.
pub(super) struct Slots<T> {
    pages: Vec<OnceLock<Box<[OnceLock<T>]>>>,
}

impl<T> Slots<T> {
    const PAGE: usize = 32;

    pub(super) fn new(length: usize) -> Self {
        Self { pages: (0..length.div_ceil(Self::PAGE)).map(|_| OnceLock::new()).collect() }
    }

    pub(super) fn at(&self, index: usize) -> &OnceLock<T> {
        let page = self.pages[index / Self::PAGE]
            .get_or_init(|| (0..Self::PAGE).map(|_| OnceLock::new()).collect());
        &page[index % Self::PAGE]
    }
}
