//! What a rule returns: the facts that it lists, and the things that it only counts.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Subject;
use crate::change::{ApiPath, Fact, Kind, Noun, Payload};

#[derive(Default)]
pub struct Findings {
    pub facts: Vec<Fact>,
    /// How many packages were left out, because no client reaches them.
    pub skipped_packages: usize,
    counted: BTreeMap<Kind, Vec<Counted>>,
    /// The files whose change a count accounts for.
    counted_files: FxHashSet<usize>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Counted {
    /// An inherited member is counted once, however many classes have it.
    provider: Option<ApiPath>,
    path: ApiPath,
}

impl Findings {
    pub fn counting(kind: Kind, subject: &Subject) -> Self {
        let mut found = Self::default();
        found.count(kind, subject);
        found
    }

    pub fn push(&mut self, fact: Fact) {
        self.facts.push(fact);
    }

    pub fn extend(&mut self, facts: impl IntoIterator<Item = Fact>) {
        self.facts.extend(facts);
    }

    pub fn count(&mut self, kind: Kind, subject: &Subject) {
        let provider = subject.inheritance.as_ref().map(|inherited| inherited.provider.clone());
        let counted = Counted { provider, path: subject.path().clone() };
        self.counted.entry(kind).or_default().push(counted);
        self.counted_files.extend(subject.definition.map(|definition| definition.scope.file));
    }

    pub fn count_path(&mut self, kind: Kind, path: ApiPath) {
        self.counted.entry(kind).or_default().push(Counted { provider: None, path });
    }

    /// Notes that a change in this file is reported under another.
    pub fn account_for(&mut self, file: usize) {
        self.counted_files.insert(file);
    }

    pub(super) fn is_all_inherited(&self) -> bool {
        self.facts.iter().all(|fact| fact.inheritance.is_some())
            && self.counted.values().flatten().all(|thing| thing.provider.is_some())
    }

    pub(super) fn accounts_for(&self, file: usize) -> bool {
        self.counted_files.contains(&file)
    }

    #[must_use]
    pub fn map(mut self, change: impl FnMut(Fact) -> Fact) -> Self {
        self.facts = self.facts.into_iter().map(change).collect();
        self
    }

    #[must_use]
    pub fn filter(mut self, keep: impl FnMut(&Fact) -> bool) -> Self {
        self.facts.retain(keep);
        self
    }

    #[must_use]
    pub fn merged(mut self, other: Self) -> Self {
        self.append(other);
        self
    }

    /// All of `parts`, with each fact moved once.
    pub fn gathered(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.swap_remove(0);
        }
        let count: usize = parts.iter().map(|part| part.facts.len()).sum();
        // A few more will follow, which must not make them all move again.
        let facts = Vec::with_capacity(count + count / 8);
        parts.into_iter().fold(Self { facts, ..Self::default() }, Self::merged)
    }

    pub fn append(&mut self, mut other: Self) {
        if self.facts.capacity() == 0 {
            // Facts pass up through many rules, and are too large to copy at each.
            self.facts = other.facts;
        } else {
            self.facts.append(&mut other.facts);
        }
        self.skipped_packages += other.skipped_packages;
        self.counted_files.extend(other.counted_files);
        for (kind, mut things) in other.counted {
            self.counted.entry(kind).or_default().append(&mut things);
        }
    }

    /// The listed facts, then one for each counted kind, with what it counts as its spellings.
    pub fn into_facts(mut self, package: &str) -> Vec<Fact> {
        for (kind, mut things) in self.counted {
            things.par_sort_unstable();
            things.dedup_by(|later, first| {
                later.provider.is_some() && later.provider == first.provider
            });
            let mut fact = Fact::new(kind, Noun::Package, ApiPath::label(package));
            fact.spellings = things.into_iter().map(|thing| thing.path).collect();
            fact.spellings.par_sort_unstable();
            fact.spellings.dedup();
            self.facts.push(fact.with(Payload::Counted));
        }
        self.facts
    }
}

impl From<Fact> for Findings {
    fn from(fact: Fact) -> Self {
        Self::from_iter([fact])
    }
}

impl FromIterator<Fact> for Findings {
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        Self { facts: Vec::from_iter(facts), ..Self::default() }
    }
}
