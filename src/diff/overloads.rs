//! Matches the overloads of two versions of a function.

use super::callable::Callable;
use super::function::parameter_name;
use super::signature::{self, align, outline};
use super::{Breaks, Change, Changes, Comparison, Kind, Subject};
use crate::api::{Fit, Type};
use crate::python::Signature;

/// Overloads are matched each against each, so past this many only equal ones are.
const MAX_MATCHED_OVERLOADS: usize = 100;

impl<'a> Comparison<'a> {
    /// Finds for each old overload the new one that serves its callers best.
    pub(super) fn overloads(
        &self,
        subject: &Subject<'a>,
        old: &Callable<'a>,
        new: &Callable<'a>,
    ) -> Changes {
        let mut out = Changes::default();
        let (before, after) = (old.advertised(), new.advertised());
        let shape = |signature: &Signature| format!("{:?}", signature.parameters);
        let shapes: Vec<String> = after.iter().map(shape).collect();
        let mut matched = vec![false; after.len()];
        let mut unmatched = Vec::new();
        for was in before {
            let own_shape = shape(was);
            // Overloads that differ only in the type of `self` have one shape.
            let alike = (0..after.len()).filter(|index| shapes[*index] == own_shape);
            match alike.min_by_key(|index| (after[*index].returns != was.returns, matched[*index]))
            {
                Some(index) => {
                    matched[index] = true;
                    let now = &after[index];
                    self.signatures(
                        subject,
                        (old, was),
                        (new, now),
                        align(subject, was, now),
                        true,
                        &mut out,
                    );
                }
                None => unmatched.push(was),
            }
        }
        if before.len().max(after.len()) > MAX_MATCHED_OVERLOADS && !unmatched.is_empty() {
            out.push(signature::undecided(subject, unmatched[0], &after[0]));
            return out;
        }
        let (untouched, known) = (matched.clone(), old.parameter_names());
        for was in unmatched {
            let trials = after.iter().enumerate().map(|(index, now)| {
                let mut trial = Changes::default();
                self.signatures(
                    subject,
                    (old, was),
                    (new, now),
                    align(subject, was, now),
                    true,
                    &mut trial,
                );
                (index, trial)
            });
            let breaks =
                |trial: &Changes| trial.listed.iter().filter(|change| change.is_breaking()).count();
            let best = trials
                .min_by_key(|(index, trial)| (breaks(trial), matched[*index], trial.listed.len()));
            let Some((index, mut trial)) = best else { continue };
            if breaks(&trial) > 0 && Self::served_together(subject, (old, was), new) {
                trial.listed.retain(|change| change.kind == Kind::ParameterAdded);
                matched.fill(true);
            } else if breaks(&trial) > 0 && untouched[index] {
                let removed =
                    subject.change(Kind::OverloadRemoved).was(outline(&was.parameters, true));
                trial = Changes::default();
                trial.push(removed.breaking_at(Breaks::Typing));
            } else if untouched[index] || before.len() != after.len() && breaks(&trial) == 0 {
                trial.listed.retain(|change| {
                    change.kind == Kind::ParameterAdded && !known.contains(parameter_name(change))
                });
            }
            matched[index] = true;
            out.append(trial);
        }
        for (now, _) in after.iter().zip(matched).filter(|(_, matched)| !matched) {
            if old.overloads.is_empty() && Self::served_together(subject, (new, now), old) {
                out.count(Kind::AnnotationsAdded, subject);
            } else {
                out.push(subject.change(Kind::OverloadAdded).now(outline(&now.parameters, true)));
            }
        }
        out
    }

    /// Whether the overloads of `new` share the calls of one old signature among them, as when
    /// `int | str` becomes an overload for each.
    fn served_together(
        subject: &Subject<'a>,
        (old, was): (&Callable<'a>, &Signature),
        new: &Callable<'a>,
    ) -> bool {
        let alignments: Vec<_> =
            new.advertised().iter().map(|now| (now, align(subject, was, now))).collect();
        let splits_only = |change: &Change| {
            matches!(
                change.kind,
                Kind::ParameterRequired | Kind::ParameterRemoved | Kind::ParameterMadeKeywordOnly
            )
        };
        let binds = alignments.iter().any(|(_, alignment)| alignment.breaks() == 0)
            || alignments.len() > 1
                && alignments.iter().any(|(_, alignment)| {
                    alignment.changes.iter().all(|change| change.kind != Kind::ParameterRequired)
                })
                && alignments.iter().all(|(_, alignment)| {
                    alignment
                        .changes
                        .iter()
                        .all(|change| !change.is_breaking() || splits_only(change))
                });
        binds
            && was.parameters.iter().all(|parameter| {
                let takers = alignments.iter().flat_map(|(now, alignment)| {
                    let same =
                        alignment.kept.iter().filter(|(own, _)| std::ptr::eq(*own, parameter));
                    same.map(|(_, taker)| new.parameter_type(now, taker))
                });
                let (given, accepted) = (old.parameter_type(was, parameter), Type::union(takers));
                !accepted.members().is_empty() && given.fits(&accepted) != Fit::No
            })
    }
}
