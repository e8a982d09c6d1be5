//! Folds the `config` package, which repeats the provider's settings in camel case, into `Provider`.

use rustc_hash::FxHashMap;

use crate::diff::{Category, Change};
use crate::python::last_part;

pub(super) fn fold(changes: &mut Vec<Change>) {
    let is_setting = |change: &mut Change| {
        change.module.split_once('.').is_some_and(|(_, rest)| rest == "config")
            && change.noun != "module"
    };
    let key = |change: &Change| -> (String, Category) {
        (last_part(&change.path).replace('_', "").to_lowercase(), change.category)
    };
    let copies: Vec<Change> = changes.extract_if(.., is_setting).collect();
    let of_provider = changes.iter().enumerate().filter(|(_, change)| {
        change.owner.as_deref().is_some_and(|owner| last_part(owner) == "Provider")
    });
    let settings: FxHashMap<_, usize> =
        of_provider.map(|(index, change)| (key(change), index)).collect();
    for copy in copies {
        // A list setting's type is named in the singular, or the other way round.
        let (name, category) = key(&copy);
        let spellings = [format!("{name}s"), name.trim_end_matches('s').to_owned(), name];
        match spellings.into_iter().rev().find_map(|name| settings.get(&(name, category))) {
            Some(index) => changes[*index].absorb(copy),
            None => changes.push(copy),
        }
    }
}
