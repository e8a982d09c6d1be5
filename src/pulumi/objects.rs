//! Takes the generated definitions out of a pairing, and has the general rules compare their fields.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::fold::{self, Fact};
use super::roles::{self, Role, role, sibling};
use super::schema;
use super::types::{Unclaimed, without_number};
use crate::api::{Definition, Identity, Side, Target, Type, is_quoted};
use crate::diff::{
    Changes, Comparison, Direction, Field, Kept, Kind, Pairing, Subject, deprecation,
};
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
) -> Changes {
    let mut objects: IndexMap<Identity, Object> = IndexMap::new();
    pairing.kept.retain(|kept| {
        object(kept).map(|object| objects.insert(object.sides[1].identity(), object)).is_none()
    });
    let objects: Vec<Object> = objects.into_values().collect();
    let compared: Vec<_> = objects.par_iter().map(|object| compare(comparison, object)).collect();
    let (mut out, mut facts) = (Changes::default(), Vec::new());
    for (found, more) in compared {
        out.append(found);
        facts.extend(more);
    }
    let mut unclaimed = Unclaimed::take(pairing, &mut out);
    fold::fold(comparison, modules, facts, &mut unclaimed, &mut out);
    unclaimed.report(&mut out);
    out
}

fn object<'a>(kept: &Kept<'a>) -> Option<Object<'a>> {
    let sides = [kept.old.definition()?, kept.new.definition()?];
    // A resource's arguments become `XInitArgs` when a nested type takes the name `XArgs`.
    if role(sides[0]) == Some(Role::Arguments) {
        let resource = roles::primary(sides[0], Role::Arguments)?;
        return Some(Object { role: Role::Resource, sides: [resource, resource.on(Side::New)?] });
    }
    let own = role(sides[1]).filter(|own| *own != Role::Enum)?;
    let new = roles::primary(sides[1], own)?;
    let old = role(sides[0])
        .and_then(|own| roles::primary(sides[0], own))
        .or_else(|| new.on(Side::Old))?;
    // A twin is compared only where it changed by itself.
    if matches!(own, Role::DictTwin | Role::OutputForm) && old.binding.hash == new.binding.hash {
        return Some(Object { role: own, sides });
    }
    Some(Object { role: role(new)?, sides: [old, new] })
}

fn compare<'a>(comparison: &Comparison<'a>, object: &Object<'a>) -> (Changes, Vec<Fact<'a>>) {
    let (mut out, mut facts) = (Changes::default(), Vec::new());
    let [old, new] = object.sides;
    for direction in [Direction::Input, Direction::Output] {
        let [Some(before), Some(after)] =
            object.sides.map(|side| schema::holder(side, object.role, direction))
        else {
            continue;
        };
        if comparison.reaches(before, after) {
            compare_fields(comparison, object, [before, after], direction, &mut facts, &mut out);
        }
    }
    let noun = match object.role {
        Role::Resource => "resource",
        Role::Function => "function",
        Role::InputType | Role::OutputType => "type",
        _ => return (out, facts),
    };
    if !comparison.reaches(old, new) {
        return (out, facts);
    }
    let subject = roles::subject(new, noun);
    comparison.docstrings(&subject, object.sides.map(schema::description), |_| None, &mut out);
    deprecation(&subject, Kind::NameDeprecated, object.sides.map(schema::deprecation), &mut out);
    match (object.role, old.item(), new.item()) {
        (Role::Resource, ..) => compare_resources(comparison, &subject, object.sides, &mut out),
        (_, Some(Item::Function(before)), Some(Item::Function(after))) => {
            let [before, after] = [before, after].map(|function| {
                schema::schema_parameters(function).map(|own| &own.name).collect::<Vec<_>>()
            });
            if before
                .iter()
                .enumerate()
                .any(|(index, name)| after.get(index) != Some(name) && after.contains(name))
            {
                out.push(subject.change(Kind::ArgumentsShifted));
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
    out: &mut Changes,
) {
    if let (Some(before), Some(after)) = (schema::token(old), schema::token(new))
        && before != after
        && !is_quoted(new.text(), before)
    {
        out.push(subject.change(Kind::TokenChanged).was(before).now(after));
    }
    // A few resources have methods of their own, which are ordinary Python.
    let is_method = |(name, binding): &(&crate::python::Name, &crate::python::Binding)| {
        let is_generated =
            name.starts_with('_') || *name == "get" || name.starts_with("translate_");
        !is_generated
            && matches!(binding.parsed(), Some(Item::Function(function)) if !function.is_property())
    };
    let members =
        [old, new].into_iter().filter_map(Definition::class).flat_map(|own| &own.class.members);
    let methods: Vec<String> =
        members.filter(is_method).map(|(name, _)| format!("{}.{name}", subject.path())).collect();
    if !methods.is_empty() {
        let mut found = Changes::default();
        comparison.kept(
            &Kept {
                subject: subject.clone(),
                old: Target::Definition(old),
                new: Target::Definition(new),
            },
            &mut found,
        );
        let is_of_method =
            |path: &str| methods.iter().any(|method| path.split('(').next() == Some(method));
        out.listed.extend(found.listed.into_iter().filter(|change| is_of_method(&change.path)));
    }
}

fn compare_fields<'a>(
    comparison: &Comparison<'a>,
    object: &Object<'a>,
    holders: [Definition<'a>; 2],
    direction: Direction,
    facts: &mut Vec<Fact<'a>>,
    out: &mut Changes,
) {
    // A constructor also tells whether a field is required or deprecated.
    let [old_inputs, new_inputs] = holders.map(|holder| {
        let constructor = holder.class().and_then(|own| own.class.method("__init__"));
        let inputs = constructor.into_iter().flat_map(schema::schema_parameters);
        inputs
            .map(|own| (own.name.as_str(), (&own.annotation, own.is_required(), &own.deprecation)))
            .collect::<FxHashMap<_, _>>()
    });
    let may_differ = |name: &str| match holders.map(|holder| holder.member(name)) {
        [Some(old), Some(new)] => {
            !comparison.same_member(old, new) || old_inputs.get(name) != new_inputs.get(name)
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
        |_, pair| !matches!(pair, [Some(old), Some(new)] if comparison.same_field(old, new)),
    );
    if pairs.is_empty() {
        return;
    }
    let class = roles::subject(holders[1], "type");
    let first = facts.len();
    for (name, pair) in pairs {
        let Some(field) = pair[1].or(pair[0]) else { continue };
        let listed = out.listed.len();
        comparison.fields(
            &class.member("field", name, field.place),
            pair,
            schema::rules(direction),
            out,
        );
        for change in out.listed.drain(listed..) {
            if change.kind == Kind::FieldDeprecated
                && direction == Direction::Output
                && was_deprecated_on_input(object, name)
            {
                continue;
            }
            let types = pair.map(|field| field.map(|field| schema::field_type(field, direction)));
            facts.push(Fact {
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
fn find_singulars(facts: &mut Vec<Fact>, first: usize) {
    let is_singular = |list: &Fact, single: &Fact| {
        let is_plural =
            list.name.ends_with('s') && without_number(list.name) == without_number(single.name);
        match (&list.types, &single.types) {
            ([Some(old), None], [None, Some(Type::Own(new, _))])
                if is_plural && old.is_known("list") =>
            {
                matches!(old.arguments(), [Type::Own(item, _)] if item.name == new.name)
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
            let single_name = facts[single].name;
            facts[index].change =
                facts[index].change.clone().recast(Kind::FieldRenamed).now(single_name);
            let twin = facts.remove(single).change;
            index -= usize::from(single < index);
            facts[index].change.symbols.push(twin.path);
        }
        index += 1;
    }
}
