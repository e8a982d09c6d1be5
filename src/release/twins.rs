//! Folds the reports of one fact into one entry: subclasses, sync and async twins, uses of an alias.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::diff::{Change, Kind};
use crate::python::last_part;

const ASYNC_PACKAGES: &[&str] = &["aio", "asyncio", "asynchronous", "async_", "synchronous", "sync"];
/// What generated clients call the same resource seen through another lens.
const WRAPPERS: &[&str] = &["WithRawResponse", "WithStreamingResponse", "WithStreamedResponse"];

pub(super) fn fold(changes: Vec<Change>) -> Vec<Change> {
    let by_cause = |changes| merge(changes, |change| Some(change.cause.as_ref()?.key.clone()));
    let mut changes = by_cause(changes);
    for change in &mut changes {
        change.includes = by_cause(std::mem::take(&mut change.includes));
    }
    let changes = merge(changes, |change| {
        (!change.module.is_empty() && change.noun != "module").then(|| synchronous(&change.path))
    });
    under_aliases(changes)
}

/// The name that the synchronous twin would have.
fn synchronous(text: &str) -> String {
    if !["sync", "Sync", "aio", "Response"].iter().any(|mark| text.contains(mark)) {
        return text.to_owned();
    }
    let kept: Vec<_> = text.split('.').filter(|part| !ASYNC_PACKAGES.contains(part)).collect();
    let marks = ["Async", "Sync", "_async", "async_"].iter().chain(WRAPPERS);
    marks.fold(kept.join("."), |text, mark| text.replace(mark, ""))
}

/// Merges the changes of one kind that have the same key and the same old and new.
fn merge<K: Hash + Eq>(changes: Vec<Change>, key: impl Fn(&Change) -> Option<K>) -> Vec<Change> {
    let mut merged: Vec<Change> = Vec::with_capacity(changes.len());
    let mut places: FxHashMap<(K, Kind, [Option<String>; 2]), usize> = FxHashMap::default();
    let rank = |change: &Change| {
        let is_twin = synchronous(&change.path) != change.path;
        (
            change.cause.as_ref().map(|cause| cause.distance),
            is_twin,
            change.path.matches('.').count(),
            change.path.clone(),
        )
    };
    for mut change in changes {
        let sides = || [&change.details.old, &change.details.new].map(|side| side.as_deref().map(synchronous));
        let place =
            key(&change).map_or(merged.len(), |key| *places.entry((key, change.kind, sides())).or_insert(merged.len()));
        match merged.get_mut(place) {
            Some(head) => {
                if rank(&change) < rank(head) {
                    std::mem::swap(head, &mut change);
                }
                head.absorb(change);
            }
            None => merged.push(change),
        }
    }
    merged
}

/// Puts the uses of a changed type alias under one entry: the alias, or the gravest of its uses.
fn under_aliases(changes: Vec<Change>) -> Vec<Change> {
    let is_alias = |change: &&Change| change.noun == "type alias" && change.details.alias.is_none();
    let aliases: Vec<String> =
        changes.iter().filter(is_alias).map(|change| last_part(&change.path).to_owned()).collect();
    let mut groups: IndexMap<String, Vec<Change>, FxBuildHasher> = IndexMap::default();
    let mut rest = Vec::new();
    for change in changes {
        let key = match &change.details.alias {
            Some(code) => aliases.iter().find(|alias| crate::api::count_word(code, alias) > 0).unwrap_or(code).as_str(),
            None if change.noun == "type alias" => last_part(&change.path),
            None => {
                rest.push(change);
                continue;
            }
        };
        groups.entry(key.to_owned()).or_default().push(change);
    }
    for mut group in groups.into_values() {
        group.sort_by_cached_key(|change| (change.category, change.details.alias.is_some(), change.path.clone()));
        // Two aliases of one name are two causes.
        let mut heads: Vec<Change> = group.extract_if(1.., |change| change.details.alias.is_none()).collect();
        let mut head = group.remove(0);
        if head.details.alias.is_some() {
            group.append(&mut heads);
        }
        head.details.grouped = head.is_breaking() && group.iter().any(|other| other.kind == head.kind);
        head.includes.append(&mut group);
        rest.push(head);
        rest.append(&mut heads);
    }
    rest
}
