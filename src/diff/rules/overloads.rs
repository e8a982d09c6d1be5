//! Matches the overloads of two versions of a function.

use rustc_hash::FxHashMap;

use super::annotation::{Direction, TypeRules};
use super::parameters::{self, Types, annotated};
use super::signature::{Alignment, align, outline};
use crate::api::{Api, Callable, Fit, Pair, Type};
use crate::change::{Breaks, Fact, Kind, Payload};
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Parameter, Signature};

/// Each overload that changed is tried against each new one, up to this many trials.
const MAX_TRIALS: usize = 20_000;

/// Finds for each old overload the new one that serves its callers best.
pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    callables: Pair<&Callable<'a>>,
) -> Findings {
    let Pair { old: before, new: after } = callables.map(Callable::advertised);
    let compare = |old, index: usize| {
        let signatures = Pair { old, new: &after[index] };
        parameters::compare(comparison, subject, callables, signatures, Types::Compared)
    };
    let mut found = Findings::default();
    let mut is_matched = vec![false; after.len()];
    let mut changed = Vec::new();
    // Overloads that differ only in the type of `self` have the same parameters.
    let mut by_parameters: FxHashMap<&[Parameter], Vec<usize>> = FxHashMap::default();
    for (index, new) in after.iter().enumerate() {
        by_parameters.entry(&new.parameters).or_default().push(index);
    }
    for old in before {
        let alike = by_parameters.get(&old.parameters[..]).into_iter().flatten().copied();
        match alike.min_by_key(|index| (after[*index].returns != old.returns, is_matched[*index])) {
            Some(index) => {
                is_matched[index] = true;
                found.append(compare(old, index));
            }
            None => changed.push(old),
        }
    }
    if changed.len() * after.len() > MAX_TRIALS {
        found.push(subject.fact(Kind::LimitReached));
        return found;
    }

    let (is_unchanged, old_names) = (is_matched.clone(), callables.old.parameter_names());
    let api = comparison.apis.new;
    for old in changed {
        let trials = (0..after.len()).map(|index| (index, compare(old, index)));
        let best = trials.min_by_key(|(index, trial)| {
            (lost_names(trial), breaks(trial), is_matched[*index], trial.facts.len())
        });
        let Some((index, trial)) = best else { continue };
        let is_broken = breaks(&trial) > 0;
        is_matched[index] = true;
        found.append(if is_broken && are_served_together(api, subject, old, callables) {
            is_matched.fill(true);
            trial.filter(|fact| fact.kind == Kind::ParameterAdded)
        } else if is_broken && is_unchanged[index] {
            let lost = Payload::Lost(outline(&old.parameters, true));
            subject.fact(Kind::OverloadRemoved).with(lost).breaking_at(Breaks::Typing).into()
        } else if is_unchanged[index] || before.len() != after.len() && !is_broken {
            // It was merged into another overload, which tells only of new parameters.
            trial.filter(|fact| {
                fact.kind == Kind::ParameterAdded && !old_names.contains(fact.parameter())
            })
        } else {
            trial
        });
    }
    for (new, _) in after.iter().zip(is_matched).filter(|(_, is_matched)| !is_matched) {
        let is_first = callables.old.overloads.is_empty();
        if is_first && are_served_together(api, subject, new, callables.swapped()) {
            found.count(Kind::AnnotationsAdded, subject);
        } else {
            let gained = Payload::Gained(outline(&new.parameters, true));
            found.push(subject.fact(Kind::OverloadAdded).with(gained));
        }
    }
    found
}

/// An overload that lacks the old one's named parameters is another way to call, not its successor.
fn lost_names(found: &Findings) -> usize {
    let removed = found.facts.iter().filter(|fact| fact.kind == Kind::ParameterRemoved);
    removed.filter(|fact| !fact.parameter().starts_with('*')).count()
}

fn breaks(found: &Findings) -> usize {
    found.facts.iter().filter(|fact| fact.is_breaking()).count()
}

/// Whether the new overloads share the calls of one old signature among them, as when `int | str`
/// becomes an overload for each.
fn are_served_together<'a>(
    api: Api<'a>,
    subject: &Subject<'a>,
    old: &Signature,
    callables: Pair<&Callable<'a>>,
) -> bool {
    let overloads = callables.new.advertised();
    let alignments: Vec<Alignment> =
        overloads.iter().map(|new| align(subject, Pair { old, new })).collect();
    if !bind_together(&alignments) {
        return false;
    }
    old.parameters.iter().all(|parameter| {
        let mut accepted = Vec::new();
        for (overload, alignment) in
            overloads.iter().zip(&alignments).filter(|(_, alignment)| takes_a_share(alignment))
        {
            let taker = alignment.kept.iter().find(|kept| std::ptr::eq(kept.old, parameter));
            accepted.extend(taker.map(|kept| type_of(callables.new, overload, kept.new)));
        }
        let given = type_of(callables.old, old, parameter);
        !accepted.is_empty() && api.fits(&given, &Type::union(accepted)) != Fit::No
    })
}

/// Whether one overload binds all the old calls, or each takes a share of them.
fn bind_together(alignments: &[Alignment]) -> bool {
    let takes_all = |alignment: &Alignment| !alignment.facts.iter().any(Fact::is_breaking);
    let takes_shortest_call = |alignment: &Alignment| {
        alignment.facts.iter().all(|fact| fact.kind != Kind::ParameterRequired)
    };
    alignments.iter().any(takes_all)
        || alignments.len() > 1
            && alignments.iter().any(takes_shortest_call)
            && alignments.iter().all(takes_a_share)
}

/// Whether an overload only leaves some of the old calls to others.
fn takes_a_share(alignment: &Alignment) -> bool {
    use Kind::{ParameterMadeKeywordOnly, ParameterRemoved, ParameterRequired};
    let mut breaks = alignment.facts.iter().filter(|fact| fact.is_breaking());
    breaks.all(|fact| {
        matches!(fact.kind, ParameterRequired | ParameterRemoved | ParameterMadeKeywordOnly)
    })
}

fn type_of<'a>(callable: &Callable<'a>, signature: &Signature, parameter: &Parameter) -> Type<'a> {
    let variables = callable.type_parameters(signature);
    let annotation = annotated(callable, parameter, &variables);
    annotation.read(TypeRules::plain(Direction::Input)).unwrap_or(Type::Any)
}
