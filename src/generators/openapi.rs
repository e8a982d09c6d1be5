//! `openapi-generator` writes a class for each model, with its fields in the alphabet's order, and
//! up to three methods for each operation.

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::clients;
use crate::api::{Api, Definition, Pair};
use crate::change::{Category, Fact, Noun, summary};
use crate::python::{Prose, is_word};

/// The tables and the plumbing that every model has.
const MACHINERY: [&str; 5] = [
    "openapi_types",
    "attribute_map",
    "local_vars_configuration",
    "discriminator",
    "discriminator_value_class_map",
];
const OPERATION_FORMS: [&str; 2] = ["_with_http_info", "_without_preload_content"];
const FILLERS: [&str; 4] =
    ["Gets the ", "Sets the ", "NOTE: This class is auto generated", "Do not edit the class"];

/// A model's constructor as it behaves. Nobody passes its alphabetical parameters by position, and
/// although each defaults to `None`, the setter of a required one refuses that.
pub(super) fn spell_out(text: &str) -> Option<String> {
    let table = memmem::find(text.as_bytes(), b"\n    openapi_types = {")?;
    let constructor = table + text[table..].find("def __init__(")?;
    let end = constructor + text[constructor..].find("):")?;
    let start = constructor + text[constructor..end].find(',')? + 1;
    let checks = memmem::find_iter(text.as_bytes(), "`, must not be `None`");
    let required: FxHashSet<&str> = checks.filter_map(|at| text[..at].rsplit('`').next()).collect();
    let parameters = text[start..end].split(',').map(|parameter| {
        let name = parameter.trim().strip_suffix("=None");
        if name.is_some_and(|name| required.contains(name)) {
            parameter.replace("=None", "")
        } else {
            parameter.to_owned()
        }
    });
    let parameters = parameters.collect::<Vec<_>>().join(",");
    let is_plain = parameters.contains(is_word) && !parameters.contains('*');
    is_plain.then(|| format!("{} *,{parameters}{}", &text[..start], &text[end..]))
}

pub(super) fn refine(apis: Pair<Api>, facts: &mut Vec<Fact>) {
    facts.retain(|fact| !MACHINERY.contains(&fact.name()));
    for fact in facts.iter_mut() {
        let class = clients::definition(apis.new, &fact.path.outermost_member());
        let is_model = class.is_some_and(|class| class.member("openapi_types").is_some());
        if fact.noun == Noun::Field || is_model && fact.noun == Noun::Property {
            clients::as_field(fact);
        }
        let is_filler = |text: &str| FILLERS.iter().any(|filler| text.starts_with(filler));
        if fact.description.as_deref().is_some_and(is_filler) {
            let doc = clients::subject_of(apis, fact).and_then(Definition::prose);
            let mut paragraphs =
                doc.and_then(Prose::doc).into_iter().flat_map(|doc| doc.split("\n\n"));
            let words = paragraphs
                .find(|text| !is_filler(text.trim_start()))
                .filter(|text| !text.trim_start().starts_with([':', '-']));
            fact.description = words.and_then(summary::first);
        }
        if let Some((words, _)) =
            fact.description.as_deref().and_then(|text| text.split_once(" This method makes a "))
        {
            fact.description = Some(words.to_owned());
        }
    }
    // Each file repeats the service's description and version, and each class its fields' types.
    facts.retain(|fact| !(fact.noun == Noun::Module && fact.category == Category::Docs));
    for module in facts.iter_mut().filter(|fact| fact.noun == Noun::Module) {
        module.description = None;
    }
    clients::join_parameters_to_fields(facts);
    clients::link_copies(facts, |fact| {
        Some(
            OPERATION_FORMS.iter().fold(fact.path.to_string(), |path, form| path.replace(form, "")),
        )
    });
}
