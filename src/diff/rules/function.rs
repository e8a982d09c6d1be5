//! Compares what can be called: its signatures, its docs and its body.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::parameters::{self, Types};
use super::{body, deprecation, docs, overloads, shims, signature};
use crate::api::{Callable, Pair};
use crate::change::{Breaks, Fact, Kind, Trait};
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Docstring, Function};

/// Compares two functions or two methods.
pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    functions: Pair<&'a Function>,
    callables: Pair<&Callable<'a>>,
) -> Findings {
    let warnings = functions.map(|function| function.prose.deprecation());
    let mut found = body::with_types(functions, calls(comparison, subject, callables))
        .merged(deprecation::compare(subject, Kind::NameDeprecated, warnings));
    if functions.map(|function| function.body_hash).differs() && found.facts.is_empty() {
        found.count(Kind::ImplementationChanged, subject);
    }
    found.merged(docstrings(comparison, subject, callables))
}

/// Compares the docstrings, and in them the parameters that both versions have.
pub(super) fn docstrings<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    callables: Pair<&Callable<'a>>,
) -> Findings {
    let names = LazyCell::new(|| callables.map(Callable::parameter_names));
    let in_both = |name: &str| {
        (names.old.contains(name) && names.new.contains(name)).then(|| subject.parameter(name))
    };
    docs::compare_with_parts(comparison, subject, callables.map(|callable| callable.doc), in_both)
}

/// Compares the calls that two callables take, and what they give.
pub(super) fn calls<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    callables: Pair<&Callable<'a>>,
) -> Findings {
    let forwarders = callables.map(Callable::as_its_callee);
    let callables =
        callables.zip(forwarders.as_ref()).map(|(own, other)| other.as_ref().unwrap_or(own));
    let has_overloads = callables.map(|callable| !callable.overloads.is_empty());
    let is_overloaded = has_overloads.old || has_overloads.new;
    let implementations = callables.try_map(Callable::explicit);
    let mut found = Findings::default();
    if let Some(signatures) = implementations {
        let types = if is_overloaded { Types::Skipped } else { Types::Compared };
        found = parameters::compare(comparison, subject, callables, signatures, types);
    }
    if is_overloaded {
        let mut by_overloads = overloads::compare(comparison, subject, callables);
        if implementations.is_some() {
            // The implementation decides which calls bind; first overloads only describe them.
            by_overloads = by_overloads
                .filter(|fact| has_overloads.old || !is_about_binding(fact))
                .map(|fact| fact.breaking_at(Breaks::Typing));
        }
        found = without_repeats(found.merged(by_overloads));
    }
    let found = body::with_keywords(subject, callables, found);
    let mut found = shims::weigh(subject, callables, found);
    found.extend(deprecation::of_some_calls(subject, callables));
    with_signatures(with_descriptions(found, callables.new.doc), callables)
}

fn with_signatures(found: Findings, callables: Pair<&Callable>) -> Findings {
    if found.facts.is_empty() {
        return found;
    }
    let signatures =
        callables.try_map(|callable| callable.explicit().or(callable.advertised().first()));
    let shown = signatures.map(|both| Arc::new(both.map(signature::written).both()));
    found.map(|fact| Fact { signatures: shown.clone(), ..fact })
}

fn is_about_binding(fact: &Fact) -> bool {
    fact.is_runtime_break() || fact.kind == Kind::ParameterAbsorbed
}

/// Several overloads may change in the same way.
fn without_repeats(found: Findings) -> Findings {
    let mut seen = FxHashSet::default();
    found.filter(|fact| {
        let overload = (fact.kind == Kind::OverloadRemoved).then(|| fact.payload.clone());
        seen.insert((fact.kind, fact.path.clone(), overload))
    })
}

/// Gives each new parameter that has none its description from a docstring.
pub(super) fn with_descriptions(found: Findings, doc: Option<&str>) -> Findings {
    let Some(doc) = doc else { return found };
    let doc = LazyCell::new(|| Docstring::parse(doc));
    found.map(|fact| {
        if !fact.kind.is(Trait::NewParameter) || fact.description.is_some() {
            return fact;
        }
        let description = doc.parameter(fact.parameter());
        fact.described(description)
    })
}
