//! Follows each removed resource to the one that carries its token as an alias.

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::roles::{self, Role, role};
use super::schema;
use super::stack::Options;
use crate::api::{Api, Definition, Layer, Library, Store, Strategy, Versions};
use crate::change::{ApiPath, Fact, Kind, Payload};
use crate::diff::Pairing;
use crate::parallel::InSmallParts;
use crate::python::Name;
use crate::snapshot::paths::file_name;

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

    /// Looks in modules that were not compared for the lost tokens that have no heir yet.
    pub(super) fn seek_heirs(&mut self, versions: &Versions, modules: &[usize]) {
        let adopted: FxHashSet<&Name> = self.aliases.iter().map(|(alias, _)| alias).collect();
        let orphans: Vec<&Name> =
            self.tokens.values().filter(|token| !adopted.contains(token)).collect();
        let Some(finder) = AhoCorasick::new(&orphans).ok().filter(|_| !orphans.is_empty()) else {
            return;
        };
        let has_token = |id: &&usize| {
            let source = versions.modules[**id].sides.new.and_then(|files| files.source);
            let pair = source
                .map(|index| &versions.files[index])
                .filter(|pair| may_hold_resource(pair.path));
            let file = pair.and_then(|pair| pair.files.new);
            let bytes = file.and_then(|file| file.read(&versions.limits).ok());
            bytes.is_some_and(|bytes| finder.is_match(&bytes))
        };
        let heirs: Vec<usize> =
            modules.par_iter().in_small_parts().filter(has_token).copied().collect();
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

/// Most of an SDK's bytes are in its files of types and functions.
fn may_hold_resource(path: &str) -> bool {
    let name = file_name(path);
    !name.starts_with('_') && !name.starts_with("get_") && name != "outputs.py"
}

fn is_resource(definition: Definition) -> bool {
    role(definition) == Some(Role::Resource)
}

fn aliases(api: Api, modules: &[usize]) -> Vec<(Name, ApiPath)> {
    let scopes = modules.par_iter().in_small_parts().filter_map(|id| api.scope(*id));
    let each = scopes.filter(|scope| scope.text.contains("pulumi.Alias(")).flat_map_iter(|scope| {
        roles::definitions(scope).filter(|found| is_resource(*found)).flat_map(|resource| {
            let aliases = Options::of(resource).aliases.into_iter();
            aliases.map(move |alias| (alias, roles::public_path(resource)))
        })
    });
    each.collect()
}
