//! The names that a project's README and docs speak of.

use std::ops::Range;

use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::words::places_of;
use crate::python::Name;
use crate::snapshot::{Limits, Paper, Snapshot};

/// How Sphinx and mkdocstrings are told to document all of a module.
const WHOLE_MODULE: [&str; 2] = ["automodule:: ", "::: "];

#[derive(Default)]
pub(super) struct Manual {
    names: FxHashSet<Name>,
    modules: FxHashSet<Name>,
}

impl Manual {
    /// Looks for the `wanted` names. The manual only ranks the notes, so a page that cannot be read
    /// is passed over.
    pub(super) fn read(snapshot: &Snapshot, wanted: &FxHashSet<&str>, limits: &Limits) -> Self {
        let pages = snapshot.papers.fetched(Paper::Manual).unwrap_or_default();
        let texts = pages.into_par_iter().filter_map(|page| page.read_text(limits).ok());
        texts.map(|text| Self::of_page(&text, wanted)).reduce(Self::default, |mut all, page| {
            all.names.extend(page.names);
            all.modules.extend(page.modules);
            all
        })
    }

    fn of_page(text: &str, wanted: &FxHashSet<&str>) -> Self {
        // In running text, a word is just a word.
        let is_code = |place: &Range<usize>| {
            ["`", ".", ":: ", "import "].iter().any(|lead| text[..place.start].ends_with(lead))
                || text[place.end..].starts_with(['(', '`'])
        };
        let names = places_of(wanted, text).into_iter().filter(is_code);
        let modules = WHOLE_MODULE.iter().flat_map(|directive| {
            let starts = memmem::find_iter(text.as_bytes(), directive);
            starts.filter_map(|at| text[at + directive.len()..].split_whitespace().next())
        });
        Self {
            names: names.map(|place| text[place].into()).collect(),
            modules: modules.map(Name::from).collect(),
        }
    }

    pub(super) fn names(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(super) fn covers(&self, module: &str) -> bool {
        self.modules.contains(module)
    }
}
