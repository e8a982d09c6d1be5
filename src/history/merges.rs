//! Walks the graph of a range, and finds what was merged as one piece of work.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::log::Commit;
use super::{Unit, caseless};

/// Branches that releases are made from, or that gather other people's work.
static RELEASE_BRANCH: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"(?:^|/)(?:main|master|trunk|stable|next|dev(?:el(?:op(?:ment)?)?)?|(?:release|maint)\S*|v?[0-9]+\.[0-9x]\S*)$",
    )
});

/// The units of `commits`, oldest first. `is_in_force` is false for reverts and what they undo.
pub(super) fn units(commits: &[Commit], is_in_force: &[bool]) -> Vec<Unit> {
    let indexes =
        commits.iter().enumerate().map(|(index, commit)| (commit.id.as_str(), index)).collect();
    let mut walk = Walk { commits, indexes, is_taken: vec![false; commits.len()] };
    let mut units = Vec::new();
    // The tip is the last in topological order.
    let mut pending = commits.last().map(|tip| walk.line_from(&tip.id)).unwrap_or_default();
    while let Some(index) = pending.pop() {
        let commit = &commits[index];
        let inner = if commit.request().is_some() || has_own_words(commit) {
            walk.brought_by(commit)
        } else {
            Vec::new()
        };
        if commit.parents.len() > 1
            && (inner.is_empty()
                || gathers_others(commit, inner.iter().map(|index| &commits[*index])))
        {
            for parent in &commit.parents[1..] {
                pending.extend(walk.line_from(parent));
            }
            continue;
        }
        for index in &inner {
            walk.is_taken[*index] = true;
        }
        let in_force: Vec<&Commit> = inner
            .iter()
            .filter(|index| is_in_force[**index])
            .map(|index| &commits[*index])
            .collect();
        if is_in_force[index] && (inner.is_empty() || !in_force.is_empty()) {
            units.push(Unit::new(commit, &in_force));
        }
    }
    units
}

fn is_from_release_branch(merge: &Commit) -> bool {
    merge.merged_branch().is_some_and(|branch| RELEASE_BRANCH.is_match(branch))
}

/// Whether someone described a merge that has no pull request.
fn has_own_words(merge: &Commit) -> bool {
    merge.is_advisory() || !merge.headline().is_empty() && !is_from_release_branch(merge)
}

/// Whether a merge brings other pull requests, and so is no piece of work itself.
fn gathers_others<'c>(merge: &Commit, inner: impl Iterator<Item = &'c Commit>) -> bool {
    let own = merge.request();
    let requests: FxHashSet<_> =
        inner.filter_map(Commit::request).filter(|request| Some(*request) != own).collect();
    // A contributor may end one subject with the number of an issue.
    requests.len() > usize::from(own.is_some() && !is_from_release_branch(merge))
}

struct Walk<'c> {
    commits: &'c [Commit],
    indexes: FxHashMap<&'c str, usize>,
    is_taken: Vec<bool>,
}

impl Walk<'_> {
    fn free(&self, id: &str) -> Option<usize> {
        self.indexes.get(id).copied().filter(|index| !self.is_taken[*index])
    }

    /// Takes a commit and its first parents, newest first.
    fn line_from(&mut self, tip: &str) -> Vec<usize> {
        let (mut line, mut next) = (Vec::new(), self.free(tip));
        while let Some(index) = next {
            self.is_taken[index] = true;
            line.push(index);
            next = self.commits[index].parents.first().and_then(|parent| self.free(parent));
        }
        line
    }

    /// The commits that only a merge has, oldest first.
    fn brought_by(&self, merge: &Commit) -> Vec<usize> {
        let (mut found, mut pending) =
            (FxHashSet::default(), merge.parents.iter().skip(1).collect::<Vec<_>>());
        while let Some(id) = pending.pop() {
            if let Some(index) = self.free(id).filter(|index| found.insert(*index)) {
                pending.extend(&self.commits[index].parents);
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        found
    }
}
