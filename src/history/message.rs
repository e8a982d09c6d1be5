//! What git, GitHub and GitLab write into a commit's message: its pull request, its branch and its source.

use super::log::Commit;
use super::{Title, caseless};
use regex::Regex;
use std::sync::LazyLock;

static GITHUB_MERGE: LazyLock<Regex> = LazyLock::new(|| {
    caseless(r"^merge (?:pull request|pr) #([0-9]{1,9})(?: from (?:[^\s/]+/)?(\S+))?")
});
static GITLAB_MERGE: LazyLock<Regex> =
    LazyLock::new(|| caseless(r"(?m)^see merge request \S*!([0-9]{1,9})\s*$"));
static SQUASH: LazyLock<Regex> = LazyLock::new(|| {
    caseless(r"\((?:pull request )?([#!])([0-9]{1,9})\)(?: from \S+ into \S+)?\.?$")
});
static MERGED_BRANCH: LazyLock<Regex> = LazyLock::new(|| {
    caseless(r"^merge[d]? (?:(?:remote-tracking )?branch(?:es)? |tag |in )?'?([^\s']+)")
});
static PICKED: LazyLock<Regex> = LazyLock::new(|| {
    caseless(r"(?:cherry.?picked from(?: commit)?|backport of) ([0-9a-f]{7,64})\b")
});
/// GitHub's subject for a fix that was made in private, under a security advisory.
const ADVISORY_MERGES: [&str; 2] = ["Merge commit from fork", "Merge pull request from GHSA-"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub number: u64,
    /// GitLab writes `!12` for what GitHub writes `#12`.
    pub is_gitlab: bool,
}

impl Commit {
    pub(super) fn request(&self) -> Option<Request> {
        let numbered =
            |digits: &str, is_gitlab| Some(Request { number: digits.parse().ok()?, is_gitlab });
        if let Some(found) = GITHUB_MERGE.captures(self.subject()) {
            return numbered(&found[1], false);
        }
        if let Some(found) = GITLAB_MERGE.captures(&self.message) {
            return numbered(&found[1], true);
        }
        SQUASH.captures(self.subject()).and_then(|found| numbered(&found[2], &found[1] == "!"))
    }

    /// The branch that a merge names, if git or a website wrote its subject.
    pub(super) fn merged_branch(&self) -> Option<&str> {
        if let Some(found) = GITHUB_MERGE.captures(self.subject()) {
            return Some(found.get(2).map_or("", |branch| branch.as_str()));
        }
        let is_merge =
            self.parents.len() > 1 || GITLAB_MERGE.is_match(&self.message) || self.is_advisory();
        let found = MERGED_BRANCH.captures(self.subject()).filter(|_| is_merge);
        found
            .and_then(|found| found.get(1))
            .map(|branch| branch.as_str())
            .or((is_merge && self.subject() == "Merge").then_some(""))
    }

    pub(super) fn is_advisory(&self) -> bool {
        ADVISORY_MERGES.iter().any(|start| self.subject().starts_with(start))
    }

    /// The commits that it says it is a copy of.
    pub(super) fn sources(text: &str) -> impl Iterator<Item = &str> {
        PICKED.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
    }

    /// The words that its author gave it. Those of a merge follow its subject.
    pub(super) fn headline(&self) -> &str {
        if self.merged_branch().is_none() {
            return self.subject();
        }
        let first = self.body().lines().next().unwrap_or_default();
        if starts_footer(first)
            && !first.starts_with(char::is_lowercase)
            && Title::parse(first).label.is_none()
            || first.starts_with("See merge request")
            || first.starts_with('#')
        {
            return "";
        }
        first.trim_start_matches("* ")
    }
}

/// `Token: text` or `Token #12`.
pub(super) fn starts_footer(line: &str) -> bool {
    let line = line.strip_prefix("BREAKING ").unwrap_or(line);
    let rest =
        line.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '-');
    rest.len() < line.len() && (rest == ":" || rest.starts_with(": ") || rest.starts_with(" #"))
}
