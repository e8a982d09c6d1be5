//! Two APIs in, changes out. Each file holds the rules for one subject.

mod annotation;
mod attribute;
mod bases;
mod callable;
mod change;
mod class;
mod definition;
mod docs;
mod field;
mod function;
mod highlight;
mod impact;
mod kind;
mod member;
mod module;
mod names;
mod overloads;
mod packaging;
mod pairing;
mod sentence;
mod shape;
mod shims;
mod signature;
mod sort;
mod usage;
mod value;

use anyhow::Result;
use globset::GlobSet;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;

pub use annotation::{Annotated, Direction, TypeRules};
pub use change::{Cause, Change, Changes, Details, FieldSummary, Subject};
pub use docs::deprecation;
pub use field::Field;
pub use highlight::Highlight;
pub use kind::{Breaks, Category, KINDS, Kind, Row, Trait};
pub use packaging::compare_packaging;
pub use pairing::{Kept, Lone, Pairing};
pub use sentence::one_line;

use crate::api::{Api, Definition, FilePair, Layer, Library, Strategy};
use impact::Impact;

#[derive(Default)]
pub struct Options {
    pub example_markers: Option<Regex>,
    /// Files that are not compared.
    pub excluded: GlobSet,
    pub strategy: Strategy,
}

impl Options {
    pub fn excludes(&self, pair: &FilePair) -> bool {
        let by_location =
            || pair.files.iter().flatten().any(|file| self.excluded.is_match(file.location()));
        !self.excluded.is_empty() && (self.excluded.is_match(pair.path) || by_location())
    }
}

/// The comparison of some modules of two versions.
pub struct Comparison<'a> {
    pub old: Api<'a>,
    pub new: Api<'a>,
    modules: &'a [usize],
    options: &'a Options,
    impact: Impact<'a>,
    received: std::sync::OnceLock<usage::Received<'a>>,
    excluded: FxHashSet<usize>,
}

impl<'a> Comparison<'a> {
    /// `modules` must hold every module that can re-export or extend what a changed one among them defines.
    pub fn new(
        library: &'a Library<'a>,
        layer: Layer,
        modules: &'a [usize],
        options: &'a Options,
    ) -> Self {
        let versions = library.versions;
        let is_excluded = |id: &usize| {
            versions.modules[*id]
                .files()
                .iter()
                .any(|file| options.excludes(&versions.files[*file]))
        };
        let excluded = if options.excluded.is_empty() {
            <_>::default()
        } else {
            modules.iter().copied().filter(is_excluded).collect()
        };
        library.preload(modules);
        let [old, new] = library.apis(layer);
        Self {
            old,
            new,
            modules,
            options,
            impact: Impact::new([old, new], modules),
            received: <_>::default(),
            excluded,
        }
    }

    /// Whether a definition may mean something else now.
    pub fn reaches(&self, old: Definition<'a>, new: Definition<'a>) -> bool {
        self.impact.reaches(old, new)
    }

    /// Whether a member is the same in text and in meaning, which needs no parsing to tell.
    pub fn same_member(&self, old: Definition<'a>, new: Definition<'a>) -> bool {
        old.binding.hash == new.binding.hash
            && self.impact.is_steady(old.scope, new.scope, new.text())
            && !self.impact.inherits_change(new)
    }

    fn is_compared(&self, module: usize) -> bool {
        !self.excluded.contains(&module)
    }

    /// Applies the rules to what is left of a pairing, and adds to what was `found` in the rest.
    pub fn report(&self, mut pairing: Pairing<'a>, mut found: Changes) -> Result<Changes> {
        self.new.library.finish()?;
        pairing.find_relocations(&mut found);
        pairing.report_names(&mut found);
        let compare = |kept| {
            let mut out = Changes::default();
            self.kept(kept, &mut out);
            (kept, out)
        };
        let is_provisional = |(kept, out): &(&Kept<'a>, Changes)| {
            Self::depends_on_usage(kept.new.definition(), &out.listed)
        };
        let (provisional, mut settled): (Vec<_>, Vec<_>) =
            pairing.kept.par_iter().map(compare).partition(is_provisional);
        if !provisional.is_empty() {
            self.learn_usage();
            settled.extend(provisional.into_iter().map(|(kept, _)| compare(kept)));
        }
        found = settled.into_iter().map(|(_, out)| out).fold(found, Changes::merged);
        self.report_modules(&mut found)?;
        self.new.library.finish()?;
        Ok(found)
    }
}

/// Compares the Python of any library.
pub fn compare_library<'a>(library: &'a Library<'a>, options: &Options) -> Result<Changes> {
    let modules = &library.versions.modules;
    if !modules.values().any(|module| module.changed) {
        return Ok(Changes::default());
    }
    // A test suite is large and offers nothing, so only its changed files are looked at.
    let is_relevant = |id: &usize| {
        modules[*id].changed
            || !modules
                .get_index(*id)
                .is_some_and(|(name, _)| name.split('.').any(|part| part == "tests"))
    };
    let all: Vec<usize> = (0..modules.len()).filter(is_relevant).collect();
    let in_layer = |layer| {
        let comparison = Comparison::new(library, layer, &all, options);
        comparison.report(comparison.pairing(), Changes::default())
    };
    let mut changes = in_layer(Layer::Runtime)?;
    let has_own_stub = |module: &crate::api::ModuleEntry| {
        module
            .sides
            .iter()
            .all(|side| side.is_some_and(|files| files.stub.and(files.source).is_some()))
    };
    if modules.values().any(|module| module.changed && has_own_stub(module)) {
        // What only the stubs say matters only to type checkers.
        let known: FxHashSet<String> =
            changes.listed.iter().flat_map(Change::spellings).cloned().collect();
        let is_news = |change: &Change| {
            !change.spellings().any(|path| known.contains(path)) && is_about_types(change.kind)
        };
        let by_stubs = in_layer(Layer::Typing)?.listed.into_iter().filter(is_news);
        changes.listed.extend(by_stubs.map(|change| change.breaking_at(Breaks::Typing)));
    }
    Ok(changes)
}

/// A stub that gains a name has usually caught up with the code, which is no addition.
fn is_about_types(kind: Kind) -> bool {
    !matches!(kind.row().category, Category::Added | Category::Docs)
}
