//! Takes the generated definitions out of a pairing, and has the general rules compare their fields.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::fold::{self, FieldFact};
use super::roles::{self, Role, role, sibling};
use super::schema;
use super::types::{Unclaimed, without_number};
use crate::api::{Api, Definition, Identity, Pair, Target, Type, is_quoted};
use crate::change::{Fact, Kind, Noun, Payload};
use crate::diff::rules::annotation::Direction;
use crate::diff::rules::field::{self, Field};
use crate::diff::rules::{definition, deprecation, docs};
use crate::diff::{Comparison, Findings, Kept, Pairing, Subject};
use crate::python::Item;

/// A resource, function or nested type that both versions have.
struct Object<'a> {
    role: Role,
    sides: [Definition<'a>; 2],
}

pub(super) fn take<'a>(
    comparison: &Comparison<'a>,
    modules: &[usize],
    pairing: &mut Pairing<'a>,
) -> Findings {
    let mut objects: IndexMap<Identity, Object> = IndexMap::new();
    pairing.kept.retain(|kept| {
        object(comparison.apis, kept)
            .map(|object| objects.insert(object.sides[1].identity(), object))
            .is_none()
    });
    let objects: Vec<Object> = objects.into_values().collect();
    let compared: Vec<_> = objects.par_iter().map(|object| compare(comparison, object)).collect();
    let (mut out, mut facts) = (Findings::default(), Vec::new());
    for (found, more) in compared {
        out.append(found);
        facts.extend(more);
    }
    let mut unclaimed = Unclaimed::take(pairing, &mut out);
    fold::fold(comparison, modules, facts, &mut unclaimed, &mut out);
    unclaimed.report(&mut out);
    out
}

fn object<'a>(apis: Pair<Api<'a>>, kept: &Kept<'a>) -> Option<Object<'a>> {
    let sides = [kept.targets.old.definition()?, kept.targets.new.definition()?];
    // A resource's arguments become `XInitArgs` when a nested type takes the name `XArgs`.
    if role(sides[0]) == Some(Role::Arguments) {
        let resource = roles::primary(sides[0], Role::Arguments)?;
        return Some(Object {
            role: Role::Resource,
            sides: [resource, apis.new.counterpart(resource)?],
        });
    }
    let its_role = role(sides[1]).filter(|its_role| *its_role != Role::Enum)?;
    let new = roles::primary(sides[1], its_role)?;
    let old = role(sides[0])
        .and_then(|its_role| roles::primary(sides[0], its_role))
        .or_else(|| apis.old.counterpart(new))?;
    // A twin is compared only where it changed by itself.
    if matches!(its_role, Role::DictTwin | Role::OutputForm) && old.binding.hash == new.binding.hash
    {
        return Some(Object { role: its_role, sides });
    }
    Some(Object { role: role(new)?, sides: [old, new] })
}

fn compare<'a>(comparison: &Comparison<'a>, object: &Object<'a>) -> (Findings, Vec<FieldFact<'a>>) {
    let (mut out, mut facts) = (Findings::default(), Vec::new());
    let [old, new] = object.sides;
    for direction in [Direction::Input, Direction::Output] {
        let [Some(before), Some(after)] =
            object.sides.map(|side| schema::holder(side, object.role, direction))
        else {
            continue;
        };
        if comparison.may_differ(Pair::from([before, after])) {
            compare_fields(comparison, object, [before, after], direction, &mut facts, &mut out);
        }
    }
    let noun = match object.role {
        Role::Resource => Noun::Resource,
        Role::Function => Noun::Function,
        Role::InputType | Role::OutputType => Noun::Type,
        _ => return (out, facts),
    };
    if !comparison.may_differ(Pair::from([old, new])) {
        return (out, facts);
    }
    let subject = roles::subject(new, noun);
    let sides = Pair { old, new };
    out.append(docs::compare(comparison, &subject, sides.map(schema::description)));
    out.append(deprecation::compare(
        &subject,
        Kind::NameDeprecated,
        sides.map(schema::deprecation),
    ));
    match (object.role, old.item(), new.item()) {
        (Role::Resource, ..) => compare_resources(comparison, &subject, object.sides, &mut out),
        (_, Some(Item::Function(before)), Some(Item::Function(after))) => {
            let [before, after] = [before, after].map(|function| {
                schema::schema_parameters(function)
                    .map(|parameter| &parameter.name)
                    .collect::<Vec<_>>()
            });
            if before
                .iter()
                .enumerate()
                .any(|(index, name)| after.get(index) != Some(name) && after.contains(name))
            {
                out.push(subject.fact(Kind::ArgumentsShifted));
            }
        }
        _ => {}
    }
    (out, facts)
}

fn compare_resources<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    [old, new]: [Definition<'a>; 2],
    out: &mut Findings,
) {
    if let (Some(before), Some(after)) = (schema::token(old), schema::token(new))
        && before != after
        && !is_quoted(new.text(), before)
    {
        let tokens = Payload::Revalued { old: before.to_owned(), new: after.to_owned() };
        out.push(subject.fact(Kind::TokenChanged).with(tokens));
    }
    // A few resources have methods of their own, which are ordinary Python.
    let is_method = |(name, binding): &(&crate::python::Name, &crate::python::Binding)| {
        let is_generated =
            name.starts_with('_') || *name == "get" || name.starts_with("translate_");
        !is_generated
            && matches!(binding.parsed(), Some(Item::Function(function)) if !function.is_property())
    };
    let members = [old, new]
        .into_iter()
        .filter_map(Definition::class)
        .flat_map(|defined| &defined.class.members);
    let methods: Vec<_> =
        members.filter(is_method).map(|(name, _)| subject.path().member(name)).collect();
    if !methods.is_empty() {
        let kept = Kept {
            subject: subject.clone(),
            targets: Pair { old, new }.map(Target::Definition),
            is_unnamed: false,
        };
        let is_of_method =
            |fact: &Fact| methods.contains(fact.owner.as_ref().unwrap_or(&fact.path));
        out.extend(definition::compare(comparison, &kept).filter(is_of_method).facts);
    }
}

fn compare_fields<'a>(
    comparison: &Comparison<'a>,
    object: &Object<'a>,
    holders: [Definition<'a>; 2],
    direction: Direction,
    facts: &mut Vec<FieldFact<'a>>,
    out: &mut Findings,
) {
    // A constructor also tells whether a field is required or deprecated.
    let [old_inputs, new_inputs] = holders.map(|holder| {
        let constructor = holder.class().and_then(|defined| defined.class.method("__init__"));
        let inputs = constructor.into_iter().flat_map(schema::schema_parameters);
        inputs
            .map(|parameter| {
                (
                    parameter.name.as_str(),
                    (&parameter.annotation, parameter.is_required(), &parameter.deprecation),
                )
            })
            .collect::<FxHashMap<_, _>>()
    });
    let may_differ = |name: &str| match holders.map(|holder| holder.member(name)) {
        [Some(old), Some(new)] => {
            !comparison.is_same_member(Pair { old, new })
                || old_inputs.get(name) != new_inputs.get(name)
        }
        _ => true,
    };
    // Before resources had `XArgs`, their inputs were documented in the constructor alone.
    let is_early = direction == Direction::Input
        && object.role == Role::Resource
        && (0..2).any(|side| holders[side].name == object.sides[side].name);
    let sides = holders
        .map(|holder| schema::some_fields(holder, direction, &|name| is_early || may_differ(name)));
    let mut pairs: IndexMap<&str, [Option<&Field>; 2], rustc_hash::FxBuildHasher> =
        IndexMap::default();
    for (side, fields) in sides.iter().enumerate() {
        for field in fields {
            pairs.entry(field.name).or_default()[side] = Some(field);
        }
    }
    pairs.retain(
        |_, pair| !matches!(pair, [Some(old), Some(new)] if field::is_same(comparison, Pair { old: *old, new: *new })),
    );
    if pairs.is_empty() {
        return;
    }
    let class = roles::subject(holders[1], Noun::Type);
    let first = facts.len();
    for (name, pair) in pairs {
        let subject = |field: &Field<'a>| class.member(Noun::Field, name, field.definition);
        let mut found = match pair {
            [Some(old), Some(new)] => field::compare(
                comparison,
                &subject(new),
                Pair { old, new },
                schema::rules(direction),
            ),
            [Some(old), None] => field::removal(&subject(old), old).into(),
            [None, Some(new)] => field::addition(&subject(new), new, direction).into(),
            [None, None] => continue,
        };
        let listed = std::mem::take(&mut found.facts);
        out.append(found);
        for change in listed {
            if change.kind == Kind::FieldDeprecated
                && direction == Direction::Output
                && was_deprecated_on_input(object, name)
            {
                continue;
            }
            let types = pair.map(|field| field.map(|field| schema::field_type(field, direction)));
            facts.push(FieldFact {
                change,
                role: object.role,
                objects: object.sides,
                name,
                direction,
                types,
            });
        }
    }
    if facts.len() > first {
        out.account_for(holders[1].scope.file);
    }
    find_singulars(facts, first);
}

/// Early generators warned only in constructors, so an output's getter may catch up much later.
fn was_deprecated_on_input(object: &Object, name: &str) -> bool {
    let old = object.sides[0];
    let arguments = roles::arguments_of(old).filter(|_| object.role == Role::Resource);
    let twins =
        [arguments, sibling(old.scope, &format!("_{}State", old.name)), roles::input_twin(old)];
    let mut fields =
        twins.into_iter().flatten().flat_map(|twin| schema::fields(twin, Direction::Input));
    fields.any(|field| field.name == name && field.deprecation.is_some())
}

/// A list `ports` that becomes an object `port` of the same type is one change. No other rename is claimed.
fn find_singulars(facts: &mut Vec<FieldFact>, first: usize) {
    let is_singular = |list: &FieldFact, single: &FieldFact| {
        let is_plural =
            list.name.ends_with('s') && without_number(list.name) == without_number(single.name);
        match (&list.types, &single.types) {
            ([Some(old), None], [None, Some(Type::Defined(new, _))])
                if is_plural && old.is_known("list") =>
            {
                matches!(old.arguments(), [Type::Defined(item, _)] if item.name == new.name)
            }
            _ => false,
        }
    };
    let mut index = first;
    while index < facts.len() {
        let removed = facts[index].change.kind == Kind::FieldRemoved;
        if let Some(single) =
            (first..facts.len()).find(|other| removed && is_singular(&facts[index], &facts[*other]))
        {
            let to = facts[single].name.to_owned();
            facts[index].change.set_kind(Kind::FieldRenamed);
            facts[index].change.payload = Payload::Renamed { from: None, to };
            let twin = facts.remove(single).change;
            index -= usize::from(single < index);
            facts[index].change.spellings.push(twin.path);
        }
        index += 1;
    }
}
