//! Finds by text search what a definition takes from others: bases, methods and signatures.

use std::sync::LazyLock;

use memchr::memmem;

use crate::api::METHOD_MAKERS;
use crate::python::{is_word, is_word_or_dot};

/// The names of the bases of a class and of its nested ones, and of the functions that it may borrow.
pub(super) fn lenders(class: &str) -> impl Iterator<Item = &str> {
    static HEADER: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("class "));
    let headers = HEADER.find_iter(class.as_bytes()).map(|at| &class[at + "class ".len()..]);
    headers.flat_map(header_names).chain(borrowed_names(class))
}

/// The dotted names in the brackets after a class's name.
fn header_names(header: &str) -> Vec<&str> {
    const LONGEST_HEADER: usize = 8000;
    let rest = header.trim_ascii_start().trim_start_matches(is_word).trim_ascii_start();
    let rest = &rest
        [..rest.floor_char_boundary(if rest.starts_with(['(', '[']) { LONGEST_HEADER } else { 0 })];
    let (mut names, mut depth) = (Vec::new(), 0);
    for line in rest.lines().map(|line| line.split('#').next().unwrap_or_default()) {
        names.extend(line.split(|letter| !is_word_or_dot(letter)).filter(|name| !name.is_empty()));
        depth += line.matches(['(', '[']).count().cast_signed()
            - line.matches([')', ']']).count().cast_signed();
        if depth <= 0 {
            break;
        }
    }
    names
}

/// The functions that a class body may take as methods: `run = _run`, `run = staticmethod(_run)`.
fn borrowed_names(class: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'=', class.as_bytes()).filter_map(|equals| {
        let value = class[equals + 1..].trim_start_matches(' ');
        let value = METHOD_MAKERS.iter().find_map(|call| value.strip_prefix(call)).unwrap_or(value);
        let (name, after) =
            value.split_at(value.find(|letter| !is_word_or_dot(letter)).unwrap_or(value.len()));
        let stands_alone =
            || class[..equals].trim_end_matches(' ').trim_end_matches(is_word).ends_with("  ");
        (!name.is_empty()
            && name != "None"
            && !after.starts_with([',', '(', '['])
            && stands_alone())
        .then_some(name)
    })
}

/// The names that are called with unpacked arguments first: `run(*args, **kwargs)`.
pub(super) fn callees(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'*', text.as_bytes()).filter_map(|star| {
        let call = text[..star].trim_ascii_end().strip_suffix('(')?;
        let before = call.trim_end_matches(is_word_or_dot);
        (!before.ends_with("def ")).then(|| &call[before.len()..])
    })
}

/// Whether a function may take its signature from another, so that its own text does not settle it.
pub(super) fn may_forward(text: &str) -> bool {
    callees(text).next().is_some()
}
