//! Searches text for a set of names, in a time that does not grow with the set.

use std::ops::Range;

use memchr::memchr_iter;
use rustc_hash::FxHashSet;

use crate::python::{find_word, is_word};

/// Past this many names, one search for each costs more than looking each word of the text up.
const MOST_SEARCHED: usize = 32;

/// Where `text` has one of `names` as a whole word.
pub(super) fn places_of(names: &FxHashSet<&str>, text: &str) -> Vec<Range<usize>> {
    if names.len() <= MOST_SEARCHED {
        let each =
            names.iter().flat_map(|name| find_word(text, name).map(|at| at..at + name.len()));
        return each.collect();
    }
    let mut places = Vec::new();
    let mut start = 0;
    while let Some(gap) = text[start..].find(is_word) {
        let word = word_at(text, start + gap);
        start = word.end;
        places.extend(names.contains(&text[word.clone()]).then_some(word));
    }
    places
}

/// Where `text` has one of `names` after a dot.
pub(super) fn places_as_attribute(names: &FxHashSet<&str>, text: &str) -> Vec<Range<usize>> {
    if names.len() <= MOST_SEARCHED / 8 {
        let mut places = places_of(names, text);
        places.retain(|place| text[..place.start].ends_with('.'));
        return places;
    }
    let attributes = memchr_iter(b'.', text.as_bytes()).map(|dot| word_at(text, dot + 1));
    attributes.filter(|word| names.contains(&text[word.clone()])).collect()
}

fn word_at(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..];
    start..start + rest.find(|letter| !is_word(letter)).unwrap_or(rest.len())
}
