//! Tells the response models of an API client, which users only receive, from models that they build.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::Shape;
use super::{Change, Comparison, Trait};
use crate::api::{Definition, Flavor, Scope};
use crate::python::Item;

/// The classes that some function returns and none accepts, by their plain names.
pub(super) type Received<'a> = FxHashSet<&'a str>;

/// The names in a module's annotations.
#[derive(Default)]
struct Mentions<'a> {
    in_parameters: Vec<&'a str>,
    in_results: Vec<&'a str>,
    /// A class or alias, and a name in its fields, bases or value.
    held: Vec<(&'a str, &'a str)>,
}

/// A client's models extend a base model of its own; a library that means its models to be built
/// tends to use pydantic's directly. A `TypedDict` can be either, unless its name says so.
pub(super) fn may_be_response(shape: &Shape) -> bool {
    let is_base_model = |own: crate::api::OwnClass| own.definition.name.ends_with("Model");
    let name = shape.view.own.definition.outer.unwrap_or(shape.view.own.definition.name);
    match shape.flavor {
        Some(Flavor::Model) => shape.view.own_classes().skip(1).any(is_base_model),
        Some(Flavor::TypedDict) => {
            !["Param", "Args", "Kwargs", "Options", "Config"].iter().any(|word| name.contains(word))
        }
        _ => false,
    }
}

impl<'a> Comparison<'a> {
    /// Whether a verdict would differ if users never built the class.
    pub(super) fn depends_on_usage(class: Option<Definition<'a>>, changes: &[Change]) -> bool {
        let is_for_builders = |change: &Change| change.kind.is(Trait::ForBuilders);
        changes.iter().any(is_for_builders)
            && class
                .and_then(Definition::class)
                .is_some_and(|own| may_be_response(&Shape::new(own)))
    }

    pub(super) fn is_only_received(&self, shape: &Shape) -> bool {
        may_be_response(shape)
            && self
                .received
                .get()
                .is_some_and(|names| names.contains(shape.view.own.definition.name))
    }

    /// Parses the whole package, so it runs only when a verdict depends on it.
    pub(super) fn learn_usage(&self) {
        let all: Vec<Mentions> =
            self.modules.par_iter().filter_map(|id| self.new.scope(*id)).map(mentions).collect();
        let mut held: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for (holder, name) in all.iter().flat_map(|mentions| &mentions.held) {
            held.entry(holder).or_default().push(name);
        }
        let reach = |mut pending: Vec<&'a str>| {
            let mut reached = Received::default();
            while let Some(name) = pending.pop() {
                if reached.insert(name) {
                    pending.extend(held.get(name).into_iter().flatten());
                }
            }
            reached
        };
        let given =
            reach(all.iter().flat_map(|mentions| mentions.in_parameters.iter().copied()).collect());
        let received =
            reach(all.iter().flat_map(|mentions| mentions.in_results.iter().copied()).collect());
        let _ = self.received.set(&received - &given);
    }
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| word.starts_with(char::is_uppercase))
}

fn mentions(scope: Scope<'_>) -> Mentions<'_> {
    let mut found = Mentions::default();
    let top_level = scope.module.bindings.iter().map(|(name, binding)| Definition {
        scope,
        outer: None,
        name,
        binding,
    });
    let mut pending: Vec<Definition> = top_level.collect();
    while let Some(definition) = pending.pop() {
        let holder = definition.outer.unwrap_or(definition.name);
        match definition.item() {
            Some(Item::Function(function)) => {
                let is_offered = !definition.name.starts_with('_')
                    && crate::api::Versions::is_public_module(scope.name);
                for signature in function.signatures() {
                    let annotations = signature
                        .parameters
                        .iter()
                        .filter_map(|parameter| parameter.annotation.as_deref());
                    found.in_parameters.extend(annotations.filter(|_| is_offered).flat_map(words));
                    found
                        .in_results
                        .extend(signature.returns.as_deref().into_iter().flat_map(words));
                }
            }
            Some(Item::Class(class)) => {
                found.held.extend(
                    class.bases.iter().flat_map(|base| words(base)).map(|base| (holder, base)),
                );
                pending.extend(class.members.keys().filter_map(|name| definition.member(name)));
            }
            Some(Item::Variable(variable)) => {
                let codes = variable.annotation.iter().chain(&variable.value);
                found.held.extend(codes.flat_map(|code| words(code)).map(|name| (holder, name)));
            }
            _ => {}
        }
    }
    found
}
