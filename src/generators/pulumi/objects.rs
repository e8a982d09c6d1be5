//! Takes the generated definitions out of a pairing, and has the general rules compare their fields.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::placing::{self, FieldFact};
use super::roles::{self, Role, role};
use super::types::Unclaimed;
use super::{fields, methods, schema, stack};
use crate::api::{Api, Definition, Identity, Pair};
use crate::change::{Fact, Kind, Noun, Payload, Thing};
use crate::diff::rules::annotation::Direction;
use crate::diff::rules::{deprecation, docs};
use crate::diff::{Comparison, Findings, Kept, Pairing, Subject, Unpaired};
use crate::parallel::InSmallParts;
use crate::python::Function;

/// A resource, function or nested type that both versions have.
pub(super) struct Object<'a> {
    pub role: Role,
    pub sides: Pair<Definition<'a>>,
}

pub(super) fn take<'a>(
    comparison: &Comparison<'a>,
    modules: &[usize],
    pairing: &mut Pairing<'a>,
) -> Findings {
    let mut objects: IndexMap<Identity, Object, FxBuildHasher> = IndexMap::default();
    let mut out = Findings::default();
    let apis = comparison.apis;
    let classified = pairing
        .kept
        .par_iter()
        .in_small_parts()
        .map(|kept| (rebinding(apis.new, kept), object(apis, kept)));
    let mut classified = classified.collect::<Vec<_>>().into_iter();
    pairing.kept.retain(|_| {
        let (rebinding, object) = classified.next().unwrap_or_default();
        let is_taken = rebinding.is_some() || object.is_some();
        out.extend(rebinding);
        objects.extend(object.map(|object| (object.sides.new.identity(), object)));
        !is_taken
    });
    // The class that lost its name in the package is gone from its own file too.
    for rebinding in &mut out.facts {
        let is_same = |name: &mut Unpaired| name.elsewhere.as_ref() == Some(&rebinding.path);
        let in_file: Vec<Unpaired> = pairing.removed.extract_if(.., is_same).collect();
        rebinding.spellings.extend(in_file.into_iter().flat_map(|name| name.subject.paths));
    }
    let objects: Vec<Object> = objects.into_values().collect();
    let compared: Vec<_> =
        objects.par_iter().in_small_parts().map(|object| compare(comparison, object)).collect();
    let mut facts = Vec::new();
    for (found, more) in compared {
        out.append(found);
        facts.extend(more);
    }
    let mut unclaimed = Unclaimed::take(pairing, &mut out);
    placing::place_all(comparison, modules, facts, &mut unclaimed, &mut out);
    unclaimed.report(&mut out);
    out
}

/// A package star-imports all its files, so a new type can take the name of a resource or of its
/// arguments, and the other way round.
fn rebinding<'a>(api: Api<'a>, kept: &Kept<'a>) -> Option<Fact> {
    let sides = kept.targets.as_ref().try_map(crate::api::Target::definition)?;
    let thing = |definition| {
        Some(match role(definition)? {
            Role::Resource => Thing::A(Noun::Resource),
            Role::Arguments => Thing::ResourceArguments,
            Role::InputType => Thing::A(Noun::InputType),
            Role::Enum => Thing::A(Noun::Enum),
            _ => return None,
        })
    };
    let has_moved = sides.map(Definition::identity).differs();
    let things = has_moved.then(|| sides.try_map(thing)).flatten().filter(Pair::differs)?;
    let new_name = || {
        let resource = api.counterpart(roles::primary(sides.old, Role::Arguments)?)?;
        Some(roles::public_path(roles::arguments_of(resource)?).to_string())
    };
    Some(match new_name().filter(|_| things.old == Thing::ResourceArguments) {
        Some(to) if to != kept.subject.path().as_str() => {
            kept.subject.fact(Kind::NameRenamed).with(Payload::Renamed { from: None, to })
        }
        _ => kept.subject.replacement(Kind::DefinitionReplaced, things),
    })
}

fn object<'a>(apis: Pair<Api<'a>>, kept: &Kept<'a>) -> Option<Object<'a>> {
    let sides = kept.targets.as_ref().try_map(crate::api::Target::definition)?;
    // A resource's arguments become `XInitArgs` when a nested type takes the name `XArgs`.
    if role(sides.old) == Some(Role::Arguments) {
        let old = roles::primary(sides.old, Role::Arguments)?;
        let sides = Pair { old, new: apis.new.counterpart(old)? };
        return Some(Object { role: Role::Resource, sides });
    }
    let its_role = role(sides.new).filter(|its_role| *its_role != Role::Enum)?;
    let new = roles::primary(sides.new, its_role)?;
    let old = role(sides.old)
        .and_then(|its_role| roles::primary(sides.old, its_role))
        .filter(|old| role(*old) == role(new))
        .or_else(|| apis.old.counterpart(new))?;
    // A twin is compared only where it changed by itself.
    if its_role == Role::DictTwin && old.binding.hash == new.binding.hash {
        return Some(Object { role: its_role, sides });
    }
    Some(Object { role: role(new)?, sides: Pair { old, new } })
}

fn compare<'a>(comparison: &Comparison<'a>, object: &Object<'a>) -> (Findings, Vec<FieldFact<'a>>) {
    let (mut out, mut facts) = (Findings::default(), Vec::new());
    let Object { role, sides } = *object;
    for direction in [Direction::Input, Direction::Output] {
        let holders = sides.try_map(|side| schema::holder(side, role, direction));
        // Only a function's `_output` form tells which arguments are required.
        let may_differ = |holders: &Pair<Definition<'a>>| {
            comparison.may_differ(*holders)
                || holders
                    .try_map(roles::output_form)
                    .is_some_and(|forms| comparison.may_differ(forms))
        };
        if let Some(holders) = holders.filter(may_differ) {
            facts.extend(fields::compare(comparison, object, holders, direction, &mut out));
        }
    }
    let noun = match role {
        Role::Resource => Noun::Resource,
        Role::Function => Noun::Function,
        Role::InputType | Role::OutputType => Noun::Type,
        _ => return (out, facts),
    };
    if !comparison.may_differ(sides) {
        return (out, facts);
    }
    let subject = roles::subject(sides.new, noun);
    let (descriptions, warnings) = (sides.map(schema::description), sides.map(schema::deprecation));
    out.append(docs::compare(comparison, &subject, descriptions));
    out.append(deprecation::compare(&subject, Kind::NameDeprecated, warnings));
    out.extend(api_version(&subject, descriptions));
    if role == Role::Resource {
        out.extend(stack::compare(&subject, sides));
        out.append(methods::compare(comparison, &subject, sides));
    } else if sides.try_map(Definition::function).is_some_and(has_shifted) {
        out.push(subject.fact(Kind::ArgumentsShifted));
    }
    (out, facts)
}

/// Azure Native says in each description which version of the service's API it calls.
fn api_version(subject: &Subject, descriptions: Pair<Option<&str>>) -> Option<Fact> {
    let versions = descriptions.try_map(|text| {
        let (_, rest) = ["Uses Azure REST API version ", "Azure REST API version: "]
            .iter()
            .find_map(|opening| text?.split_once(opening))?;
        Some(rest.split_whitespace().next()?.trim_end_matches('.'))
    })?;
    let Pair { old, new } = versions.map(str::to_owned);
    (old != new).then(|| subject.fact(Kind::ApiVersionChanged).with(Payload::Revalued { old, new }))
}

/// Whether a function's alphabetical parameters changed their places.
fn has_shifted(functions: Pair<&Function>) -> bool {
    let Pair { old, new } = functions.map(|function| {
        schema::schema_parameters(function).map(|parameter| &parameter.name).collect::<Vec<_>>()
    });
    old.iter().enumerate().any(|(index, name)| new.get(index) != Some(name) && new.contains(name))
}
