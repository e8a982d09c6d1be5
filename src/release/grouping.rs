//! Groups one decision that shows in many places into one entry, and puts all entries in order.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::diff::{Category, Change, Kind, Trait};

/// The same change to this many things of one name is a decision about that name.
const SAME_NAME: usize = 3;
/// The same change to this many unrelated things is a sweep.
const SWEEP: usize = 5;

pub(super) fn group(mut changes: Vec<Change>, is_sdk: bool) -> Vec<Change> {
    sort(&mut changes);
    let is_retyped =
        |change: &Change| change.kind.is(Trait::Retyping) || change.kind == Kind::DefaultChanged;
    let changes = gather(changes, 2, |change| {
        (change.category == Category::Deprecated && change.details.advice.is_some()).then_some(())
    });
    let changes = gather(changes, SWEEP, |change| {
        (is_retyped(change) && (is_sdk || !change.is_breaking())
            || change.kind == Kind::ArgumentsShifted)
            .then_some(())
    });
    let changes = gather(changes, SAME_NAME, |change| {
        let name = change.parent_and_name().1;
        ((change.owner.is_some() || change.noun == "field") && !name.is_empty())
            .then(|| (name.to_owned(), change.details.description.clone()))
    });
    let changes = gather(changes, 2, |change| {
        (is_sdk && is_retyped(change)).then(|| change.parent_and_name().0.to_owned())
    });
    let is_loose_type = |change: &Change| {
        matches!(
            change.kind,
            Kind::InputTypeRemoved
                | Kind::OutputTypeRemoved
                | Kind::InputTypeAdded
                | Kind::OutputTypeAdded
        )
    };
    let mut changes =
        gather(changes, 2, |change| is_loose_type(change).then(|| change.module.clone()));
    sort(&mut changes);
    changes
}

/// Groups at least `least` entries that read the same and have the same key.
fn gather<K: Hash + Eq>(
    changes: Vec<Change>,
    least: usize,
    key: impl Fn(&Change) -> Option<K>,
) -> Vec<Change> {
    let mut groups: IndexMap<_, Vec<Change>, FxBuildHasher> = IndexMap::default();
    let mut rest = Vec::with_capacity(changes.len());
    for change in changes {
        let details = &change.details;
        let can_group =
            !details.grouped && change.category < Category::Fixed && !change.module.is_empty();
        match can_group.then(|| key(&change)).flatten() {
            Some(key) => {
                let wording = [&details.old, &details.new, &details.advice, &details.accepted]
                    .map(Clone::clone);
                groups.entry((key, change.kind, change.breaks, wording)).or_default().push(change);
            }
            None => rest.push(change),
        }
    }
    for mut group in groups.into_values() {
        if group.len() >= least {
            let mut peers = group.split_off(1);
            group[0].details.grouped = true;
            // An entry's own consequences of the same kind would pass for its peers.
            let kind = group[0].kind;
            let own: Vec<_> =
                group[0].includes.extract_if(.., |inner| inner.kind == kind).collect();
            peers[0].includes.extend(own);
            group[0].includes.append(&mut peers);
        }
        rest.append(&mut group);
    }
    rest
}

/// Breaking first; within a category, the package as a whole, then the top level, then each module.
fn sort(changes: &mut [Change]) {
    for change in changes.iter_mut() {
        if change.details.count.is_none() {
            let mut seen = rustc_hash::FxHashSet::from_iter([change.path.clone()]);
            change.symbols.retain(|symbol| seen.insert(symbol.clone()));
            change.symbols.sort_unstable();
        }
    }
    let is_commit = |change: &Change| change.noun == "commit";
    changes.sort_by(|left, right| {
        let key = |change: &'_ Change| {
            (change.category, is_commit(change), change.module.matches('.').count().min(1))
        };
        let by_place = || {
            let kinds = if left.module.is_empty() || right.module.is_empty() {
                left.kind.cmp(&right.kind)
            } else {
                std::cmp::Ordering::Equal
            };
            let texts =
                |change: &'_ Change| (change.details.old.clone(), change.details.new.clone());
            left.module
                .cmp(&right.module)
                .then(kinds)
                .then_with(|| left.path.cmp(&right.path))
                .then(left.kind.cmp(&right.kind))
                .then_with(|| texts(left).cmp(&texts(right)))
        };
        // Commits stay in the order that they were made.
        key(left)
            .cmp(&key(right))
            .then_with(|| if is_commit(left) { std::cmp::Ordering::Equal } else { by_place() })
    });
}
