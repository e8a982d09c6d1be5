//! Pairs a removal with the addition of the same thing under another path.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Kept, Pairing, Unpaired};
use crate::api::{Definition, Pair};
use crate::diff::Subject;
use crate::python::{Function, Item};

impl<'a> Pairing<'a> {
    /// A relocated name stays among the removed ones, with its new path, and is also kept.
    pub(in crate::diff) fn find_relocations(&mut self) {
        self.relocate(|name| Some(name.target.identity()), |_| true);
        self.relocate(|name| Some(name.definition()?.name), is_moved);
        self.relocate(content, |_| true);
    }

    /// Pairs a removed and an added name where they are the only ones with their key.
    fn relocate<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&Unpaired<'a>) -> Option<K>,
        confirm: impl Fn(Pair<Definition>) -> bool,
    ) {
        if self.removed.is_empty() || self.added.is_empty() {
            return;
        }
        let key = |name: &Unpaired<'a>| name.elsewhere.is_none().then(|| key(name)).flatten();
        let mut candidates: IndexMap<K, Pair<Vec<usize>>, FxBuildHasher> = IndexMap::default();
        for (index, name) in self.removed.iter().enumerate() {
            if let Some(key) = key(name) {
                candidates.entry(key).or_default().old.push(index);
            }
        }
        for (index, name) in self.added.iter().enumerate() {
            if let Some(found) = key(name).and_then(|key| candidates.get_mut(&key)) {
                found.new.push(index);
            }
        }
        let mut is_taken = vec![false; self.added.len()];
        for indexes in candidates.into_values() {
            let (&[removed], &[added]) = (&indexes.old[..], &indexes.new[..]) else { continue };
            let names = Pair { old: &self.removed[removed], new: &self.added[added] };
            if names.try_map(Unpaired::definition).is_none_or(&confirm) {
                let old_path = Some(names.old.subject.path().clone());
                let subject = Subject { old_path, ..names.new.subject.clone() };
                let targets = names.map(|name| name.target.clone());
                self.removed[removed].elsewhere = Some(subject.path().clone());
                self.kept.push(Kept { subject, targets, is_unnamed: false });
                is_taken[added] = true;
            }
        }
        let mut is_taken = is_taken.into_iter();
        self.added.retain(|_| is_taken.next() == Some(false));
    }
}

/// Whether two functions differ in name alone.
pub(in crate::diff) fn is_same_function(functions: Pair<&Function>) -> bool {
    let Pair { old, new } = functions;
    old.body_hash.is_some()
        && old.body_hash == new.body_hash
        && old.prose.doc == new.prose.doc
        && have_same_parameters(functions)
}

fn have_same_parameters(functions: Pair<&Function>) -> bool {
    let Pair { old, new } = functions.map(|function| {
        let parameters = function.signatures().flat_map(|signature| &signature.parameters);
        parameters.map(|parameter| &parameter.name)
    });
    old.eq(new)
}

/// Whether two definitions of one name are evidently the same thing.
pub(super) fn is_moved(definitions: Pair<Definition>) -> bool {
    match definitions.map(Definition::item).both() {
        [Some(Item::Function(old)), Some(Item::Function(new))] => {
            have_same_parameters(Pair { old, new }) || old.body_hash == new.body_hash
        }
        [Some(Item::Class(old)), Some(Item::Class(new))] => {
            let shared = old.members.keys().filter(|name| new.members.contains_key(*name));
            shared.count() * 2 >= old.members.len()
        }
        [Some(Item::Variable(old)), Some(Item::Variable(new))] => old.value == new.value,
        _ => false,
    }
}

/// Equal for definitions in one module that differ in name alone, and that have some substance.
fn content<'a>(name: &Unpaired<'a>) -> Option<(&'a str, Vec<u64>)> {
    let hashes = match name.definition()?.item()? {
        Item::Function(function) => {
            let lengths = function.signatures().map(|signature| signature.parameters.len() as u64);
            lengths.chain([function.body_hash?]).collect()
        }
        Item::Class(class) if !class.members.is_empty() => {
            class.members.values().map(|member| member.hash).collect()
        }
        _ => return None,
    };
    Some((name.subject.module, hashes))
}
