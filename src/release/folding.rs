//! Folds facts into entries: each with its twins, its consequences, and the uses of an alias.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::entry::with_keys;
use super::{Entry, Layout};
use crate::change::{ApiPath, Fact, FactId, Inheritance, Link, Noun, Trait};
use crate::generators::twins::{is_async, is_marked_sync, plain_name};
use crate::python::{is_dunder, is_word};

/// Every fact is in exactly one of the entries.
pub(super) fn fold(facts: Vec<Fact>, layout: Layout) -> Vec<Entry> {
    let targets: FxHashSet<FactId> =
        facts.iter().filter_map(|fact| fact.link).map(Link::target).collect();
    let ids: FxHashSet<FactId> =
        facts.iter().map(|fact| fact.id).filter(|id| targets.contains(id)).collect();
    let mut folding = Folding { linked: FxHashMap::default(), layout };
    let mut leaders = Vec::new();
    for entry in facts.into_iter().map(Entry::new) {
        // The settings may have left out the fact that it is linked to.
        match entry.link.map(Link::target).filter(|target| ids.contains(target)) {
            Some(target) => folding.linked.entry(target).or_default().push(entry),
            None => leaders.push(entry),
        }
    }
    under_aliases(folding.fold(leaders))
}

struct Folding {
    /// The entries that wait for their place, by the fact that they are linked to.
    linked: FxHashMap<FactId, Vec<Entry>>,
    layout: Layout,
}

impl Folding {
    fn fold(&mut self, entries: Vec<Entry>) -> Vec<Entry> {
        let mut entries = by_inheritance(entries);
        // A schema has no async copies, and its generator has linked the others.
        if !self.layout.is_sdk {
            entries = by_name(entries);
        }
        for entry in &mut entries {
            let mut pending: Vec<FactId> = entry.twins.iter().rev().map(|twin| twin.id).collect();
            pending.push(entry.id);
            let mut followers = Vec::new();
            while let Some(id) = pending.pop() {
                for linked in self.linked.remove(&id).unwrap_or_default() {
                    if let Some(Link::TwinOf(_)) = linked.link {
                        pending.push(linked.id);
                        entry.add_twin(linked);
                    } else {
                        followers.push(linked);
                    }
                }
            }
            if !followers.is_empty() {
                entry.consequences = self.fold(followers);
            }
        }
        entries
    }
}

/// Subclasses follow the class that they inherit from, and overrides follow a base that changed too.
fn by_inheritance(entries: Vec<Entry>) -> Vec<Entry> {
    let entries = merge(entries, |fact| Some(fact.inheritance.as_ref()?.provider.clone()));
    let inherited = entries.iter().filter_map(|entry| entry.inheritance.as_deref());
    let roots = inherited.filter(|inherited| inherited.provider == inherited.root);
    let roots: FxHashSet<ApiPath> = roots.map(|inherited| inherited.root.clone()).collect();
    merge(entries, |fact| roots.get(&fact.inheritance.as_ref()?.root))
}

fn by_name(entries: Vec<Entry>) -> Vec<Entry> {
    let marked =
        entries.iter().map(|entry| entry.path.as_str()).filter(|path| is_marked_sync(path));
    let marked: FxHashSet<String> = marked.map(|path| plain_name(path).into_owned()).collect();
    merge(entries, |fact| {
        let (path, plain) = (fact.path.as_str(), plain_name(fact.path.as_str()).into_owned());
        let is_marked = is_marked_sync(path) || is_async(path) && marked.contains(&plain);
        (fact.is_about_code() && fact.noun != Noun::Module).then_some((plain, is_marked))
    })
}

/// Makes twins of the entries that have the same key and say the same.
fn merge<K: Hash + Eq + Send>(
    entries: Vec<Entry>,
    key: impl Fn(&Fact) -> Option<K> + Sync,
) -> Vec<Entry> {
    let with_wording = |fact: &Fact| {
        let key = key(fact)?;
        let sides = fact.payload.sides();
        let sides = sides.map(|side| side.map(|side| plain_name(&side.text).into_owned()));
        let note = fact.description.as_ref().filter(|_| fact.kind.is(Trait::Note)).cloned();
        Some((key, (fact.kind, fact.breaks, fact.accepted.clone(), note), sides))
    };
    let mut merged: Vec<Entry> = Vec::new();
    let mut places = FxHashMap::default();
    for (mut entry, key) in with_keys(entries, |entry| with_wording(entry)) {
        let place = key.map_or(merged.len(), |key| *places.entry(key).or_insert(merged.len()));
        match merged.get_mut(place) {
            Some(head) => {
                if speaks_before(&entry, head) {
                    std::mem::swap(head, &mut entry);
                }
                head.add_twin(entry);
            }
            None => merged.push(entry),
        }
    }
    merged
}

/// The twin that is nearest to the cause, and has the plainest name, speaks for the others.
fn speaks_before(fact: &Fact, other: &Fact) -> bool {
    let nearness = |fact: &Fact| {
        let is_private = fact.path.names().any(|name| name.starts_with('_') && !is_dunder(name));
        let inherited = fact.inheritance.as_ref();
        let is_foreign = |from: &Inheritance| !from.provider.as_str().starts_with(&fact.module);
        (is_private, inherited.map(|from| (from.distance, is_foreign(from))))
    };
    let plainness =
        |fact: &Fact| (plain_name(fact.path.as_str()) != fact.path.as_str(), fact.path.depth());
    let order =
        nearness(fact).cmp(&nearness(other)).then_with(|| plainness(fact).cmp(&plainness(other)));
    order.then_with(|| fact.path.cmp(&other.path)).is_lt()
}

fn through_alias(fact: &Fact) -> Option<&str> {
    fact.payload.retyping()?.through_alias.as_deref()
}

fn is_changed_alias(fact: &Fact) -> bool {
    fact.noun == Noun::TypeAlias && fact.kind.is(Trait::Retyping) && through_alias(fact).is_none()
}

/// Puts the uses of a changed type alias under one entry: the alias, or the gravest of its uses.
fn under_aliases(entries: Vec<Entry>) -> Vec<Entry> {
    let changed = entries.iter().filter(|entry| is_changed_alias(entry));
    let aliases: FxHashSet<String> = changed.map(|alias| alias.name().to_owned()).collect();
    let mut groups: IndexMap<String, Vec<Entry>, FxBuildHasher> = IndexMap::default();
    let mut rest = Vec::new();
    for entry in entries {
        let cause = through_alias(&entry).map(|code| {
            let mut words = code.split(|letter| !is_word(letter));
            words.find(|word| aliases.contains(*word)).unwrap_or(code)
        });
        match cause.or(is_changed_alias(&entry).then(|| entry.name())) {
            Some(cause) => groups.entry(cause.to_owned()).or_default().push(entry),
            None => rest.push(entry),
        }
    }
    for mut group in groups.into_values() {
        group.sort_by_cached_key(|entry| {
            (entry.category, !is_changed_alias(entry), entry.path.clone())
        });
        let mut head = group.remove(0);
        for entry in group {
            if is_changed_alias(&head) && is_changed_alias(&entry) {
                // Two aliases of one name are two causes.
                rest.push(entry);
            } else if head.is_breaking() && entry.kind == head.kind {
                head.peers.push(entry);
            } else {
                head.consequences.push(entry);
            }
        }
        rest.push(head);
    }
    rest
}
