//! Compares two classes: their members, how they are called, their bases, and what they allow.

use std::cell::LazyCell;

use super::{bases, constructor, deprecation, docs, member};
use crate::api::{Callable, DefinedClass, Flavor, Interface, Pair};
use crate::change::{Fact, Kind, Noun, Payload, Thing};
use crate::diff::subject::inheritance;
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Prose, last_part};

/// Classes nested deeper are not compared.
const MAX_NESTED_CLASSES: usize = 12;

pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    defined: Pair<DefinedClass<'a>>,
) -> Findings {
    if subject.path().depth() > subject.module.split('.').count() + MAX_NESTED_CLASSES {
        return subject.fact(Kind::LimitReached).into();
    }
    let classes = defined.map(Interface::new);
    let classes = classes.as_ref();
    let constructors = classes.map(Interface::constructor);
    let constructors = constructors.as_ref().map(Option::as_ref);

    let mut found = member::compare(comparison, subject, classes);
    if !comparison.is_response(classes.new) {
        found = constructor::beside_members(comparison, subject, classes, constructors, found);
    }
    let warnings = defined.map(|defined| defined.class.prose.deprecation());
    bases::with_members(subject, classes, found)
        .merged(abilities(subject, classes))
        .merged(deprecation::compare(subject, Kind::NameDeprecated, warnings))
        .merged(docstrings(comparison, subject, classes, constructors))
}

/// Compares a class that users never name, by what its instances offer.
pub(super) fn compare_instances<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    defined: Pair<DefinedClass<'a>>,
) -> Findings {
    let classes = defined.map(Interface::new);
    let is_for_builders = |fact: &Fact| {
        matches!(
            fact.kind,
            Kind::FieldRequired | Kind::InputMadeOptional | Kind::AbstractMemberAdded
        )
    };
    let found = member::compare(comparison, subject, classes.as_ref())
        .filter(|fact| !is_for_builders(fact));
    let as_output = |fact: Fact| match fact.kind {
        Kind::RequiredFieldAdded => fact.recast(Kind::FieldAdded),
        _ => fact,
    };
    found.map(as_output).merged(growth(subject, classes.as_ref()).into_iter().collect())
}

/// Users unpack a named tuple into as many names as it has items.
fn growth(subject: &Subject, classes: Pair<&Interface>) -> Option<Fact> {
    let lengths = classes.try_map(|class| {
        (class.flavor() == Some(Flavor::NamedTuple)).then_some(class.generated.fields.len())
    })?;
    let Pair { old, new } = lengths.map(|length| length.to_string());
    let keeps_length = classes.new.has("__iter__");
    (lengths.old < lengths.new && !keeps_length)
        .then(|| subject.fact(Kind::TupleGrew).with(Payload::Revalued { old, new }))
}

/// What users can no longer do with the class or its instances.
fn abilities<'a>(subject: &Subject<'a>, classes: Pair<&Interface<'a>>) -> Findings {
    let mut found = Findings::from_iter(growth(subject, classes));
    let is_final = classes.map(|class| {
        class.view.class.class.decorators.iter().any(|code| last_part(code) == "final")
    });
    // An enum can be neither instantiated nor extended, and its values become members.
    let is_enum = classes.map(|class| class.view.is_a("enum.Enum"));
    if is_enum.is_gained() && classes.old.view.unknown_base().is_none() {
        let things = Pair { old: Noun::Class, new: Noun::Enum }.map(Thing::A);
        found.push(subject.replacement(Kind::DefinitionReplaced, things));
    }
    if is_final.is_gained() {
        found.push(subject.fact(Kind::MadeFinal));
    }
    if classes.both().iter().any(|class| class.generated.is_uncertain) {
        return found;
    }
    let method = |name| subject.member(Noun::Method, name, classes.new.view.class.definition);
    if classes.map(Interface::is_ordered).is_lost() && !classes.new.has("__lt__") {
        found.push(method("__lt__").fact(Kind::MethodRemoved));
    }
    if classes.try_map(Interface::is_hashable).is_some_and(Pair::is_lost) {
        let hash = Subject {
            inheritance: inheritance(subject, classes.new, "__eq__"),
            ..method("__hash__")
        };
        found.push(hash.fact(Kind::MethodRemoved));
    }
    if classes.map(|class| class.generated.is_frozen).is_gained() && classes.old.flavor().is_some()
    {
        found.push(subject.fact(Kind::AttributeMadeReadOnly));
    }
    found
}

/// A class's docstring may also describe its parameters and attributes.
fn docstrings<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    classes: Pair<&Interface<'a>>,
    constructors: Pair<Option<&Callable<'a>>>,
) -> Findings {
    let parameters = LazyCell::new(|| {
        constructors.map(|callable| callable.map(Callable::parameter_names).unwrap_or_default())
    });
    let in_both = |name: &str| {
        if parameters.old.contains(name) && parameters.new.contains(name) {
            return Some(subject.parameter(name));
        }
        let members = classes.try_map(|class| class.member(name))?;
        Some(subject.member(Noun::Attribute, name, members.new.definition))
    };
    let docs = classes.map(|class| &class.view.class.class.prose).map(Prose::doc);
    docs::compare_with_parts(comparison, subject, docs, in_both)
}
