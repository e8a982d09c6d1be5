//! Matches a sentence that has no number with the unit whose title says the same.

use rustc_hash::FxHashSet;

use super::Unit;
use crate::python::is_word;

/// Words are equal if they start with the same this many letters.
const STEM: usize = 5;
const FEWEST_SHARED: usize = 2;
const COMMON: &[&str] = &[
    "add", "added", "adds", "also", "and", "are", "can", "for", "fix", "fixed", "fixes", "from",
    "instead", "into", "issue", "longer", "not", "now", "only", "support", "that", "the", "this",
    "use", "used", "when", "where", "which", "will", "with",
];

/// The stems of the titles of the units that have no words but those.
pub(super) struct Titles(Vec<(usize, FxHashSet<String>)>);

impl Titles {
    pub(super) fn of(units: &[Unit]) -> Self {
        let open = units
            .iter()
            .enumerate()
            .filter(|(_, unit)| unit.has_behaviour() && unit.news.is_empty());
        Self(open.map(|(index, unit)| (index, stems(&unit.title.words))).collect())
    }

    /// The one unit that has half its title in `sentence`, and more of it than any other.
    pub(super) fn closest(&self, sentence: &str) -> Option<usize> {
        let words = stems(sentence);
        let shared = self
            .0
            .iter()
            .map(|(unit, title)| (title.intersection(&words).count(), title.len(), *unit));
        let mut close: Vec<_> = shared
            .filter(|(shared, all, _)| *shared >= FEWEST_SHARED && shared * 2 >= *all)
            .collect();
        close.sort_unstable();
        match close[..] {
            [.., (second, ..), (best, ..)] if second == best => None,
            [.., (_, _, unit)] => Some(unit),
            [] => None,
        }
    }
}

fn stems(text: &str) -> FxHashSet<String> {
    let text = text.to_lowercase();
    let words = text.split(|letter| !is_word(letter) && letter != '.').flat_map(|word| {
        // `3.9` is one word, and `a.b` two.
        let is_number = word.starts_with(|first: char| first.is_ascii_digit());
        word.trim_matches('.').split(move |letter| letter == '.' && !is_number)
    });
    let telling = words.filter(|word| word.len() > 2 && !COMMON.contains(word));
    telling
        .map(
            |word| {
                if word.contains('_') { word.to_owned() } else { word.chars().take(STEM).collect() }
            },
        )
        .collect()
}
