//! Compares the members that hold a value: attributes, properties, fields and enum members.

use std::borrow::Cow;

use super::annotation::{self, Annotated, Direction, TypeRules};
use super::field::{self, Field};
use super::member::KeptMember;
use super::value;
use crate::api::{Flavor, Interface, Member, MemberKind, Pair};
use crate::change::{Breaks, Fact, Kind, Payload};
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Item, Parameter, Prose};

pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    pair: KeptMember<'_, 'a>,
) -> Findings {
    use MemberKind::{Attribute, Computed, EnumMember, Field, Property};
    let KeptMember { members, kinds, .. } = pair;
    let as_field = as_fields(comparison, subject, pair);
    let rest = match kinds.both() {
        [Field, Field] => keyword(comparison, subject, pair).into_iter().collect(),
        [_, Property] => {
            let mut found = getters(subject, members);
            found.extend(writability(subject, pair));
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
    class: &Interface<'a>,
) -> Findings {
    let direction = direction(comparison, class, MemberKind::Field);
    as_key(field::addition(subject, &read(class, name), direction), class).into()
}

fn as_fields<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    KeptMember { name, classes, kinds, .. }: KeptMember<'_, 'a>,
) -> Findings {
    let mut fields = classes.map(|class| read(class, name));
    let mut direction = direction(comparison, classes.new, kinds.new);
    if kinds.differs() {
        // The constructor's rule tells whether it must be given.
        fields.new.required = fields.old.required;
        direction = Direction::Output;
    }
    if field::is_same(comparison, fields.as_ref()) {
        return Findings::default();
    }
    let found = field::compare(comparison, subject, fields.as_ref(), TypeRules::plain(direction));
    found.map(|fact| as_key(fact, classes.new))
}

/// The fact that a model's constructor wants a field under another keyword.
fn keyword(comparison: &Comparison, subject: &Subject, pair: KeptMember) -> Option<Fact> {
    let KeptMember { name, classes, .. } = pair;
    let Pair { old, new } =
        classes.map(|class| class.fields[name].alias.as_deref().unwrap_or(name));
    let takes_both = old == name
        && ["populate_by_name", "validate_by_name"]
            .iter()
            .any(|option| classes.new.view.is_configured(option));
    let is_built = classes.new.is_generated() && !comparison.is_response(classes.new);
    let renamed = || Payload::Renamed { from: Some(old.to_owned()), to: new.to_owned() };
    (old != new && !takes_both && is_built)
        .then(|| subject.fact(Kind::ParameterRenamed).with(renamed()))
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
    match class.flavor.filter(|_| kind == MemberKind::Field) {
        None => Direction::Output,
        Some(_) if comparison.is_response(class) => Direction::Output,
        Some(Flavor::TypedDict) => Direction::Input,
        Some(_) => Direction::Both,
    }
}

/// Nothing checks the keys of a `TypedDict` at run time.
pub(super) fn as_key(fact: Fact, class: &Interface) -> Fact {
    if class.flavor == Some(Flavor::TypedDict) { fact.breaking_at(Breaks::Typing) } else { fact }
}

pub(super) fn deprecation<'c>(class: &'c Interface, name: &str) -> Option<&'c str> {
    let generated = class.fields.get(name).and_then(|field| field.deprecation.as_deref());
    generated.or_else(|| class.members[name].definition.item()?.prose()?.deprecation())
}

fn read<'a>(class: &Interface<'a>, name: &'a str) -> Field<'a> {
    let (definition, generated) = (class.members[name].definition, class.fields.get(name));
    let annotation = match definition.item() {
        Some(Item::Variable(variable)) => variable.annotation.as_deref(),
        Some(Item::Function(getter)) => {
            getter.implementation.as_ref().and_then(|getter| getter.returns.as_deref())
        }
        _ => None,
    };
    let names_type =
        |code: &&str| !code.is_empty() && !code.ends_with("Final") && !code.ends_with("ClassVar");
    let doc = definition.item().and_then(Item::prose).and_then(Prose::doc).map(Cow::Borrowed);
    let parameter =
        generated.and_then(|field| field.parameter.as_ref()).filter(|_| class.is_generated());
    Field {
        name,
        definition,
        annotation: annotation.filter(names_type),
        required: parameter.is_some_and(Parameter::is_required),
        doc: doc.or_else(|| generated?.description.clone().map(Cow::Owned)),
        deprecation: deprecation(class, name).map(|message| Cow::Owned(message.to_owned())),
    }
}
