//! Follows each removed resource to the one that carries its token as an alias.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::roles::{self, Role, role};
use super::schema;
use super::stack::Options;
use crate::api::Api;
use crate::change::{ApiPath, Fact, Kind, Payload};
use crate::diff::Pairing;
use crate::python::Name;

/// What one package knows of the moves. Their two ends may lie in different packages.
#[derive(Default)]
pub(super) struct Moves {
    /// The token of each removed resource.
    tokens: FxHashMap<ApiPath, Name>,
    /// Each alias with a resource that carries it.
    aliases: Vec<(Name, ApiPath)>,
}

impl Moves {
    pub(super) fn read(api: Api, modules: &[usize], pairing: &Pairing) -> Self {
        let is_resource = |definition: &_| role(*definition) == Some(Role::Resource);
        let tokens = pairing.removed.iter().filter_map(|name| {
            let token = schema::token(name.definition().filter(is_resource)?)?;
            Some((name.subject.path().clone(), token.into()))
        });
        let scopes = modules.par_iter().filter_map(|id| api.scope(*id));
        let aliases =
            scopes.filter(|scope| scope.text.contains("pulumi.Alias(")).flat_map_iter(|scope| {
                roles::definitions(scope).filter(is_resource).flat_map(|resource| {
                    let aliases = Options::of(resource).aliases.into_iter();
                    aliases.map(move |alias| (alias, roles::public_path(resource)))
                })
            });
        Self { tokens: tokens.collect(), aliases: aliases.collect() }
    }

    pub(super) fn append(&mut self, mut other: Self) {
        self.tokens.extend(other.tokens);
        self.aliases.append(&mut other.aliases);
    }

    pub(super) fn apply(&self, facts: &mut [Fact]) {
        let mut heirs: FxHashMap<&str, Vec<&ApiPath>> =
            self.tokens.values().map(|token| (token.as_str(), Vec::new())).collect();
        for (alias, resource) in &self.aliases {
            if let Some(heirs) = heirs.get_mut(alias.as_str()) {
                heirs.push(resource);
            }
        }
        for fact in facts.iter_mut().filter(|fact| fact.kind == Kind::ResourceRemoved) {
            let heirs =
                self.tokens.get(&fact.path).into_iter().flat_map(|token| &heirs[token.as_str()]);
            let nearest =
                heirs.min_by_key(|heir| (heir.name() != fact.path.name(), heir.depth(), **heir));
            if let Some(heir) = nearest {
                fact.set_kind(Kind::ResourceMoved);
                // A deprecation would only name the same resource by its token.
                fact.advice = None;
                fact.payload = Payload::Moved { to: (*heir).clone() };
            }
        }
    }
}
