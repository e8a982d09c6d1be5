//! Signs in a module that a name which it no longer defines may still be there at run time.
//!
//! They only ever turn a removal into a doubt.

use std::sync::OnceLock;

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::Scope;
use crate::python::{Name, is_word};

const GLOBAL: &str = " global ";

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
