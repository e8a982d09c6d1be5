//! Compares fields: attributes, properties, and the fields of data classes and generated types.

use std::borrow::Cow;

use super::{Annotated, Changes, Comparison, Direction, Kind, Subject, TypeRules, deprecation};
use crate::api::Definition;

#[derive(Clone)]
pub struct Field<'a> {
    pub name: &'a str,
    pub place: Definition<'a>,
    pub annotation: Option<&'a str>,
    /// Whoever builds the object must give it.
    pub required: bool,
    pub doc: Option<Cow<'a, str>>,
    pub deprecation: Option<Cow<'a, str>>,
}

impl<'a> Field<'a> {
    pub fn annotated(&self) -> Annotated<'a, 'a> {
        Annotated::new(self.place.scope, self.annotation)
    }
}

impl<'a> Comparison<'a> {
    /// Whether there is nothing to report, which is far cheaper to learn than a subject is to build.
    pub fn same_field(&self, old: &Field<'a>, new: &Field<'a>) -> bool {
        (old.required, &old.doc, &old.deprecation) == (new.required, &new.doc, &new.deprecation)
            && self.same_annotation(old.annotated(), new.annotated())
    }

    /// Compares a field that either version may lack.
    pub fn fields(
        &self,
        subject: &Subject<'a>,
        pair: [Option<&Field<'a>>; 2],
        rules: TypeRules,
        out: &mut Changes,
    ) {
        let is_given = rules.direction != Direction::Output;
        let (old, new) = match pair {
            [Some(old), Some(new)] => (old, new),
            [Some(old), None] => {
                return out
                    .push(subject.change(Kind::FieldRemoved).advised(old.deprecation.as_deref()));
            }
            [None, Some(new)] => {
                let kind = if new.required && is_given {
                    Kind::RequiredFieldAdded
                } else {
                    Kind::FieldAdded
                };
                return out.push(subject.change(kind).described(new.doc.as_deref()));
            }
            [None, None] => return,
        };
        match (old.required, new.required) {
            (false, true) if is_given => out.push(subject.change(Kind::FieldRequired)),
            (true, false) if is_given => out.push(subject.change(Kind::InputMadeOptional)),
            _ => {}
        }
        self.annotations(subject, [old.annotated(), new.annotated()], rules, out);
        deprecation(
            subject,
            Kind::FieldDeprecated,
            [old.deprecation.as_deref(), new.deprecation.as_deref()],
            out,
        );
        self.docstrings(subject, [old.doc.as_deref(), new.doc.as_deref()], |_| None, out);
    }
}
