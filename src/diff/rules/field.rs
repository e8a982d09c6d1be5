//! Compares fields: attributes, properties, and the fields of data classes and generated types.

use std::borrow::Cow;

use super::annotation::{self, Annotated, Direction, TypeRules};
use super::{deprecation, docs};
use crate::api::{Definition, Pair};
use crate::change::{Fact, Kind};
use crate::diff::{Comparison, Findings, Subject};

#[derive(Clone)]
pub struct Field<'a> {
    pub name: &'a str,
    pub definition: Definition<'a>,
    pub annotation: Option<&'a str>,
    /// Whoever builds the object must give it.
    pub required: bool,
    pub doc: Option<Cow<'a, str>>,
    pub deprecation: Option<Cow<'a, str>>,
}

impl<'a> Field<'a> {
    pub fn annotated(&self) -> Annotated<'a, 'a> {
        Annotated::new(self.definition.scope, self.annotation)
    }
}

/// Whether there is nothing to report, which is far cheaper to learn than a subject is to build.
pub fn is_same<'a>(comparison: &Comparison<'a>, fields: Pair<&Field<'a>>) -> bool {
    !fields.map(|field| (field.required, &field.doc, &field.deprecation)).differs()
        && annotation::is_same(comparison, fields.map(Field::annotated))
}

pub fn removal(subject: &Subject, field: &Field) -> Fact {
    subject.fact(Kind::FieldRemoved).advised(field.deprecation.as_deref())
}

pub fn addition(subject: &Subject, field: &Field, direction: Direction) -> Fact {
    let must_be_given = field.required && direction != Direction::Output;
    let kind = if must_be_given { Kind::RequiredFieldAdded } else { Kind::FieldAdded };
    subject.fact(kind).described(field.doc.as_deref())
}

pub fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    fields: Pair<&Field<'a>>,
    rules: TypeRules,
) -> Findings {
    let requirement = match fields.map(|field| field.required).both() {
        _ if rules.direction == Direction::Output => None,
        [false, true] => Some(subject.fact(Kind::FieldRequired)),
        [true, false] => Some(subject.fact(Kind::InputMadeOptional)),
        _ => None,
    };
    let warnings = fields.map(|field| field.deprecation.as_deref());
    Findings::from_iter(requirement)
        .merged(annotation::compare(comparison, subject, fields.map(Field::annotated), rules))
        .merged(deprecation::compare(subject, Kind::FieldDeprecated, warnings))
        .merged(docs::compare(comparison, subject, fields.map(|field| field.doc.as_deref())))
}
