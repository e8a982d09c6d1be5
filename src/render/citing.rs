//! Links a line to the pull requests and commits behind it.

use super::text::{code, prose};
use crate::release::Commit;

const MOST_CITED: usize = 3;

/// Cites the commits of a release.
#[derive(Clone, Copy)]
pub(super) struct Citing<'r> {
    pub commits: &'r [Commit],
    pub with_authors: bool,
}

impl Citing<'_> {
    /// ` ([#12](url))`, or nothing.
    pub(super) fn cite(self, commits: &[usize]) -> String {
        let commits = commits
            .iter()
            .map(|index| &self.commits[*index])
            .filter(|commit| !commit.id.is_empty());
        let links: Vec<String> = commits.take(MOST_CITED).map(|commit| self.link(commit)).collect();
        if links.is_empty() { String::new() } else { format!(" ({})", links.join(", ")) }
    }

    fn link(self, commit: &Commit) -> String {
        let number = commit.request.map(|request| {
            format!("{}{}", if request.is_gitlab { '!' } else { '#' }, request.number)
        });
        let link = match (commit.url(), number) {
            (Some(url), number) => {
                format!("[{}]({url})", number.as_deref().unwrap_or(commit.short_id()))
            }
            (None, number) => number.unwrap_or_else(|| code(commit.short_id())),
        };
        let is_person = !commit.author.is_empty() && !commit.author.ends_with("[bot]");
        if self.with_authors && is_person {
            format!("{link} by {}", prose(&commit.author))
        } else {
            link
        }
    }

    /// Puts the links before the mark that ends `text`.
    pub(super) fn cited(self, text: &str, commits: &[usize]) -> String {
        let sentence = text.strip_suffix(['.', ':']).unwrap_or(text);
        format!("{sentence}{}{}", self.cite(commits), &text[sentence.len()..])
    }
}
