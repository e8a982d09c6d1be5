//! Compares descriptions, apart from whitespace and example markers.

use std::borrow::Cow;
use std::cmp::Ordering;

use indexmap::IndexSet;

use super::highlight;
use crate::api::Pair;
use crate::change::{Kind, Payload, summary};
use crate::diff::{Comparison, Findings, Subject};
use crate::python::Docstring;

pub(super) fn same_words(old: &str, new: &str) -> bool {
    // Most of two long texts is equal, and equal runs are passed over a block at a time.
    const BLOCK: usize = 32;
    let (mut old, mut new) = (old.as_bytes(), new.as_bytes());
    loop {
        while let (Some(left), Some(right)) =
            (old.split_first_chunk::<BLOCK>(), new.split_first_chunk::<BLOCK>())
            && left.0 == right.0
        {
            (old, new) = (left.1, right.1);
        }
        let equal = old.iter().zip(new).take_while(|(left, right)| left == right).count();
        (old, new) = (old[equal..].trim_ascii_start(), new[equal..].trim_ascii_start());
        if old.is_empty() || old.first() != new.first() {
            return old.first() == new.first();
        }
    }
}

pub fn compare(comparison: &Comparison, subject: &Subject, docs: Pair<Option<&str>>) -> Findings {
    compare_with_parts(comparison, subject, docs, |_| None)
}

/// `part` gives the subject of each parameter or attribute that both versions have.
pub(super) fn compare_with_parts<'a>(
    comparison: &Comparison,
    subject: &Subject<'a>,
    docs: Pair<Option<&str>>,
    part: impl Fn(&str) -> Option<Subject<'a>>,
) -> Findings {
    let mut found = Findings::default();
    let docs = docs.map(Option::unwrap_or_default);
    if !docs.differs() {
        return found;
    }
    let Pair { old: (old, old_markers), new: (new, new_markers) } =
        docs.map(|doc| without_markers(comparison, doc));
    match old_markers.cmp(&new_markers) {
        Ordering::Less => found.count(Kind::ExampleMarkersAdded, subject),
        Ordering::Greater => found.count(Kind::ExampleMarkersRemoved, subject),
        Ordering::Equal => {}
    }
    if same_words(&old, &new) {
        if old_markers == new_markers || !filled_lines(&old).eq(filled_lines(&new)) {
            found.count(Kind::DocsRewrapped, subject);
        }
        return found;
    }
    let (old, new) = (Docstring::parse(&old), Docstring::parse(&new));
    found.append(description(subject, &old.prose, &new.prose));
    if !same_words(&old.examples, &new.examples) {
        found.push(subject.fact(Kind::ExampleChanged));
    }
    let names: IndexSet<_> = new.parameters.keys().chain(old.parameters.keys()).collect();
    for name in names {
        let [old, new] = [&old, &new].map(|doc| doc.parameter(name).unwrap_or_default());
        if let Some(subject) = (old != new).then(|| part(name)).flatten() {
            found.append(description(&subject, old, new));
        }
    }
    found
}

/// The text without its example markers, and how many it had.
fn without_markers<'t>(comparison: &Comparison, doc: &'t str) -> (Cow<'t, str>, usize) {
    let Some(markers) = &comparison.options.example_markers else { return (doc.into(), 0) };
    let mut count = 0;
    let cleaned = markers.replace_all(doc, |_: &regex::Captures| {
        count += 1;
        ""
    });
    (cleaned, count)
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_ascii).filter(|line| !line.is_empty())
}

fn description(subject: &Subject, old: &str, new: &str) -> Findings {
    if same_words(old, new) {
        return if filled_lines(old).eq(filled_lines(new)) {
            Findings::default()
        } else {
            Findings::counting(Kind::DocsRewrapped, subject)
        };
    }
    let [old, new] =
        [old, new].map(|text| Some(summary::one_line(text)).filter(|line| !line.is_empty()));
    let (kind, highlight) = match (&old, &new) {
        (Some(old), Some(new)) => (Kind::DocChanged, highlight::find(old, new).map(Box::new)),
        (None, _) => (Kind::DocAdded, None),
        (_, None) => (Kind::DocRemoved, None),
    };
    subject.fact(kind).with(Payload::Described { old, new, highlight }).into()
}
