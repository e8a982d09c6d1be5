//! The graph of a repository's commits, read once for all questions of what precedes what.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::snapshot::git::Repository;

pub(super) struct Ancestry {
    indexes: FxHashMap<String, usize>,
    commits: Vec<Commit>,
}

struct Commit {
    parents: Vec<usize>,
    /// A hash of the id of its tree.
    content: u64,
}

/// A commit and all that it descends from.
pub(super) struct Past<'a> {
    ancestry: &'a Ancestry,
    holds: Vec<bool>,
}

/// What a commit has that a [`Past`] lacks.
pub(super) struct Divergence<'a> {
    ancestry: &'a Ancestry,
    own: Vec<usize>,
    /// The newest commits that the two share.
    forks: Vec<usize>,
}

impl Ancestry {
    /// Reads all that `tips` descend from.
    pub(super) fn read<'t>(
        repository: &Repository,
        tips: impl Iterator<Item = &'t str>,
    ) -> Result<Self> {
        let input: String = tips.flat_map(|tip| [tip, "\n"]).collect();
        let listing =
            repository.run_with_input(&["rev-list", "--format=%H %T %P", "--stdin"], &input)?;
        let lines = || {
            listing.lines().filter(|line| !line.starts_with("commit ")).map(str::split_whitespace)
        };
        let ids = lines().filter_map(|mut line| line.next().map(str::to_owned));
        let indexes: FxHashMap<String, usize> = ids.zip(0..).collect();
        let commits = lines().map(|mut line| Commit {
            content: xxhash_rust::xxh3::xxh3_64(line.nth(1).unwrap_or_default().as_bytes()),
            parents: line.filter_map(|parent| indexes.get(parent).copied()).collect(),
        });
        Ok(Self { commits: commits.collect(), indexes })
    }

    pub(super) fn past_of(&self, commit: &str) -> Past<'_> {
        let mut holds = vec![false; self.commits.len()];
        let mut waiting = Vec::from_iter(self.indexes.get(commit).copied());
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut holds[index], true) {
                waiting.extend(&self.commits[index].parents);
            }
        }
        Past { ancestry: self, holds }
    }
}

impl<'a> Past<'a> {
    pub(super) fn holds(&self, commit: &str) -> bool {
        self.ancestry.indexes.get(commit).is_some_and(|index| self.holds[*index])
    }

    fn commits(&self) -> impl Iterator<Item = (usize, &Commit)> {
        self.ancestry.commits.iter().enumerate().filter(|(index, _)| self.holds[*index])
    }

    /// Whether one of these commits has exactly the files of `commit`, as after a squash merge.
    pub(super) fn has_content_of(&self, commit: &str) -> bool {
        let wanted =
            self.ancestry.indexes.get(commit).map(|index| self.ancestry.commits[*index].content);
        self.commits().any(|(_, own)| Some(own.content) == wanted)
    }

    /// Whether this starts anywhere outside `other`. In a shallow clone, that is a cut.
    pub(super) fn starts_outside(&self, other: &Self) -> bool {
        self.commits().any(|(index, commit)| commit.parents.is_empty() && !other.holds[index])
    }

    pub(super) fn divergence_of(&self, commit: &str) -> Divergence<'a> {
        let mut divergence =
            Divergence { ancestry: self.ancestry, own: Vec::new(), forks: Vec::new() };
        let mut waiting = Vec::from_iter(self.ancestry.indexes.get(commit).copied());
        let mut seen = FxHashSet::default();
        while let Some(index) = waiting.pop() {
            if !seen.insert(index) {
                continue;
            }
            if self.holds[index] {
                divergence.forks.push(index);
            } else {
                divergence.own.push(index);
                waiting.extend(&self.ancestry.commits[index].parents);
            }
        }
        divergence
    }
}

impl Divergence<'_> {
    pub(super) fn is_unrelated(&self) -> bool {
        self.forks.is_empty()
    }

    pub(super) fn is_only_merges(&self) -> bool {
        self.own.iter().all(|index| self.ancestry.commits[*index].parents.len() > 1)
    }

    pub(super) fn forks_at(&self, commit: &str) -> bool {
        self.ancestry.indexes.get(commit).is_some_and(|index| self.forks.contains(index))
    }

    pub(super) fn forks_within(&self, past: &Past) -> bool {
        self.forks.iter().all(|index| past.holds[*index])
    }
}
