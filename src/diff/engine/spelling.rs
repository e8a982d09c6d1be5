//! The public names of one module, each with what it leads to in both versions.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::Comparison;
use crate::api::{Loss, Pair, Presence, Scope, Target};
use crate::change::ApiPath;
use crate::parallel::InSmallParts;
use crate::python::{Binding, Name, last_part, parent_part};

/// Fewer names are not worth handing to another thread.
const NAMES_AT_ONCE: usize = 256;

/// What happened to a name that is still there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::diff) enum Standing<'a> {
    Same,
    /// It left `__all__`.
    Unlisted,
    /// Code that we cannot follow may still bind it.
    Unconfirmed,
    /// Only some platforms or Pythons get it now.
    Restricted(Loss),
    /// Only `__getattr__` serves it now, with this warning.
    Deprecated(&'a str),
}

pub(super) struct Spelling<'a> {
    pub module: &'a str,
    pub name: Name,
    is_listed: bool,
    pub targets: Pair<Option<Target<'a>>>,
    pub standing: Standing<'a>,
    /// What the module's `__getattr__` warns of it.
    pub deprecation: Option<&'a str>,
}

impl<'a> Spelling<'a> {
    /// The new target, or else the old one.
    pub(super) fn target(&self) -> Option<&Target<'a>> {
        self.targets.new.as_ref().or(self.targets.old.as_ref())
    }

    /// Names from the documented top level come first.
    pub(super) fn rank(&self) -> impl Ord + '_ {
        let definition = self.target().and_then(Target::definition);
        let is_alias = definition.is_some_and(|definition| definition.name != self.name);
        let is_home =
            definition.is_some_and(|definition| definition.scope.name.starts_with(self.module));
        let depth = self.module.matches('.').count();
        (is_alias, depth, !is_home, !self.is_listed, self.module, &self.name)
    }

    pub(super) fn path(&self) -> ApiPath {
        ApiPath::in_module(self.module, &[&self.name])
    }

    /// Decides what became of an old name: one that is still bound at run time is never removed.
    fn settle(&mut self, Pair { old, new }: Pair<Scope<'a>>) {
        let name = self.name.as_str();
        let Pair { old: Some(before), new: after } = &self.targets else { return };
        if let (None, Some(message)) = (old.served_deprecation(name), new.served_deprecation(name))
        {
            self.standing = Standing::Deprecated(message);
        }
        if let Some(binding) = newly_restricted(name, Pair { old, new }) {
            self.standing = Standing::Restricted(new.loss_of(binding));
        }
        let is_lost = |target: &Target| matches!(target, Target::Unknown(_));
        if after.as_ref().is_some_and(|after| !is_lost(after) || is_lost(before)) {
            return;
        }
        match new.presence(name, old) {
            Presence::Bound => {
                if after.is_none() && old.is_listed(name) && self.standing == Standing::Same {
                    self.standing = Standing::Unlisted;
                }
                let target = new.export(name);
                let is_there = is_lost(before) || !is_broken_import(&target, Pair { old, new });
                self.targets.new = is_there.then_some(target);
            }
            Presence::Absent if after.is_none() || !new.module.may_have_any_name() => {
                self.targets.new = None;
            }
            Presence::Absent | Presence::Possible => {
                (self.targets.new, self.standing) = (None, Standing::Unconfirmed);
            }
        }
    }
}

/// The binding of a name that a module now has only in a branch that some interpreters skip.
fn newly_restricted<'a>(name: &str, Pair { old, new }: Pair<Scope<'a>>) -> Option<&'a Binding> {
    let module = new.module;
    let binding = module.bindings.get(name).filter(|binding| binding.is_conditional)?;
    (!module.may_have_any_name() && binding.is_restricted_since(old.module.bindings.get(name)?))
        .then_some(binding)
}

/// Whether the target is imported from a module of the package that certainly lost it.
fn is_broken_import(target: &Target, importers: Pair<Scope>) -> bool {
    let Target::Unknown(path) = target else { return false };
    let homes = importers.try_map(|scope| scope.api.scope_named(parent_part(path)));
    homes.is_some_and(|homes| homes.new.presence(last_part(path), homes.old) == Presence::Absent)
}

impl<'a> Comparison<'a> {
    /// Many modules may star-import the same names. Only the one with the best spellings lists them
    /// all, and the others those that changed.
    pub(super) fn all_spellings(&self) -> Vec<Spelling<'a>> {
        let api = self.apis.new;
        let is_readable = |id: &usize| {
            api.versions().is_public_module(api.module_name(*id))
                && !self.apis.both().iter().any(|api| api.is_opaque(*id))
        };
        let mut groups: IndexMap<_, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for id in self.modules().filter(is_readable) {
            let stars = self.apis.try_map(|api| {
                let scope = api
                    .scope(id)
                    .filter(|scope| !scope.is_package && scope.module.all.is_none())?;
                Some(&scope.module.stars).filter(|stars| !stars.is_empty())
            });
            groups.entry(stars.ok_or(id)).or_default().push(id);
        }
        let groups: Vec<Vec<usize>> = groups.into_values().collect();
        groups
            .into_par_iter()
            .in_small_parts()
            .flat_map_iter(|group| self.spellings_of_group(group))
            .collect()
    }

    fn spellings_of_group(&self, mut modules: Vec<usize>) -> Vec<Spelling<'a>> {
        modules.sort_by_key(|id| self.apis.new.module_name(*id).matches('.').count());
        let mut spellings = self.spellings(modules[0], None);
        if let [first, others @ ..] = &modules[..]
            && !others.is_empty()
        {
            let touched = spellings.iter().filter(|spelling| {
                self.is_touched(spelling) || spelling.standing != Standing::Same
            });
            let scopes = self.apis.both().into_iter().filter_map(|api| api.scope(*first));
            let hidden = scopes.flat_map(|scope| scope.module.bindings.keys());
            let wanted: Vec<Name> =
                touched.map(|spelling| &spelling.name).chain(hidden).cloned().collect();
            spellings.par_extend(
                others.par_iter().flat_map_iter(|id| self.spellings(*id, Some(&wanted))),
            );
        }
        spellings
    }

    /// `wanted` limits the names from star imports.
    fn spellings(&self, id: usize, wanted: Option<&[Name]>) -> Vec<Spelling<'a>> {
        let module = self.apis.new.module_name(id);
        let scopes = self.apis.map(|api| api.scope(id));
        // A name of its own may hide a starred one in the other version.
        let wanted = wanted.map(|names| {
            let bound = scopes.present().flat_map(|scope| scope.module.bindings.keys());
            names.iter().chain(bound).cloned().collect::<Vec<Name>>()
        });
        let offered = scopes.map(|scope| {
            scope.map(|scope| scope.public_names(wanted.as_deref())).unwrap_or_default()
        });
        let added = offered.new.keys().filter(|name| !offered.old.contains_key(*name));
        let names: Vec<&Name> = offered.old.keys().chain(added).collect();
        let each = names.into_par_iter().with_min_len(NAMES_AT_ONCE).filter_map(|name| {
            let existing = || scopes.present();
            let mut spelling = Spelling {
                module,
                name: name.clone(),
                is_listed: existing().any(|scope| scope.is_listed(name)),
                targets: offered.as_ref().map(|names| Some(names.get(name)?.export(name))),
                standing: Standing::Same,
                deprecation: existing().find_map(|scope| scope.served_deprecation(name)),
            };
            if let Some(scopes) = scopes.transpose() {
                spelling.settle(scopes);
            }
            (!self.is_left_out(&spelling)).then_some(spelling)
        });
        each.collect()
    }

    fn is_left_out(&self, spelling: &Spelling) -> bool {
        // A submodule is reported as a module, whether or not its package names it.
        let is_submodule = |target: &Target| {
            let Target::Module(id) = target else { return false };
            let name = self.apis.new.module_name(*id);
            (parent_part(name), last_part(name)) == (spelling.module, &spelling.name)
        };
        let is_excluded = |target: &Target| {
            target.definition().is_some_and(|definition| !self.is_compared(definition.scope.id))
        };
        let targets = || spelling.targets.as_ref().map(Option::as_ref).present();
        targets().all(is_submodule) || targets().any(is_excluded)
    }
}
