//! Reports a deprecation that is new or withdrawn.

use super::docs::same_words;
use super::signature::outline;
use crate::api::{Callable, Pair};
use crate::change::{Fact, Kind, Payload};
use crate::diff::{Findings, Subject};
use crate::python::{ConditionalWarning, Signature};
use crate::text::one_line;

/// `kind` names a new deprecation of this sort of subject.
pub fn compare(subject: &Subject, kind: Kind, messages: Pair<Option<&str>>) -> Findings {
    match messages.both() {
        [None, Some(message)] => subject.fact(kind).advised(Some(message)).into(),
        [Some(_), None] => subject.fact(Kind::DeprecationWithdrawn).into(),
        [Some(old), Some(new)] if !same_words(old, new) => {
            Findings::counting(Kind::ImplementationChanged, subject)
        }
        _ => Findings::default(),
    }
}

/// The new deprecations of single overloads, and of some values of a parameter.
pub(super) fn of_some_calls(subject: &Subject, callables: Pair<&Callable>) -> Vec<Fact> {
    let Pair { old, new } = callables;
    let mut facts = Vec::new();
    // With all its overloads, the function itself is deprecated.
    let is_whole = new.overloads.iter().all(|overload| overload.deprecation.is_some());
    for overload in
        new.overloads.iter().filter(|overload| overload.deprecation.is_some() && !is_whole)
    {
        let was_deprecated = |before: &Signature| {
            before.deprecation == overload.deprecation
                || before.deprecation.is_some() && before.parameters == overload.parameters
        };
        if !old.overloads.iter().any(was_deprecated) {
            let calls = Payload::OnlyFor(outline(&overload.parameters, true));
            facts.push(
                subject
                    .fact(Kind::OverloadDeprecated)
                    .with(calls)
                    .advised(overload.deprecation.as_deref()),
            );
        }
    }
    let Some(Pair { old, new }) = callables.try_map(|callable| callable.implementation.as_ref())
    else {
        return facts;
    };
    for ConditionalWarning { parameter, condition, message } in &new.conditional_warnings {
        let is_same = |before: &ConditionalWarning| {
            before.message == *message || before.condition == condition
        };
        let before = old.parameters.iter().find(|before| before.name == parameter);
        if before.is_some_and(|before| before.deprecation.is_none())
            && !old.conditional_warnings.iter().any(is_same)
        {
            let calls = Payload::OnlyFor(one_line(condition));
            let fact = subject.parameter(parameter).fact(Kind::ArgumentDeprecated);
            facts.push(fact.with(calls).advised(Some(message)));
        }
    }
    facts
}
