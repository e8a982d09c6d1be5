//! Which releases came before a commit, and which of them it is compared with.

use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail};

use super::ancestry::{Ancestry, Past};
use super::tags::Tag;
use crate::snapshot::git::Repository;
use crate::version::{self, Version};

pub(super) const DEEPEN: &str = "run `git fetch --unshallow --tags`, or check out with `fetch-depth: 0` on GitHub Actions or `GIT_DEPTH: 0` on GitLab CI";
/// The branch that releases part from, the likeliest first.
const TRUNKS: &[&str] = &[
    "refs/remotes/origin/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/main",
];

/// A commit, and what is known of its version.
#[derive(Clone, Copy, Default)]
pub(super) struct Target<'t> {
    pub commit: &'t str,
    /// From its tag, or from the user.
    pub version: Option<&'t Version>,
    /// From the project's files, which may still have the last release's.
    pub declared: Option<&'t Version>,
    /// When it was tagged.
    pub time: Option<i64>,
}

impl<'t> Target<'t> {
    fn is_above(self, tag: &Tag) -> bool {
        self.version.is_none_or(|version| tag.version < *version)
    }

    pub(super) fn tagged(tag: &'t Tag) -> Self {
        Self {
            commit: &tag.commit,
            version: Some(&tag.version),
            declared: None,
            time: Some(tag.time),
        }
    }
}

pub(super) struct Lineage<'p> {
    repository: &'p Repository,
    /// The project's, lowest first.
    pub tags: &'p [Tag],
    /// The one commit without a tag that questions may be about.
    commit: Option<String>,
    /// Reading it takes long in an old repository, and most questions do not need it.
    graph: OnceLock<Result<Graph>>,
}

struct Graph {
    ancestry: Ancestry,
    trunk: Option<String>,
}

impl<'p> Lineage<'p> {
    pub(super) fn new(repository: &'p Repository, tags: &'p [Tag], commit: Option<&str>) -> Self {
        Self { repository, tags, commit: commit.map(str::to_owned), graph: OnceLock::new() }
    }

    fn graph(&self) -> Result<&Graph> {
        let read = || {
            let trunk = TRUNKS.iter().find_map(|name| self.repository.commit(name).ok().flatten());
            let tips = self.tags.iter().map(|tag| &tag.commit).chain(&self.commit).chain(&trunk);
            Ok(Graph {
                ancestry: Ancestry::read(self.repository, tips.map(String::as_str))?,
                trunk,
            })
        };
        self.graph.get_or_init(read).as_ref().map_err(|error| anyhow!("{error}"))
    }

    pub(super) fn is_tagged(&self, version: &Version) -> bool {
        self.tags.binary_search_by(|tag| tag.version.cmp(version)).is_ok()
    }

    /// As [`Self::before`], but only the last where it leads straight to `target`, which is quicker to learn.
    pub(super) fn nearest(&self, target: Target) -> Result<Vec<&'p Tag>> {
        let highest = self.tags.iter().rfind(|tag| target.is_above(tag));
        match highest.filter(|tag| !tag.version.is_prerelease() && !target.commit.is_empty()) {
            Some(tag) if self.leads_straight(tag, target.commit)? => Ok(vec![tag]),
            _ => self.before(target),
        }
    }

    /// Whether `commit` descends from `tag`, with no other release between them.
    fn leads_straight(&self, tag: &Tag, commit: &str) -> Result<bool> {
        if tag.commit == commit {
            return Ok(true);
        }
        let range = format!("{}..{commit}", tag.commit);
        let between = self.repository.run(&["rev-list", "--ancestry-path", &range])?;
        let between: HashSet<&str> = between.lines().collect();
        Ok(!between.is_empty() && !self.tags.iter().any(|other| between.contains(&*other.commit)))
    }

    /// The releases that `target` builds on, lowest first.
    pub(super) fn before(&self, target: Target) -> Result<Vec<&'p Tag>> {
        let graph = self.graph()?;
        let past = graph.ancestry.past_of(target.commit);
        let superseded = self.superseded(graph, target, &past);
        let is_current = |tag: &Tag| !superseded.contains(&tag.version);
        let is_lower = |tag: &Tag| target.is_above(tag) && is_current(tag);
        let is_lower_final = |tag: &Tag| !tag.version.is_prerelease() && is_lower(tag);
        let last_final =
            self.tags.iter().rfind(|tag| is_lower_final(tag) && past.holds(&tag.commit));
        let is_above = |tag: &Tag| last_final.is_none_or(|last| tag.version > last.version);
        let mut found: Vec<&Tag> = self.tags.iter().collect();
        found.retain(|tag| {
            past.holds(&tag.commit) && is_current(tag)
                || is_lower(tag)
                    && is_above(tag)
                    && self.counts_from_elsewhere(graph, tag, target, &past, last_final)
        });
        if let Some(last) = found.iter().copied().rfind(|tag| is_lower_final(tag)) {
            let is_higher = |tag: &Tag| tag.version.is_prerelease() && tag.version > last.version;
            // A pre-release was abandoned if the project went on to a lower final release.
            if found.iter().any(|tag| is_higher(tag)) {
                let earlier = graph.ancestry.past_of(&last.commit);
                found.retain(|tag| !is_higher(tag) || !earlier.holds(&tag.commit));
            }
            // A tag such as `2.1.0.dev0` marks where the work on a version starts.
            found.retain(|tag| !is_higher(tag) || !tag.name.ends_with("dev0"));
        }
        Ok(found)
    }

    /// The high versions that a project left behind by going on with lower ones, as from `2020.1`
    /// to `1.0.0`. They count again for a target that says it is as high.
    fn superseded(&self, graph: &Graph, target: Target, past: &Past) -> BTreeSet<&'p Version> {
        let mut finals: Vec<&Tag> = self.tags.iter().collect();
        finals.retain(|tag| {
            !tag.version.is_prerelease() && target.is_above(tag) && past.holds(&tag.commit)
        });
        let stated = target.version.or(target.declared);
        let mut superseded = BTreeSet::new();
        while let Some(highest) =
            finals.pop().filter(|tag| stated.is_none_or(|stated| *stated < tag.version))
        {
            let earlier = graph.ancestry.past_of(&highest.commit);
            let is_later = |tag: &&Tag| {
                !earlier.holds(&tag.commit)
                    && graph.ancestry.past_of(&tag.commit).holds(&highest.commit)
            };
            if !finals.iter().rev().any(is_later) {
                break;
            }
            superseded.insert(&highest.version);
        }
        superseded
    }

    /// Whether a tag on another branch is a release that `target` follows, and not a backport or
    /// later work.
    fn counts_from_elsewhere(
        &self,
        graph: &Graph,
        tag: &Tag,
        target: Target,
        past: &Past,
        last_final: Option<&Tag>,
    ) -> bool {
        let divergence = past.divergence_of(&tag.commit);
        if divergence.is_unrelated() {
            return false;
        }
        // git-flow tags the merge into another branch.
        if divergence.is_only_merges() {
            return true;
        }
        if divergence.forks_at(target.commit) {
            return false;
        }
        if target.declared == Some(&tag.version) || past.has_content_of(&tag.commit) {
            return true;
        }
        if !self.opens_series(tag) || target.time.is_some_and(|time| time < tag.time) {
            return false;
        }
        // A version below the last release's is a placeholder.
        let declared = target
            .declared
            .filter(|declared| last_final.is_none_or(|last| **declared >= last.version));
        if let Some(version) = target.version.or(declared) {
            return tag.version < *version;
        }
        // Without a version, it must be on a release branch that left the trunk before the target.
        let Some(trunk) = graph.trunk.as_ref().map(|trunk| graph.ancestry.past_of(trunk)) else {
            return false;
        };
        last_final.is_none_or(|last| graph.ancestry.past_of(&tag.commit).holds(&last.commit))
            && !trunk.holds(&tag.commit)
            && trunk.divergence_of(&tag.commit).forks_within(past)
    }

    /// Whether it is the first final release of its major and minor version.
    fn opens_series(&self, tag: &Tag) -> bool {
        let series = |tag: &Tag| (tag.version.triple()[0], tag.version.triple()[1]);
        let first = self
            .tags
            .iter()
            .find(|other| !other.version.is_prerelease() && series(other) == series(tag));
        first.is_some_and(|first| first.name == tag.name)
    }

    /// The one of the releases `before` it that `commit` is compared with, as `version`.
    pub(super) fn baseline(
        &self,
        before: &[&'p Tag],
        commit: &str,
        version: Option<&Version>,
    ) -> Result<Option<&'p Tag>> {
        let found = version::baseline(before, |tag| &tag.version, version).copied();
        if !self.repository.shallow {
            return Ok(found);
        }
        let ancestry = &self.graph()?.ancestry;
        // Beyond a cut there may be a nearer release, whose tag was not fetched.
        let is_sure = |tag: &Tag| {
            let is_makeshift = tag.version.is_prerelease()
                && version.is_some_and(|version| !version.is_prerelease());
            !is_makeshift
                && !ancestry.past_of(commit).starts_outside(&ancestry.past_of(&tag.commit))
        };
        if !found.is_some_and(is_sure) {
            bail!(
                "this shallow clone does not reach back to the previous release; {DEEPEN}; or name both revisions, as OLD..NEW"
            );
        }
        Ok(found)
    }

    /// Refuses to call `commit` the first release while there is an earlier one in another history.
    pub(super) fn ensure_first(&self, commit: &str, version: Option<&Version>) -> Result<()> {
        let past = self.graph()?.ancestry.past_of(commit);
        let is_earlier = |tag: &&Tag| {
            version.is_none_or(|version| tag.version < *version)
                && !past.divergence_of(&tag.commit).forks_at(commit)
        };
        if let Some(tag) = self.tags.iter().rfind(is_earlier) {
            bail!(
                "no version tag precedes this commit, though {0} is on another branch or in another history; \
                 merge it, or name the baseline: {0}..HEAD",
                tag.name
            );
        }
        Ok(())
    }
}
