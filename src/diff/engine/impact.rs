//! Finds the definitions that a change reaches, so that all others can be passed over.
//!
//! Equal text means an equal definition only while the imports, aliases and bases that it names are
//! equal too. Those are found by searching text, which costs far less than parsing it.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::borrowing::{callees, lenders};
use crate::api::{Api, Definition, Identity, MAX_TYPE_DEPTH, Pair, Scope, Strategy};
use crate::diff::words::{places_as_attribute, places_of};
use crate::parallel::InSmallParts;
use crate::python::{Binding, Form, is_word, last_part};

/// A module and a top-level name in it.
type Key<'a> = (usize, &'a str);
/// Searching for more words costs more than comparing.
const MAX_WORDS: usize = 32;

#[derive(Default)]
pub(super) struct Impact<'a> {
    everything: bool,
    reached: FxHashSet<Key<'a>>,
    /// The reached classes that have a reached base, themselves or in a nested class.
    heirs: FxHashSet<Key<'a>>,
    /// For each module, the words that may no longer mean the same. `None` stands for all words.
    shifted_words: FxHashMap<usize, Option<Vec<&'a str>>>,
}

/// A name that a module imports or assigns, and what it leads to in each version.
struct Link<'a> {
    module: usize,
    name: &'a str,
    ends: Pair<Identity<'a>>,
}

fn key<'a>(identity: &Identity<'a>) -> Option<Key<'a>> {
    if let Identity::Defined(module, outer, name) = identity {
        Some((*module, outer.unwrap_or(name)))
    } else {
        None
    }
}

impl<'a> Impact<'a> {
    pub(super) fn new(Pair { old, new }: Pair<Api<'a>>, modules: &[usize]) -> Self {
        if new.library.store.strategy == Strategy::ParseEverything {
            return Self { everything: true, ..Self::default() };
        }
        let scopes: Vec<Pair<Scope>> = modules
            .iter()
            .filter_map(|id| Some(Pair { old: old.scope(*id)?, new: new.scope(*id)? }))
            .collect();
        let links: Vec<Link> =
            scopes.par_iter().in_small_parts().flat_map_iter(|pair| links(*pair)).collect();
        let mut shifts = Shifts {
            altered: FxHashSet::default(),
            local: FxHashMap::default(),
            global: FxHashSet::default(),
        };
        let mut edited = Vec::new();
        for Pair { old, new } in
            scopes.iter().filter(|Pair { old, new }| !std::ptr::eq(old.module, new.module))
        {
            for (name, binding) in &new.module.bindings {
                match old.module.bindings.get(name) {
                    Some(before) if before.hash == binding.hash => {}
                    Some(before) if alias_value(before) != alias_value(binding) => {
                        _ = shifts.altered.insert((new.id, name.as_str()));
                    }
                    _ => edited.push((new.id, name.as_str())),
                }
            }
        }
        shifts.spread_through_aliases(&scopes, &links);
        let mut impact = Self::default();
        let hits: Vec<_> = scopes
            .par_iter()
            .in_small_parts()
            .map(|pair| (pair.new.id, shifts.reached_in(*pair)))
            .collect();
        for (module, (words, names)) in hits {
            impact.shifted_words.insert(module, words);
            edited.extend(names.into_iter().map(|name| (module, name)));
        }
        impact.spread_through_bases(&scopes, edited);
        impact
    }

    fn spread_through_bases(&mut self, scopes: &[Pair<Scope<'a>>], mut pending: Vec<Key<'a>>) {
        let edges: Vec<_> =
            scopes.par_iter().in_small_parts().flat_map_iter(|pair| inheritance(*pair)).collect();
        let mut heirs: FxHashMap<Key, Vec<Key>> = FxHashMap::default();
        for (base, heir) in edges {
            match base {
                Some(base) => heirs.entry(base).or_default().push(heir),
                None => pending.extend(self.heirs.insert(heir).then_some(heir)),
            }
        }
        while let Some(next) = pending.pop() {
            if self.reached.insert(next) {
                let its_heirs = heirs.remove(&next).unwrap_or_default();
                self.heirs.extend(&its_heirs);
                pending.extend(its_heirs);
            }
        }
    }

    pub(super) fn reaches(&self, old: Definition<'a>, new: Definition<'a>) -> bool {
        self.everything
            || old.identity() != new.identity()
            || old.binding.hash != new.binding.hash
            || key(&new.identity()).is_some_and(|key| self.reached.contains(&key))
    }

    pub(super) fn inherits_change(&self, member: Definition<'a>) -> bool {
        member.binding.form == Form::Class
            && key(&member.identity()).is_some_and(|key| self.heirs.contains(&key))
    }

    /// Whether `code` means the same in both modules.
    pub(super) fn means_the_same(&self, old: Scope, new: Scope, code: &str) -> bool {
        let is_free_of = |words: &Vec<&str>| !words.iter().any(|word| code.contains(word));
        !self.everything
            && old.id == new.id
            && self
                .shifted_words
                .get(&new.id)
                .is_none_or(|words| words.as_ref().is_some_and(is_free_of))
    }
}

/// The value of a variable that an annotation or a default may stand on.
fn alias_value(binding: &Binding) -> Option<&str> {
    let value = binding.value()?;
    let callee =
        value.split_once('(').map(|(callee, _)| callee).filter(|callee| !callee.contains('['));
    let is_table = value.starts_with(['{', '[', '(']) && value.len() > 100;
    (!is_table
        && callee
            .is_none_or(|callee| matches!(last_part(callee), "" | "TypeVar" | "TypeAliasType")))
    .then_some(value)
}

fn links<'a>(pair: Pair<Scope<'a>>) -> impl Iterator<Item = Link<'a>> {
    let Pair { old, new } = pair;
    let dropped = old
        .module
        .bindings
        .iter()
        .filter(move |(name, _)| !new.module.bindings.contains_key(*name));
    let is_link = move |(name, binding): &(&'a crate::python::Name, &'a Binding)| {
        !binding.form.is_definition()
            || old.module.bindings.get(*name).is_some_and(|before| !before.form.is_definition())
    };
    let each = new.module.bindings.iter().chain(dropped).filter(is_link);
    each.map(move |(name, _)| Link {
        module: new.id,
        name,
        ends: pair.map(|scope| scope.resolve(name).identity()),
    })
}

/// The names whose meaning may have changed.
struct Shifts<'a> {
    /// Variables with another value.
    altered: FxHashSet<Key<'a>>,
    local: FxHashMap<usize, FxHashSet<&'a str>>,
    /// The names that other modules can reach through an attribute or a star import.
    global: FxHashSet<&'a str>,
}

impl<'a> Shifts<'a> {
    fn is_shifted(&self, Pair { old, new }: &Pair<Identity<'a>>) -> bool {
        old != new || key(new).is_some_and(|key| self.altered.contains(&key))
    }

    fn spread_through_aliases(&mut self, scopes: &[Pair<Scope<'a>>], links: &[Link<'a>]) {
        // Longer chains of aliases are not expanded when types are read, either.
        for round in 0..=MAX_TYPE_DEPTH {
            let shifted: Vec<&Link> =
                links.iter().filter(|link| self.is_shifted(&link.ends)).collect();
            let is_own = |link: &&&Link| {
                link.ends.as_ref().both().iter().all(|end| matches!(end, Identity::Defined(..)))
            };
            self.global = shifted.iter().filter(is_own).map(|link| link.name).collect();
            self.local.clear();
            for link in shifted {
                self.local.entry(link.module).or_default().insert(link.name);
            }
            let newly_altered = |pair: &Pair<Scope<'a>>| {
                let (pair, this) = (*pair, &*self);
                pair.new.module.bindings.iter().filter_map(move |(name, binding)| {
                    let key = (pair.new.id, name.as_str());
                    let value = alias_value(binding).filter(|_| !this.altered.contains(&key))?;
                    (!this.mentions(pair, value).is_empty()).then_some(key)
                })
            };
            let found: Vec<Key> =
                scopes.par_iter().in_small_parts().flat_map_iter(newly_altered).collect();
            if found.is_empty() {
                break;
            }
            if round == MAX_TYPE_DEPTH {
                let api = scopes[0].new.api;
                found
                    .iter()
                    .filter_map(|(module, _)| api.scope(*module))
                    .for_each(Scope::note_limit);
            }
            self.altered.extend(found);
        }
    }

    /// The places in `text` of the names that mean something else now.
    fn mentions(&self, pair: Pair<Scope<'a>>, text: &str) -> Vec<Range<usize>> {
        let local =
            self.local.get(&pair.new.id).map(|names| places_of(names, text)).unwrap_or_default();
        let has_stars = pair.both().iter().any(|scope| !scope.module.stars.is_empty());
        let search = if has_stars { places_of } else { places_as_attribute };
        let global = search(&self.global, text);
        let mut verdicts: FxHashMap<&str, bool> = FxHashMap::default();
        let mut offsets = Vec::new();
        for Range { start, end } in local.into_iter().chain(global) {
            let window = text.floor_char_boundary(start.saturating_sub(200));
            let prefix =
                text[window..start].trim_end_matches(|letter| is_word(letter) || letter == '.');
            let dotted = &text[window + prefix.len()..end];
            let shifted = || self.is_shifted(&pair.map(|scope| scope.resolve(dotted).identity()));
            if *verdicts.entry(dotted).or_insert_with(shifted) {
                offsets.push(start..end);
            }
        }
        offsets
    }

    /// The shifted words of a module, or `None` if any may be, and the definitions that use them.
    fn reached_in(&self, pair: Pair<Scope<'a>>) -> (Option<Vec<&'a str>>, Vec<&'a str>) {
        let Pair { old, new } = pair;
        let same_stars = old.module.stars == new.module.stars;
        let mut places = self.mentions(pair, new.text);
        places.sort_unstable_by_key(|place| place.start);
        let is_hit = |binding: &Binding| {
            let next = places.get(places.partition_point(|place| place.start < binding.span.start));
            next.is_some_and(|place| place.start < binding.span.end)
        };
        let reached =
            new.module.bindings.iter().filter(|(_, binding)| !same_stars || is_hit(binding));
        let words: FxHashSet<&str> = places.iter().map(|place| &new.text[place.clone()]).collect();
        let are_few = same_stars && words.len() <= MAX_WORDS;
        (
            are_few.then(|| words.into_iter().collect()),
            reached.map(|(name, _)| name.as_str()).collect(),
        )
    }
}

/// Each base, borrowed function or callee of a forwarder, and its heir. Nested classes count as the
/// class around them. A base that is no longer the same class is `None`.
fn inheritance(pair: Pair<Scope<'_>>) -> Vec<(Option<Key<'_>>, Key<'_>)> {
    let new = pair.new;
    let mut resolved: FxHashMap<&str, Pair<Identity>> = FxHashMap::default();
    let mut edges = Vec::new();
    for (name, binding) in
        new.module.bindings.iter().filter(|(_, binding)| binding.form.is_definition())
    {
        let text = &new.text[binding.span.clone()];
        let class = if binding.form == Form::Class { text } else { "" };
        for base in lenders(class).chain(callees(text)) {
            let Pair { old, new: now } = resolved
                .entry(base)
                .or_insert_with(|| pair.map(|scope| scope.resolve_base(base).identity()));
            if old != now {
                edges.push((None, (new.id, name.as_str())));
            } else if let Some(base) = key(now) {
                edges.push((Some(base), (new.id, name.as_str())));
            }
        }
    }
    edges
}
