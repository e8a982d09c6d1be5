//! Compares two signatures: how calls bind, and then defaults, types and the result.

use super::annotation::{self, Annotated, Direction, TypeRules};
use super::{deprecation, signature, value};
use crate::api::{Callable, Pair, Type};
use crate::change::{Fact, Kind, Thing};
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Parameter, Signature, TypeParameter, find_in_code, last_part};

/// Where there are overloads, they tell the types and the implementation does not.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Types {
    Compared,
    Skipped,
}

pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    callables: Pair<&Callable<'a>>,
    signatures: Pair<&Signature>,
    types: Types,
) -> Findings {
    let alignment = signature::align(subject, signatures);
    let mut found = Findings::from_iter(alignment.facts);
    let variables =
        callables.zip(signatures).map(|(side, signature)| side.type_parameters(signature));
    let sides = callables.zip(variables.as_ref());
    for parameters in alignment.kept.into_iter().filter(|kept| !kept.new.is_private()) {
        let annotations = sides
            .zip(parameters)
            .map(|((callable, variables), parameter)| annotated(callable, parameter, variables));
        found.append(parameter(comparison, subject, parameters, annotations, types));
    }

    let results = sides.zip(signatures).map(|((callable, variables), signature)| Annotated {
        variables,
        ..Annotated::new(callable.scope, signature.returns.as_deref())
    });
    // Such a decorator makes the annotation say something else of the same result.
    let manages_context = callables
        .map(|callable| callable.decorators.iter().any(|name| name.ends_with("contextmanager")));
    if signatures.map(|signature| signature.is_async).differs() {
        found.extend(awaiting(subject, signatures, results, callables.new.text));
    } else if types == Types::Compared && !manages_context.differs() {
        found.append(result(comparison, subject, results));
    }
    found
}

pub(super) fn annotated<'a, 'c>(
    callable: &Callable<'a>,
    parameter: &'c Parameter,
    variables: &'c [&'c TypeParameter],
) -> Annotated<'a, 'c> {
    Annotated {
        variables,
        defaults_to_none: parameter.default.as_deref() == Some("None"),
        ..Annotated::new(callable.scope, parameter.annotation.as_deref())
    }
}

fn parameter<'a>(
    comparison: &Comparison<'a>,
    function: &Subject<'a>,
    parameters: Pair<&Parameter>,
    annotations: Pair<Annotated<'a, '_>>,
    types: Types,
) -> Findings {
    let scopes = annotations.map(|annotated| annotated.scope);
    let defaults = parameters.map(|parameter| parameter.default.as_deref());
    let warnings = parameters.map(|parameter| parameter.deprecation.as_deref());
    let is_same = !defaults.differs()
        && !warnings.differs()
        && comparison.means_the_same(scopes, defaults.new.unwrap_or_default())
        && annotation::is_same(comparison, annotations);
    let mut found = Findings::default();
    if is_same {
        return found;
    }
    let subject = function.parameter(&signature::label(parameters.new));
    if let Some(defaults) = defaults.transpose() {
        found.extend(value::defaults(comparison, &subject, scopes.zip(defaults)));
    }
    if types == Types::Compared {
        let rules = TypeRules::plain(Direction::Input);
        found.append(annotation::compare(comparison, &subject, annotations, rules));
    }
    found.merged(deprecation::compare(&subject, Kind::ParameterDeprecated, warnings))
}

fn result<'a>(
    comparison: &Comparison<'a>,
    function: &Subject<'a>,
    results: Pair<Annotated<'a, '_>>,
) -> Findings {
    if annotation::is_same(comparison, results) {
        return Findings::default();
    }
    let rules = TypeRules::plain(Direction::Output);
    let found = annotation::compare(comparison, &function.result(), results, rules);
    // Nobody uses the result of a function that had none.
    let had_none = |old: Type| old.members().iter().all(|member| matches!(member, Type::None));
    if !found.facts.is_empty() && results.old.read(rules).is_some_and(had_none) {
        return found.map(|fact| fact.recast(Kind::TypeChanged));
    }
    found
}

/// The fact when one of two signatures is async, unless both are used alike.
fn awaiting(
    subject: &Subject,
    signatures: Pair<&Signature>,
    results: Pair<Annotated>,
    new_text: &str,
) -> Option<Fact> {
    let (plain, plain_result, asynchronous) = if signatures.new.is_async {
        (signatures.old, results.old, signatures.new)
    } else {
        (signatures.new, results.new, signatures.old)
    };
    let is_used_alike = if asynchronous.is_generator {
        !plain.is_generator
    } else {
        plain_result
            .read(TypeRules::plain(Direction::Output))
            .is_some_and(|result| is_awaitable(&result))
    };
    let returns_call =
        |at: usize| new_text[at..].lines().next().is_some_and(|line| line.contains('('));
    if is_used_alike {
        None
    } else if signatures.new.is_async {
        Some(subject.fact(Kind::FunctionMadeAsync))
    } else if plain.returns.is_none() && find_in_code(new_text, "return").any(returns_call) {
        let things = Pair { old: Thing::AsyncFunction, new: Thing::PlainFunction };
        Some(subject.replacement(Kind::DefinitionChanged, things))
    } else {
        Some(subject.fact(Kind::FunctionMadeSync))
    }
}

fn is_awaitable(result: &Type) -> bool {
    match result {
        Type::Known(class, _) => class.is_a("collections.abc.Awaitable"),
        Type::Defined(class, _) => class.member("__await__").is_some(),
        Type::Foreign(name, _) => ["Future", "Task", "Deferred"].contains(&last_part(name)),
        _ => false,
    }
}
