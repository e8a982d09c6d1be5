//! Tells the response models of an API client, which users only receive, from models that they build.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comparison, Kept};
use crate::api::{DefinedClass, Definition, Flavor, Interface, Scope};
use crate::python::{Item, is_word};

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
fn may_be_response(class: &Interface) -> bool {
    let is_base_model = |base: DefinedClass| base.definition.name.ends_with("Model");
    let definition = class.view.class.definition;
    let name = definition.outer.unwrap_or(definition.name);
    match class.flavor() {
        Some(Flavor::Model) => class.view.defined_classes().skip(1).any(is_base_model),
        Some(Flavor::TypedDict) => {
            !["Param", "Args", "Kwargs", "Options", "Config"].iter().any(|word| name.contains(word))
        }
        _ => false,
    }
}

impl Kept<'_> {
    pub(in crate::diff) fn may_be_response(&self) -> bool {
        let class = self.targets.new.definition().and_then(Definition::class);
        class.is_some_and(|class| may_be_response(&Interface::new(class)))
    }
}

impl<'a> Comparison<'a> {
    /// Whether users only receive instances of a class, as far as is known so far.
    pub(in crate::diff) fn is_response(&self, class: &Interface) -> bool {
        let name = class.view.class.definition.name;
        self.responses.get().is_some_and(|names| names.contains(name)) && may_be_response(class)
    }

    /// Finds the classes that some function returns and none accepts. It parses the whole package.
    pub(in crate::diff) fn find_responses(&self) {
        let all: Vec<Mentions> = self
            .modules
            .par_iter()
            .filter_map(|id| self.apis.new.scope(*id))
            .map(mentions)
            .collect();
        let mut held: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for (holder, name) in all.iter().flat_map(|mentions| &mentions.held) {
            held.entry(holder).or_default().push(name);
        }
        let reach = |mut pending: Vec<&'a str>| {
            let mut reached = FxHashSet::default();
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
        let _ = self.responses.set(&received - &given);
    }
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter| !is_word(letter)).filter(|word| word.starts_with(char::is_uppercase))
}

fn mentions(scope: Scope<'_>) -> Mentions<'_> {
    let mut found = Mentions::default();
    let mut pending: Vec<Definition> = scope.definitions().collect();
    while let Some(definition) = pending.pop() {
        let holder = definition.outer.unwrap_or(definition.name);
        match definition.item() {
            Some(Item::Function(function)) => {
                let is_offered = !definition.name.starts_with('_')
                    && scope.api.versions().is_public_module(scope.name);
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
