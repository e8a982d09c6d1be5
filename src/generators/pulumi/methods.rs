//! Compares the methods that a few resources have, which are ordinary Python, and their results.

use super::{fields, schema};
use crate::api::{Definition, Pair, Target};
use crate::change::{Fact, Noun};
use crate::diff::rules::annotation::Direction;
use crate::diff::rules::definition;
use crate::diff::{Comparison, Findings, Kept, Subject};
use crate::python::{Binding, Form, Item, Name};
use crate::text::without_case;

pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    resource: &Subject<'a>,
    sides: Pair<Definition<'a>>,
) -> Findings {
    let classes = sides.both().into_iter().filter_map(Definition::class);
    let members = classes.flat_map(|defined| &defined.class.members);
    let methods: Vec<_> =
        members.filter(is_changed_method).map(|(name, _)| resource.path().member(name)).collect();
    let mut found = results(comparison, resource, sides);
    if !methods.is_empty() {
        let targets = sides.map(Target::Definition);
        let kept = Kept { subject: resource.clone(), targets, is_unnamed: false };
        let is_of_method =
            |fact: &Fact| methods.contains(fact.owner.as_ref().unwrap_or(&fact.path));
        found.extend(definition::compare(comparison, &kept).filter(is_of_method).facts);
    }
    found
}

/// A member that has not been parsed is the same in both versions.
fn is_changed_method((name, binding): &(&Name, &Binding)) -> bool {
    let is_generated = name.starts_with('_') || *name == "get" || name.starts_with("translate_");
    !is_generated
        && matches!(binding.parsed(), Some(Item::Function(function)) if !function.is_property())
}

/// A method's result is a class nested in the resource: `GetKubeconfigResult` for `get_kubeconfig`.
fn results<'a>(
    comparison: &Comparison<'a>,
    resource: &Subject<'a>,
    sides: Pair<Definition<'a>>,
) -> Findings {
    let mut found = Findings::default();
    let Some(defined) = sides.new.class() else { return found };
    let members = &defined.class.members;
    for (class, _) in members.iter().filter(|(_, binding)| binding.form == Form::Class) {
        let stem = class.strip_suffix("Result").unwrap_or(class);
        let method =
            members.keys().find(|name| *name != class && without_case(name) == without_case(stem));
        let (Some(method), Some(results)) = (method, sides.try_map(|side| side.member(class)))
        else {
            continue;
        };
        let method = resource.member(Noun::Method, method, results.new);
        let outputs = results.map(|result| schema::fields(result, Direction::Output));
        for pair in fields::paired(&outputs).into_values() {
            let of_field = fields::judge(comparison, &method, pair, Direction::Output);
            let owner = Some(method.path().clone());
            found.append(of_field.map(|fact| Fact {
                noun: Noun::Output,
                owner: owner.clone(),
                ..fact
            }));
        }
    }
    found
}
