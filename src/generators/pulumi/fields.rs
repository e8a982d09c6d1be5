//! Has the general rules compare the fields of one generated class, and adds what only Pulumi's code shows.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::objects::Object;
use super::placing::FieldFact;
use super::roles::{self, Role, sibling};
use super::{reshaping, schema};
use crate::api::{Definition, Pair};
use crate::change::{Breaks, Fact, Kind, Noun, Payload, Retyping, Trait};
use crate::diff::rules::annotation::Direction;
use crate::diff::rules::field::{self, Field};
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Code, Name, same_code};

/// The field of one name in each version that has it.
type Paired<'f, 'a> = Pair<Option<&'f Field<'a>>>;

/// Returns the listed facts, and adds what is only counted to `out`.
pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    object: &Object<'a>,
    holders: Pair<Definition<'a>>,
    direction: Direction,
    out: &mut Findings,
) -> Vec<FieldFact<'a>> {
    let defaults = holders.map(|holder| {
        if direction == Direction::Input { schema::defaults(holder) } else { FxHashMap::default() }
    });
    let has_new_default = |name: &str| defaults.old.get(name) != defaults.new.get(name);
    let fields = fields_that_may_differ(comparison, object, holders, direction, &has_new_default);
    let mut pairs = paired(&fields);
    pairs.retain(|name, pair| {
        has_new_default(name)
            || !pair.transpose().is_some_and(|both| field::is_same(comparison, both))
    });
    if pairs.is_empty() {
        return Vec::new();
    }
    let class = roles::subject(holders.new, Noun::Type);
    let mut facts = Vec::new();
    for (name, pair) in pairs {
        let mut found = judge(comparison, &class, pair, direction);
        if let Some(fields) = pair.transpose().filter(|_| direction == Direction::Input) {
            let subject = class.member(Noun::Field, name, fields.new.definition);
            if !found.facts.iter().any(|fact| fact.kind.is(Trait::Retyping)) {
                found.extend(plainness(&subject, fields));
            }
            found.extend(default(&subject, defaults.as_ref().map(|defaults| defaults.get(name))));
        }
        let is_news = |fact: &Fact| {
            let is_of_output = fact.kind == Kind::FieldDeprecated && direction == Direction::Output;
            !(is_of_output && was_deprecated_on_input(object, name))
        };
        facts.extend(found.facts.drain(..).filter(is_news).map(|change| FieldFact {
            change,
            role: object.role,
            objects: object.sides,
            name,
            direction,
            types: pair.map(|field| field.map(|field| schema::field_type(field, direction))),
        }));
        out.append(found);
    }
    if !facts.is_empty() {
        out.account_for(holders.new.scope.file);
    }
    reshaping::join(&mut facts);
    facts
}

/// Reading a field may mean parsing its getter, so those that are surely the same are left out.
fn fields_that_may_differ<'a>(
    comparison: &Comparison<'a>,
    object: &Object<'a>,
    holders: Pair<Definition<'a>>,
    direction: Direction,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Pair<Vec<Field<'a>>> {
    // A constructor also tells whether a field is required or deprecated.
    let inputs = holders.map(|holder| {
        let constructor = holder.class().and_then(|defined| defined.class.method("__init__"));
        let each = constructor.into_iter().flat_map(schema::schema_parameters).map(|parameter| {
            let traits = (&parameter.annotation, parameter.is_required(), &parameter.deprecation);
            (parameter.name.as_str(), traits)
        });
        each.collect::<FxHashMap<_, _>>()
    });
    // Before resources had `XArgs`, their inputs were documented in the constructor alone.
    let is_early = direction == Direction::Input
        && object.role == Role::Resource
        && holders.zip(object.sides).both().iter().any(|(holder, side)| holder.name == side.name);
    let may_differ = |name: &str| {
        let getters = holders.try_map(|holder| holder.member(name));
        is_early
            || is_wanted(name)
            || !getters.is_some_and(|getters| comparison.is_same_member(getters))
            || inputs.old.get(name) != inputs.new.get(name)
    };
    let mut fields = holders.map(|holder| schema::some_fields(holder, direction, &may_differ));
    if object.role == Role::Function && direction == Direction::Input {
        mark_required_arguments(holders, &mut fields);
    }
    fields
}

/// Where the old version does not tell, a kept argument counts as it does now.
fn mark_required_arguments(functions: Pair<Definition>, arguments: &mut Pair<Vec<Field>>) {
    let Some(now) = schema::required_arguments(functions.new) else { return };
    let before = schema::required_arguments(functions.old);
    for (fields, required) in
        [(&mut arguments.old, before.as_ref().unwrap_or(&now)), (&mut arguments.new, &now)]
    {
        for field in fields {
            field.required |= required.contains(&field.name);
        }
    }
}

pub(super) fn paired<'f, 'a>(
    fields: &'f Pair<Vec<Field<'a>>>,
) -> IndexMap<&'a str, Paired<'f, 'a>, FxBuildHasher> {
    let mut pairs: IndexMap<&str, Paired, _> = IndexMap::default();
    for field in &fields.old {
        pairs.entry(field.name).or_default().old = Some(field);
    }
    for field in &fields.new {
        pairs.entry(field.name).or_default().new = Some(field);
    }
    pairs
}

pub(super) fn judge<'a>(
    comparison: &Comparison<'a>,
    holder: &Subject<'a>,
    pair: Paired<'_, 'a>,
    direction: Direction,
) -> Findings {
    let subject = |field: &Field<'a>| holder.member(Noun::Field, field.name, field.definition);
    match pair.both() {
        [Some(old), Some(new)] => {
            field::compare(comparison, &subject(new), Pair { old, new }, schema::rules(direction))
        }
        [Some(old), None] => field::removal(&subject(old), old).into(),
        [None, Some(new)] => field::addition(&subject(new), new, direction).into(),
        [None, None] => Findings::default(),
    }
}

/// The fact that an input no longer takes another resource's output, or that it now does.
fn plainness(subject: &Subject, fields: Pair<&Field>) -> Option<Fact> {
    let takes_outputs = fields.try_map(schema::takes_outputs).filter(Pair::differs)?;
    let plain = schema::field_type(fields.new, Direction::Input).to_string();
    let Pair { old, new } =
        takes_outputs.map(|takes| if takes { format!("Input[{plain}]") } else { plain.clone() });
    let types =
        Retyping { old, new, difference: Some(format!("Output[{plain}]")), ..Retyping::default() };
    let kind = if takes_outputs.is_lost() { Kind::InputRestricted } else { Kind::TypeExtended };
    Some(subject.fact(kind).with(Payload::Retyped(Box::new(types))).breaking_at(Breaks::Runtime))
}

fn default(subject: &Subject, defaults: Pair<Option<&Code>>) -> Option<Fact> {
    let Pair { old, new } = defaults.map(|default| default.map_or("None", Name::as_str).to_owned());
    (!same_code(&old, &new))
        .then(|| subject.fact(Kind::DefaultChanged).with(Payload::Revalued { old, new }))
}

/// Early generators warned only in constructors, so an output's getter may catch up much later.
fn was_deprecated_on_input(object: &Object, name: &str) -> bool {
    let old = object.sides.old;
    let arguments = roles::arguments_of(old).filter(|_| object.role == Role::Resource);
    let twins =
        [arguments, sibling(old.scope, &format!("_{}State", old.name)), roles::input_twin(old)];
    let mut fields =
        twins.into_iter().flatten().flat_map(|twin| schema::fields(twin, Direction::Input));
    fields.any(|field| field.name == name && field.deprecation.is_some())
}
