//! Shares uneven work among the cores.

use rayon::iter::MaxLen;
use rayon::prelude::*;

/// Enough that the last part to finish is short, and few enough that handing them out costs nothing.
const PARTS: usize = 256;

pub(crate) trait InSmallParts: IndexedParallelIterator {
    /// Rayon halves its work only a few times. One module or class may take as long as a thousand
    /// others, and the other threads would wait for the part that has it.
    fn in_small_parts(self) -> MaxLen<Self> {
        let longest = self.len().div_ceil(PARTS).max(1);
        self.with_max_len(longest)
    }
}

impl<Work: IndexedParallelIterator> InSmallParts for Work {}
