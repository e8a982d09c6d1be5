//! Groups one decision that shows in many places into one entry, and puts all entries in order.

use std::cmp::Ordering;
use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Entry;
use crate::change::{Category, Fact, Kind, Noun, Trait};

/// The same change to this many things of one name is a decision about that name.
const SAME_NAME: usize = 3;
/// The same change to this many unrelated things is a sweep.
const SWEEP: usize = 5;

pub(super) fn group(mut entries: Vec<Entry>, is_sdk: bool) -> Vec<Entry> {
    entries.sort_by(|left, right| order(left, right));
    let is_retyped =
        |fact: &Fact| fact.kind.is(Trait::Retyping) || fact.kind == Kind::DefaultChanged;
    let entries = gather(entries, 2, |fact| {
        (fact.category == Category::Deprecated && fact.advice.is_some()).then_some(())
    });
    let entries = gather(entries, SWEEP, |fact| {
        let may_sweep = is_retyped(fact) && (is_sdk || !fact.is_breaking());
        (may_sweep || fact.kind == Kind::ArgumentsShifted).then_some(())
    });
    let entries = gather(entries, SAME_NAME, |fact| {
        let is_part = (fact.owner.is_some() || fact.noun == Noun::Field) && !fact.name().is_empty();
        is_part.then(|| (fact.name().to_owned(), fact.description.clone()))
    });
    let entries =
        gather(entries, 2, |fact| (is_sdk && is_retyped(fact)).then(|| fact.holder().to_owned()));
    let mut entries = gather(entries, 2, |fact| {
        matches!(fact.noun, Noun::InputType | Noun::OutputType).then(|| fact.module.clone())
    });
    entries.sort_by(|left, right| order(left, right));
    entries
}

/// Makes peers of at least `least` entries that read the same and have the same key.
fn gather<K: Hash + Eq>(
    entries: Vec<Entry>,
    least: usize,
    key: impl Fn(&Fact) -> Option<K>,
) -> Vec<Entry> {
    let mut groups: IndexMap<_, Vec<Entry>, FxBuildHasher> = IndexMap::default();
    let mut rest = Vec::with_capacity(entries.len());
    for entry in entries {
        let can_group =
            !entry.is_grouped() && entry.category < Category::Fixed && !entry.module.is_empty();
        match can_group.then(|| key(&entry)).flatten() {
            Some(key) => {
                let sides = entry.payload.sides().map(|side| Some(side?.text.into_owned()));
                let wording = (
                    sides,
                    entry.advice.clone(),
                    entry.accepted.clone(),
                    entry.commits.clone(),
                    entry.is_incidental,
                );
                groups.entry((key, entry.kind, entry.breaks, wording)).or_default().push(entry);
            }
            None => rest.push(entry),
        }
    }
    for mut group in groups.into_values() {
        if group.len() >= least {
            group[0].peers = group.split_off(1);
        }
        rest.append(&mut group);
    }
    rest
}

/// The gravest category first. Within one, advertised names lead: the package as a whole, then the top
/// level, then each module.
pub fn order(left: &Fact, right: &Fact) -> Ordering {
    let section = |fact: &Fact| {
        (fact.category, fact.noun == Noun::Commit, fact.is_incidental, fact.module.contains('.'))
    };
    let by_place = || {
        let kind_first = |fact: &Fact| fact.module.is_empty().then_some(fact.kind);
        (&left.module, kind_first(left), &left.path, left.kind)
            .cmp(&(&right.module, kind_first(right), &right.path, right.kind))
            .then_with(|| left.payload.sides().cmp(&right.payload.sides()))
    };
    // Commits stay in the order that they were made.
    let within = || if left.noun == Noun::Commit { Ordering::Equal } else { by_place() };
    section(left).cmp(&section(right)).then_with(within)
}
