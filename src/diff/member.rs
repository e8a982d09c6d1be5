//! Compares the members of two classes, inherited ones included.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attribute::{field, field_deprecation, keyed};
use super::shape::{Shape, may_pass_up};
use super::shims::is_transparent;
use super::sort::{Sort, is_public};
use super::{Breaks, Change, Changes, Comparison, Kind, Subject};
use crate::api::{Flavor, Member};
use crate::python::{Form, Item, is_dunder};

impl<'a> Comparison<'a> {
    pub(super) fn members(
        &self,
        class: &Subject<'a>,
        before: &Shape<'a>,
        after: &Shape<'a>,
        out: &mut Changes,
    ) {
        let subject = |shape: &Shape<'a>, name: &str, member: Member<'a>| {
            let noun = Sort::of(shape, name, member).noun();
            Subject { cause: shape.cause(name), ..class.member(noun, name, member.definition) }
        };
        let is_public = |name: &str| {
            is_public(name) || after.flavor == Some(Flavor::TypedDict) && !is_dunder(name)
        };
        let added = || after.members.iter().filter(|(name, _)| !before.members.contains_key(*name));
        let body = |member: &Member| member.function()?.body_hash;
        let by_body: LazyCell<FxHashMap<u64, &str>, _> = LazyCell::new(|| {
            added()
                .filter(|(name, _)| is_public(name))
                .filter_map(|(name, new)| Some((body(new)?, *name)))
                .collect()
        });
        let mut renamed_to = FxHashSet::default();
        for (name, old) in before.members.iter().filter(|(name, _)| is_public(name)) {
            let Some(new) = after.members.get(name) else {
                let subject = subject(before, name, *old);
                let renamed = body(old)
                    .and_then(|hash| by_body.get(&hash))
                    .filter(|name| is_renamed(*old, after.members[**name]));
                let change = removal(&subject, name, *old, before, after);
                out.listed.extend(change.map(|change| {
                    match renamed.filter(|name| change.is_breaking() && renamed_to.insert(**name)) {
                        Some(name) => change.recast(Kind::NameRenamed).now(*name),
                        None => change,
                    }
                }));
                continue;
            };
            if new.definition.binding.form == Form::Function
                && new.definition.binding.typing_only
                && !old.definition.binding.typing_only
            {
                out.push(
                    subject(after, name, *new)
                        .change(Kind::RemovalUnconfirmed)
                        .now("code outside the class body"),
                );
            }
            let is_field = before.fields.contains_key(name) || after.fields.contains_key(name);
            if is_field
                || may_pass_up(new.definition.text())
                || !self.same_member(old.definition, new.definition)
            {
                self.member(&subject(after, name, *new), name, [before, after], out);
            }
        }
        for (name, new) in added().filter(|(name, new)| {
            (is_public(name) || new.is_abstract()) && !renamed_to.contains(*name)
        }) {
            self.addition(&subject(after, name, *new), name, *new, [before, after], out);
        }
    }

    fn addition(
        &self,
        subject: &Subject<'a>,
        name: &'a str,
        new: Member<'a>,
        [before, after]: [&Shape<'a>; 2],
        out: &mut Changes,
    ) {
        let sort = Sort::of(after, name, new);
        let doc =
            new.definition.item().and_then(Item::prose).and_then(|prose| prose.doc.as_deref());
        let is_protocol = before.view.own.has_base("typing.Protocol")
            && after.view.own.has_base("typing.Protocol");
        let was_there = before.view.inherits_known(name)
            || before.view.unknown_base().is_some() && new.definition.text().contains("super(");
        if new.is_abstract() && !was_there || is_protocol {
            let breaks = if new.is_abstract() && is_enforced(after) {
                Breaks::Runtime
            } else {
                Breaks::Typing
            };
            out.push(subject.change(Kind::AbstractMemberAdded).described(doc).breaking_at(breaks));
        } else if sort == Sort::Field {
            let mut found = Changes::default();
            self.fields(
                subject,
                [None, Some(&field(after, name, new))],
                self.rules(after, sort),
                &mut found,
            );
            out.listed.extend(found.listed.into_iter().map(|change| keyed(change, after)));
        } else if was_there && !(name == "__eq__" || sort == Sort::EnumMember) {
            out.count(Kind::ImplementationChanged, subject);
        } else {
            out.push(subject.change(sort.kinds().1).described(doc));
        }
    }

    fn member(
        &self,
        subject: &Subject<'a>,
        name: &'a str,
        shapes: [&Shape<'a>; 2],
        out: &mut Changes,
    ) {
        use Sort::{Attribute, Class, Computed, Method, Property};
        let pair = shapes.map(|shape| (shape, shape.members[name]));
        let [(_, old), (after, new)] = pair;
        let [was, now] = pair.map(|(shape, member)| Sort::of(shape, name, member));
        if new.is_abstract() && !old.is_abstract() {
            let breaks = if is_enforced(after) { Breaks::Runtime } else { Breaks::Typing };
            out.push(subject.change(Kind::AbstractMemberAdded).breaking_at(breaks));
        }
        let replaced =
            |kind| subject.change(kind).was(article(was.noun())).now(article(now.noun()));
        match (was, now, old.function().zip(new.function())) {
            (Method, Method, Some(functions)) => {
                let [Some(old_call), Some(new_call)] =
                    pair.map(|(shape, member)| shape.callable(name, member))
                else {
                    return;
                };
                let binding = |function: &crate::python::Function| {
                    ["staticmethod", "classmethod"]
                        .into_iter()
                        .find(|name| function.has_decorator(name))
                };
                if let (Some(was), None, Some(_)) = (
                    binding(functions.0),
                    binding(functions.1),
                    new.definition.outer.filter(|_| !new.made_static),
                ) {
                    let is_wrapped = functions
                        .1
                        .decorators
                        .iter()
                        .any(|name| !functions.0.decorators.contains(name));
                    let kind =
                        if is_wrapped { Kind::DefinitionChanged } else { Kind::DefinitionReplaced };
                    out.push(
                        subject
                            .change(kind)
                            .was(article(&was.replace("method", " method")))
                            .now("an instance method"),
                    );
                }
                if functions.1.has_decorator("final") && !functions.0.has_decorator("final") {
                    out.push(subject.change(Kind::MadeFinal));
                }
                self.functions(subject, functions.into(), [&old_call, &new_call], out);
            }
            (Class, Class, _) => {
                if let (Some(old), Some(new)) = (old.definition.class(), new.definition.class()) {
                    self.classes(subject, old, new, out);
                }
            }
            (Method, Computed, _)
                if new
                    .definition
                    .binding
                    .variable()
                    .is_some_and(|own| own.value.as_deref() == Some("None")) =>
            {
                out.push(subject.change(Kind::DefinitionReplaced).was("a method").now("None"));
            }
            (Method | Class, Computed, _) | (Computed, Method | Class, _) => {
                out.count(Kind::ImplementationChanged, subject);
            }
            (Method, Property, _) | (Property, Method, _)
                if !is_wrapped(old) && !is_wrapped(new) =>
            {
                out.push(replaced(Kind::DefinitionReplaced));
            }
            (Method, Attribute, _)
                if new.definition.binding.variable().is_some_and(|own| own.value.is_some()) =>
            {
                out.push(replaced(Kind::DefinitionReplaced));
            }
            (Method | Class, ..) | (_, Method | Class, _) => {
                out.push(replaced(Kind::DefinitionChanged));
            }
            _ => self.attributes(subject, name, shapes, [was, now], out),
        }
    }
}

fn article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e']) { "an" } else { "a" })
}

/// Whether instantiating a subclass that lacks an abstract member fails.
fn is_enforced(shape: &Shape) -> bool {
    shape.view.is_a("abc.ABC")
        || shape.view.own_classes().any(|own| own.class.keyword("metaclass").is_some())
}

/// Whether a decorator that we do not know decides what the member is.
fn is_wrapped(member: Member) -> bool {
    member
        .function()
        .is_some_and(|function| !function.decorators.iter().all(|name| is_transparent(name)))
}

fn is_renamed(old: Member, new: Member) -> bool {
    old.function()
        .zip(new.function())
        .is_some_and(|(old, new)| super::names::is_same_function(old, new))
}

fn removal(
    subject: &Subject,
    name: &str,
    old: Member,
    before: &Shape,
    after: &Shape,
) -> Option<Change> {
    let sort = Sort::of(before, name, old);
    let falls_back = matches!(name, "__contains__" | "__reversed__")
        && ["__iter__", "__getitem__"].iter().any(|own| after.members.contains_key(own))
        || name.starts_with("__i")
            && after.members.contains_key(name.replacen("__i", "__", 1).as_str());
    let is_generated = matches!(name, "__lt__" | "__le__" | "__gt__" | "__ge__")
        && after.is_ordered()
        || name == "__eq__" && after.flavor.is_some();
    if after.view.inherits_known(name) && !matches!(sort, Sort::Field | Sort::EnumMember)
        || falls_back
        || is_generated
    {
        return None;
    }
    let message = field_deprecation(before, name, old);
    let is_own_field =
        sort == Sort::Field && before.view.unknown_base() == after.view.unknown_base();
    let provider = match after.view.unknown_base() {
        Some(base) if !is_own_field => Some(base),
        _ => (!is_own_field && after.view.may_compute(name, &before.view))
            .then_some("code outside the class body"),
    };
    Some(match provider {
        Some(provider) => subject.change(Kind::RemovalUnconfirmed).now(provider),
        None if old.definition.binding.typing_only => {
            subject.change(sort.kinds().0).breaking_at(Breaks::Typing)
        }
        None => keyed(subject.change(sort.kinds().0).advised(message), after),
    })
}
