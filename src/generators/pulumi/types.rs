//! Generated definitions that only one version has, each under the field or resource that brings it.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::roles::{self, Role, role};
use super::schema;
use crate::api::{Definition, Identity, Side};
use crate::change::{ApiPath, Fact, FactId, FieldSummary, Kind, Link, Noun, Payload};
use crate::diff::rules::annotation::Direction;
use crate::diff::rules::field::Field;
use crate::diff::{Findings, Pairing, Unpaired};
use crate::parallel::InSmallParts;

struct Waiting<'a> {
    definition: Definition<'a>,
    role: Role,
    fact: Fact,
    /// The classes that its fields name.
    children: Vec<Definition<'a>>,
}

/// The added and removed definitions that no entry includes yet.
pub(super) struct Unclaimed<'a> {
    /// Claiming leaves `None`, which keeps the order.
    all: IndexMap<(Side, Identity<'a>), Option<Waiting<'a>>, FxBuildHasher>,
}

/// A class's name without what marks it as an input or a result.
pub(super) fn stem(name: &str) -> &str {
    name.strip_suffix("Args").or_else(|| name.strip_suffix("Result")).unwrap_or(name)
}

/// `DeploymentConfig` of `HubConfigDeploymentConfigArgs`, under `HubConfig`.
pub(super) fn short_name<'n>(name: &'n str, parent_stem: &str) -> &'n str {
    let rest_of_name = stem(name)
        .strip_prefix(parent_stem)
        .or_else(|| stem(name).strip_prefix(&function_stem(parent_stem)))
        .filter(|rest| rest.starts_with(char::is_uppercase));
    rest_of_name.unwrap_or(name)
}

/// `GetCluster` of `get_cluster`.
fn function_stem(name: &str) -> String {
    name.split('_')
        .flat_map(|word| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1))
        })
        .collect()
}

fn key(definition: Definition<'_>) -> (Side, Identity<'_>) {
    (definition.scope.api.side, definition.identity())
}

impl<'a> Unclaimed<'a> {
    pub(super) fn take(pairing: &mut Pairing<'a>, out: &mut Findings) -> Self {
        let mut unclaimed = Self { all: IndexMap::default() };
        let classify = |unpaired: &Unpaired<'a>| {
            let definition = unpaired.definition().filter(|_| unpaired.elsewhere.is_none())?;
            Some((definition, role(definition)?))
        };
        for names in [&mut pairing.removed, &mut pairing.added] {
            let primaries = names.par_iter().in_small_parts().map(|unpaired| {
                classify(unpaired)
                    .and_then(|(definition, role)| waiting(unpaired, definition, role))
            });
            let mut primaries = primaries.collect::<Vec<_>>().into_iter();
            names.retain(|_| {
                let Some(primary) = primaries.next().flatten() else { return true };
                out.account_for(primary.definition.scope.file);
                unclaimed.all.insert(key(primary.definition), Some(primary));
                false
            });
            names.retain(|unpaired| {
                !classify(unpaired).is_some_and(|(definition, role)| {
                    unclaimed.add_twin(unpaired, definition, role, out)
                })
            });
        }
        unclaimed
    }

    /// Says whether the twin is accounted for.
    fn add_twin(
        &mut self,
        unpaired: &Unpaired<'a>,
        twin: Definition<'a>,
        role: Role,
        out: &mut Findings,
    ) -> bool {
        let Some(primary) = roles::primary(twin, role) else { return false };
        match (self.all.get_mut(&key(primary)), twin.scope.api.side, role) {
            (Some(Some(primary)), ..) => {
                primary.fact.spellings.extend_from_slice(&unpaired.subject.paths);
            }
            (_, Side::New, Role::DictTwin) => out.count(Kind::DictTwinsAdded, &unpaired.subject),
            (_, Side::New, Role::OutputForm) => {
                out.count(Kind::OutputFormsAdded, &unpaired.subject);
            }
            (_, Side::New, Role::Arguments) => {
                out.count(Kind::PrivateCodeChanged, &unpaired.subject);
            }
            _ => return false,
        }
        true
    }

    /// The facts on the unclaimed ones among `classes`, and on all that they bring in turn.
    pub(super) fn claim(&mut self, parent: &'a str, classes: &[Definition<'a>]) -> Vec<Fact> {
        let mut claimed = Vec::new();
        let mut pending: std::collections::VecDeque<_> =
            classes.iter().map(|class| (*class, parent)).collect();
        while let Some((class, parent)) = pending.pop_front() {
            let Some(mut found) = self
                .all
                .get_mut(&key(class))
                .and_then(|slot| slot.take_if(|waiting| waiting.role.is_nested_type()))
            else {
                continue;
            };
            pending.extend(found.children.iter().map(|child| (*child, class.name)));
            pending.extend(
                (found.role == Role::OutputType)
                    .then(|| roles::input_twin(class))
                    .flatten()
                    .map(|twin| (twin, parent)),
            );
            if let Payload::NewType { short_name: name, .. } = &mut found.fact.payload {
                *name = Some(short_name(class.name, stem(parent)).to_owned());
            }
            claimed.push(found.fact);
        }
        claimed
    }

    /// Counts the unclaimed ones among `classes` as internal.
    pub(super) fn discard(&mut self, classes: &[Definition<'a>], out: &mut Findings) {
        for fact in self.claim("", classes) {
            out.count_path(Kind::PrivateCodeChanged, ApiPath::module(&fact.module));
        }
    }

    /// Reports resources and functions with their types, then the types that nothing brought.
    pub(super) fn report(mut self, out: &mut Findings) {
        let mut order: Vec<_> = self
            .all
            .values()
            .enumerate()
            .filter_map(|(index, slot)| {
                let waiting = slot.as_ref()?;
                // A child's name extends its parent's, so parents come first.
                Some((
                    waiting.role.is_nested_type(),
                    waiting.role == Role::Enum,
                    stem(waiting.definition.name).len(),
                    index,
                ))
            })
            .collect();
        order.sort_unstable();
        let mut resources: FxHashMap<(Kind, ApiPath), FactId> = FxHashMap::default();
        for (.., index) in order {
            let Some(Waiting { definition, role, mut fact, children }) = self.all[index].take()
            else {
                continue;
            };
            if role == Role::Resource {
                let original = roles::original_of(definition)
                    .and_then(|path| resources.get(&(fact.kind, path)));
                fact.link = original.copied().map(Link::TwinOf);
                resources.insert((fact.kind, fact.path.clone()), fact.id);
            }
            out.extend(following(fact.id, self.claim(definition.name, &children)));
            out.push(fact);
        }
    }
}

pub(super) fn following(leader: FactId, facts: Vec<Fact>) -> impl Iterator<Item = Fact> {
    facts.into_iter().map(move |fact| Fact { link: Some(Link::Follows(leader)), ..fact })
}

fn waiting<'a>(
    unpaired: &Unpaired<'a>,
    definition: Definition<'a>,
    role: Role,
) -> Option<Waiting<'a>> {
    let (noun, removed, added) = match role {
        Role::Resource => (Noun::Resource, Kind::ResourceRemoved, Kind::ResourceAdded),
        Role::Function => (Noun::Function, Kind::FunctionRemoved, Kind::FunctionAdded),
        Role::InputType => (Noun::InputType, Kind::InputTypeRemoved, Kind::InputTypeAdded),
        Role::OutputType => (Noun::OutputType, Kind::OutputTypeRemoved, Kind::OutputTypeAdded),
        Role::Enum => (Noun::Enum, Kind::ClassRemoved, Kind::ClassAdded),
        _ => return None,
    };
    let mut fact = match definition.scope.api.side {
        Side::Old => unpaired.subject.fact(removed).advised(schema::deprecation(definition)),
        Side::New => unpaired.subject.fact(added).described(schema::description(definition)),
    };
    fact.noun = noun;
    definition.scope.package().clone_into(&mut fact.module);
    if role.is_nested_type() && definition.scope.api.side == Side::New {
        let fields = match role {
            Role::InputType => schema::fields(definition, Direction::Input),
            Role::OutputType => schema::fields(definition, Direction::Output),
            _ => Vec::new(),
        };
        let summary = |field: Field| FieldSummary {
            name: field.name.to_owned(),
            required: field.required && role == Role::InputType,
        };
        let fields = fields.into_iter().map(summary).collect();
        fact.payload = Payload::NewType { short_name: None, fields };
    }
    Some(Waiting { definition, role, fact, children: children(definition, role) })
}

/// The classes that a definition's fields name.
fn children(definition: Definition<'_>, role: Role) -> Vec<Definition<'_>> {
    let each = [Direction::Input, Direction::Output].into_iter().flat_map(|direction| {
        let fields = schema::holder(definition, role, direction)
            .into_iter()
            .flat_map(move |holder| schema::fields(holder, direction));
        let naming =
            fields.filter(|field| field.annotation.is_some_and(|code| code.contains(['\'', '"'])));
        naming.flat_map(move |field| schema::classes_in(&schema::field_type(&field, direction)))
    });
    each.collect()
}
