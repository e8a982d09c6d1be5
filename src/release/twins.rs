//! Folds the reports of one fact into one entry: subclasses, sync and async twins, uses of an alias.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::diff::{Category, Change, Kind, Trait};
use crate::python::last_part;

const ASYNC_PACKAGES: &[&str] =
    &["aio", "asyncio", "asynchronous", "async_", "synchronous", "sync"];
/// What generated clients call the same resource seen through another lens.
const WRAPPERS: &[&str] = &["WithRawResponse", "WithStreamingResponse", "WithStreamedResponse"];

pub(super) fn fold(changes: Vec<Change>) -> Vec<Change> {
    let mut changes = by_cause(changes);
    for change in &mut changes {
        change.includes = by_cause(std::mem::take(&mut change.includes));
    }
    let is_named = |change: &Change| !change.module.is_empty() && change.noun != "module";
    let changes = merge(changes, |change| is_named(change).then(|| synchronous(&change.path)));
    under_aliases(under_deprecations(with_their_attributes(changes)))
}

/// Subclasses follow the class that they inherit from, and overrides follow a base that changed too.
fn by_cause(changes: Vec<Change>) -> Vec<Change> {
    let changes = merge(changes, |change| Some(change.cause.as_ref()?.key.clone()));
    let causes = || changes.iter().filter_map(|change| Some((change.kind, change.cause.as_ref()?)));
    let roots: FxHashSet<String> = causes()
        .filter(|(_, cause)| cause.key == cause.root)
        .map(|(_, cause)| cause.root.clone())
        .collect();
    let changes = merge(changes, |change| {
        Some(change.cause.as_ref()?.root.clone()).filter(|root| roots.contains(root))
    });
    // Where one class surely lost a member, the doubt about its subclasses goes under that entry.
    let key = |change: &Change| Some(change.cause.as_ref()?.key.clone());
    let certain = |change: &Change| change.is_breaking().then(|| key(change))?;
    let doubt = |change: &Change| (change.kind == Kind::RemovalUnconfirmed).then(|| key(change))?;
    nest(changes, certain, doubt)
}

/// What a stand-in gains as it is deprecated is no feature.
fn under_deprecations(changes: Vec<Change>) -> Vec<Change> {
    let deprecated = |change: &Change| {
        (change.kind == Kind::NameDeprecated && change.noun == "class").then(|| change.path.clone())
    };
    let gain = |change: &Change| {
        (change.category == Category::Added).then(|| change.parent_and_name().0.to_owned())
    };
    nest(changes, deprecated, gain)
}

/// A constructor's parameter and the attribute of the same name come and go together.
fn with_their_attributes(changes: Vec<Change>) -> Vec<Change> {
    let attribute_of = |change: &Change| {
        let kind = match change.kind {
            kind if kind.is(Trait::NewParameter) => Kind::AttributeAdded,
            Kind::ParameterRemoved => Kind::AttributeRemoved,
            _ => return None,
        };
        let (class, name) = change.parent_and_name();
        Some((kind, format!("{class}.{name}")))
    };
    nest(changes, attribute_of, |change| Some((change.kind, change.path.clone())))
}

/// Moves each part into the `includes` of the first holder with its key. A part without a holder stays.
fn nest<K: Hash + Eq>(
    mut changes: Vec<Change>,
    holder_key: impl Fn(&Change) -> Option<K>,
    part_key: impl Fn(&Change) -> Option<K>,
) -> Vec<Change> {
    let mut parts: FxHashMap<K, Vec<Change>> =
        changes.iter().filter_map(&holder_key).map(|key| (key, Vec::new())).collect();
    if parts.is_empty() {
        return changes;
    }
    for change in std::mem::take(&mut changes) {
        part_key(&change).and_then(|key| parts.get_mut(&key)).unwrap_or(&mut changes).push(change);
    }
    for change in &mut changes {
        let own = holder_key(change).and_then(|key| parts.remove(&key));
        change.includes.extend(own.unwrap_or_default());
    }
    changes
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
            change
                .cause
                .as_ref()
                .map(|cause| (cause.distance, !cause.key.starts_with(&change.module))),
            is_twin,
            change.path.matches('.').count(),
            change.path.clone(),
        )
    };
    for mut change in changes {
        let sides = || {
            [&change.details.old, &change.details.new].map(|side| side.as_deref().map(synchronous))
        };
        let place = key(&change).map_or(merged.len(), |key| {
            *places.entry((key, change.kind, sides())).or_insert(merged.len())
        });
        match merged.get_mut(place) {
            Some(head) => {
                if rank(&change) < rank(head) {
                    std::mem::swap(head, &mut change);
                }
                let is_async = |change: &Change| {
                    ["Async", "async", ".aio."].iter().any(|mark| change.path.contains(mark))
                };
                head.details.async_too |= change.details.async_too
                    || is_async(&change)
                        && !is_async(head)
                        && synchronous(&change.path) == synchronous(&head.path);
                head.absorb(change);
            }
            None => merged.push(change),
        }
    }
    merged
}

fn is_alias_change(change: &Change) -> bool {
    change.noun == "type alias" && change.kind.is(Trait::Retyping)
}

/// Puts the uses of a changed type alias under one entry: the alias, or the gravest of its uses.
fn under_aliases(changes: Vec<Change>) -> Vec<Change> {
    let is_alias = |change: &&Change| is_alias_change(change) && change.details.alias.is_none();
    let aliases: Vec<String> =
        changes.iter().filter(is_alias).map(|change| last_part(&change.path).to_owned()).collect();
    let mut groups: IndexMap<String, Vec<Change>, FxBuildHasher> = IndexMap::default();
    let mut rest = Vec::new();
    for change in changes {
        let key = match &change.details.alias {
            Some(code) => aliases
                .iter()
                .find(|alias| crate::api::count_word(code, alias) > 0)
                .unwrap_or(code)
                .as_str(),
            None if is_alias_change(&change) => last_part(&change.path),
            None => {
                rest.push(change);
                continue;
            }
        };
        groups.entry(key.to_owned()).or_default().push(change);
    }
    for mut group in groups.into_values() {
        group.sort_by_cached_key(|change| {
            (change.category, change.details.alias.is_some(), change.path.clone())
        });
        // Two aliases of one name are two causes.
        let mut heads: Vec<Change> =
            group.extract_if(1.., |change| change.details.alias.is_none()).collect();
        let mut head = group.remove(0);
        if head.details.alias.is_some() {
            group.append(&mut heads);
        }
        head.details.grouped =
            head.is_breaking() && group.iter().any(|other| other.kind == head.kind);
        head.includes.append(&mut group);
        rest.push(head);
        rest.append(&mut heads);
    }
    rest
}
