//! Verdicts that the body of a function gives, where its signature shows nothing.

use crate::api::{Callable, Definition, Fate, Pair};
use crate::change::{Breaks, Fact, Kind, Noun, Payload, advice};
use crate::diff::{Findings, Subject};
use crate::python::{Ending, Function, Name, Passing, Raise, last_part};

/// What the message of a function says that is only kept to tell of its removal.
const FAREWELLS: &[&str] = &["removed", "no longer", "deprecated", "renamed", "obsolete", "moved"];

/// What the names of functions that never return tend to have in them.
const WAYS_OUT: &[&str] = &["abort", "die", "error", "exit", "fail", "quit", "raise", "throw"];

fn only_raises(definition: Definition<'_>) -> Option<&Raise> {
    definition.scope.only_raises(definition.function()?)
}

fn is_farewell(raise: &Raise) -> bool {
    let message = raise.message.as_deref().unwrap_or_default().to_lowercase();
    FAREWELLS.iter().any(|word| message.contains(word))
}

/// Whether a function only tells its callers that it is gone. Others raise as their job.
pub(super) fn is_tombstone(definition: Definition) -> bool {
    only_raises(definition).is_some_and(is_farewell)
}

/// The whole verdict on a function that now only raises, or that nobody could call before.
pub(super) fn raising(subject: &Subject, definitions: Pair<Definition>) -> Option<Findings> {
    let functions = definitions.try_map(Definition::function)?;
    let (removed, added) = match subject.noun {
        Noun::Function => (Kind::FunctionRemoved, Kind::FunctionAdded),
        Noun::Class => (Kind::ClassRemoved, Kind::ClassAdded),
        Noun::Method => (Kind::MethodRemoved, Kind::MethodAdded),
        _ => (Kind::AttributeRemoved, Kind::AttributeAdded),
    };
    // A call that does not bind raises the same as one that does.
    let refuses_calls =
        |side| only_raises(side).is_some_and(|raise| raise.exception == "TypeError");
    if definitions.map(|side| side.binding.hash).differs()
        && definitions.both().into_iter().all(refuses_calls)
    {
        return Some(Findings::counting(Kind::ImplementationChanged, subject));
    }
    // A helper's body is no part of the function's text, and equal text is never looked at.
    if !functions.map(|function| function.body_hash).differs() || definitions.old.scope.is_stub() {
        return None;
    }
    match definitions.map(only_raises).both() {
        [None, Some(raise)] if could_return(functions.old, raise) => Some(
            Fact {
                advice: raise.message.as_deref().and_then(advice::of),
                was_foretold: functions.old.prose.deprecation.is_some(),
                ..subject
                    .fact(removed)
                    .with(Payload::OnlyRaises(last_part(&raise.exception).to_owned()))
            }
            .into(),
        ),
        [Some(raise), None] if is_farewell(raise) => {
            Some(subject.fact(added).described(functions.new.prose.doc()).into())
        }
        [Some(raise), Some(_)] if is_farewell(raise) => {
            Some(Findings::counting(Kind::ImplementationChanged, subject))
        }
        _ => None,
    }
}

/// Whether the old function did something else than raise, perhaps through a call out of sight.
fn could_return(old: &Function, now: &Raise) -> bool {
    let could_end = match &old.ending {
        Ending::Calls { callee } => {
            let name = last_part(callee).to_lowercase();
            !WAYS_OUT.iter().any(|word| name.contains(word))
        }
        Ending::Other => old.body_hash.is_none() || is_farewell(now),
        _ => true,
    };
    let is_generator = old.signatures().any(|signature| signature.is_generator);
    let mut results = old.signatures().filter_map(|signature| signature.returns.as_deref());
    let never_returns = results.any(|code| matches!(last_part(code), "NoReturn" | "Never"));
    !old.is_abstract() && !never_returns && (could_end || is_generator)
}

/// The findings on two signatures, corrected by what the new body does with its `**kwargs`.
pub(super) fn with_keywords(
    subject: &Subject,
    callables: Pair<&Callable>,
    found: Findings,
) -> Findings {
    let new = callables.new;
    let mut found = found.map(|fact| match (fact.kind, &fact.payload) {
        (Kind::ParameterAbsorbed, Payload::AbsorbedBy(taker))
            if taker.starts_with("**") && new.fate_of(fact.parameter()) == Fate::Rejected =>
        {
            fact.recast(Kind::ParameterRemoved).with(Payload::None)
        }
        // The overloads no longer show it, but the implementation takes it.
        (Kind::ParameterRemoved | Kind::ParameterRenamed, _)
            if !new.overloads.is_empty() && new.fate_of(fact.parameter()) == Fate::Taken =>
        {
            fact.breaking_at(Breaks::Typing)
        }
        _ => fact,
    });
    let signatures = callables.old.implementation.iter();
    let picked = signatures
        .filter_map(|source| source.extra_keywords.as_ref())
        .flat_map(|source| &source.picked);
    let is_told =
        found.facts.iter().any(|fact| fact.is_breaking() && fact.parameter().starts_with("**"));
    let mut lost: Vec<&str> = picked.map(Name::as_str).collect();
    lost.retain(|name| {
        !is_told
            && !name.starts_with('_')
            && !new.takes(Passing::Keywords)
            && new.fate_of(name) == Fate::Rejected
    });
    lost.sort_unstable();
    lost.dedup();
    found.extend(lost.into_iter().map(|name| subject.parameter(name).fact(Kind::ParameterRemoved)));
    found
}

/// A type that shares no value with the old one is a run-time break once the code follows it.
pub(super) fn with_types(functions: Pair<&Function>, found: Findings) -> Findings {
    let bodies = functions.try_map(|function| function.body_hash);
    if !bodies.is_some_and(|bodies| bodies.differs()) {
        return found;
    }
    found.map(|fact| {
        let is_disjoint = fact.payload.retyping().is_some_and(|types| types.are_disjoint);
        if is_disjoint { fact.breaking_at(Breaks::Runtime) } else { fact }
    })
}
