//! Compares what can be called: its overloads, parameters, types, docs and body.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::signature::{self, Alignment, align};
use super::{Annotated, Breaks, Change, Changes, Comparison, Direction, Kind, Subject, TypeRules, deprecation};
use crate::api::{Definition, Scope, Type, is_quoted};
use crate::python::{Docstring, Function, Name, Parameter, Passing, Signature, TypeParameter, is_dunder, last_part};

/// Decorators that leave the set of valid calls as the signature states it.
const TRANSPARENT: &[&str] = &[
    "abstractmethod",
    "asynccontextmanager",
    "cache",
    "classmethod",
    "contextmanager",
    "deprecated",
    "final",
    "lru_cache",
    "no_type_check",
    "overload",
    "override",
    "staticmethod",
    "wraps",
];

/// A function as its callers see it: without `self`.
pub(super) struct Callable<'a> {
    pub scope: Scope<'a>,
    pub implementation: Option<Signature>,
    pub overloads: Vec<Signature>,
    /// Those of the enclosing class.
    pub type_parameters: &'a [TypeParameter],
    pub decorators: &'a [Name],
    pub doc: Option<&'a str>,
    pub text: &'a str,
}

impl<'a> Callable<'a> {
    /// `method` is the name that a class offers it under.
    pub(super) fn new(definition: Definition<'a>, function: &'a Function, method: Option<&str>) -> Self {
        let (is_method, name) = (method.is_some(), method.unwrap_or_default());
        let takes_self = is_method && (!function.has_decorator("staticmethod") || name == "__new__");
        // The interpreter passes the arguments of operators by position.
        let is_operator = is_dunder(name) && !matches!(name, "__init__" | "__new__" | "__call__" | "__init_subclass__");
        let as_called = |signature: &Signature| {
            let mut signature = signature.clone();
            if takes_self && signature.parameters.first().is_some_and(Parameter::by_position) {
                signature.parameters.remove(0);
            }
            for parameter in signature.parameters.iter_mut().filter(|parameter| is_operator && parameter.by_position())
            {
                parameter.passing = Passing::PositionalOnly;
            }
            if matches!(name, "__init__" | "__new__") {
                signature.returns = None;
            }
            signature
        };
        Self {
            implementation: function.implementation.as_ref().map(as_called),
            overloads: function.overloads.iter().map(as_called).collect(),
            decorators: &function.decorators,
            doc: function.prose.doc.as_deref(),
            text: definition.text(),
            ..Self::generated(definition.scope, Signature::default())
        }
    }

    pub(super) fn generated(scope: Scope<'a>, signature: Signature) -> Self {
        let (implementation, overloads) = (Some(signature), Vec::new());
        Self { scope, implementation, overloads, type_parameters: &[], decorators: &[], doc: None, text: "" }
    }

    /// The implementation, unless it is a catch-all behind overloads.
    fn explicit(&self) -> Option<&Signature> {
        let is_catch_all = |signature: &&Signature| {
            let is_named =
                |own: &Parameter| !own.by_keyword() || signature.parameters.iter().any(|named| named.name == own.name);
            signature.parameters.iter().any(Parameter::is_variadic)
                && (signature.parameters.iter().all(Parameter::is_variadic)
                    || !self.overloads.iter().flat_map(|own| &own.parameters).all(is_named))
        };
        self.implementation.as_ref().filter(|signature| self.overloads.is_empty() || !is_catch_all(signature))
    }

    pub(super) fn advertised(&self) -> &[Signature] {
        if self.overloads.is_empty() { self.implementation.as_slice() } else { &self.overloads }
    }

    pub(super) fn parameter_names(&self) -> FxHashSet<&str> {
        self.advertised()
            .iter()
            .flat_map(|signature| &signature.parameters)
            .map(|parameter| parameter.name.as_str())
            .collect()
    }

    fn type_parameters<'s>(&'s self, signature: &'s Signature) -> Vec<&'s TypeParameter> {
        signature.type_parameters.iter().chain(self.type_parameters).collect()
    }

    pub(super) fn parameter_type(&self, signature: &Signature, parameter: &Parameter) -> Type<'a> {
        let parameters = self.type_parameters(signature);
        annotated(self.scope, parameter, &parameters).read(TypeRules::plain(Direction::Input)).unwrap_or(Type::Any)
    }
}

fn annotated<'a, 'c>(
    scope: Scope<'a>,
    parameter: &'c Parameter,
    parameters: &'c [&'c TypeParameter],
) -> Annotated<'a, 'c> {
    let defaults_to_none = parameter.default.as_deref() == Some("None");
    Annotated { scope, code: parameter.annotation.as_deref(), parameters, defaults_to_none }
}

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

    pub(super) fn callables(&self, subject: &Subject<'a>, old: &Callable<'a>, new: &Callable<'a>, out: &mut Changes) {
        let mut found = Changes::default();
        let implementations = old.explicit().zip(new.explicit());
        if let Some((before, after)) = implementations {
            let alignment = align(subject, before, after);
            let with_types = old.overloads.is_empty() && new.overloads.is_empty();
            self.signatures(subject, (old, before), (new, after), alignment, with_types, &mut found);
        }
        if !old.overloads.is_empty() || !new.overloads.is_empty() {
            let mut by_overloads = self.overloads(subject, old, new);
            if implementations.is_some() {
                // The implementation decides which calls bind; first overloads only describe them better.
                let binds =
                    |change: &Change| change.breaks == Some(Breaks::Runtime) || change.kind == Kind::ParameterAbsorbed;
                by_overloads.listed.retain(|change| !(binds(change) && old.overloads.is_empty()));
                by_overloads.listed =
                    by_overloads.listed.into_iter().map(|change| change.breaking_at(Breaks::Typing)).collect();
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
        Self::soften_for_shims(subject, old, new, &mut found.listed);
        let doc =
            found.listed.iter().any(|change| change.owner.is_some()).then(|| new.doc.map(Docstring::parse)).flatten();
        for change in std::mem::take(&mut found.listed) {
            let is_new =
                matches!(change.kind, Kind::ParameterAdded | Kind::RequiredParameterAdded | Kind::ParameterInserted);
            let description = doc.as_ref().filter(|_| is_new).and_then(|doc| doc.parameter(parameter_name(&change)));
            found.push(if is_new { change.described(description) } else { change });
        }
        out.append(found);
    }

    /// A new decorator, or a body that looks the old keyword up, may well keep old calls working.
    fn soften_for_shims(subject: &Subject, old: &Callable, new: &Callable, changes: &mut Vec<Change>) {
        let had = |name: &str| old.decorators.iter().any(|decorator| last_part(decorator) == name);
        let is_wrapped =
            new.decorators.iter().map(|name| last_part(name)).any(|name| !TRANSPARENT.contains(&name) && !had(name));
        let takes = |side: &Callable, passing| {
            side.advertised().iter().flat_map(|own| &own.parameters).any(|own| own.passing == passing)
        };
        let now_reads =
            |passing| takes(new, passing) && !takes(old, passing) && new.advertised().iter().any(|own| own.forwards);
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
        if let (true, [before, ..], [after, ..]) = (changes.len() < count, old.advertised(), new.advertised()) {
            // The entry shows both signatures, which tells of the shim's own parameters too.
            changes.retain(|change| change.kind != Kind::InputMadeOptional && !parameter_name(change).starts_with('*'));
            changes.push(signature::undecided(subject, before, after));
        }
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
            let types = [annotated(old.scope, was, &old_types), annotated(new.scope, now, &new_types)];
            let is_steady = self.impact.is_steady(old.scope, new.scope, now.default.as_deref().unwrap_or_default())
                && self.same_annotation(types[0], types[1]);
            if now.is_private() || is_steady && (&was.default, &was.deprecation) == (&now.default, &now.deprecation) {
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
        let gives_awaitable = |signature: &Signature| {
            signature
                .returns
                .as_ref()
                .is_some_and(|code| ["Awaitable", "Coroutine", "Future", "Task"].iter().any(|name| code.contains(name)))
        };
        match (before.is_async, after.is_async) {
            (false, true) if !gives_awaitable(before) => out.push(subject.change(Kind::FunctionMadeAsync)),
            (true, false) if !gives_awaitable(after) => out.push(subject.change(Kind::FunctionMadeSync)),
            (was, now) if was == now && with_types => {
                let results = [
                    Annotated { parameters: &old_types, ..Annotated::new(old.scope, before.returns.as_deref()) },
                    Annotated { parameters: &new_types, ..Annotated::new(new.scope, after.returns.as_deref()) },
                ];
                let mut found = Changes::default();
                self.annotations(&subject.result(), results, TypeRules::plain(Direction::Output), &mut found);
                // Nobody uses the result of a function that had none.
                if before.returns.as_ref().is_some_and(|code| code == "None" || code.ends_with("NoReturn")) {
                    found.listed = found.listed.into_iter().map(|change| change.recast(Kind::TypeChanged)).collect();
                }
                out.append(found);
            }
            _ => {}
        }
    }
}

/// `x` of `pkg.f(x)`.
pub(super) fn parameter_name(change: &Change) -> &str {
    if change.noun == "parameter" { change.parent_and_name().1 } else { "" }
}
