//! Two APIs in, flat facts out. The `engine` pairs what is worth comparing, and the `rules` judge it.

mod engine;
mod findings;
mod manual;
mod prominence;
mod remembered;
pub mod rules;
mod subject;
mod words;

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use engine::{Comparison, Kept, Options, Pairing, Unpaired};
pub use findings::Findings;
pub use subject::{Subject, home_path};

use crate::api::{Layer, Library, ModuleEntry, is_in_test_suite};
use crate::change::{ApiPath, Breaks, Category, Fact, Trait};
use crate::parallel::InSmallParts;

/// Compares the Python of any library.
pub fn compare_library<'a>(library: &'a Library<'a>, options: &'a Options) -> Result<Findings> {
    let modules = &library.versions.modules;
    if !modules.values().any(|module| module.changed) {
        return Ok(Findings::default());
    }
    // A test suite is large and offers nothing, so only its changed files are looked at.
    let relevant = modules
        .iter()
        .enumerate()
        .filter(|(_, (name, module))| module.changed || !is_in_test_suite(name));
    let relevant: Vec<usize> = relevant.map(|(id, _)| id).collect();
    let in_layer = |layer| {
        let comparison = Comparison::new(library, layer, &relevant, options);
        let mut pairing = comparison.pairing();
        comparison.add_reached_classes(&mut pairing);
        let imports = (layer == Layer::Runtime).then(|| rules::imports::compare(&comparison));
        judge(&comparison, pairing, imports.unwrap_or_default())
    };
    let mut found = in_layer(Layer::Runtime)?;
    if modules.values().any(|module| module.changed && has_source_and_stub(module)) {
        let by_stubs = only_in_stubs(in_layer(Layer::Typing)?.facts, &found.facts);
        found.extend(by_stubs);
    }
    prominence::mark_incidental(library.apis(Layer::Runtime), &mut found.facts);
    Ok(found)
}

fn has_source_and_stub(module: &ModuleEntry) -> bool {
    module
        .sides
        .both()
        .iter()
        .all(|side| side.is_some_and(|files| files.stub.and(files.source).is_some()))
}

/// What only the stubs say matters only to type checkers.
fn only_in_stubs(by_stubs: Vec<Fact>, by_source: &[Fact]) -> Vec<Fact> {
    let known: FxHashSet<&ApiPath> = by_source.iter().flat_map(Fact::paths).collect();
    // A stub that gains a name has usually caught up with the code, which is no addition.
    let is_news = |fact: &Fact| {
        !fact.paths().any(|path| known.contains(path))
            && !matches!(fact.category, Category::Added | Category::Docs)
    };
    by_stubs.into_iter().filter(is_news).map(|fact| fact.breaking_at(Breaks::Typing)).collect()
}

/// Applies the rules to a pairing. Some things are `known` already, as from a generator.
pub fn judge<'a>(
    comparison: &Comparison<'a>,
    mut pairing: Pairing<'a>,
    known: Findings,
) -> Result<Findings> {
    let library = comparison.apis.new.library;
    library.store.finish()?;
    pairing.find_relocations();
    let renamed = comparison.find_renames(&mut pairing);
    let (of_kept, (of_names, of_modules)) = rayon::join(
        || judge_kept(comparison, &pairing.kept),
        || (rules::names::compare(&pairing), rules::module::compare(comparison)),
    );
    let mut parts = vec![known, of_names];
    parts.extend(of_kept.into_iter().map(|found| rules::names::with_renames(found, &renamed)));
    parts.push(of_modules?);
    let mut found = Findings::gathered(parts);
    let unexplained = rules::module::unexplained(comparison, &found);
    found.append(unexplained);
    found.append(rules::module::tangled(comparison));
    library.store.finish()?;
    Ok(found)
}

fn judge_kept<'a>(comparison: &Comparison<'a>, kept: &[Kept<'a>]) -> Vec<Findings> {
    let groups = comparison.alike(kept);
    let compare = |group| (group, judge_alike(comparison, group));
    // Finding the response models takes the whole package, so it waits until a verdict needs them.
    let is_provisional = |(group, found): &(&[&Kept<'a>], Findings)| {
        found.facts.iter().any(|fact| fact.kind.is(Trait::ForBuilders))
            && group[0].may_be_response()
    };
    let (provisional, mut settled): (Vec<_>, Vec<_>) = groups
        .par_iter()
        .in_small_parts()
        .map(Vec::as_slice)
        .map(compare)
        .partition(is_provisional);
    if !provisional.is_empty() {
        comparison.find_responses();
        settled.par_extend(
            provisional.into_par_iter().in_small_parts().map(|(group, _)| compare(group)),
        );
    }
    settled.into_iter().map(|(_, found)| found).collect()
}

/// Compares subclasses that inherit the same changes. In a crowd, the facts of one stand for all.
fn judge_alike<'a>(comparison: &Comparison<'a>, group: &[&Kept<'a>]) -> Findings {
    const MOST_REPEATED_FACTS: usize = 2000;
    let (found, others) = (rules::definition::compare(comparison, group[0]), &group[1..]);
    let is_crowd = found.facts.len() * others.len() > MOST_REPEATED_FACTS
        && !comparison.options.judges_each_heir;
    if !found.is_all_inherited() || !is_crowd && !found.facts.is_empty() {
        let mut each = vec![found];
        each.par_extend(
            others
                .par_iter()
                .in_small_parts()
                .map(|kept| rules::definition::compare(comparison, kept)),
        );
        return Findings::gathered(each);
    }
    let siblings: Arc<[ApiPath]> =
        others.iter().flat_map(|kept| &kept.subject.paths).cloned().collect();
    found.map(|mut fact| {
        if let Some(inheritance) = &mut fact.inheritance {
            inheritance.siblings = Some(siblings.clone());
        }
        fact
    })
}
