//! Leaves out of a release what people have already written in its section of the changelog.

use super::{Commit, Entry, Release, excuses};
use crate::change::{Category, Noun};
use crate::history::numbers_in;
use crate::python::is_word;

impl Release {
    /// Drops the entries that `text` tells already. A break stays until `text` names it; the paths
    /// of such breaks are returned.
    pub fn leave_out_written(&mut self, text: &str) -> Vec<String> {
        // A date, or the word "Unreleased", describes nothing.
        if !text.lines().any(|line| {
            line.split_whitespace().count() > 2
                && !line.starts_with("<!--")
                && !line.starts_with(".. ")
        }) {
            return Vec::new();
        }
        let written = Written { numbers: numbers_in(text).collect(), words: plain(text), text };
        let is_told: Vec<bool> = self.commits.iter().map(|commit| written.tells(commit)).collect();
        for (commit, _) in self.commits.iter_mut().zip(&is_told).filter(|(_, is_told)| **is_told) {
            commit.headline = None;
        }
        let before = self.entries.len();
        self.entries.retain(|entry| {
            let has_told_commit = entry.unit.is_some_and(|unit| is_told[unit]);
            match entry.category {
                _ if entry.noun == Noun::Commit => {
                    !has_told_commit
                        && !written.repeats(entry.description.as_deref().unwrap_or_default())
                }
                Category::Breaking => {
                    !entry.with_peers().all(|peer| excuses::announces(text, peer))
                }
                category => {
                    !category.is_news()
                        || !has_told_commit
                            && !entry.with_peers().all(|peer| excuses::quotes(text, peer))
                }
            }
        });
        self.is_partly_written = self.entries.len() < before;
        let breaks = self
            .entries
            .iter()
            .filter(|entry| entry.is_runtime_break())
            .flat_map(Entry::with_peers);
        let unnamed = breaks.filter(|entry| !excuses::announces(text, entry));
        unnamed
            .map(|entry| {
                entry
                    .description
                    .clone()
                    .filter(|_| entry.noun == Noun::Commit)
                    .unwrap_or_else(|| entry.path.to_string())
            })
            .collect()
    }
}

struct Written<'t> {
    text: &'t str,
    numbers: Vec<u64>,
    words: String,
}

impl Written<'_> {
    fn tells(&self, commit: &Commit) -> bool {
        let mut sentences = commit
            .news
            .iter()
            .chain(commit.headline.iter().map(|(_, words)| words))
            .chain([&commit.title]);
        commit.numbers.iter().any(|number| self.numbers.contains(number))
            || !commit.id.is_empty() && self.text.contains(commit.short_id())
            || sentences.any(|sentence| self.repeats(sentence))
    }

    /// One or two words could be there by chance.
    fn repeats(&self, sentence: &str) -> bool {
        let sentence = plain(sentence);
        sentence.split_whitespace().count() > 2 && self.words.contains(&sentence)
    }
}

/// The words of a text in lower case, with a space around each.
fn plain(text: &str) -> String {
    let words = text.split(|letter| !is_word(letter)).filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
}
