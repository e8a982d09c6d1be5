//! Whether a name that a module no longer defines may still be there at run time.
//!
//! The hints are found by searching text, so they only ever turn a removal into a doubt.

use std::sync::OnceLock;

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::Scope;
use crate::python::{Binding, Name, is_word, last_part};

const GLOBAL: &str = " global ";

/// Whether a name can be had from a module at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Bound,
    /// The module makes names in ways that we cannot follow, and this may be one.
    Possible,
    Absent,
}

/// Who loses a name that is now bound only under a test of the platform or the version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    Users,
    TypeCheckers,
    /// Only Pythons that the package may never have run on.
    Unknown,
}

pub(super) struct Hints {
    /// The names that some function declares `global`.
    pub globals: FxHashSet<Name>,
    /// The string literals that are a name or a path.
    quoted: OnceLock<FxHashSet<Name>>,
    /// `__getattr__` looks names up in a table that is computed.
    pub has_computed_table: bool,
    /// One of its tables is not made in this file.
    pub has_foreign_table: bool,
}

impl<'a> Scope<'a> {
    /// Whether `name` is still there, given the version of this module that had it.
    pub fn presence(self, name: &str, before: Self) -> Presence {
        let files = self.api.files(self.id).unwrap_or_default();
        let source = files.source.and_then(|file| self.api.scope_in(self.id, file));
        let binds = |scope: Self| {
            scope.module.bindings.get(name).is_some_and(|binding| scope.binds_at_run_time(binding))
                || scope.star_source(name).is_some()
                || scope.exports().served.contains_key(name)
        };
        if binds(self)
            || source.is_some_and(binds)
            || self.api.module_id(&format!("{}.{name}", self.name)).is_some()
        {
            return Presence::Bound;
        }
        let running = source.unwrap_or(self);
        let before_stars = before.unknown_stars();
        let new_star = running.unknown_stars().iter().any(|star| !before_stars.contains(star));
        let computes = running.module.computes_names
            && (!before.module.computes_names || running.quotes(name));
        let declared = running.is_assigned_from_afar(name, before);
        let possible = new_star && !self.is_stub()
            || computes && !self.is_stub()
            || declared
            || running.may_serve(name, before);
        if possible { Presence::Possible } else { Presence::Absent }
    }

    pub fn loss_of(self, binding: &Binding) -> Loss {
        let is_floor_stated = self.api.metadata().python_floor().is_some();
        let is_sure = binding.absence.on_oldest && (binding.absence.on_newest || is_floor_stated);
        match (is_sure, self.is_stub()) {
            (false, _) => Loss::Unknown,
            (true, true) => Loss::TypeCheckers,
            (true, false) => Loss::Users,
        }
    }

    /// Whether code that we cannot follow may give a declared name its value.
    pub fn may_assign_later(self, name: &str, before: Self) -> bool {
        self.module.makes_names() || self.is_assigned_from_afar(name, before)
    }

    /// Whether a function here declares the name `global`, or another module fills in what was left open.
    fn is_assigned_from_afar(self, name: &str, before: Self) -> bool {
        let was_placeholder =
            before.module.bindings.get(name).and_then(Binding::value) == Some("None");
        let is_filled_in = || {
            let assignment = format!("{}.{name} = ", last_part(self.name));
            let finder = memchr::memmem::Finder::new(&assignment);
            (0..self.api.versions().modules.len())
                .filter_map(|id| self.api.scope(id))
                .any(|other| finder.find(other.text.as_bytes()).is_some())
        };
        self.hints().globals.contains(name)
            || (was_placeholder || self.module.bindings.contains_key(name)) && is_filled_in()
    }

    pub(super) fn hints(self) -> &'a Hints {
        self.exports().hints.get_or_init(|| {
            let starts = memmem::find_iter(self.text.as_bytes(), GLOBAL);
            let declarations =
                starts.filter_map(|at| self.text[at + GLOBAL.len()..].lines().next());
            let globals = declarations.flat_map(|names| names.split(',')).map(str::trim);

            let clauses = self.module.getattr.iter().flat_map(|getattr| &getattr.clauses);
            let tables: FxHashSet<&Name> = clauses.flat_map(|clause| &clause.tables).collect();
            let is_foreign = |table: &&Name| self.definition(table).is_none();
            Hints {
                globals: globals.map(Name::from).collect(),
                quoted: OnceLock::new(),
                has_computed_table: tables
                    .iter()
                    .any(|table| *table != "__all__" && self.is_computed_table(table)),
                has_foreign_table: tables.iter().any(is_foreign),
            }
        })
    }

    /// Whether the module has `name` as a string literal of its own.
    pub fn quotes(self, name: &str) -> bool {
        let is_path =
            |text: &&str| text.chars().all(|letter| is_word(letter) || ".:".contains(letter));
        let read = || self.text.split(['"', '\'']).filter(is_path).map(Name::from).collect();
        self.hints().quoted.get_or_init(read).contains(name)
    }
}
