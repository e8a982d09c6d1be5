//! Follows each removed resource to the one that carries its token as an alias.

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::roles::{self, Role, role};
use super::schema;
use super::stack::Options;
use crate::api::{Api, Definition, Layer, Library, Side, Store, Strategy, Versions};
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
        let tokens = pairing.removed.iter().filter_map(|name| {
            let token = schema::token(name.definition().filter(|found| is_resource(*found))?)?;
            Some((name.subject.path().clone(), token.into()))
        });
        Self { tokens: tokens.collect(), aliases: aliases(api, modules) }
    }

    /// Looks for the lost tokens in modules that were not compared.
    pub(super) fn seek_heirs(&mut self, versions: &Versions, modules: &[usize]) {
        let finder = AhoCorasick::new(self.tokens.values().map(Name::as_str));
        let Some(finder) = finder.ok().filter(|_| !self.tokens.is_empty()) else { return };
        // A resource that moved has a new file.
        let has_token = |id: &&usize| {
            let [old, new] = versions.modules[**id].sides;
            let source = new.filter(|_| old.is_none()).and_then(|files| files.source);
            let file = source.and_then(|index| versions.files[index].files[Side::New as usize]);
            let bytes = file.and_then(|file| file.read(&versions.limits).ok());
            bytes.is_some_and(|bytes| finder.is_match(&bytes))
        };
        let heirs: Vec<usize> = modules.par_iter().filter(has_token).copied().collect();
        let store = Store::new(versions, Strategy::default());
        let library = Library::new(&store);
        self.aliases.extend(aliases(library.apis(Layer::Runtime).new, &heirs));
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

fn is_resource(definition: Definition) -> bool {
    role(definition) == Some(Role::Resource)
}

fn aliases(api: Api, modules: &[usize]) -> Vec<(Name, ApiPath)> {
    let scopes = modules.par_iter().filter_map(|id| api.scope(*id));
    let each = scopes.filter(|scope| scope.text.contains("pulumi.Alias(")).flat_map_iter(|scope| {
        roles::definitions(scope).filter(|found| is_resource(*found)).flat_map(|resource| {
            let aliases = Options::of(resource).aliases.into_iter();
            aliases.map(move |alias| (alias, roles::public_path(resource)))
        })
    });
    each.collect()
}
