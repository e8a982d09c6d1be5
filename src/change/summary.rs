//! Shortens descriptions to what fits in a line of notes.

use crate::text::{one_line, shortened};

const MAX_CHARS: usize = 220;
/// Schemas open descriptions with these, and they say nothing of the thing itself.
const LABELS: &[&str] = &[
    "(Output)",
    "(Updatable)",
    "(Optional)",
    "(Required)",
    "(Computed)",
    "(Optional, Beta)",
    "Optional.",
    "Required.",
    "Output only.",
    "Input only.",
    "Immutable.",
    "Identifier.",
    "[Output Only]",
    "(Beta)",
];
/// How the types in labels such as "(Block List, Max: 1)" start.
const TYPE_LABELS: &[&str] =
    &["Attributes", "Block", "Boolean", "Int", "List", "Map", "Number", "Set", "String"];
const ABBREVIATIONS: &[&str] =
    &["e.g", "i.e", "etc", "vs", "eg", "ie", "cf", "approx", "incl", "ex"];

fn without_label(text: &str) -> Option<&str> {
    let without_type = || {
        let (label, rest) = text.strip_prefix('(')?.split_once(')')?;
        TYPE_LABELS.contains(&label.split([' ', ',']).next()?).then_some(rest)
    };
    LABELS.iter().find_map(|label| text.strip_prefix(label)).or_else(without_type)
}

fn without_lint_marks(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| line.split_once("# noqa").map_or(line, |(words, _)| words).trim_end());
    lines.collect::<Vec<_>>().join("\n")
}

/// The first sentence of a description, past any labels, notes and headings.
pub fn first(doc: &str) -> Option<String> {
    let doc = without_lint_marks(&crate::python::Docstring::parse(doc).prose);
    let is_text = |paragraph: &&str| {
        !paragraph.trim_start().starts_with(['>', '#', '<', '|', '!', '~', '{'])
            && !paragraph.starts_with("..")
    };
    // A bare word, or one in capitals, is only the thing's own name again.
    let says_something = |paragraph: &&str| {
        let word = paragraph.strip_suffix('.').filter(|word| !word.contains(char::is_lowercase));
        !word.unwrap_or(paragraph).chars().all(crate::python::is_word)
    };
    let paragraph = doc.split("\n\n").filter(is_text).map(str::trim).find(says_something)?;
    let lines = paragraph.lines().enumerate();
    let lines = lines.take_while(|(index, line)| {
        *index == 0 || !line.starts_with("* ") && !line.starts_with("- ")
    });
    let paragraph = one_line(&lines.map(|(_, line)| line).collect::<Vec<_>>().join(" "));
    let mut text = paragraph.trim_start_matches([',', '-', ':', ' ']);
    while let Some(rest) = without_label(text) {
        text = rest.trim_start_matches([',', '-', ':', ' ']);
    }
    let ends_sentence = |(at, _): &(usize, &str)| {
        let word = text[..*at].rsplit([' ', '(']).next().unwrap_or_default();
        !ABBREVIATIONS.contains(&word) && text[..*at].matches('`').count().is_multiple_of(2)
    };
    let sentence =
        text.match_indices(". ").take(20).find(ends_sentence).map_or(text, |(at, _)| &text[..=at]);
    let sentence = shortened(sentence, MAX_CHARS);
    let is_filler = sentence.starts_with("Structure is documented below")
        || sentence.starts_with("Create a ") && sentence.contains("given unique name");
    (sentence.contains(char::is_alphabetic) && !is_filler).then_some(sentence)
}

#[test]
fn the_first_sentence_skips_labels_and_abbreviations() {
    assert_eq!(first("(Output)\nThe zone, e.g. `a. b`. More.").unwrap(), "The zone, e.g. `a. b`.");
    assert_eq!(
        first("> **Note** Beta.\n\nMakes disks\nquickly.\n\nMore.").unwrap(),
        "Makes disks quickly."
    );
    assert_eq!(first("## Example Usage\n\nText."), None);
}
