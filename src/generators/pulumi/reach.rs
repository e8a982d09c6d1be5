//! Finds the resources and functions that reach a nested type, and by which fields.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::roles::{self, Role, role};
use super::schema;
use crate::api::{Api, Definition, Identity, Type};
use crate::change::ApiPath;
use crate::diff::rules::annotation::Direction;
use crate::memo::Memo;
use crate::parallel::InSmallParts;

/// Shared and recursive types have more paths than anyone can read, so each type passes on this many.
const MAX_PATHS_THROUGH_TYPE: usize = 8;
const MAX_DEPTH: usize = 64;

/// One way from a resource or function to a type.
#[derive(Clone)]
pub(super) struct Route<'a> {
    pub root: Definition<'a>,
    /// As in `kms.CryptoKeyVersion.attestations[].cert_chains`.
    pub path: ApiPath,
    /// Only `X.get` takes the type: it is the input twin of an output-only block.
    pub through_state: bool,
    /// Its root is a copy of another resource.
    pub is_copy: bool,
}

impl<'a> Route<'a> {
    pub(super) fn new(root: Definition<'a>, path: ApiPath, through_state: bool) -> Self {
        Self { root, path, through_state, is_copy: roles::original_of(root).is_some() }
    }
}

struct Edge<'a> {
    holder: Definition<'a>,
    role: Role,
    step: Step<'a>,
}

/// A field, and how many lists and maps lie between it and its class.
type Step<'a> = (&'a str, usize);

fn follow(root: Definition, steps_from_target: &[Step]) -> ApiPath {
    steps_from_target.iter().rev().fold(roles::public_path(root), |path, (field, containers)| {
        (0..*containers).fold(path.member(field), |path, _| path.item())
    })
}

pub(super) struct Graph<'a> {
    /// The definitions whose text names a type.
    mentions: FxHashMap<&'a str, Vec<Definition<'a>>>,
    edges: Memo<Identity<'a>, Arc<[Edge<'a>]>>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(api: Api<'a>, modules: &[usize]) -> Self {
        let all: Vec<Definition> =
            modules.iter().filter_map(|id| api.scope(*id)).flat_map(roles::definitions).collect();
        let named: Vec<Vec<&str>> =
            all.par_iter().in_small_parts().map(|definition| quoted_classes(*definition)).collect();
        let mut mentions: FxHashMap<&str, Vec<Definition>> = FxHashMap::default();
        for (definition, names) in all.into_iter().zip(named) {
            for name in names {
                mentions.entry(name).or_default().push(definition);
            }
        }
        Self { mentions, edges: Memo::default() }
    }

    /// The routes to a type, the one to show first.
    pub(super) fn routes(&self, target: Definition<'a>, direction: Direction) -> Vec<Route<'a>> {
        let mut routes = Vec::new();
        let mut passes: FxHashMap<Identity, usize> = FxHashMap::default();
        let mut pending = VecDeque::from([(target, Vec::new(), vec![target.identity()])]);
        while let Some((current, trail, passed)) = pending.pop_front() {
            for edge in self.edges(current, direction).iter() {
                let (identity, trail) =
                    (edge.holder.identity(), [&trail[..], &[edge.step]].concat());
                if !edge.role.is_nested_type() {
                    let root = roles::primary(edge.holder, edge.role);
                    let through_state = edge.role == Role::State;
                    routes.extend(
                        root.map(|root| Route::new(root, follow(root, &trail), through_state)),
                    );
                    continue;
                }
                let count = passes.entry(identity.clone()).or_default();
                if *count < MAX_PATHS_THROUGH_TYPE
                    && passed.len() < MAX_DEPTH
                    && !passed.contains(&identity)
                {
                    *count += 1;
                    pending.push_back((edge.holder, trail, [&passed[..], &[identity]].concat()));
                }
            }
        }
        if routes.iter().any(|route| !route.through_state) {
            routes.retain(|route| !route.through_state);
        }
        routes.sort_by_cached_key(|route| {
            let is_function = route.root.binding.form == crate::python::Form::Function;
            (
                is_function,
                route.is_copy,
                route.root.scope.package() != target.scope.package(),
                route.path.depth() - roles::public_path(route.root).depth(),
                route.root.path(),
                route.path.clone(),
            )
        });
        routes
    }

    fn edges(&self, target: Definition<'a>, direction: Direction) -> Arc<[Edge<'a>]> {
        self.edges.get(target.identity(), || {
            let holders = self.mentions.get(target.name).into_iter().flatten();
            holders.flat_map(|holder| edges_from(*holder, target, direction)).collect()
        })
    }
}

fn edges_from<'a>(
    holder: Definition<'a>,
    target: Definition<'a>,
    direction: Direction,
) -> Vec<Edge<'a>> {
    let role = match (role(holder), direction) {
        (
            Some(role @ (Role::Arguments | Role::State | Role::Function | Role::InputType)),
            Direction::Input,
        )
        | (Some(role @ (Role::Resource | Role::Result | Role::OutputType)), Direction::Output) => {
            role
        }
        (Some(Role::Resource), Direction::Input) if roles::arguments_of(holder).is_none() => {
            Role::Resource
        }
        _ => return Vec::new(),
    };
    let finder = memchr::memmem::Finder::new(target.name);
    let may_name_it = |name: &str| {
        holder
            .member(name)
            .filter(|_| role != Role::Resource || direction == Direction::Output)
            .is_none_or(|getter| finder.find(getter.text().as_bytes()).is_some())
    };
    let fields = schema::some_fields(holder, direction, &may_name_it).into_iter();
    let naming = fields.filter(|field| {
        field.annotation.is_some_and(|code| crate::python::count_word(code, target.name) > 0)
    });
    let each = naming.filter_map(|field| {
        let brackets = containers(&schema::field_type(&field, direction), &target.identity())?;
        Some(Edge { holder, role, step: (field.name, brackets) })
    });
    each.collect()
}

/// How many lists and maps lie around the class in a type, if it is there.
fn containers<'a>(annotation: &Type<'a>, class: &Identity<'a>) -> Option<usize> {
    if let Type::Defined(named, _) = annotation {
        (named.identity() == *class).then_some(0)
    } else {
        let inner = annotation.arguments().iter().find_map(|inner| containers(inner, class))?;
        Some(inner + usize::from(matches!(annotation, Type::Known(..))))
    }
}

/// The generator writes every reference to a nested type in quotes: `'TArgs'`, `'outputs.T'`.
fn quoted_classes(definition: Definition<'_>) -> Vec<&str> {
    if definition.name.ends_with("ArgsDict") {
        return Vec::new();
    }
    let text = definition.text();
    let each = memchr::memchr2_iter(b'\'', b'"', text.as_bytes()).filter_map(|quote| {
        let before = &text.as_bytes()[..quote];
        let length = before
            .iter()
            .rev()
            .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
            .count();
        before
            .get(quote - length)
            .is_some_and(u8::is_ascii_uppercase)
            .then(|| &text[quote - length..quote])
    });
    let mut names: Vec<&str> = each.collect();
    names.sort_unstable();
    names.dedup();
    names
}
