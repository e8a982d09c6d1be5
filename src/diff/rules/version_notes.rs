//! Finds the `versionadded` and `versionchanged` notes that a docstring gained.

use crate::api::Pair;
use crate::change::{Kind, Payload};
use crate::text::without_emphasis;
use crate::version::Version;

const DIRECTIVES: [(&str, Kind); 2] =
    [(".. versionchanged::", Kind::ChangeNoted), (".. versionadded::", Kind::AdditionNoted)];

struct Note<'d> {
    kind: Kind,
    version: &'d str,
    text: String,
}

/// The kind and the words of each new note. One for the `released` version, or for an earlier one,
/// was only written late.
pub(super) fn gained(docs: Pair<&str>, released: Option<&Version>) -> Vec<(Kind, Payload)> {
    if !docs.new.contains(".. version") {
        return Vec::new();
    }
    let Pair { old, new } = docs.map(notes);
    let is_new = |note: &Note| {
        let is_released = match (Version::parse(note.version), released) {
            (Some(version), Some(released)) => version <= *released,
            _ => old.iter().any(|earlier| earlier.version == note.version),
        };
        !is_released
            && !note.text.is_empty()
            && !old.iter().any(|earlier| earlier.text == note.text)
    };
    new.into_iter()
        .filter(is_new)
        .map(|note| {
            (note.kind, Payload::Noted { version: note.version.to_owned(), text: note.text })
        })
        .collect()
}

fn notes(doc: &str) -> Vec<Note<'_>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<&str> = doc.lines().collect();
    let each = lines.iter().enumerate().filter_map(|(index, line)| {
        let (rest, kind) = DIRECTIVES
            .iter()
            .find_map(|(start, kind)| Some((line.trim().strip_prefix(start)?.trim(), *kind)))?;
        let (version, beside) = rest.split_once(' ').unwrap_or((rest, ""));
        let below = lines[index + 1..]
            .iter()
            .skip_while(|next| beside.is_empty() && next.trim().is_empty());
        let paragraph =
            below.take_while(|next| !next.trim().is_empty() && indent(next) > indent(line));
        let text = [beside].into_iter().chain(paragraph.copied()).collect::<Vec<_>>().join(" ");
        Some(Note { kind, version, text: without_emphasis(&text) })
    });
    each.collect()
}
