//! Compares what can be called: its overloads, parameters, types, docs and body.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::callable::{Callable, annotated};
use super::shims;
use super::signature::{self, Alignment, align};
use super::{
    Annotated, Breaks, Change, Changes, Comparison, Direction, Kind, Subject, Trait, TypeRules,
    deprecation,
};
use crate::api::Type;
use crate::python::{Docstring, Function, Signature, last_part};

impl<'a> Comparison<'a> {
    /// Compares two functions or two methods.
    pub(super) fn functions(
        &self,
        subject: &Subject<'a>,
        functions: [&'a Function; 2],
        [old, new]: [&Callable<'a>; 2],
        out: &mut Changes,
    ) {
        let listed = out.listed.len();
        self.callables(subject, old, new, out);
        deprecation(
            subject,
            Kind::NameDeprecated,
            functions.map(|function| function.prose.deprecation.as_deref()),
            out,
        );
        if functions[0].body_hash != functions[1].body_hash && out.listed.len() == listed {
            out.count(Kind::ImplementationChanged, subject);
        }
        self.parameter_docs(subject, old, new, out);
    }

    /// Compares the docstrings, and in them the parameters that both versions have.
    pub(super) fn parameter_docs(
        &self,
        subject: &Subject<'a>,
        old: &Callable<'a>,
        new: &Callable<'a>,
        out: &mut Changes,
    ) {
        let shared = LazyCell::new(|| &old.parameter_names() & &new.parameter_names());
        self.docstrings(
            subject,
            [old.doc, new.doc],
            |name| shared.contains(name).then(|| subject.parameter(name)),
            out,
        );
    }

    pub(super) fn callables(
        &self,
        subject: &Subject<'a>,
        old: &Callable<'a>,
        new: &Callable<'a>,
        out: &mut Changes,
    ) {
        let mut found = Changes::default();
        let implementations = old.explicit().zip(new.explicit());
        if let Some((before, after)) = implementations {
            let alignment = align(subject, before, after);
            let with_types = old.overloads.is_empty() && new.overloads.is_empty();
            self.signatures(
                subject,
                (old, before),
                (new, after),
                alignment,
                with_types,
                &mut found,
            );
        }
        if !old.overloads.is_empty() || !new.overloads.is_empty() {
            let mut by_overloads = self.overloads(subject, old, new);
            if implementations.is_some() {
                // The implementation decides which calls bind; first overloads only describe them better.
                let binds = |change: &Change| {
                    change.breaks == Some(Breaks::Runtime) || change.kind == Kind::ParameterAbsorbed
                };
                by_overloads.listed.retain(|change| !(binds(change) && old.overloads.is_empty()));
                by_overloads.listed = by_overloads
                    .listed
                    .into_iter()
                    .map(|change| change.breaking_at(Breaks::Typing))
                    .collect();
            }
            found.append(by_overloads);
        }
        let mut seen = FxHashSet::default();
        found.listed.retain(|change| {
            seen.insert((
                change.kind,
                change.path.clone(),
                change.details.old.clone().filter(|_| change.kind == Kind::OverloadRemoved),
            ))
        });
        shims::soften(subject, old, new, &mut found.listed);
        let doc = found
            .listed
            .iter()
            .any(|change| change.owner.is_some())
            .then(|| new.doc.map(Docstring::parse))
            .flatten();
        for change in std::mem::take(&mut found.listed) {
            let is_new = change.kind.is(Trait::NewParameter);
            let description = doc
                .as_ref()
                .filter(|_| is_new)
                .and_then(|doc| doc.parameter(parameter_name(&change)));
            found.push(if is_new { change.described(description) } else { change });
        }
        out.append(found);
    }

    pub(super) fn signatures(
        &self,
        subject: &Subject<'a>,
        (old, before): (&Callable<'a>, &Signature),
        (new, after): (&Callable<'a>, &Signature),
        alignment: Alignment,
        with_types: bool,
        out: &mut Changes,
    ) {
        out.listed.extend(alignment.changes);
        let (old_types, new_types) = (old.type_parameters(before), new.type_parameters(after));
        for (was, now) in alignment.kept {
            let types =
                [annotated(old.scope, was, &old_types), annotated(new.scope, now, &new_types)];
            let is_steady = self.impact.is_steady(
                old.scope,
                new.scope,
                now.default.as_deref().unwrap_or_default(),
            ) && self.same_annotation(types[0], types[1]);
            if now.is_private()
                || is_steady && (&was.default, &was.deprecation) == (&now.default, &now.deprecation)
            {
                continue;
            }
            let subject = subject.parameter(&signature::label(now));
            if let (Some(was), Some(now)) = (&was.default, &now.default) {
                self.defaults(&subject, (old.scope, was), (new.scope, now), out);
            }
            if with_types {
                self.annotations(&subject, types, TypeRules::plain(Direction::Input), out);
            }
            deprecation(
                &subject,
                Kind::ParameterDeprecated,
                [was.deprecation.as_deref(), now.deprecation.as_deref()],
                out,
            );
        }
        let results = [
            Annotated {
                parameters: &old_types,
                ..Annotated::new(old.scope, before.returns.as_deref())
            },
            Annotated {
                parameters: &new_types,
                ..Annotated::new(new.scope, after.returns.as_deref())
            },
        ];
        // Such a decorator makes the annotation say something else of the same result.
        let manages_context =
            |side: &Callable| side.decorators.iter().any(|name| name.ends_with("contextmanager"));
        if before.is_async != after.is_async {
            out.listed.extend(awaiting(subject, [before, after], results, new.text));
        } else if with_types && manages_context(old) == manages_context(new) {
            self.results(subject, results, out);
        }
    }

    fn results(&self, subject: &Subject<'a>, results: [Annotated<'a, '_>; 2], out: &mut Changes) {
        let (rules, mut found) = (TypeRules::plain(Direction::Output), Changes::default());
        self.annotations(&subject.result(), results, rules, &mut found);
        // Nobody uses the result of a function that had none.
        let had_none = |old: Type| old.members().iter().all(|member| matches!(member, Type::None));
        if !found.listed.is_empty() && results[0].read(rules).is_some_and(had_none) {
            found.listed =
                found.listed.into_iter().map(|change| change.recast(Kind::TypeChanged)).collect();
        }
        out.append(found);
    }
}

/// The change when one of two signatures is async, unless both are used alike.
fn awaiting(
    subject: &Subject,
    signatures: [&Signature; 2],
    results: [Annotated; 2],
    new_text: &str,
) -> Option<Change> {
    let plain = usize::from(signatures[0].is_async);
    let is_awaitable = |result: Type| match &result {
        Type::Known(class, _) => class.is_a("collections.abc.Awaitable"),
        Type::Own(class, _) => class.member("__await__").is_some(),
        Type::Foreign(name, _) => ["Future", "Task", "Deferred"].contains(&last_part(name)),
        _ => false,
    };
    let used_alike = if signatures[1 - plain].is_generator {
        !signatures[plain].is_generator
    } else {
        results[plain].read(TypeRules::plain(Direction::Output)).is_some_and(is_awaitable)
    };
    let may_return_coroutine = signatures[1].returns.is_none()
        && new_text
            .split("return ")
            .skip(1)
            .any(|rest| rest.lines().next().is_some_and(|value| value.contains('(')));
    match plain {
        _ if used_alike => None,
        0 => Some(subject.change(Kind::FunctionMadeAsync)),
        _ if may_return_coroutine => Some(
            subject.change(Kind::DefinitionChanged).was("an async function").now("a plain one"),
        ),
        _ => Some(subject.change(Kind::FunctionMadeSync)),
    }
}

/// `x` of `pkg.f(x)`.
pub(super) fn parameter_name(change: &Change) -> &str {
    if change.noun == "parameter" { change.parent_and_name().1 } else { "" }
}
