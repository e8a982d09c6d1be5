//! Compares the members that hold a value: attributes, properties, fields and enum members.

use std::borrow::Cow;

use super::annotation::{self, Annotated, Direction, TypeRules};
use super::field::{self, Field};
use super::member::KeptMember;
use super::{body, value};
use crate::api::{Flavor, Interface, Member, MemberKind, Pair};
use crate::change::{Breaks, Fact, Kind, Payload};
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Item, Parameter};

pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    pair: KeptMember<'_, 'a>,
) -> Findings {
    use MemberKind::{Attribute, Computed, EnumMember, Field, Property};
    let KeptMember { members, kinds, .. } = pair;
    if has_lost_value(pair) {
        return subject.fact(Kind::ValueRemoved).into();
    }
    let mut as_field = as_fields(comparison, subject, pair);
    if let Some(getters) = members.try_map(Member::function) {
        as_field = body::with_types(getters, as_field);
    }
    let rest = match kinds.both() {
        [Field, Field] => {
            keyword(comparison, subject, pair).into_iter().chain(freezing(subject, pair)).collect()
        }
        [_, Property] => {
            let mut found = getters(subject, members);
            found.extend(
                writability(subject, pair).into_iter().chain(setter_warning(subject, members)),
            );
            // The getter's fact tells of a type that was replaced on both.
            if !as_field.facts.iter().chain(&found.facts).any(Fact::is_breaking) {
                found.extend(setters(comparison, subject, members));
            }
            found
        }
        [Field, _] => Findings::default(),
        [_, Attribute | Computed | EnumMember] => {
            value::compare(comparison, subject, members.map(|member| member.definition))
        }
        _ => Findings::default(),
    };
    as_field.merged(rest)
}

pub(super) fn new_field<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    name: &'a str,
    member: &Member<'a>,
    classes: Pair<&Interface<'a>>,
) -> Findings {
    let direction = direction(comparison, classes.new, MemberKind::Field);
    let mut field = read(classes.new, name, member);
    // A written constructor may have taken it before, which that rule tells.
    field.required &= classes.old.is_generated() || classes.old.constructor().is_none();
    as_key(field::addition(subject, &field, direction), classes.new).into()
}

/// Whether only an annotation is left of an attribute that the class gave a value.
fn has_lost_value(KeptMember { name, classes, members, kinds }: KeptMember) -> bool {
    let Pair { old, new } = classes;
    // A bare `name = None` only announces what subclasses set.
    let had_value = members.old.definition.binding.variable().is_some_and(|variable| {
        variable
            .value
            .as_deref()
            .is_some_and(|value| value != "None" || variable.annotation.is_some())
    });
    had_value
        && kinds.new == MemberKind::Attribute
        && !new.has_value_for(name)
        && !members.new.definition.scope.is_stub()
        && new.view.unknown_base().is_none()
        && !new.view.inherits_known(name)
        && !new.view.may_compute(name, &old.view)
}

fn as_fields<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    KeptMember { name, classes, members, kinds }: KeptMember<'_, 'a>,
) -> Findings {
    let mut fields = classes.zip(members).map(|(class, member)| read(class, name, member));
    let mut direction = direction(comparison, classes.new, kinds.new);
    if kinds.differs() || classes.map(Interface::is_generated).differs() {
        // The constructor's rule tells whether it must be given.
        fields.new.required = fields.old.required;
    }
    if kinds.differs() {
        direction = Direction::Output;
        // Users get what a descriptor gives, not the descriptor.
        fields = fields.map(|field| Field {
            annotation: field.annotation.filter(|_| !is_descriptor(&field)),
            ..field
        });
    }
    if field::is_same(comparison, fields.as_ref()) {
        return Findings::default();
    }
    let found = field::compare(comparison, subject, fields.as_ref(), TypeRules::plain(direction));
    found.map(|fact| as_key(fact, classes.new))
}

fn is_descriptor(field: &Field) -> bool {
    let class = field
        .annotation
        .and_then(|code| field.definition.scope.resolve_base(code).definition()?.class());
    class.is_some_and(|class| class.view().member("__get__").is_some())
}

/// The fact that a model's constructor wants a field under another keyword.
fn keyword(comparison: &Comparison, subject: &Subject, pair: KeptMember) -> Option<Fact> {
    let KeptMember { name, classes, .. } = pair;
    let Pair { old, new } = classes.map(|class| &class.generated.fields[name].keywords);
    let lost = old.iter().find(|keyword| !new.contains(keyword))?;
    let renamed = Payload::Renamed { from: Some(lost.to_string()), to: new.first()?.to_string() };
    let is_built = classes.new.is_generated() && !comparison.is_response(classes.new);
    is_built.then(|| subject.fact(Kind::ParameterRenamed).with(renamed))
}

fn freezing(subject: &Subject, KeptMember { name, classes, .. }: KeptMember) -> Option<Fact> {
    let is_frozen = classes.map(|class| class.generated.fields[name].is_frozen);
    (is_frozen.is_gained() && !classes.old.generated.is_frozen)
        .then(|| subject.fact(Kind::AttributeMadeReadOnly))
}

fn setter_warning(subject: &Subject, members: Pair<&Member>) -> Option<Fact> {
    let getter = members.new.function().filter(|getter| getter.prose.deprecation.is_none())?;
    let message = getter.setter.as_ref()?.deprecation.as_deref()?;
    let before = members.old.function().and_then(|old| old.setter.as_ref()?.deprecation.as_ref());
    before.is_none().then(|| subject.fact(Kind::SetterDeprecated).advised(Some(message)))
}

fn writability(subject: &Subject, KeptMember { name, classes, .. }: KeptMember) -> Option<Fact> {
    match classes.try_map(|class| class.is_writable(name))?.both() {
        [true, false] => Some(subject.fact(Kind::AttributeMadeReadOnly)),
        [false, true] => Some(subject.fact(Kind::AttributeMadeWritable)),
        _ => None,
    }
}

fn getters(subject: &Subject, members: Pair<&Member>) -> Findings {
    let Some(getters) = members.try_map(Member::function) else { return Findings::default() };
    match getters.map(|getter| getter.signatures().any(|signature| signature.is_async)).both() {
        [false, true] => subject.fact(Kind::FunctionMadeAsync).into(),
        [true, false] => subject.fact(Kind::FunctionMadeSync).into(),
        _ if getters.map(|getter| getter.body_hash).differs() => {
            Findings::counting(Kind::ImplementationChanged, subject)
        }
        _ => Findings::default(),
    }
}

/// The breaks in what two setters accept.
fn setters<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    members: Pair<&Member<'a>>,
) -> Vec<Fact> {
    let values = members.try_map(|member| {
        let value = member.function()?.setter.as_ref()?.parameters.last()?;
        Some(Annotated::new(member.definition.scope, value.annotation.as_deref()))
    });
    let rules = TypeRules::plain(Direction::Input);
    let found = values.map(|values| annotation::compare(comparison, subject, values, rules));
    found.unwrap_or_default().filter(Fact::is_breaking).facts
}

fn direction(comparison: &Comparison, class: &Interface, kind: MemberKind) -> Direction {
    match class.flavor().filter(|_| kind == MemberKind::Field) {
        None => Direction::Output,
        Some(_) if comparison.is_response(class) => Direction::Output,
        Some(Flavor::TypedDict) => Direction::Input,
        Some(_) => Direction::Both,
    }
}

/// Nothing checks the keys of a `TypedDict` at run time.
pub(super) fn as_key(fact: Fact, class: &Interface) -> Fact {
    if class.flavor() == Some(Flavor::TypedDict) { fact.breaking_at(Breaks::Typing) } else { fact }
}

pub(super) fn deprecation<'c>(class: &'c Interface, name: &str) -> Option<&'c str> {
    let generated = class.generated.fields.get(name).and_then(|field| field.deprecation.as_deref());
    generated.or_else(|| class.member(name)?.definition.deprecation())
}

fn read<'a>(class: &Interface<'a>, name: &'a str, member: &Member<'a>) -> Field<'a> {
    let (definition, generated) = (member.definition, class.generated.fields.get(name));
    let annotation = match definition.item() {
        Some(Item::Variable(variable)) => variable.annotation.as_deref(),
        Some(Item::Function(getter)) => {
            getter.implementation.as_ref().and_then(|getter| getter.returns.as_deref())
        }
        _ => None,
    };
    let doc = definition.doc().map(Cow::Borrowed);
    let parameter =
        generated.and_then(|field| field.parameter.as_ref()).filter(|_| class.is_generated());
    Field {
        name,
        definition,
        annotation: annotation.filter(|code| definition.scope.tells_type(code)),
        required: parameter.is_some_and(Parameter::is_required),
        doc: doc.or_else(|| generated?.description.clone().map(Cow::Owned)),
        deprecation: deprecation(class, name).map(|message| Cow::Owned(message.to_owned())),
    }
}
