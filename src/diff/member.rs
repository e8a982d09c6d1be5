//! Compares the members of two classes, inherited ones included.

use std::borrow::Cow;
use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::{Shape, Sort, is_public};
use super::{Breaks, Change, Changes, Comparison, Direction, Field, Kind, Subject, TypeRules};
use crate::api::{Flavor, Member};
use crate::python::{Expr, Form, Item, Origin, is_dunder, last_part};

impl<'a> Comparison<'a> {
    pub(super) fn members(&self, class: &Subject<'a>, before: &Shape<'a>, after: &Shape<'a>, out: &mut Changes) {
        let subject = |shape: &Shape<'a>, name: &str, member: Member<'a>| {
            let noun = Sort::of(shape, name, member).noun();
            Subject { cause: shape.cause(name), ..class.member(noun, name, member.definition) }
        };
        let is_public = |name: &str| is_public(name) || after.flavor == Some(Flavor::TypedDict) && !is_dunder(name);
        let added = || after.members.iter().filter(|(name, _)| !before.members.contains_key(*name));
        let body = |member: &Member| member.function()?.body_hash;
        let by_body: LazyCell<FxHashMap<u64, &str>, _> = LazyCell::new(|| {
            added().filter(|(name, _)| is_public(name)).filter_map(|(name, new)| Some((body(new)?, *name))).collect()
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
                    subject(after, name, *new).change(Kind::RemovalUnconfirmed).now("code outside the class body"),
                );
            }
            let is_field = before.fields.contains_key(name) || after.fields.contains_key(name);
            if is_field || !self.same_member(old.definition, new.definition) {
                self.member(&subject(after, name, *new), name, [before, after], out);
            }
        }
        for (name, new) in
            added().filter(|(name, new)| (is_public(name) || new.is_abstract()) && !renamed_to.contains(*name))
        {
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
        let doc = new.definition.item().and_then(Item::prose).and_then(|prose| prose.doc.as_deref());
        let is_protocol = before.view.own.has_base("typing.Protocol") && after.view.own.has_base("typing.Protocol");
        let was_there = before.view.inherits_known(name)
            || before.view.unknown_base().is_some() && new.definition.text().contains("super(");
        if new.is_abstract() && !was_there || is_protocol {
            let breaks = if new.is_abstract() && is_enforced(after) { Breaks::Runtime } else { Breaks::Typing };
            out.push(subject.change(Kind::AbstractMemberAdded).described(doc).breaking_at(breaks));
        } else if sort == Sort::Field {
            let mut found = Changes::default();
            self.fields(subject, [None, Some(&field(after, name, new))], self.rules(after, sort), &mut found);
            out.listed.extend(found.listed.into_iter().map(|change| keyed(change, after)));
        } else if was_there && !(name == "__eq__" || sort == Sort::EnumMember) {
            out.count(Kind::ImplementationChanged, subject);
        } else {
            out.push(subject.change(sort.kinds().1).described(doc));
        }
    }

    fn rules(&self, shape: &Shape<'a>, sort: Sort) -> TypeRules {
        TypeRules::plain(match shape.flavor.filter(|_| sort == Sort::Field) {
            None => Direction::Output,
            Some(_) if self.is_only_received(shape) => Direction::Output,
            Some(Flavor::TypedDict) => Direction::Input,
            Some(_) => Direction::Both,
        })
    }

    fn member(&self, subject: &Subject<'a>, name: &'a str, shapes: [&Shape<'a>; 2], out: &mut Changes) {
        use Sort::{Attribute, Class, Computed, EnumMember, Method, Property};
        let pair = shapes.map(|shape| (shape, shape.members[name]));
        let [(before, old), (after, new)] = pair;
        let [was, now] = pair.map(|(shape, member)| Sort::of(shape, name, member));
        if new.is_abstract() && !old.is_abstract() {
            let breaks = if is_enforced(after) { Breaks::Runtime } else { Breaks::Typing };
            out.push(subject.change(Kind::AbstractMemberAdded).breaking_at(breaks));
        }
        let replaced = |kind| subject.change(kind).was(article(was.noun())).now(article(now.noun()));
        match (was, now, old.function().zip(new.function())) {
            (Method, Method, Some(functions)) => {
                let [Some(old_call), Some(new_call)] = pair.map(|(shape, member)| shape.callable(name, member)) else {
                    return;
                };
                let binding = |function: &crate::python::Function| {
                    ["staticmethod", "classmethod"].into_iter().find(|name| function.has_decorator(name))
                };
                if let (Some(was), None) = (binding(functions.0), binding(functions.1)) {
                    let is_wrapped = functions.1.decorators.iter().any(|name| !functions.0.decorators.contains(name));
                    let kind = if is_wrapped { Kind::DefinitionChanged } else { Kind::DefinitionReplaced };
                    out.push(
                        subject.change(kind).was(article(&was.replace("method", " method"))).now("an instance method"),
                    );
                }
                self.functions(subject, functions.into(), [&old_call, &new_call], out);
            }
            (Class, Class, _) => {
                if let (Some(old), Some(new)) = (old.definition.class(), new.definition.class()) {
                    self.classes(subject, old, new, out);
                }
            }
            (Method | Class, Computed, _) | (Computed, Method | Class, _) => {
                out.count(Kind::ImplementationChanged, subject);
            }
            (Method, Property, _) | (Property, Method, _) if !is_wrapped(old) && !is_wrapped(new) => {
                out.push(replaced(Kind::DefinitionReplaced));
            }
            (Method, Attribute, _) if new.definition.binding.variable().is_some_and(|own| own.value.is_some()) => {
                out.push(replaced(Kind::DefinitionReplaced));
            }
            (Method | Class, ..) | (_, Method | Class, _) => out.push(replaced(Kind::DefinitionChanged)),
            _ => {
                let mut fields = pair.map(|(shape, member)| field(shape, name, member));
                if was != now {
                    fields[1].required = fields[0].required;
                }
                if !self.same_field(&fields[0], &fields[1]) {
                    let mut found = Changes::default();
                    let rules = if was == now { self.rules(after, now) } else { TypeRules::plain(Direction::Output) };
                    self.fields(subject, fields.each_ref().map(Some), rules, &mut found);
                    found.listed = found.listed.into_iter().map(|change| keyed(change, after)).collect();
                    out.append(found);
                }
                match (is_writable(before, old), is_writable(after, new)) {
                    (Some(true), Some(false)) if now == Property => {
                        out.push(subject.change(Kind::AttributeMadeReadOnly));
                    }
                    (Some(false), Some(true)) if now == Property => {
                        out.push(subject.change(Kind::AttributeMadeWritable));
                    }
                    _ => {}
                }
                if matches!(now, Attribute | Computed | EnumMember) && was != Sort::Field {
                    self.values(subject, old.definition, new.definition, out);
                } else if old.function().zip(new.function()).is_some_and(|(old, new)| old.body_hash != new.body_hash) {
                    out.count(Kind::ImplementationChanged, subject);
                }
            }
        }
    }
}

fn article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e']) { "an" } else { "a" })
}

/// Nothing checks the keys of a `TypedDict` at run time.
fn keyed(change: Change, shape: &Shape) -> Change {
    if shape.flavor == Some(Flavor::TypedDict) { change.breaking_at(Breaks::Typing) } else { change }
}

/// Whether instantiating a subclass that lacks an abstract member fails.
fn is_enforced(shape: &Shape) -> bool {
    shape.view.is_a("abc.ABC") || shape.view.own_classes().any(|own| own.class.keyword("metaclass").is_some())
}

/// Whether a decorator that we do not know decides what the member is.
fn is_wrapped(member: Member) -> bool {
    let known =
        ["property", "cached_property", "abstractmethod", "staticmethod", "classmethod", "override", "deprecated"];
    member.function().is_some_and(|function| function.decorators.iter().any(|name| !known.contains(&last_part(name))))
}

fn is_writable(shape: &Shape, member: Member) -> Option<bool> {
    match member.definition.item()? {
        Item::Function(function) if function.setter.is_some() => Some(true),
        Item::Function(function) => function.has_decorator("property").then_some(false),
        Item::Variable(variable) => match variable.value.as_deref().filter(|value| value.starts_with("property(")) {
            Some(value) => {
                Some(Expr::parse(value)).map(|call| call.items().len() > 1 || call.keyword("fset").is_some())
            }
            // A constant of the class is overridden, not set.
            None => (variable.origin == Origin::Instance
                || variable
                    .annotation
                    .as_ref()
                    .is_some_and(|code| !code.contains("ClassVar") && !code.contains("Final")))
            .then(|| !shape.view.is_frozen()),
        },
        _ => None,
    }
}

fn is_renamed(old: Member, new: Member) -> bool {
    old.function().zip(new.function()).is_some_and(|(old, new)| super::names::is_same_function(old, new))
}

fn removal(subject: &Subject, name: &str, old: Member, before: &Shape, after: &Shape) -> Option<Change> {
    let sort = Sort::of(before, name, old);
    let falls_back = matches!(name, "__contains__" | "__reversed__")
        && ["__iter__", "__getitem__"].iter().any(|own| after.members.contains_key(own))
        || name.starts_with("__i") && after.members.contains_key(name.replacen("__i", "__", 1).as_str());
    let is_ordered = after.view.own.class.decorators.iter().any(|code| code.contains("order=True"));
    if after.view.inherits_known(name) && !matches!(sort, Sort::Field | Sort::EnumMember)
        || falls_back
        || is_dunder(name) && is_ordered
    {
        return None;
    }
    let message = field_deprecation(before, name, old);
    let is_own_field = sort == Sort::Field && before.view.unknown_base() == after.view.unknown_base();
    let provider = match after.view.unknown_base() {
        Some(base) if !is_own_field => Some(base),
        _ => (!is_own_field && after.view.may_compute(name, &before.view)).then_some("code outside the class body"),
    };
    Some(match provider {
        Some(provider) => subject.change(Kind::RemovalUnconfirmed).now(provider),
        None if old.definition.binding.typing_only => subject.change(sort.kinds().0).breaking_at(Breaks::Typing),
        None => keyed(subject.change(sort.kinds().0).advised(message), after),
    })
}

fn field_deprecation<'s>(shape: &'s Shape, name: &str, member: Member<'s>) -> Option<&'s str> {
    let generated = shape.fields.get(name).and_then(|field| field.deprecation.as_deref());
    generated.or_else(|| member.definition.item()?.prose()?.deprecation.as_deref())
}

fn field<'a>(shape: &Shape<'a>, name: &'a str, member: Member<'a>) -> Field<'a> {
    let generated = shape.fields.get(name);
    let item = member.definition.item();
    let annotation = match item {
        Some(Item::Variable(variable)) => variable.annotation.as_deref(),
        Some(Item::Function(getter)) => getter.implementation.as_ref().and_then(|getter| getter.returns.as_deref()),
        _ => None,
    };
    let doc = item.and_then(Item::prose).and_then(|prose| prose.doc.as_deref()).map(Cow::Borrowed);
    let parameter = generated.and_then(|field| field.parameter.as_ref()).filter(|_| shape.is_generated());
    Field {
        name,
        place: member.definition,
        annotation: annotation
            .filter(|code| !code.is_empty() && !code.ends_with("Final") && !code.ends_with("ClassVar")),
        required: parameter.is_some_and(crate::python::Parameter::is_required),
        doc: doc.or_else(|| generated?.description.clone().map(Cow::Owned)),
        deprecation: field_deprecation(shape, name, member).map(|message| Cow::Owned(message.to_owned())),
    }
}
