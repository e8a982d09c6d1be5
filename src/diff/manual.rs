//! The names that a project's README and docs speak of.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::python::{Name, is_word};
use crate::snapshot::{Limits, Paper, Snapshot};

/// How Sphinx and mkdocstrings are told to document all of a module.
const WHOLE_MODULE: [&str; 2] = ["automodule:: ", "::: "];

#[derive(Default)]
pub(super) struct Manual {
    names: FxHashSet<Name>,
    modules: FxHashSet<Name>,
}

impl Manual {
    /// The manual only ranks the notes, so a page that cannot be read is passed over.
    pub(super) fn read(snapshot: &Snapshot, limits: &Limits) -> Self {
        let pages = snapshot.papers.fetched(Paper::Manual).unwrap_or_default();
        let texts = pages.into_par_iter().filter_map(|page| page.read_text(limits).ok());
        texts.fold(Self::default, |manual, text| manual.with_page(&text)).reduce(
            Self::default,
            |mut all, part| {
                all.names.extend(part.names);
                all.modules.extend(part.modules);
                all
            },
        )
    }

    fn with_page(mut self, text: &str) -> Self {
        let mut start = 0;
        for part in text.split_inclusive(|letter| !is_word(letter)) {
            let word = part.trim_end_matches(|letter| !is_word(letter));
            let (before, after) = (&text[..start], &part[word.len()..]);
            // In running text, a word is just a word.
            let is_code = before.ends_with(['`', '.'])
                || before.ends_with(":: ")
                || before.ends_with("import ")
                || matches!(after, "(" | "`");
            if is_code && !word.is_empty() && !self.names.contains(word) {
                self.names.insert(word.into());
            }
            start += part.len();
        }
        for directive in WHOLE_MODULE {
            let named =
                text.split(directive).skip(1).filter_map(|rest| rest.split_whitespace().next());
            self.modules.extend(named.map(Name::from));
        }
        self
    }

    pub(super) fn names(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(super) fn covers(&self, module: &str) -> bool {
        self.modules.contains(module)
    }
}
