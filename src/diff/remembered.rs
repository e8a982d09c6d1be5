//! The verdicts that many subjects share, and all that each depends on.

use std::sync::Arc;

use super::rules::annotation::Direction;
use crate::api::Pair;
use crate::change::{Breaks, Kind, Payload, Retyping};
use crate::memo::Memo;
use crate::python::Name;

#[derive(Default)]
pub(super) struct Remembered {
    /// A file may repeat one annotation thousands of times.
    pub type_verdicts: Memo<TypeUse, Option<(Kind, Retyping)>>,
    /// By the hashes of two docstrings.
    pub doc_edits: Memo<Pair<u128>, Arc<[DocEdit]>>,
}

/// All that the verdict on two annotations depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct TypeUse {
    pub files: Pair<usize>,
    /// Their hashes.
    pub codes: Pair<u128>,
    pub defaults_to_none: Pair<bool>,
    pub direction: Direction,
    pub breaks: Breaks,
}

/// One difference between two docstrings.
pub(super) struct DocEdit {
    /// The parameter or attribute that it is about.
    pub part: Option<Name>,
    pub kind: Kind,
    pub payload: Payload,
}
