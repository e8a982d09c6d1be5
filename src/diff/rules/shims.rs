//! Decorators and bodies that stand between a signature and its callers, and so leave a verdict open.

use super::signature;
use crate::api::{Callable, Fate, Pair};
use crate::change::{Fact, Kind, Noun, Payload, Thing};
use crate::diff::{Findings, Subject};
use crate::python::{Passing, Variadics, is_quoted, last_part};

/// Whether a framework, not the user, calls what the decorator marks.
fn supplies_arguments(decorator: &str) -> bool {
    matches!(decorator, "command" | "group" | "fixture" | "hookimpl" | "route" | "receiver")
        || decorator.ends_with("validator")
        || decorator.ends_with("_serializer")
}

/// The findings on two signatures, with one undecided fact for the breaks that a shim may mend.
pub(super) fn weigh(subject: &Subject, callables: Pair<&Callable>, found: Findings) -> Findings {
    let is_shimmed = |fact: &Fact| fact.is_runtime_break() && may_be_shimmed(fact, callables);
    let signatures = callables.try_map(|callable| callable.advertised().first());
    let Some(signatures) = signatures.filter(|_| found.facts.iter().any(is_shimmed)) else {
        return found;
    };
    // The new fact shows both signatures, which tells of the shim's own parameters too.
    let is_of_shim =
        |fact: &Fact| fact.kind == Kind::InputMadeOptional || fact.parameter().starts_with('*');
    let undecided = match found.facts.iter().filter(|fact| is_shimmed(fact)).collect::<Vec<_>>()[..]
    {
        [only] if only.kind == Kind::FunctionMadeAsync => {
            let things = Pair { old: Thing::A(Noun::Function), new: Thing::AsyncFunction };
            subject.replacement(Kind::DefinitionChanged, things)
        }
        [only] if only.kind == Kind::FunctionMadeSync => {
            let things = Pair { old: Thing::AsyncFunction, new: Thing::PlainFunction };
            subject.replacement(Kind::DefinitionChanged, things)
        }
        _ => signature::undecided(subject, signatures),
    };
    let certain = found.filter(|fact| !is_shimmed(fact) && !is_of_shim(fact));
    certain.merged(undecided.into())
}

fn is_renamed_to_required(fact: &Fact, new: &Callable) -> bool {
    let Payload::Renamed { to, .. } = &fact.payload else { return false };
    let mut parameters = new.implementation.iter().flat_map(|signature| &signature.parameters);
    parameters.any(|parameter| parameter.name == to && parameter.is_required())
}

fn is_about_awaiting(fact: &Fact) -> bool {
    matches!(fact.kind, Kind::FunctionMadeAsync | Kind::FunctionMadeSync)
}

/// A new decorator, or a body that looks the old keyword up, may well keep old calls working.
fn may_be_shimmed(fact: &Fact, callables: Pair<&Callable>) -> bool {
    let Pair { old, new } = callables;
    let had = |name: &str| old.decorators.iter().any(|decorator| last_part(decorator) == name);
    // Where one decorator replaces a wrapper, we never knew the old calls.
    let was_wrapped = old
        .decorators
        .iter()
        .any(|name| !old.scope.keeps_calls(name) && !new.decorators.contains(name));
    let is_new_wrapper = |name: &str| {
        let is_ours = || new.scope.resolve(name).definition().is_some();
        let is_seen_through = new.scope.keeps_calls(name)
            || !is_about_awaiting(fact) && new.scope.hands_on(name, fact.parameter());
        !had(last_part(name)) && (!is_seen_through || was_wrapped && is_ours())
    };
    if new.decorators.iter().any(|name| is_new_wrapper(name) || supplies_arguments(last_part(name)))
    {
        return true;
    }
    let takes = |passing| callables.map(|callable| callable.takes(passing));
    let now_reads = |passing| {
        takes(passing).is_gained()
            && new.advertised().iter().any(|signature| signature.variadics != Variadics::Unused)
    };
    let decorators = new.text.split("def ").next().unwrap_or_default();
    let names_it = |text| is_quoted(text, fact.parameter());
    match fact.kind {
        // A call by the old name then lacks an argument, whatever the body looks up.
        Kind::ParameterRenamed if is_renamed_to_required(fact, new) => names_it(decorators),
        Kind::ParameterRenamed if new.fate_of(fact.parameter()) == Fate::Rejected => false,
        Kind::ParameterRenamed => {
            now_reads(Passing::Keywords)
                || new.takes(Passing::Keywords) && names_it(new.text)
                || names_it(decorators)
        }
        Kind::ParameterRemoved => names_it(decorators),
        // A body that warns of some values of the new parameter takes them for the one that it displaced.
        Kind::ParameterInserted => {
            let mut warnings =
                new.implementation.iter().flat_map(|signature| &signature.conditional_warnings);
            warnings.any(|warning| warning.parameter == fact.parameter())
        }
        Kind::ParameterMadeKeywordOnly => now_reads(Passing::Positionals),
        _ => false,
    }
}
