//! Searches text for a set of names, in a time that does not grow with the set.

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::python::is_word;

/// Past this many names, one search for each costs more than looking each word of the text up.
const MOST_SEARCHED: usize = 32;
/// The time to build an automaton grows faster than its names.
const MOST_IN_AUTOMATON: usize = 2000;

/// Names that many texts are searched for.
#[derive(Default)]
pub(in crate::diff) struct Words<'a> {
    names: FxHashSet<&'a str>,
    automaton: Option<AhoCorasick>,
}

impl<'a> Words<'a> {
    pub(in crate::diff) fn new(names: FxHashSet<&'a str>) -> Self {
        let build = || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&names);
        let is_worth_it = (1..=MOST_IN_AUTOMATON).contains(&names.len());
        Self { automaton: is_worth_it.then(build).and_then(Result::ok), names }
    }

    pub(in crate::diff) fn places_in(&self, text: &str) -> Vec<(usize, usize)> {
        match &self.automaton {
            Some(automaton) => {
                automaton.find_iter(text).map(|hit| (hit.start(), hit.end())).collect()
            }
            None => places_of(&self.names, text),
        }
    }
}

/// The start and the end of each place where `text` has one of `names`, perhaps inside a longer word.
pub(super) fn places_of(names: &FxHashSet<&str>, text: &str) -> Vec<(usize, usize)> {
    if names.len() <= MOST_SEARCHED {
        let each = names.iter().flat_map(|name| {
            memmem::find_iter(text.as_bytes(), *name).map(|at| (at, at + name.len()))
        });
        return each.collect();
    }
    let mut start = 0;
    let mut places = Vec::new();
    for part in text.split_inclusive(|letter| !is_word(letter)) {
        let word = part.trim_end_matches(|letter| !is_word(letter));
        places.extend(names.contains(word).then_some((start, start + word.len())));
        start += part.len();
    }
    places
}
