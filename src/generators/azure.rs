//! Azure's generators write models on a private base class, and operations grouped in classes.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::clients;
use crate::api::{Api, Definition, Pair};
use crate::change::{ApiPath, Fact, Kind, Link, Noun, Payload};
use crate::python::Expr;

/// The modules that hold the models' base class, in one generator or the other.
const BASE_MODULES: [&str; 3] = ["_serialization", "serialization", "model_base"];

pub(super) fn refine(apis: Pair<Api>, facts: &mut Vec<Fact>) {
    let stands = |fact: &mut Fact| !is_of_model(fact) || refine_model(apis, fact);
    let mut standing = facts.par_iter_mut().map(stands).collect::<Vec<_>>().into_iter();
    facts.retain(|_| standing.next() == Some(true));
    clients::join_parameters_to_fields(facts);
}

fn is_of_model(fact: &Fact) -> bool {
    fact.path.module_text().ends_with(".models") && fact.noun != Noun::Module
}

/// Says whether the fact still stands.
fn refine_model(apis: Pair<Api>, fact: &mut Fact) -> bool {
    let model = clients::definition(apis.new, &fact.path.outermost_member());
    let is_of_constructor = fact.path.members().count() == 1;
    let is_loss = matches!(
        fact.kind,
        Kind::ParameterRemoved | Kind::RemovalUnconfirmed | Kind::AttributeRemoved
    );
    let holder = model.filter(|_| is_loss).and_then(|model| flattening_field(model, fact.name()));
    match (fact.kind, holder) {
        // Each field has a fact of its own, and any model takes any keyword.
        (Kind::ParameterRemoved, Some(_)) | (Kind::SignatureChanged, _) if is_of_constructor => {
            return false;
        }
        (Kind::ParameterRemoved, _) if is_of_constructor && fact.name() == "**kwargs" => {
            return false;
        }
        (Kind::RequiredParameterAdded, _)
            if is_of_constructor && model.is_some_and(is_flattened) =>
        {
            return false;
        }
        (Kind::RemovalUnconfirmed | Kind::AttributeRemoved, Some(to)) => {
            fact.set_kind(Kind::FieldNested);
            fact.payload = Payload::Renamed { from: None, to };
        }
        // The only names that such a model's `__getattr__` serves are the flattened ones.
        (Kind::RemovalUnconfirmed, None) if model.is_some_and(is_flattened) => {
            fact.set_kind(Kind::AttributeRemoved);
            fact.payload = Payload::None;
        }
        _ => {}
    }
    if fact.noun == Noun::Attribute {
        clients::as_field(fact);
    }
    true
}

fn is_flattened(model: Definition) -> bool {
    model.class().is_some_and(|class| {
        class
            .view()
            .defined_classes()
            .any(|class| class.class.members.contains_key("__flattened_items"))
    })
}

/// The field through which a model still takes and gives `name`.
fn flattening_field(model: Definition, name: &str) -> Option<String> {
    model.class()?.view().defined_classes().find_map(|class| {
        let list = class.class.members.get("__flattened_items")?.value()?;
        Expr::parse(list).items().iter().find(|item| item.as_str() == Some(name))?;
        let getattr = class.definition.member("__getattr__")?.text();
        let (_, rest) = getattr.split_once("getattr(self.")?;
        Some(rest.split(',').next()?.to_owned())
    })
}

/// Tells once what all models gained and lost with a new base class. That base has no mark of its
/// generator, so this sees every fact.
pub(super) fn link_new_base(facts: &mut Vec<Fact>) {
    let is_of_base = |fact: &Fact| {
        let provider = fact.inheritance.as_ref().map(|inherited| inherited.provider.module_text());
        let is_inherited =
            provider.is_some_and(|module| BASE_MODULES.iter().any(|base| module.ends_with(base)));
        is_inherited && is_of_model(fact) && fact.link.is_none()
    };
    let is_loss = |fact: &Fact| fact.is_breaking() || fact.kind == Kind::RemovalUnconfirmed;
    let mut leaders: FxHashMap<String, Fact> = FxHashMap::default();
    for fact in facts.iter().filter(|fact| is_of_base(fact) && is_loss(fact)) {
        leaders.entry(fact.module.clone()).or_insert_with(|| Fact {
            module: fact.module.clone(),
            place: fact.place.clone(),
            ..Fact::new(Kind::ModelsRebased, Noun::Module, ApiPath::module(&fact.module))
        });
    }
    for fact in facts.iter_mut().filter(|fact| is_of_base(fact)) {
        fact.link = leaders.get(&fact.module).map(|leader| Link::Follows(leader.id));
    }
    facts.extend(leaders.into_values());
}
