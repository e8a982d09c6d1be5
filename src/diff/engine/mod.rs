//! Decides what is compared with what, and what can be passed over. It gives no verdict.

mod borrowing;
mod heirs;
mod impact;
mod members;
mod pairing;
mod reach;
mod relocation;
mod renaming;
mod responses;
mod spelling;

use std::sync::{Arc, OnceLock};

use globset::GlobSet;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

pub use pairing::{Kept, Pairing, Unpaired};
pub(super) use relocation::is_same_function;
pub(super) use spelling::Standing;

use super::remembered::Remembered;
use crate::api::{Api, Definition, FilePair, Identity, Layer, Library, Pair, Scope, Strategy};
use crate::memo::Memo;
use impact::Impact;

#[derive(Default)]
pub struct Options {
    pub example_markers: Option<Regex>,
    /// Files that are not compared.
    pub excluded: GlobSet,
    /// The settings name single things, so each subclass needs facts of its own.
    pub judges_each_heir: bool,
    pub strategy: Strategy,
}

impl Options {
    pub fn excludes(&self, pair: &FilePair) -> bool {
        let by_location =
            || pair.files.present().any(|file| self.excluded.is_match(file.location()));
        !self.excluded.is_empty() && (self.excluded.is_match(pair.path) || by_location())
    }
}

/// The comparison of some modules of two versions. Rules only read it.
///
/// Verdicts depend on `renamed` and `responses`, so `judge` finds the first before it applies any rule,
/// and applies again those that met the second unset.
pub struct Comparison<'a> {
    pub apis: Pair<Api<'a>>,
    pub(super) options: &'a Options,
    modules: Vec<usize>,
    excluded: FxHashSet<usize>,
    impact: Impact<'a>,
    responses: OnceLock<FxHashSet<&'a str>>,
    /// The new class for each old one that a pattern renamed.
    renamed: OnceLock<FxHashMap<Identity<'a>, Definition<'a>>>,
    /// The names that may differ in two versions of a base class, by their addresses.
    edited_bases: Memo<Pair<usize>, Arc<[&'a str]>>,
    pub(super) remembered: Remembered,
}

impl<'a> Comparison<'a> {
    /// `modules` must hold every module that can re-export or extend what a changed one among them
    /// defines.
    pub fn new(
        library: &'a Library<'a>,
        layer: Layer,
        modules: &[usize],
        options: &'a Options,
    ) -> Self {
        let versions = library.versions;
        let is_excluded = |id: &usize| {
            let has_excluded_file = || {
                let files = versions.modules[*id].files();
                files.iter().any(|file| options.excludes(&versions.files[*file]))
            };
            !options.excluded.is_empty() && has_excluded_file()
        };
        let excluded = modules.iter().copied().filter(is_excluded).collect();
        library.store.preload(modules);
        let apis = library.apis(layer);
        let impact = Impact::new(apis, modules);
        Self {
            apis,
            options,
            modules: modules.to_vec(),
            excluded,
            impact,
            responses: OnceLock::new(),
            renamed: OnceLock::new(),
            edited_bases: Memo::default(),
            remembered: Remembered::default(),
        }
    }

    /// Whether a definition may mean something else now.
    pub fn may_differ(&self, Pair { old, new }: Pair<Definition<'a>>) -> bool {
        self.impact.reaches(old, new)
    }

    /// Whether a member is the same in text and in meaning, which needs no parsing to tell.
    pub fn is_same_member(&self, Pair { old, new }: Pair<Definition<'a>>) -> bool {
        old.binding.hash == new.binding.hash
            && self.impact.means_the_same(old.scope, new.scope, new.text())
            && !self.impact.inherits_change(new)
            && !borrowing::may_forward(new.text())
    }

    /// Whether `code` surely means the same in both versions of a module.
    pub(super) fn means_the_same(&self, scopes: Pair<Scope>, code: &str) -> bool {
        self.impact.means_the_same(scopes.old, scopes.new, code)
    }

    /// Without those that the settings exclude.
    pub(super) fn modules(&self) -> impl Iterator<Item = usize> {
        self.modules.iter().copied().filter(|id| self.is_compared(*id))
    }

    pub(super) fn changed_modules(&self) -> impl Iterator<Item = usize> {
        self.modules().filter(|id| self.apis.new.versions().modules[*id].changed)
    }

    pub(super) fn is_compared(&self, module: usize) -> bool {
        !self.excluded.contains(&module)
    }
}
