//! Finds the breaks that users were warned of, which some ways of versioning let pass.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::change::{Fact, FactId, Kind, Noun};
use crate::history::History;
use crate::python::find_word;

/// In other people's words, a name counts only beside one of these.
const BREAK_WORDS: &[&str] =
    &["break", "delet", "drop", "mov", "no longer", "remov", "renam", "replac", "requir"];

/// These may stand between such a word and a name.
const LINKING_WORDS: &[&str] = &[
    "are",
    "argument",
    "been",
    "class",
    "deprecated",
    "function",
    "has",
    "is",
    "method",
    "module",
    "now",
    "old",
    "parameter",
    "the",
    "was",
    "were",
];

/// Adds to what was deprecated all that a commit, a fragment or the changelog announces by name.
pub(super) fn mark(facts: &mut [Fact], history: &History) {
    let news = history.units.iter().flat_map(|unit| &unit.news).map(|news| news.text.as_str());
    let lines = history
        .units
        .iter()
        .flat_map(|unit| unit.text.lines())
        .chain(news)
        .chain(history.written.iter().map(String::as_str));
    if !facts.iter().any(Fact::is_breaking) {
        return;
    }
    let announcements = lines.filter(|line| has_break_word(line)).collect::<Vec<_>>().join("\n");
    for fact in facts.iter_mut().filter(|fact| fact.is_breaking()) {
        let mut own_words = fact.unit.iter().map(|unit| &history.units[*unit]).flat_map(|unit| {
            [unit.title.words.as_str()]
                .into_iter()
                .chain(unit.news.iter().map(|news| news.text.as_str()))
        });
        fact.was_foretold |= fact.kind == Kind::BreakAnnounced
            || own_words
                .any(|text| quotes(text, fact) || names(text, fact) && has_break_word(text))
            || announces(&announcements, fact);
    }
    share_along_links(facts);
}

/// Whether a text that is known to be about a fact has its name.
pub(super) fn names(text: &str, fact: &Fact) -> bool {
    places(text, fact).next().is_some()
}

/// Whether any text has a fact's name as code, or spelled as no plain word is.
pub(super) fn quotes(text: &str, fact: &Fact) -> bool {
    places(text, fact).any(|place| {
        let name = &text[place.clone()];
        name.contains('_')
            || name.chars().skip(1).any(char::is_uppercase)
            || text[..place.start].ends_with(['`', '.', '*'])
            || text[place.end..].starts_with(['`', '('])
    })
}

/// Whether any text tells of a break. A plain word such as `get` counts only as in "Remove get".
pub(super) fn announces(text: &str, fact: &Fact) -> bool {
    let is_beside_break_word = |place: Range<usize>| {
        let before = text[..place.start].rsplit('\n').next().unwrap_or_default();
        let after = text[place.end..].lines().next().unwrap_or_default();
        let is_telling = |word: &&str| !LINKING_WORDS.contains(&word.to_lowercase().as_str());
        let neighbours = [
            before.split_whitespace().rfind(is_telling),
            after.split_whitespace().find(is_telling),
        ];
        neighbours.into_iter().flatten().any(has_break_word)
    };
    quotes(text, fact) || places(text, fact).any(is_beside_break_word)
}

fn has_break_word(text: &str) -> bool {
    let text = text.to_lowercase();
    BREAK_WORDS.iter().any(|word| text.contains(word))
}

fn places<'t>(text: &'t str, fact: &'t Fact) -> impl Iterator<Item = Range<usize>> + 't {
    let name = fact.path.name().trim_start_matches('*');
    let has_name = fact.noun != Noun::Commit && !name.is_empty();
    find_word(text, name).take_while(move |_| has_name).map(|at| at..at + name.len())
}

/// A warning for a module covers its names, and warnings for all its names cover the module.
fn share_along_links(facts: &mut [Fact]) {
    let mut of_followers: FxHashMap<FactId, bool> = FxHashMap::default();
    for fact in facts.iter().filter(|fact| fact.is_breaking()) {
        if let Some(link) = fact.link {
            *of_followers.entry(link.target()).or_insert(true) &= fact.was_foretold;
        }
    }
    for fact in facts.iter_mut() {
        fact.was_foretold |= fact.noun == Noun::Module && of_followers.get(&fact.id) == Some(&true);
    }
    let foretold: rustc_hash::FxHashSet<FactId> =
        facts.iter().filter(|fact| fact.was_foretold).map(|fact| fact.id).collect();
    for fact in facts.iter_mut() {
        fact.was_foretold |= fact.link.is_some_and(|link| foretold.contains(&link.target()));
    }
}
