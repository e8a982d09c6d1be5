//! Finds the breaks that users were warned of, which some ways of versioning let pass.

use rustc_hash::FxHashMap;

use crate::api::find_word;
use crate::change::{Fact, FactId, Kind, Noun};
use crate::history::History;

/// In other people's words, a name counts only beside one of these.
const BREAK_WORDS: &[&str] =
    &["break", "delet", "drop", "mov", "no longer", "remov", "renam", "replac", "requir"];

/// Adds to what was deprecated all that a commit, a fragment or the changelog announces by name.
pub(super) fn mark(facts: &mut [Fact], history: &History) {
    let news = history.units.iter().flat_map(|unit| &unit.news).map(|news| news.text.as_str());
    let lines = history
        .units
        .iter()
        .flat_map(|unit| unit.text.lines())
        .chain(news)
        .chain(history.written.iter().map(String::as_str));
    let tells_of_break = |line: &&str| {
        let line = line.to_lowercase();
        BREAK_WORDS.iter().any(|word| line.contains(word))
    };
    if !facts.iter().any(Fact::is_breaking) {
        return;
    }
    let announcements = lines.filter(tells_of_break).collect::<Vec<_>>().join("\n");
    for fact in facts.iter_mut().filter(|fact| fact.is_breaking()) {
        let own_words = fact.commits.iter().map(|unit| &history.units[*unit]).flat_map(|unit| {
            [unit.title.words.as_str()]
                .into_iter()
                .chain(unit.news.iter().map(|news| news.text.as_str()))
        });
        let is_announced = own_words.chain([announcements.as_str()]).any(|text| names(text, fact));
        fact.was_foretold |= is_announced || fact.kind == Kind::BreakAnnounced;
    }
    share_along_links(facts);
}

/// Whether a text names what a fact is about.
pub(super) fn names(text: &str, fact: &Fact) -> bool {
    let name = fact.path.name().trim_start_matches('*');
    fact.noun != Noun::Commit && !name.is_empty() && find_word(text, name).next().is_some()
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
