//! Compares two classes: their members, how they are called, their bases, and what they allow.

use std::cell::LazyCell;

use super::{bases, constructor, deprecation, docs, member};
use crate::api::{Callable, DefinedClass, Interface, Pair};
use crate::change::{Kind, Noun};
use crate::diff::subject::inheritance;
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Prose, last_part};

/// Classes nested deeper are counted, not compared.
const MAX_NESTED_CLASSES: usize = 12;

pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    defined: Pair<DefinedClass<'a>>,
) -> Findings {
    if subject.path().depth() > subject.module.split('.').count() + MAX_NESTED_CLASSES {
        return Findings::counting(Kind::ImplementationChanged, subject);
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

/// What users can no longer do with the class or its instances.
fn abilities<'a>(subject: &Subject<'a>, classes: Pair<&Interface<'a>>) -> Findings {
    let mut found = Findings::default();
    let is_final = classes.map(|class| {
        class.view.class.class.decorators.iter().any(|code| last_part(code) == "final")
    });
    if is_final.is_gained() {
        found.push(subject.fact(Kind::MadeFinal));
    }
    let method = |name| subject.member(Noun::Method, name, classes.new.view.class.definition);
    if classes.map(Interface::is_ordered).is_lost() && !classes.new.members.contains_key("__lt__") {
        found.push(method("__lt__").fact(Kind::MethodRemoved));
    }
    if classes.try_map(Interface::is_hashable).is_some_and(Pair::is_lost) {
        let hash =
            Subject { inheritance: inheritance(classes.new, "__eq__"), ..method("__hash__") };
        found.push(hash.fact(Kind::MethodRemoved));
    }
    if classes.map(|class| class.view.is_frozen()).is_gained() && classes.old.flavor.is_some() {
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
        let members = classes.try_map(|class| class.members.get(name))?;
        Some(subject.member(Noun::Attribute, name, members.new.definition))
    };
    let docs = classes.map(|class| &class.view.class.class.prose).map(Prose::doc);
    docs::compare_with_parts(comparison, subject, docs, in_both)
}
