//! A `_pb2` module builds its classes at run time from a serialized descriptor. They are compared
//! as if they were written out, so that neither the compiler's version nor a stub matters.

mod descriptor;

use super::clients;
use crate::api::{Api, Definition, Layer, Pair};
use crate::change::{Category, Fact, Kind, Link, Noun, Payload, Reason, link_by};
use crate::python::{self, Expr, Source};

/// What a stub repeats for each message, with a `Literal` of its fields.
const MACHINERY: [&str; 4] = ["HasField", "ClearField", "WhichOneof", "DESCRIPTOR"];

pub(super) fn is_compiled_from_proto(path: &str) -> bool {
    let stem = path.trim_end_matches('i');
    stem.ends_with("_pb2.py") || stem.ends_with("_pb2_grpc.py")
}

/// Python that defines what a `_pb2` module does. `None` for any other file.
pub(super) fn spell_out(path: &str, source: Source) -> Option<String> {
    if !path.ends_with("_pb2.py") {
        return None;
    }
    let module = python::read(source, None, None).ok()?;
    let value = module.bindings.get("DESCRIPTOR")?.value()?;
    let call = Expr::parse(&value[value.find("AddSerializedFile").unwrap_or(0)..]);
    let serialized = call.keyword("serialized_pb").or(call.items().first())?;
    // For Python 2, the bytes were a string inside `_b(...)`.
    let bytes = serialized.items().first().unwrap_or(serialized).bytes()?;
    let imports = module.stars.iter().map(|star| format!("from {star} import *\n"));
    // An edit that changes no definition must still count as one.
    let digest = format!("# {:x}\n", xxhash_rust::xxh3::xxh3_64(source.text.as_bytes()));
    Some(imports.chain([descriptor::as_python(&bytes)?, digest]).collect())
}

pub(super) fn refine(apis: Pair<Api>, facts: &mut Vec<Fact>) {
    facts.retain(|fact| !is_noise(apis, fact));
    let stubs = apis.new.library.apis(Layer::Typing);
    for fact in facts.iter_mut() {
        // A message has no attributes but its fields.
        if matches!(&fact.payload, Payload::Unconfirmed(Reason::ForeignBase(base)) if base.starts_with("proto."))
        {
            fact.set_kind(Kind::AttributeRemoved);
            fact.payload = Payload::None;
        }
        if let Some(place) = fact.place.as_mut().filter(|place| place.file.ends_with("_pb2.py")) {
            place.line = 1;
        }
        if fact.category == Category::Added && fact.description.is_none() {
            let doc = clients::definition(stubs.new, &fact.path).and_then(Definition::doc);
            fact.description = doc.and_then(crate::change::summary::first);
        }
        if fact.noun == Noun::Attribute && fact.name().contains(char::is_lowercase) {
            clients::as_field(fact);
        }
        fact.is_incidental = is_enum_value_copy(fact) && fact.category != Category::Breaking;
    }
    // An enum's values are also names beside it, and gRPC has three classes for each service.
    let key = |fact: &Fact| (fact.module.clone(), fact.name().to_owned(), fact.category);
    link_by(
        facts,
        |fact| matches!(fact.noun, Noun::EnumMember | Noun::Method).then(|| key(fact)),
        |fact| {
            (is_enum_value_copy(fact)
                || fact.module.ends_with("_grpc") && fact.noun != Noun::Parameter)
                .then(|| key(fact))
        },
        Link::TwinOf,
    );
    clients::enforce_schema(facts);
    clients::link_types_to_users(apis, facts);
}

fn is_enum_value_copy(fact: &Fact) -> bool {
    matches!(fact.noun, Noun::Constant | Noun::Attribute)
        && fact.module.ends_with("_pb2")
        && !is_field_number(fact)
}

fn is_field_number(fact: &Fact) -> bool {
    fact.name().ends_with("_FIELD_NUMBER")
}

fn is_noise(apis: Pair<Api>, fact: &Fact) -> bool {
    let is_in_stub = fact.place.as_ref().is_some_and(|place| place.file.ends_with(".pyi"));
    let has_source =
        || apis.new.module_id(&fact.module).and_then(|id| apis.new.source(id)).is_some();
    is_in_stub && fact.noun != Noun::Module && has_source()
        || fact
            .path
            .members()
            .any(|name| MACHINERY.contains(&name) || name.starts_with("global___"))
        || fact.module.ends_with("_grpc") && fact.noun == Noun::Constant
        || is_field_number(fact) && fact.kind != Kind::ValueChanged
}
