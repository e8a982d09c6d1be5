//! Generated definitions that only one version has, each under the field or resource that brings it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::roles::{self, Role, role};
use super::schema;
use crate::api::{Definition, Identity, Side};
use crate::diff::{Change, Changes, Direction, FieldSummary, Kind, Lone, Pairing};

struct Lonely<'a> {
    definition: Definition<'a>,
    role: Role,
    change: Change,
}

/// The added and removed definitions that no entry includes yet.
pub(super) struct Unclaimed<'a> {
    /// Claiming leaves `None`, which keeps the order.
    all: IndexMap<(Side, Identity<'a>), Option<Lonely<'a>>, FxBuildHasher>,
}

/// A class's name without what marks it as an input or a result.
pub(super) fn stem(name: &str) -> &str {
    name.strip_suffix("Args").or_else(|| name.strip_suffix("Result")).unwrap_or(name)
}

/// `DeploymentConfig` of `HubConfigDeploymentConfigArgs`, under `HubConfig`.
pub(super) fn short_name<'n>(name: &'n str, parent_stem: &str) -> &'n str {
    let own = stem(name)
        .strip_prefix(parent_stem)
        .or_else(|| stem(name).strip_prefix(&function_stem(parent_stem)))
        .filter(|rest| rest.starts_with(char::is_uppercase));
    own.unwrap_or(name)
}

/// `GetCluster` of `get_cluster`.
fn function_stem(name: &str) -> String {
    name.split('_')
        .flat_map(|word| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1))
        })
        .collect()
}

/// The same for a field's singular and its plural: `proxy` and `proxies`.
pub(super) fn without_number(name: &str) -> &str {
    name.trim_end_matches(['s', 'e', 'i', 'y'])
}

fn key(definition: Definition<'_>) -> (Side, Identity<'_>) {
    (definition.scope.api.side, definition.identity())
}

impl<'a> Unclaimed<'a> {
    pub(super) fn take(pairing: &mut Pairing<'a>, out: &mut Changes) -> Self {
        let mut unclaimed = Self { all: IndexMap::default() };
        let classify = |lone: &Lone<'a>| {
            let definition = lone.definition().filter(|_| lone.elsewhere.is_none())?;
            Some((definition, role(definition)?))
        };
        for lones in [&mut pairing.removed, &mut pairing.added] {
            lones.retain(|lone| {
                let primary =
                    classify(lone).and_then(|(definition, role)| entry(lone, definition, role));
                primary
                    .map(|primary| {
                        out.account_for(primary.definition.scope.file);
                        unclaimed.all.insert(key(primary.definition), Some(primary))
                    })
                    .is_none()
            });
            lones.retain(|lone| {
                !classify(lone).is_some_and(|(definition, role)| {
                    unclaimed.add_twin(lone, definition, role, out)
                })
            });
        }
        unclaimed
    }

    /// Says whether the twin is accounted for.
    fn add_twin(
        &mut self,
        lone: &Lone<'a>,
        twin: Definition<'a>,
        role: Role,
        out: &mut Changes,
    ) -> bool {
        let Some(primary) = roles::primary(twin, role) else { return false };
        match (self.all.get_mut(&key(primary)), twin.scope.api.side, role) {
            (Some(Some(primary)), ..) => {
                primary.change.symbols.extend_from_slice(&lone.subject.paths);
            }
            (_, Side::New, Role::DictTwin) => out.count(Kind::DictTwinsAdded, &lone.subject),
            (_, Side::New, Role::OutputForm) => out.count(Kind::OutputFormsAdded, &lone.subject),
            (_, Side::New, Role::Arguments) => out.count(Kind::PrivateCodeChanged, &lone.subject),
            _ => return false,
        }
        true
    }

    /// Includes in `change` the unclaimed ones among `classes`, and all that they bring in turn.
    pub(super) fn claim(
        &mut self,
        change: &mut Change,
        parent: &'a str,
        classes: &[Definition<'a>],
    ) {
        let mut pending: std::collections::VecDeque<_> =
            classes.iter().map(|class| (*class, parent)).collect();
        while let Some((class, parent)) = pending.pop_front() {
            let Some(mut found) = self
                .all
                .get_mut(&key(class))
                .and_then(|slot| slot.take_if(|own| own.role.is_nested_type()))
            else {
                continue;
            };
            pending
                .extend(children(class, found.role).into_iter().map(|child| (child, class.name)));
            pending.extend(
                (found.role == Role::OutputType)
                    .then(|| roles::input_twin(class))
                    .flatten()
                    .map(|twin| (twin, parent)),
            );
            found.change.details.new = (class.scope.api.side == Side::New)
                .then(|| short_name(class.name, stem(parent)).to_owned());
            change.includes.push(found.change);
        }
    }

    /// Counts the unclaimed ones among `classes` as internal.
    pub(super) fn discard(&mut self, classes: &[Definition<'a>], out: &mut Changes) {
        let mut holder = Change::new(Kind::PrivateCodeChanged, "type", "");
        self.claim(&mut holder, "", classes);
        holder
            .includes
            .into_iter()
            .for_each(|change| out.count_path(Kind::PrivateCodeChanged, change.module));
    }

    /// Reports resources and functions with their types, then the types that nothing brought.
    pub(super) fn report(mut self, out: &mut Changes) {
        let mut order: Vec<_> = self
            .all
            .values()
            .enumerate()
            .filter_map(|(index, slot)| {
                let lonely = slot.as_ref()?;
                // A child's name extends its parent's, so parents come first.
                Some((
                    lonely.role.is_nested_type(),
                    lonely.role == Role::Enum,
                    stem(lonely.definition.name).len(),
                    index,
                ))
            })
            .collect();
        order.sort_unstable();
        for (.., index) in order {
            let Some(Lonely { definition, role, mut change }) = self.all[index].take() else {
                continue;
            };
            self.claim(&mut change, definition.name, &children(definition, role));
            out.push(change);
        }
    }
}

fn entry<'a>(lone: &Lone<'a>, definition: Definition<'a>, role: Role) -> Option<Lonely<'a>> {
    let (noun, removed, added) = match role {
        Role::Resource => ("resource", Kind::ResourceRemoved, Kind::ResourceAdded),
        Role::Function => ("function", Kind::FunctionRemoved, Kind::FunctionAdded),
        Role::InputType => ("input type", Kind::InputTypeRemoved, Kind::InputTypeAdded),
        Role::OutputType => ("output type", Kind::OutputTypeRemoved, Kind::OutputTypeAdded),
        Role::Enum => ("enum", Kind::ClassRemoved, Kind::ClassAdded),
        _ => return None,
    };
    let mut change = match definition.scope.api.side {
        Side::Old => lone.subject.change(removed).advised(schema::deprecation(definition)),
        Side::New => lone.subject.change(added).described(schema::description(definition)),
    };
    change.noun = noun;
    definition.scope.package().clone_into(&mut change.module);
    if matches!(change.kind, Kind::InputTypeAdded | Kind::OutputTypeAdded) {
        let direction = if role == Role::InputType { Direction::Input } else { Direction::Output };
        let fields = schema::fields(definition, direction).into_iter();
        let summary = |field: crate::diff::Field| FieldSummary {
            name: field.name.to_owned(),
            required: field.required && role == Role::InputType,
        };
        change.details.fields = fields.map(summary).collect();
    }
    Some(Lonely { definition, role, change })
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
