//! Links the `config` package, which repeats the provider's settings in camel case, to `Provider`.

use rustc_hash::FxHashMap;

use crate::change::{Fact, Link, Noun};

pub(super) fn link(facts: &mut [Fact]) {
    let is_of_provider = |fact: &&Fact| {
        fact.link.is_none() && fact.owner.as_ref().is_some_and(|owner| owner.name() == "Provider")
    };
    let is_copy = |fact: &&mut Fact| {
        let is_in_config = fact.module.split_once('.').is_some_and(|(_, rest)| rest == "config");
        is_in_config && fact.noun != Noun::Module && fact.link.is_none()
    };
    let plain = |fact: &Fact| fact.name().replace('_', "").to_lowercase();
    let settings = facts.iter().filter(is_of_provider);
    let settings: FxHashMap<_, _> =
        settings.map(|fact| ((plain(fact), fact.category), fact.id)).collect();
    for copy in facts.iter_mut().filter(is_copy) {
        // A list setting's type is named in the singular, or the other way round.
        let name = plain(copy);
        let spellings = [name.clone(), name.trim_end_matches('s').to_owned(), format!("{name}s")];
        let original = spellings.into_iter().find_map(|name| settings.get(&(name, copy.category)));
        copy.link = original.copied().map(Link::TwinOf);
    }
}
