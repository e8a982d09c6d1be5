//! Compares descriptions and deprecations, apart from whitespace and example markers.

use std::borrow::Cow;

use super::{Changes, Comparison, Kind, Subject, highlight, sentence};
use crate::python::Docstring;

fn same_words(old: &str, new: &str) -> bool {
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

impl<'a> Comparison<'a> {
    /// Compares two docstrings. `parameter` gives the subject of each name that both versions have.
    pub fn docstrings(
        &self,
        subject: &Subject<'a>,
        docs: [Option<&str>; 2],
        parameter: impl Fn(&str) -> Option<Subject<'a>>,
        out: &mut Changes,
    ) {
        let [old, new] = docs.map(Option::unwrap_or_default);
        if old == new {
            return;
        }
        let ((old, old_markers), (new, new_markers)) =
            (self.without_markers(old), self.without_markers(new));
        match old_markers.cmp(&new_markers) {
            std::cmp::Ordering::Less => out.count(Kind::ExampleMarkersAdded, subject),
            std::cmp::Ordering::Greater => out.count(Kind::ExampleMarkersRemoved, subject),
            std::cmp::Ordering::Equal => {}
        }
        if same_words(&old, &new) {
            let layout_differs =
                old_markers == new_markers || !filled_lines(&old).eq(filled_lines(&new));
            if layout_differs {
                out.count(Kind::DocsRewrapped, subject);
            }
            return;
        }
        let (old, new) = (Docstring::parse(&old), Docstring::parse(&new));
        description(subject, &old.prose, &new.prose, out);
        if !same_words(&old.examples, &new.examples) {
            out.push(subject.change(Kind::ExampleChanged));
        }
        let names: indexmap::IndexSet<_> =
            new.parameters.keys().chain(old.parameters.keys()).collect();
        for name in names {
            let [old, new] = [&old, &new].map(|doc| doc.parameter(name).unwrap_or_default());
            if let Some(subject) = (old != new).then(|| parameter(name)).flatten() {
                description(&subject, old, new, out);
            }
        }
    }

    fn without_markers<'t>(&self, doc: &'t str) -> (Cow<'t, str>, usize) {
        let mut count = 0;
        let cleaned = self.options.example_markers.as_ref().map(|markers| {
            markers.replace_all(doc, |_: &regex::Captures| {
                count += 1;
                ""
            })
        });
        (cleaned.unwrap_or(Cow::Borrowed(doc)), count)
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_ascii).filter(|line| !line.is_empty())
}

fn description(subject: &Subject, old: &str, new: &str, out: &mut Changes) {
    if same_words(old, new) {
        if !filled_lines(old).eq(filled_lines(new)) {
            out.count(Kind::DocsRewrapped, subject);
        }
        return;
    }
    let (old, new) = (sentence::one_line(old), sentence::one_line(new));
    out.push(match (old.is_empty(), new.is_empty()) {
        (true, _) => subject.change(Kind::DocAdded).now(new),
        (_, true) => subject.change(Kind::DocRemoved).was(old),
        _ => {
            let mut change = subject.change(Kind::DocChanged);
            change.details.highlight = highlight::find(&old, &new);
            change.was(old).now(new)
        }
    });
}

/// Reports a deprecation that is new or withdrawn. `kind` names the former.
pub fn deprecation(subject: &Subject, kind: Kind, messages: [Option<&str>; 2], out: &mut Changes) {
    match messages {
        [None, Some(message)] => out.push(subject.change(kind).advised(Some(message))),
        [Some(_), None] => out.push(subject.change(Kind::DeprecationWithdrawn)),
        [Some(old), Some(new)] if !same_words(old, new) => {
            out.count(Kind::ImplementationChanged, subject);
        }
        _ => {}
    }
}
