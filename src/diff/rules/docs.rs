//! Compares descriptions, apart from whitespace and example markers.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use indexmap::IndexSet;
use xxhash_rust::xxh3::xxh3_128;

use super::{highlight, version_notes};
use crate::api::Pair;
use crate::change::{Fact, Kind, Payload};
use crate::diff::remembered::DocEdit;
use crate::diff::{Comparison, Findings, Subject};
use crate::python::Docstring;
use crate::text::one_line;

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
    let read = || Arc::from(edits(comparison, docs));
    // Each subclass has the descriptions of its base.
    let edits = match subject.inheritance {
        Some(_) => {
            comparison.remembered.doc_edits.get(docs.map(|doc| xxh3_128(doc.as_bytes())), read)
        }
        None => read(),
    };
    for DocEdit { part: name, kind, payload } in &*edits {
        let part = name.as_deref().map(&part);
        let Some(subject) = part.as_ref().map_or(Some(subject), Option::as_ref) else { continue };
        match payload {
            Payload::Counted => found.count(*kind, subject),
            Payload::Noted { text, .. } => {
                found.push(Fact {
                    description: Some(text.clone()),
                    ..subject.fact(*kind).with(payload.clone())
                });
            }
            payload => found.push(subject.fact(*kind).with(payload.clone())),
        }
    }
    found
}

impl DocEdit {
    fn counted(kind: Kind) -> Self {
        Self { part: None, kind, payload: Payload::Counted }
    }
}

fn edits(comparison: &Comparison, docs: Pair<&str>) -> Vec<DocEdit> {
    let Pair { old: (old, old_markers), new: (new, new_markers) } =
        docs.map(|doc| without_markers(comparison, doc));
    let mut edits = match old_markers.cmp(&new_markers) {
        Ordering::Less => vec![DocEdit::counted(Kind::ExampleMarkersAdded)],
        Ordering::Greater => vec![DocEdit::counted(Kind::ExampleMarkersRemoved)],
        Ordering::Equal => Vec::new(),
    };
    if same_words(&old, &new) {
        if old_markers == new_markers || !filled_lines(&old).eq(filled_lines(&new)) {
            edits.push(DocEdit::counted(Kind::DocsRewrapped));
        }
        return edits;
    }
    let released = comparison.apis.old.metadata().version.as_ref();
    let notes = version_notes::gained(docs, released).into_iter();
    edits.extend(notes.map(|(kind, payload)| DocEdit { part: None, kind, payload }));
    let (old, new) = (Docstring::parse(&old), Docstring::parse(&new));
    edits.extend(description(&old.prose, &new.prose));
    if !same_words(&old.examples, &new.examples) {
        edits.push(DocEdit { part: None, kind: Kind::ExampleChanged, payload: Payload::None });
    }
    let names: IndexSet<_> = new.parameters.keys().chain(old.parameters.keys()).collect();
    for name in names {
        let [old, new] = [&old, &new].map(|doc| doc.parameter(name).unwrap_or_default());
        let edit = (old != new).then(|| description(old, new)).flatten();
        edits.extend(edit.map(|edit| DocEdit { part: Some(name.clone()), ..edit }));
    }
    edits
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

fn description(old: &str, new: &str) -> Option<DocEdit> {
    if same_words(old, new) {
        let is_rewrapped = !filled_lines(old).eq(filled_lines(new));
        return is_rewrapped.then(|| DocEdit::counted(Kind::DocsRewrapped));
    }
    let [old, new] = [old, new]
        .map(|text| Some(Arc::<str>::from(one_line(text))).filter(|line| !line.is_empty()));
    let (kind, highlight) = match (&old, &new) {
        (Some(old), Some(new)) => (Kind::DocChanged, highlight::find(old, new).map(Box::new)),
        (None, _) => (Kind::DocAdded, None),
        (_, None) => (Kind::DocRemoved, None),
    };
    Some(DocEdit { part: None, kind, payload: Payload::Described { old, new, highlight } })
}
