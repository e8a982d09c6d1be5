//! Stainless writes each request twice, as a method's parameters and as a `TypedDict`, and each
//! resource four more times, for async callers and for raw responses.

use super::clients;
use super::twins::plain_name;
use crate::api::{Api, Pair};
use crate::change::{Category, Fact, Kind, Link, Noun, link_by};
use crate::python::last_part;
use crate::text::{without_case, without_number};

pub(super) fn refine(apis: Pair<Api>, facts: &mut [Fact]) {
    clients::enforce_schema(facts);
    clients::link_types_to_users(apis, facts);
    link_keys_to_parameters(facts);
    clients::link_copies(facts, |fact| {
        let path = fact.path.as_str();
        if path.contains("WithRawResponse") || path.contains("WithStreamingResponse") {
            return Some(plain_name(path).into_owned());
        }
        // Users of a model's `TypedDict` must find its break under its own name.
        (!fact.is_breaking()).then(|| model_of(path))
    });
    for fact in facts {
        // A resource that gains one of its own becomes a package, which exports its classes again.
        fact.is_incidental |= fact.kind == Kind::ExportAdded;
        if fact.noun == Noun::Field {
            clients::as_field(fact);
        }
    }
}

/// `types.Tool.name` for `types.ToolParam.name`.
fn model_of(path: &str) -> String {
    let parts = path.split('.').filter(|part| *part != "shared_params");
    let parts = parts
        .map(|part| part.strip_suffix("Param").or(part.strip_suffix("_param")).unwrap_or(part));
    parts.collect::<Vec<_>>().join(".")
}

/// The keys of `completion_create_params.py` are the parameters of `Completions.create`.
fn link_keys_to_parameters(facts: &mut [Fact]) {
    let key = |fact: &Fact, resource: &str, method: &str| {
        let singular = without_number(&without_case(resource)).to_owned();
        let highlight =
            fact.payload.highlight().filter(|_| fact.category == Category::Docs).cloned();
        (singular, method.to_owned(), fact.name().to_owned(), fact.category, fact.breaks, highlight)
    };
    let of_parameter = |fact: &Fact| match fact.path.members().collect::<Vec<_>>()[..] {
        [resource, method] if fact.noun == Noun::Parameter => {
            Some(key(fact, resource, last_word(method)))
        }
        _ => None,
    };
    let of_key = |fact: &Fact| {
        let file = fact.place.as_ref()?.file.rsplit('/').next()?;
        let (resource, method) = file.strip_suffix("_params.py")?.rsplit_once('_')?;
        let is_outermost = last_part(fact.holder()).contains("Params");
        (fact.noun == Noun::Field && is_outermost).then(|| key(fact, resource, method))
    };
    link_by(facts, of_parameter, of_key, Link::TwinOf);
}

fn last_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}
