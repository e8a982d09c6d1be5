//! Compares the members that hold a value: attributes, properties, fields and enum members.

use std::borrow::Cow;

use super::shape::Shape;
use super::sort::Sort;
use super::{
    Annotated, Breaks, Change, Changes, Comparison, Direction, Field, Kind, Subject, TypeRules,
};
use crate::api::{Flavor, Member};
use crate::python::{Expr, Item, Origin};

impl<'a> Comparison<'a> {
    pub(super) fn attributes(
        &self,
        subject: &Subject<'a>,
        name: &'a str,
        shapes: [&Shape<'a>; 2],
        [was, now]: [Sort; 2],
        out: &mut Changes,
    ) {
        let pair = shapes.map(|shape| (shape, shape.members[name]));
        let [(before, old), (after, new)] = pair;
        let mut fields = pair.map(|(shape, member)| field(shape, name, member));
        if was != now {
            fields[1].required = fields[0].required;
        }
        if !self.same_field(&fields[0], &fields[1]) {
            let mut found = Changes::default();
            let rules = if was == now {
                self.rules(after, now)
            } else {
                TypeRules::plain(Direction::Output)
            };
            self.fields(subject, fields.each_ref().map(Some), rules, &mut found);
            found.listed = found.listed.into_iter().map(|change| keyed(change, after)).collect();
            out.append(found);
        }
        let writable = match (is_writable(before, old), is_writable(after, new), now) {
            (Some(true), Some(false), Sort::Property) => Some(Kind::AttributeMadeReadOnly),
            (Some(false), Some(true), Sort::Property) => Some(Kind::AttributeMadeWritable),
            _ => None,
        };
        out.listed.extend(writable.map(|kind| subject.change(kind)));
        match now {
            Sort::Field if was == now => {
                let [old, new] =
                    shapes.map(|shape| shape.fields[name].alias.as_deref().unwrap_or(name));
                let takes_both = old == name
                    && ["populate_by_name", "validate_by_name"]
                        .iter()
                        .any(|option| after.view.is_configured(option));
                if old != new
                    && !takes_both
                    && after.is_generated()
                    && !self.is_only_received(after)
                {
                    out.push(subject.change(Kind::ParameterRenamed).was(old).now(new));
                }
            }
            Sort::Property => self.accessors(subject, [&old, &new], out),
            Sort::Attribute | Sort::Computed | Sort::EnumMember if was != Sort::Field => {
                self.values(subject, old.definition, new.definition, out);
            }
            _ => {}
        }
    }

    fn accessors(&self, subject: &Subject<'a>, members: [&Member<'a>; 2], out: &mut Changes) {
        let [Some(old), Some(new)] = members.map(|member| member.function()) else { return };
        match [old, new].map(|getter| getter.signatures().any(|signature| signature.is_async)) {
            [false, true] => out.push(subject.change(Kind::FunctionMadeAsync)),
            [true, false] => out.push(subject.change(Kind::FunctionMadeSync)),
            _ if old.body_hash != new.body_hash => out.count(Kind::ImplementationChanged, subject),
            _ => {}
        }
        if let (Some(before), Some(after)) = (&old.setter, &new.setter) {
            let values = [(members[0], before), (members[1], after)].map(|(member, setter)| {
                Annotated::new(
                    member.definition.scope,
                    setter.parameters.last().and_then(|value| value.annotation.as_deref()),
                )
            });
            let mut found = Changes::default();
            self.annotations(subject, values, TypeRules::plain(Direction::Input), &mut found);
            // The getter's entry tells of a type that was replaced on both.
            let is_told = out
                .listed
                .iter()
                .rev()
                .take(3)
                .any(|change| change.path == subject.path() && change.is_breaking());
            out.listed
                .extend(found.listed.into_iter().filter(|change| change.is_breaking() && !is_told));
        }
    }

    pub(super) fn rules(&self, shape: &Shape<'a>, sort: Sort) -> TypeRules {
        TypeRules::plain(match shape.flavor.filter(|_| sort == Sort::Field) {
            None => Direction::Output,
            Some(_) if self.is_only_received(shape) => Direction::Output,
            Some(Flavor::TypedDict) => Direction::Input,
            Some(_) => Direction::Both,
        })
    }
}

/// Nothing checks the keys of a `TypedDict` at run time.
pub(super) fn keyed(change: Change, shape: &Shape) -> Change {
    if shape.flavor == Some(Flavor::TypedDict) {
        change.breaking_at(Breaks::Typing)
    } else {
        change
    }
}

fn is_writable(shape: &Shape, member: Member) -> Option<bool> {
    match member.definition.item()? {
        Item::Function(function) if function.setter.is_some() => Some(true),
        Item::Function(function) => function.has_decorator("property").then_some(false),
        Item::Variable(variable) => {
            match variable.value.as_deref().filter(|value| value.starts_with("property(")) {
                Some(value) => Some(Expr::parse(value))
                    .map(|call| call.items().len() > 1 || call.keyword("fset").is_some()),
                // A constant of the class is overridden, not set.
                None => (variable.origin == Origin::Instance
                    || variable
                        .annotation
                        .as_ref()
                        .is_some_and(|code| !code.contains("ClassVar") && !code.contains("Final")))
                .then(|| !shape.view.is_frozen()),
            }
        }
        _ => None,
    }
}

pub(super) fn field_deprecation<'s>(
    shape: &'s Shape,
    name: &str,
    member: Member<'s>,
) -> Option<&'s str> {
    let generated = shape.fields.get(name).and_then(|field| field.deprecation.as_deref());
    generated.or_else(|| member.definition.item()?.prose()?.deprecation.as_deref())
}

pub(super) fn field<'a>(shape: &Shape<'a>, name: &'a str, member: Member<'a>) -> Field<'a> {
    let generated = shape.fields.get(name);
    let item = member.definition.item();
    let annotation = match item {
        Some(Item::Variable(variable)) => variable.annotation.as_deref(),
        Some(Item::Function(getter)) => {
            getter.implementation.as_ref().and_then(|getter| getter.returns.as_deref())
        }
        _ => None,
    };
    let doc = item.and_then(Item::prose).and_then(|prose| prose.doc.as_deref()).map(Cow::Borrowed);
    let parameter =
        generated.and_then(|field| field.parameter.as_ref()).filter(|_| shape.is_generated());
    Field {
        name,
        place: member.definition,
        annotation: annotation.filter(|code| {
            !code.is_empty() && !code.ends_with("Final") && !code.ends_with("ClassVar")
        }),
        required: parameter.is_some_and(crate::python::Parameter::is_required),
        doc: doc.or_else(|| generated?.description.clone().map(Cow::Owned)),
        deprecation: field_deprecation(shape, name, member)
            .map(|message| Cow::Owned(message.to_owned())),
    }
}
