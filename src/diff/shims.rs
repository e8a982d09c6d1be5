//! Decorators and bodies that stand between a signature and its callers, and so leave a verdict open.

use super::callable::Callable;
use super::function::parameter_name;
use super::{Breaks, Change, Kind, Subject, signature};
use crate::api::is_quoted;
use crate::python::{Passing, last_part};

/// Whether a decorator leaves a definition what it is, and its calls as the signature states them.
pub(super) fn is_transparent(decorator: &str) -> bool {
    let known = "abstractmethod asynccontextmanager cache cached_property classmethod contextmanager deprecated final \
                 lru_cache no_type_check overload override property staticmethod wraps";
    known.split(' ').any(|name| name == last_part(decorator))
}

/// Whether a framework, not the user, calls what the decorator marks.
fn supplies_arguments(decorator: &str) -> bool {
    matches!(decorator, "command" | "group" | "fixture" | "hookimpl" | "route" | "receiver")
        || decorator.ends_with("validator")
        || decorator.ends_with("_serializer")
}

/// A new decorator, or a body that looks the old keyword up, may well keep old calls working.
pub(super) fn soften(subject: &Subject, old: &Callable, new: &Callable, changes: &mut Vec<Change>) {
    let had = |name: &str| old.decorators.iter().any(|decorator| last_part(decorator) == name);
    let is_wrapped = new
        .decorators
        .iter()
        .map(|name| last_part(name))
        .any(|name| !is_transparent(name) && !had(name) || supplies_arguments(name));
    let takes = |side: &Callable, passing| {
        side.advertised().iter().flat_map(|own| &own.parameters).any(|own| own.passing == passing)
    };
    let now_reads = |passing| {
        takes(new, passing)
            && !takes(old, passing)
            && new.advertised().iter().any(|own| own.forwards)
    };
    let decorators = new.text.split("def ").next().unwrap_or_default();
    let is_shimmed = |change: &Change| {
        let is_named = |text| is_quoted(text, parameter_name(change));
        let by_hand = match change.kind {
            Kind::ParameterRenamed => {
                now_reads(Passing::Keywords)
                    || takes(new, Passing::Keywords) && is_named(new.text)
                    || is_named(decorators)
            }
            Kind::ParameterRemoved => is_named(decorators),
            Kind::ParameterMadeKeywordOnly => now_reads(Passing::Positionals),
            _ => false,
        };
        change.breaks == Some(Breaks::Runtime) && (is_wrapped || by_hand)
    };
    let count = changes.len();
    changes.retain(|change| !is_shimmed(change));
    if let (true, [before, ..], [after, ..]) =
        (changes.len() < count, old.advertised(), new.advertised())
    {
        // The entry shows both signatures, which tells of the shim's own parameters too.
        changes.retain(|change| {
            change.kind != Kind::InputMadeOptional && !parameter_name(change).starts_with('*')
        });
        changes.push(signature::undecided(subject, before, after));
    }
}
