//! Which names a module offers, and which of them are public.

use std::sync::OnceLock;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Scope;
use super::lazy::Served;
use super::presence::Hints;
use crate::python::{
    Binding, Export, Expr, Form, Name, Origin, find_in_code, last_part, parent_part,
};

type Names = IndexSet<Name, FxBuildHasher>;
/// How far `__all__ += other.__all__` is followed.
const MAX_LISTS: usize = 2000;
/// With more star imports, one table of their names is quicker than asking each.
const MOST_STARS_ASKED: usize = 16;

pub(super) struct Exports {
    /// `__all__`, as far as it can be read.
    listed: Option<Names>,
    /// `__all__` may hold more than `listed`.
    computed: bool,
    /// Only a module that is imported with `*` needs it.
    starred: OnceLock<Starred>,
    /// The star imports whose names are unknown, its own and those behind them.
    unknown_stars: OnceLock<Vec<Name>>,
    /// What its own star imports bind, where it has many.
    imported: OnceLock<FxHashMap<Name, usize>>,
    pub(super) served: Served,
    /// Each lost name asks for these, and a module may lose thousands.
    pub(super) hints: OnceLock<Hints>,
}

/// What `import *` of a module binds.
#[derive(Default)]
struct Starred {
    /// Each name with the module that binds it first.
    names: IndexMap<Name, usize, FxBuildHasher>,
    /// The modules that it star-imports and whose names are unknown.
    unknown: Vec<Name>,
}

impl Exports {
    // Runs under a lock, so it reads other modules but never their `Exports`.
    pub(super) fn collect(scope: Scope) -> Self {
        let (listed, computed) = scope.list();
        Self {
            listed,
            computed,
            starred: OnceLock::new(),
            unknown_stars: OnceLock::new(),
            imported: OnceLock::new(),
            hints: OnceLock::new(),
            served: scope.read_tables(),
        }
    }
}

impl Starred {
    fn collect(scope: Scope) -> Self {
        let mut starred = Self::default();
        let (mut pending, mut seen) = (vec![scope], FxHashSet::from_iter([scope.id]));
        while let Some(current) = pending.pop() {
            let (listed, computed) = current.list();
            let is_decided = listed.is_some() && !computed;
            let bound = current.module.bindings.iter().filter(|(name, binding)| {
                !is_decided && !name.starts_with('_') && current.binds_at_run_time(binding)
            });
            for name in listed.into_iter().flatten().chain(bound.map(|(name, _)| name.clone())) {
                starred.names.entry(name).or_insert(current.id);
            }
            for star in current.module.stars.iter().filter(|_| !is_decided) {
                match current.api.scope_named(star) {
                    Some(next) => pending.extend(seen.insert(next.id).then_some(next)),
                    None => starred.unknown.push(star.clone()),
                }
            }
        }
        starred
    }
}

impl<'a> Scope<'a> {
    fn starred(self) -> &'a Starred {
        self.exports().starred.get_or_init(|| Starred::collect(self))
    }

    pub(super) fn binds_at_run_time(self, binding: &Binding) -> bool {
        let is_served = || self.module.makes_names() || self.is_stub();
        !binding.typing_only || is_served()
    }

    /// Evaluates `__all__`, and says whether some of it is computed.
    fn list(self) -> (Option<Names>, bool) {
        let mut names = Names::default();
        let complete = self.add_list("__all__", &mut names, &mut Vec::new());
        (self.module.all.as_ref().map(|_| names), self.module.all.is_some() && !complete)
    }

    fn add_list(self, variable: &str, names: &mut Names, seen: &mut Vec<(usize, Name)>) -> bool {
        let key = (self.id, Name::from(variable));
        if seen.contains(&key) || seen.len() > MAX_LISTS {
            return seen.len() <= MAX_LISTS;
        }
        seen.push(key);
        let Some(steps) = self.module.all.as_ref().filter(|_| variable == "__all__") else {
            return self.add_variable(variable, names, seen);
        };
        let mut complete = true;
        for step in steps {
            match step {
                Export::Add(name) => _ = names.insert(name.clone()),
                Export::Remove(name) => _ = names.shift_remove(name),
                Export::Extend(list) if list == "__all__" => {
                    complete &= self.add_variable(list, names, seen);
                }
                Export::Extend(list) => complete &= self.add_list(list, names, seen),
                Export::Computed => complete = false,
            }
        }
        complete
    }

    fn add_variable(
        self,
        variable: &str,
        names: &mut Names,
        seen: &mut Vec<(usize, Name)>,
    ) -> bool {
        let (first, rest) =
            variable.split_once('.').map_or((variable, None), |(first, rest)| (first, Some(rest)));
        let binding = self.module.bindings.get(first);
        if let Some(value) = binding.and_then(|binding| binding.value()) {
            let listed: Vec<_> = match Expr::parse(value) {
                Expr::Dict(items) => items.into_iter().map(|(key, _)| key).collect(),
                Expr::Sequence(items) => items,
                _ => return false,
            };
            names.extend(listed.iter().filter_map(Expr::as_str).map(Name::from));
            // A list that is named again may be added to there.
            return listed.iter().all(|item| item.as_str().is_some())
                && !self.text.contains(&format!("{first}.append"));
        }
        // Importing a submodule also binds its name in the package.
        let start = match binding.and_then(Binding::import) {
            Some(import) => [Some(import.module.as_str()), import.name.as_deref()],
            None => [Some(self.name), Some(first)],
        };
        let path = start.into_iter().chain([rest]).flatten().collect::<Vec<_>>().join(".");
        self.api
            .scope_named(parent_part(&path))
            .is_some_and(|other| other.add_list(last_part(&path), names, seen))
    }

    /// The module whose star import gives this one `name`. A later import wins.
    pub(super) fn star_source(self, name: &str) -> Option<Self> {
        let source = if self.module.stars.len() > MOST_STARS_ASKED {
            self.imported().get(name)
        } else {
            self.stars_from_last().find_map(|star| star.starred().names.get(name))
        };
        self.api.scope(*source?)
    }

    fn stars_from_last(self) -> impl Iterator<Item = Self> {
        self.module.stars.iter().rev().filter_map(move |star| self.api.scope_named(star))
    }

    fn imported(self) -> &'a FxHashMap<Name, usize> {
        self.exports().imported.get_or_init(|| {
            let mut sources = FxHashMap::default();
            for (name, source) in self.stars_from_last().flat_map(|star| &star.starred().names) {
                sources.entry(name.clone()).or_insert(*source);
            }
            sources
        })
    }

    /// Whether `from this_module import *` binds the name. `None` where `__all__` is computed.
    pub fn gives_to_star(self, name: &str) -> Option<bool> {
        let is_given = self.starred().names.contains_key(name);
        let is_open = self.exports().computed || !self.starred().unknown.is_empty();
        (is_given || !is_open).then_some(is_given)
    }

    pub fn is_listed(self, name: &str) -> bool {
        self.exports().listed.as_ref().is_some_and(|listed| listed.contains(name))
    }

    /// The public names, each with the module to resolve it in. Of those that come from star
    /// imports, only the `wanted` ones, if any are named.
    pub fn public_names(self, wanted: Option<&[Name]>) -> IndexMap<Name, Self, FxBuildHasher> {
        let exports = self.exports();
        let mut names: IndexMap<Name, Self, FxBuildHasher> =
            exports.listed.iter().flatten().map(|name| (name.clone(), self)).collect();
        if exports.listed.is_some() && !exports.computed {
            names.retain(|name, _| {
                self.module.bindings.get(name).is_none_or(|binding| self.binds_at_run_time(binding))
            });
            return names;
        }
        let bound = self
            .module
            .bindings
            .iter()
            .filter(|(name, binding)| self.offers(name, binding, self.is_package));
        names.extend(bound.map(|(name, _)| (name.clone(), self)));
        for star in self.stars_from_last() {
            let all = &star.starred().names;
            let starred: Vec<(&Name, &usize)> = match wanted {
                Some(wanted) => wanted.iter().filter_map(|name| all.get_key_value(name)).collect(),
                None => all.iter().collect(),
            };
            for (name, source) in starred {
                let Some(source) =
                    self.api.scope(*source).filter(|_| !self.module.bindings.contains_key(name))
                else {
                    continue;
                };
                let offered = |binding| source.offers(name, binding, self.is_package);
                if source.is_listed(name) || source.module.bindings.get(name).is_some_and(offered) {
                    names.entry(name.clone()).or_insert(source);
                }
            }
        }
        for name in self.served_names().filter(|name| !name.starts_with('_')) {
            names.entry(name.clone()).or_insert(self);
        }
        names
    }

    /// Whether a binding is public in a module without `__all__`.
    fn offers(self, name: &str, binding: &Binding, in_package: bool) -> bool {
        if name.starts_with('_') || !self.binds_at_run_time(binding) {
            return false;
        }
        match (binding.form, binding.import(), binding.variable()) {
            (Form::Import, Some(import), _) => {
                let inside = import
                    .module
                    .strip_prefix(self.package())
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
                // What comes from elsewhere in the package is passed on only if the file has no use for it.
                let passed_on = || {
                    !self.api.versions().is_public_module(&import.module)
                        || find_in_code(self.text, name).count() == 1
                };
                let is_own = import.name.is_some() && self.api.versions().owns(&import.module);
                import.explicit
                    || in_package && is_own && (self.is_package && inside || passed_on())
            }
            (_, _, Some(variable)) => {
                let value = variable.value.as_deref().unwrap_or_default();
                let callee = value.split_once('(').map_or("", |(callee, _)| last_part(callee));
                let is_plumbing = matches!(
                    callee,
                    "TypeVar" | "ParamSpec" | "TypeVarTuple" | "getLogger" | "get_logger"
                );
                variable.origin != Origin::Leftover
                    && !is_plumbing
                    && !matches!(name, "TYPE_CHECKING" | "MYPY")
            }
            _ => true,
        }
    }

    pub(super) fn unknown_stars(self) -> &'a [Name] {
        self.exports().unknown_stars.get_or_init(|| {
            let each = self.module.stars.iter().flat_map(|name| match self.api.scope_named(name) {
                Some(star) => &star.starred().unknown,
                None => std::slice::from_ref(name),
            });
            each.cloned().collect()
        })
    }
}
