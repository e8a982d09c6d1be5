//! What the generators of API clients have in common.

use rustc_hash::FxHashMap;

use crate::api::{Api, Definition, Pair};
use crate::change::{ApiPath, Breaks, Fact, Kind, Link, Noun, Trait, link_by};
use crate::python::is_word;

/// What a path leads to, without any parameter at its end.
pub(super) fn definition<'a>(api: Api<'a>, path: &ApiPath) -> Option<Definition<'a>> {
    api.find(path.module_text(), path.members())
}

/// The definition of what a fact is about, in the new version if that has it.
pub(super) fn subject_of<'a>(apis: Pair<Api<'a>>, fact: &Fact) -> Option<Definition<'a>> {
    definition(apis.new, &fact.path).or_else(|| definition(apis.old, &fact.path))
}

/// Speaks of a model's attribute as a field, under the class at the top of its module.
pub(super) fn as_field(fact: &mut Fact) {
    match fact.kind {
        Kind::AttributeAdded => fact.set_kind(Kind::FieldAdded),
        Kind::AttributeRemoved => fact.kind = Kind::FieldRemoved,
        _ => {}
    }
    fact.noun = Noun::Field;
    fact.owner = Some(fact.path.outermost_member());
}

/// A model's constructor takes its fields, so the fact about a field tells of its parameter too.
pub(super) fn join_parameters_to_fields(facts: &mut Vec<Fact>) {
    let is_coming_or_going = |fact: &Fact| {
        matches!(fact.kind, Kind::FieldAdded | Kind::FieldRemoved | Kind::FieldNested)
    };
    let fields = facts.iter().filter(|fact| is_coming_or_going(fact));
    let fields: FxHashMap<ApiPath, Kind> =
        fields.map(|fact| (fact.path.clone(), fact.kind)).collect();
    let field_of = |fact: &Fact| fact.path.parent().member(fact.name());
    let repeats_field = |fact: &mut Fact| match fact.kind {
        Kind::ParameterAdded => fields.get(&field_of(fact)) == Some(&Kind::FieldAdded),
        Kind::ParameterRemoved => {
            fields.get(&field_of(fact)).is_some_and(|kind| *kind != Kind::FieldAdded)
        }
        _ => false,
    };
    let mut parameters: FxHashMap<ApiPath, Fact> =
        facts.extract_if(.., repeats_field).map(|fact| (field_of(&fact), fact)).collect();
    for field in facts.iter_mut().filter(|fact| is_coming_or_going(fact)) {
        if let Some(parameter) = parameters.remove(&field.path) {
            field.absorb(parameter);
        }
    }
    let is_required = |fact: &Fact| fact.kind == Kind::RequiredParameterAdded;
    link_by(
        facts,
        |fact| is_required(fact).then(|| field_of(fact)),
        |fact| (fact.kind == Kind::FieldAdded).then(|| fact.path.clone()),
        Link::Follows,
    );
}

/// The annotations are the service's schema, so it rejects what only a type checker would elsewhere.
pub(super) fn enforce_schema(facts: &mut [Fact]) {
    for fact in facts.iter_mut().filter(|fact| fact.is_typing_break()) {
        let is_replaced = fact.payload.retyping().is_some_and(|types| types.are_disjoint);
        let is_of_request = matches!(
            fact.kind,
            Kind::FieldRemoved | Kind::FieldRequired | Kind::RequiredFieldAdded
        );
        if is_replaced || is_of_request {
            fact.breaks = Some(Breaks::Runtime);
        }
    }
}

/// Makes twins of the facts about copies. `original` gives the path that a copy was made from.
pub(super) fn link_copies(facts: &mut [Fact], original: impl Fn(&Fact) -> Option<String>) {
    let original = |fact: &Fact| original(fact).filter(|path| path != fact.path.as_str());
    let verdict = |fact: &Fact| {
        (
            fact.category,
            fact.breaks,
            fact.payload.highlight().cloned(),
            fact.kind.is(Trait::Retyping),
        )
    };
    link_by(
        facts,
        |fact| original(fact).is_none().then(|| (fact.path.to_string(), verdict(fact))),
        |fact| Some((original(fact)?, verdict(fact))),
        Link::TwinOf,
    );
}

/// A type that came or went follows the field or the type in its file that names it.
pub(super) fn link_types_to_users(apis: Pair<Api>, facts: &mut [Fact]) {
    let is_coming_or_going = |fact: &Fact| {
        fact.link.is_none()
            && fact.noun != Noun::Module
            && (fact.is_plain_addition()
                || matches!(
                    fact.kind,
                    Kind::FieldRemoved
                        | Kind::AttributeRemoved
                        | Kind::ClassRemoved
                        | Kind::NameRemoved
                ))
    };
    let candidates: Vec<usize> =
        (0..facts.len()).filter(|index| is_coming_or_going(&facts[*index])).collect();
    let place = |fact: &Fact| (fact.category, fact.place.as_ref().map(|place| place.file.clone()));
    let mut types: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for index in candidates
        .iter()
        .filter(|index| matches!(facts[**index].noun, Noun::Class | Noun::TypeAlias))
    {
        let fact = &facts[*index];
        types.entry((place(fact), fact.name().to_owned())).or_default().push(*index);
    }
    let mut leaders: FxHashMap<usize, usize> = FxHashMap::default();
    for user in candidates.iter().copied().filter(|_| !types.is_empty()) {
        let fact = &facts[user];
        let Some(definition) = subject_of(apis, fact).filter(|_| !fact.path.is_parameter()) else {
            continue;
        };
        let words = definition.text().split(|letter| !is_word(letter));
        for word in words.filter(|word| word.starts_with(char::is_uppercase)) {
            for named in types.get(&(place(fact), word.to_owned())).into_iter().flatten() {
                // Nested classes of one name are told apart by the class that holds them.
                let is_in_sight = facts[*named].path.members().count() == 1
                    || fact.holder().starts_with(facts[*named].holder());
                let mut above =
                    std::iter::successors(Some(user), |index| leaders.get(index).copied());
                // A run-time break is never told under one that only a type checker sees.
                if is_in_sight
                    && facts[*named].breaks >= fact.breaks
                    && !above.any(|index| index == *named)
                {
                    leaders.entry(*named).or_insert(user);
                }
            }
        }
    }
    for (follower, leader) in leaders {
        facts[follower].link = Some(Link::Follows(facts[leader].id));
    }
}
