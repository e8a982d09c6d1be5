//! Links the facts that follow from others, where no single rule sees both.

use rustc_hash::FxHashMap;

use super::modules;
use crate::change::{Category, Fact, FactId, Kind, Link, Noun, Trait, leaders, link_by};
use crate::python::count_word;

pub(super) fn link(facts: &mut [Fact]) {
    doubts_to_certainties(facts);
    attributes_to_parameters(facts);
    gains_to_deprecations(facts);
    notes_to_facts(facts);
    modules::link(facts);
}

/// Where one class surely lost a member, the doubt about its subclasses follows from that.
fn doubts_to_certainties(facts: &mut [Fact]) {
    let provider = |fact: &Fact| Some(fact.inheritance.as_ref()?.provider.clone());
    link_by(
        facts,
        |fact| fact.is_breaking().then(|| provider(fact))?,
        |fact| (fact.kind == Kind::RemovalUnconfirmed).then(|| provider(fact))?,
        Link::Follows,
    );
}

/// A constructor's parameter and the attribute of the same name come and go together.
fn attributes_to_parameters(facts: &mut [Fact]) {
    let attribute_of = |fact: &Fact| {
        let kind = match fact.kind {
            kind if kind.is(Trait::NewParameter) => Kind::AttributeAdded,
            Kind::ParameterRemoved => Kind::AttributeRemoved,
            _ => return None,
        };
        Some((kind, fact.path.parent().member(fact.name())))
    };
    let is_attribute =
        |fact: &Fact| matches!(fact.kind, Kind::AttributeAdded | Kind::AttributeRemoved);
    let leaders = leaders(facts, attribute_of);
    // A subclass may have a constructor of its own, and still inherits the attribute.
    let mut inherited = FxHashMap::default();
    let mut attributes: Vec<&mut Fact> =
        facts.iter_mut().filter(|fact| is_attribute(fact) && fact.link.is_none()).collect();
    attributes.sort_by_key(|fact| fact.inheritance.as_ref().map(|from| from.distance));
    for fact in attributes {
        let mut leader = leaders.get(&(fact.kind, fact.path.clone())).copied();
        if let Some(from) = &fact.inheritance {
            leader = *inherited.entry((fact.kind, from.root.clone())).or_insert(leader);
        }
        fact.link = leader.map(Link::Follows);
    }
}

/// What a stand-in gains as it is deprecated is no feature.
fn gains_to_deprecations(facts: &mut [Fact]) {
    let deprecated = |fact: &Fact| {
        let is_class = fact.kind == Kind::NameDeprecated && fact.noun == Noun::Class;
        is_class.then(|| fact.path.to_string())
    };
    link_by(
        facts,
        deprecated,
        |fact| (fact.category == Category::Added).then(|| fact.holder().to_owned()),
        Link::Follows,
    );
}

/// A `versionchanged` note that names a parameter or a member tells of the fact about it.
fn notes_to_facts(facts: &mut [Fact]) {
    let is_note = |fact: &Fact| fact.kind.is(Trait::Note);
    if !facts.iter().any(is_note) {
        return;
    }
    let mut parts: FxHashMap<String, Vec<(String, FactId)>> = FxHashMap::default();
    for fact in facts.iter().filter(|fact| {
        fact.category <= Category::Added && !is_note(fact) && !fact.is_typing_break()
    }) {
        parts.entry(fact.holder().to_owned()).or_default().push((fact.name().to_owned(), fact.id));
    }
    for note in facts.iter_mut().filter(|fact| is_note(fact)) {
        let text = note.description.as_deref().unwrap_or_default();
        let mut parts = parts.get(note.path.as_str()).into_iter().flatten();
        note.link = parts
            .find(|(name, _)| !name.is_empty() && count_word(text, name) > 0)
            .map(|(_, id)| Link::Follows(*id));
    }
}
