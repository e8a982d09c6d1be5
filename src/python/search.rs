//! Finds words in source text. That may skip work or raise a doubt, but never shows a break.

use super::{is_word, long_strings};

/// Where `text` holds `word` with no letter, digit or underscore on either side.
pub fn find_word<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word)
    };
    memchr::memmem::find_iter(text.as_bytes(), word).filter(is_whole)
}

pub fn count_word(text: &str, word: &str) -> usize {
    find_word(text, word).count()
}

/// Whether `text` holds `name` as a string literal of its own.
pub fn is_quoted(text: &str, name: &str) -> bool {
    let is_between = |at: usize, quote| {
        text[..at].ends_with(quote) && text[at + name.len()..].starts_with(quote)
    };
    let mut places = memchr::memmem::find_iter(text.as_bytes(), name);
    places.any(|at| is_between(at, '"') || is_between(at, '\''))
}

/// Where `text` holds `word` outside comments and docstrings.
pub fn find_in_code<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let strings = long_strings(text).unwrap_or_default();
    find_word(text, word).filter(move |at| {
        let line = text[..*at].rsplit('\n').next().unwrap_or_default();
        let next_string = strings.get(strings.partition_point(|string| string.end <= *at));
        !line.contains('#') && next_string.is_none_or(|string| !string.contains(at))
    })
}
