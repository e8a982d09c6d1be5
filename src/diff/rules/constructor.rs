//! Compares how two classes are called.

use rustc_hash::FxHashMap;

use super::{body, function, signature};
use crate::api::{Callable, Interface, Pair};
use crate::change::{Fact, Kind, Link, Thing};
use crate::diff::subject::inheritance;
use crate::diff::{Comparison, Findings, Subject};
use crate::python::Parameter;

/// The findings on the `members`, and those on the constructor that they do not tell already.
pub(super) fn beside_members<'a>(
    comparison: &Comparison<'a>,
    class: &Subject<'a>,
    classes: Pair<&Interface<'a>>,
    constructors: Pair<Option<&Callable<'a>>>,
    members: Findings,
) -> Findings {
    let is_generated = classes.old.is_generated() || classes.new.is_generated();
    let inherited = || {
        inheritance(class, classes.new, "__init__")
            .or_else(|| inheritance(class, classes.old, "__init__"))
    };
    let subject = &Subject {
        inheritance: (!is_generated).then(inherited).flatten(),
        definition: classes.new.initializer().map(|member| member.definition).or(class.definition),
        ..class.clone()
    };
    match constructors.transpose() {
        Some(callables) if is_generated => {
            // Types are judged on the fields, which a generated signature leaves to them.
            beside_fields(
                class,
                function::calls(comparison, subject, callables).facts,
                classes,
                members,
            )
        }
        Some(callables) => members.merged(written(comparison, subject, classes, callables)),
        None => members.merged(half_unknown(subject, constructors).into_iter().collect()),
    }
}

fn written<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    classes: Pair<&Interface<'a>>,
    callables: Pair<&Callable<'a>>,
) -> Findings {
    let methods = classes.try_map(|class| Some(class.initializer()?.definition));
    if let Some(found) = methods.and_then(|methods| body::raising(subject, methods)) {
        return found;
    }
    let calls = function::calls(comparison, subject, callables);
    let mut found = function::with_descriptions(calls, classes.new.view.class.class.prose.doc());
    let Some(initializers) = classes.try_map(Interface::initializer) else { return found };
    let bodies = initializers.try_map(|member| Some(member.function()?.body_hash));
    if bodies.is_some_and(|bodies| bodies.differs()) && found.facts.is_empty() {
        found.count(Kind::ImplementationChanged, subject);
    }
    found.merged(function::docstrings(comparison, subject, callables))
}

/// In one version, a class from elsewhere decides how this one is called.
fn half_unknown(subject: &Subject, constructors: Pair<Option<&Callable>>) -> Option<Fact> {
    let parameters = &constructors.old.or(constructors.new)?.implementation.as_ref()?.parameters;
    if parameters.iter().all(Parameter::is_variadic) {
        return None;
    }
    let written = Thing::Code(signature::outline(parameters, false));
    let things = match constructors.old {
        Some(_) => Pair { old: written, new: Thing::InheritedNow },
        None => Pair { old: Thing::InheritedBefore, new: written },
    };
    Some(subject.replacement(Kind::SignatureChanged, things))
}

/// A field that comes, goes or gets a default says the same of its parameter, but not that it
/// shifts the others.
fn beside_fields(
    class: &Subject,
    parameters: Vec<Fact>,
    classes: Pair<&Interface>,
    mut members: Findings,
) -> Findings {
    use Kind::{
        FieldAdded, FieldRemoved, FieldRequired, InputMadeOptional, RemovalUnconfirmed,
        RequiredFieldAdded,
    };
    let telling = [
        FieldAdded,
        FieldRemoved,
        FieldRequired,
        InputMadeOptional,
        RemovalUnconfirmed,
        RequiredFieldAdded,
    ];
    let fields = members.facts.iter().enumerate().filter(|(_, fact)| telling.contains(&fact.kind));
    let fields: FxHashMap<_, usize> =
        fields.map(|(index, field)| (field.path.clone(), index)).collect();
    for mut fact in parameters {
        let field = fields.get(&fact.path.parent().member(fact.name()));
        fact.inheritance =
            inheritance(class, classes.new, fact.name()).map(Box::new).or(fact.inheritance);
        match field {
            Some(index) if is_news(&fact, &members.facts[*index]) => {
                members.facts[*index].link = Some(Link::Follows(fact.id));
                members.push(fact);
            }
            Some(_) => {}
            None => members.push(fact),
        }
    }
    members
}

fn is_news(parameter: &Fact, field: &Fact) -> bool {
    parameter.kind == Kind::ParameterInserted
        || parameter.is_breaking()
            && matches!(field.kind, Kind::FieldAdded | Kind::InputMadeOptional)
}
