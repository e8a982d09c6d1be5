//! Compares two classes: their bases, how they are called, and then their members.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::bases::bases;
use super::callable::Callable;
use super::function::parameter_name;
use super::shape::Shape;
use super::{Change, Changes, Comparison, Kind, Subject, Trait, deprecation, signature};
use crate::api::OwnClass;
use crate::python::{Docstring, last_part};

/// Classes nested deeper are counted, not compared.
const MAX_NESTED_CLASSES: usize = 12;

impl<'a> Comparison<'a> {
    pub(super) fn classes(
        &self,
        subject: &Subject<'a>,
        old: OwnClass<'a>,
        new: OwnClass<'a>,
        out: &mut Changes,
    ) {
        if subject.path().matches('.').count()
            > subject.module.matches('.').count() + MAX_NESTED_CLASSES
        {
            return out.count(Kind::ImplementationChanged, subject);
        }
        let (before, after) = (Shape::new(old), Shape::new(new));
        let mut found = Changes::default();
        self.members(subject, &before, &after, &mut found);
        let constructors = [before.constructor(), after.constructor()];
        if !self.is_only_received(&after) {
            self.constructors(subject, [&before, &after], &constructors, &mut found);
        }
        bases(subject, &before, &after, &mut found.listed);
        out.append(found);

        let has = |class: OwnClass, name: &str| {
            class.class.decorators.iter().any(|code| last_part(code) == name)
        };
        if has(new, "final") && !has(old, "final") {
            out.push(subject.change(Kind::MadeFinal));
        }
        let lost_order =
            before.is_ordered() && !after.is_ordered() && !after.members.contains_key("__lt__");
        let lost_hash = (before.is_hashable(), after.is_hashable()) == (Some(true), Some(false));
        for (name, _) in [("__lt__", lost_order), ("__hash__", lost_hash)]
            .into_iter()
            .filter(|(_, is_lost)| *is_lost)
        {
            let cause = after.cause("__eq__").filter(|_| name == "__hash__");
            out.push(
                Subject { cause, ..subject.member("method", name, new.definition) }
                    .change(Kind::MethodRemoved),
            );
        }
        if after.view.is_frozen() && !before.view.is_frozen() && before.flavor.is_some() {
            out.push(subject.change(Kind::AttributeMadeReadOnly));
        }
        deprecation(
            subject,
            Kind::NameDeprecated,
            [old, new].map(|own| own.class.prose.deprecation.as_deref()),
            out,
        );
        let parameters = LazyCell::new(|| {
            constructors
                .each_ref()
                .map(|own| own.as_ref().map(Callable::parameter_names).unwrap_or_default())
        });
        let in_both = |name: &str| {
            let is_parameter = parameters.iter().all(|names| names.contains(name));
            let member = after.members.get(name).filter(|_| before.members.contains_key(name));
            let as_member =
                || member.map(|member| subject.member("attribute", name, member.definition));
            is_parameter.then(|| subject.parameter(name)).or_else(as_member)
        };
        self.docstrings(
            subject,
            [old, new].map(|own| own.class.prose.doc.as_deref()),
            in_both,
            out,
        );
    }

    fn constructors(
        &self,
        subject: &Subject<'a>,
        [before, after]: [&Shape<'a>; 2],
        constructors: &[Option<Callable<'a>>; 2],
        out: &mut Changes,
    ) {
        let initializers = [before.initializer(), after.initializer()];
        let is_generated = before.is_generated() || after.is_generated();
        let subject = &Subject {
            cause: after
                .cause("__init__")
                .or_else(|| before.cause("__init__"))
                .filter(|_| !is_generated),
            place: initializers[1].map(|member| member.definition).or(subject.place),
            ..subject.clone()
        };
        let (old, new) = match constructors {
            [Some(old), Some(new)] => (old, new),
            [None, None] => return,
            [old, new] => {
                let written =
                    old.as_ref().or(new.as_ref()).and_then(|own| own.implementation.as_ref());
                let Some(written) =
                    written.filter(|own| own.parameters.iter().any(|own| !own.is_variadic()))
                else {
                    return;
                };
                let outline = signature::outline(&written.parameters, false);
                let (was, now) = if old.is_some() {
                    (&*outline, "what its base class takes")
                } else {
                    ("inherited", &*outline)
                };
                return out.push(subject.change(Kind::SignatureChanged).was(was).now(now));
            }
        };
        let mut found = Changes::default();
        self.callables(subject, old, new, &mut found);
        if is_generated {
            // Types are judged on the fields, which a generated signature leaves to them.
            let listed = found.listed;
            return merge_with_fields(listed, after, &mut out.listed);
        }
        let class_doc = after
            .view
            .own
            .class
            .prose
            .doc
            .as_deref()
            .filter(|_| !found.listed.is_empty())
            .map(Docstring::parse);
        for change in &mut found.listed {
            let is_new = change.kind.is(Trait::NewParameter);
            if is_new && change.details.description.is_none() {
                let doc = class_doc.as_ref().and_then(|doc| doc.parameter(parameter_name(change)));
                change.details.description = doc.and_then(super::sentence::first);
            }
        }
        if let [Some(was), Some(now)] = initializers.map(|member| member?.function())
            && was.body_hash != now.body_hash
            && found.listed.is_empty()
        {
            found.count(Kind::ImplementationChanged, subject);
        }

        if initializers.iter().all(Option::is_some) {
            self.parameter_docs(subject, old, new, &mut found);
        }
        out.append(found);
    }
}

/// Keeps of a generated constructor's changes those that its fields' entries do not tell already.
fn merge_with_fields(constructor: Vec<Change>, after: &Shape, members: &mut Vec<Change>) {
    use Kind::{
        FieldAdded, FieldRemoved, FieldRequired, InputMadeOptional, RemovalUnconfirmed,
        RequiredFieldAdded,
    };
    let is_structural = |(_, field): &(usize, &Change)| {
        matches!(
            field.kind,
            FieldAdded
                | FieldRemoved
                | FieldRequired
                | InputMadeOptional
                | RequiredFieldAdded
                | RemovalUnconfirmed
        )
    };
    let told: FxHashMap<String, usize> = members
        .iter()
        .enumerate()
        .filter(is_structural)
        .map(|(index, field)| (field.path.clone(), index))
        .collect();
    for mut change in constructor {
        let (class, name) = change.parent_and_name();
        let field = told.get(&format!("{class}.{name}"));
        change.cause = after.cause(name).or(change.cause);
        match field {
            Some(index) if change.kind == Kind::ParameterInserted => {
                let field = std::mem::replace(&mut members[*index], change);
                members[*index].includes.push(field);
            }
            Some(_) => {}
            None => members.push(change),
        }
    }
}
