//! Stripe's generator nests a class for each object in a response, and writes each request's
//! parameters twice: for the resource and for its service.

use super::clients;
use crate::api::{Api, Pair};
use crate::change::{Fact, Noun};

pub(super) fn refine(apis: Pair<Api>, facts: &mut [Fact]) {
    clients::enforce_schema(facts);
    clients::link_types_to_users(apis, facts);
    clients::link_copies(facts, |fact| {
        let path = fact.path.as_str();
        // Users must find a break under the name that they wrote.
        (path.contains("Params") && !fact.is_breaking()).then(|| {
            path.replace("Service.", ".")
                .replace("UpdateParams", "ModifyParams")
                .replace("_update_params", "_modify_params")
        })
    });
    let is_field = |fact: &&mut Fact| {
        let is_of_service =
            ["Service", "Services", "Client"].iter().any(|end| fact.holder().ends_with(end));
        matches!(fact.noun, Noun::Attribute | Noun::Field) && !is_of_service
    };
    facts.iter_mut().filter(is_field).for_each(clients::as_field);
}
