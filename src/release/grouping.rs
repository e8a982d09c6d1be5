//! Groups one decision that shows in many places into one entry, and puts all entries in order.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::hash::Hash;

use compact_str::CompactStringExt;
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::entry::with_keys;
use super::{Entry, Layout, Sweep};
use crate::change::{Category, Fact, Kind, Noun, Payload, Trait};
use crate::python::Name;
use crate::text::words_of;

/// The same change to this many things of one name is a decision about that name.
const SAME_NAME: usize = 3;
/// The same change to this many unrelated things is a sweep.
const SWEEP: usize = 5;
/// Where breaks are told by resource, or the things do not read the same, a sweep takes this many.
const WIDE_SWEEP: usize = 10;
/// A generated SDK with more breaks tells them by module and resource.
pub const MOST_UNGROUPED_BREAKS: usize = 30;

pub(super) fn group(mut entries: Vec<Entry>, layout: Layout) -> Vec<Entry> {
    entries.par_sort_by(|left, right| order(left, right));
    let mut entries = gather_sweeps(entries);
    let breaks = entries.iter().filter(|entry| entry.is_runtime_break()).count();
    let passes =
        Passes { layout, is_by_resource: layout.is_generated && breaks > MOST_UNGROUPED_BREAKS };
    entries = passes.by_deprecation_message(entries);
    entries = passes.by_new_type_or_default(entries);
    entries = passes.by_part_name(entries);
    entries = passes.by_holder(entries);
    entries = passes.by_module(entries);
    entries.par_sort_by(|left, right| order(left, right));
    entries
}

/// Each pass groups the entries that read the same and share one more thing.
#[derive(Clone, Copy)]
struct Passes {
    layout: Layout,
    is_by_resource: bool,
}

impl Passes {
    fn by_deprecation_message(self, entries: Vec<Entry>) -> Vec<Entry> {
        self.gather(entries, 2, |fact| {
            (fact.category == Category::Deprecated && fact.advice.is_some()).then_some(())
        })
    }

    fn by_new_type_or_default(self, entries: Vec<Entry>) -> Vec<Entry> {
        self.gather(entries, SWEEP, |fact| {
            let may_sweep = is_retyped(fact)
                && (self.layout.is_sdk || !fact.is_breaking())
                && !fact.acts_on_stacks();
            (may_sweep || fact.kind == Kind::ArgumentsShifted).then_some(())
        })
    }

    /// Parameters or fields of one name: in all the package, and then in one resource.
    fn by_part_name(self, entries: Vec<Entry>) -> Vec<Entry> {
        let Layout { is_generated, is_sdk, .. } = self.layout;
        // An API client describes one field anew for each request and response.
        let is_client = is_generated && !is_sdk;
        let part_name = |fact: &Fact| {
            let is_member = is_generated
                && matches!(fact.noun, Noun::Attribute | Noun::Property | Noun::Method);
            let is_part = fact.owner.is_some() || fact.noun == Noun::Field || is_member;
            (is_part && !fact.name().is_empty() && fact.kind != Kind::FieldNested)
                .then(|| (fact.name().to_owned(), fact.description.clone().filter(|_| !is_client)))
        };
        let entries = self.gather(entries, if is_client { 2 } else { SAME_NAME }, part_name);
        self.gather(entries, SAME_NAME, |fact| {
            Some((fact.owner.clone().filter(|_| self.is_by_resource)?, part_name(fact)?))
        })
    }

    fn by_holder(self, entries: Vec<Entry>) -> Vec<Entry> {
        self.gather(entries, 2, |fact| {
            (self.layout.is_sdk && is_retyped(fact)).then(|| fact.holder().to_owned())
        })
    }

    fn by_module(self, entries: Vec<Entry>) -> Vec<Entry> {
        self.gather(entries, 2, |fact| {
            let is_type = matches!(fact.noun, Noun::InputType | Noun::OutputType);
            (is_type || fact.kind == Kind::ApiVersionChanged).then(|| fact.module.clone())
        })
    }

    /// Makes peers of `least` or more entries that read the same and have the same key.
    fn gather<K: Hash + Eq + Send>(
        self,
        entries: Vec<Entry>,
        least: usize,
        key: impl Fn(&Fact) -> Option<K> + Sync,
    ) -> Vec<Entry> {
        let with_wording = |fact: &Fact| {
            let key = key(fact)?;
            let sides = fact.told_sides().map(|side| Some(side?.text.into_owned()));
            Some((key, sides, fact.advice.clone(), fact.is_incidental))
        };
        gather(
            entries,
            |group| group.len() >= least && !self.stays_with_resources(group),
            with_wording,
            None,
        )
    }

    /// Readers look under their own resource, so a break leaves it only for a wide sweep.
    fn stays_with_resources(self, group: &[Entry]) -> bool {
        let owners = || group.iter().map(|entry| entry.owner_text()).collect::<FxHashSet<_>>();
        self.is_by_resource
            && group[0].is_runtime_break()
            && (2..WIDE_SWEEP).contains(&owners().len())
    }
}

fn is_retyped(fact: &Fact) -> bool {
    fact.kind.is(Trait::Retyping) || fact.kind == Kind::DefaultChanged
}

fn gather_sweeps(mut entries: Vec<Entry>) -> Vec<Entry> {
    type Key = fn(&Fact) -> Option<String>;
    let sweeps: [(Sweep, usize, Key); 4] = [
        (Sweep::Renames, WIDE_SWEEP, renaming_pattern),
        (Sweep::VersionedModules, WIDE_SWEEP, |fact| is_versioned_module(fact).then(String::new)),
        (Sweep::Aliases, WIDE_SWEEP, |fact| {
            matches!(fact.kind, Kind::AliasRemoved | Kind::AliasAdded).then(String::new)
        }),
        (Sweep::Advice, SWEEP, advice_pattern),
    ];
    for (sweep, least, key) in sweeps {
        entries = gather(entries, |group| group.len() >= least, key, Some(sweep));
    }
    entries
}

/// The words that a path lost and gained.
fn renaming_pattern(fact: &Fact) -> Option<String> {
    let (Kind::NameRenamed, Payload::Renamed { to, .. }) = (fact.kind, &fact.payload) else {
        return None;
    };
    let [old, new] = [fact.path.as_str(), to].map(|path| {
        words_of(path).map(|word| Name::from(word).to_lowercase()).collect::<BTreeSet<_>>()
    });
    let only_in = |words, other| BTreeSet::difference(words, other).join_compact(" ");
    to.contains('.').then(|| format!("{}/{}", only_in(&old, &new), only_in(&new, &old)))
}

/// As `v20240101` or `v1beta2`.
fn is_versioned_module(fact: &Fact) -> bool {
    let is_version = |name: &str| {
        name.strip_prefix('v')
            .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
    };
    matches!(fact.kind, Kind::ModuleRemoved | Kind::ModuleAdded) && is_version(fact.name())
}

/// A deprecation message that names the thing, without that name.
fn advice_pattern(fact: &Fact) -> Option<String> {
    let advice = fact.advice.as_deref().filter(|_| fact.category == Category::Deprecated)?;
    (!fact.name().is_empty() && advice.contains(fact.name()))
        .then(|| advice.replace(fact.name(), ""))
}

fn gather<K: Hash + Eq + Send>(
    entries: Vec<Entry>,
    is_enough: impl Fn(&[Entry]) -> bool,
    key: impl Fn(&Fact) -> Option<K> + Sync,
    sweep: Option<Sweep>,
) -> Vec<Entry> {
    let mut groups: IndexMap<_, Vec<Entry>, FxBuildHasher> = IndexMap::default();
    let mut rest = Vec::with_capacity(entries.len());
    let can_group = |entry: &Entry| {
        !entry.is_grouped() && entry.category < Category::Fixed && entry.is_about_code()
    };
    for (entry, key) in with_keys(entries, |entry| can_group(entry).then(|| key(entry))?) {
        match key {
            Some(key) => {
                let verdict = (entry.kind, entry.breaks, entry.accepted.clone(), entry.unit);
                groups.entry((key, verdict)).or_default().push(entry);
            }
            None => rest.push(entry),
        }
    }
    for mut group in groups.into_values() {
        if is_enough(&group) {
            group.sort_by(|left, right| order(left, right));
            group[0].peers = group.split_off(1);
            group[0].sweep = sweep;
        }
        rest.append(&mut group);
    }
    rest
}

/// The gravest category first. Within one, what acts on stacks leads, then advertised names: the package
/// as a whole, the top level, and each module.
pub fn order(left: &Fact, right: &Fact) -> Ordering {
    let section = |fact: &Fact| {
        let leads = fact.acts_on_stacks() || fact.kind == Kind::ApiVersionChanged;
        let urgency = (!leads, leads.then_some(fact.kind));
        (
            fact.category,
            urgency,
            fact.noun == Noun::Commit,
            fact.is_incidental,
            fact.module.contains('.'),
        )
    };
    let by_place = || {
        let kind_first = |fact: &Fact| (!fact.is_about_code()).then_some(fact.kind);
        (&left.module, kind_first(left), &left.path, left.kind)
            .cmp(&(&right.module, kind_first(right), &right.path, right.kind))
            .then_with(|| left.payload.sides().cmp(&right.payload.sides()))
    };
    // Commits stay in the order that they were made.
    let within = || if left.noun == Noun::Commit { Ordering::Equal } else { by_place() };
    section(left).cmp(&section(right)).then_with(within)
}
