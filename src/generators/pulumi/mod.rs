//! All that is known about Pulumi's generator.
//!
//! The general rules judge every field. This module tells them which classes are inputs and outputs
//! and which are generated twins, then folds what they find under the resource that a user writes.

mod fold;
mod objects;
mod reach;
mod roles;
mod schema;
mod settings;
mod types;

use anyhow::Result;
use indexmap::IndexMap;
use memchr::memmem;
use rayon::prelude::*;

use crate::api::{Layer, Library, Side, Versions};
use crate::change::{Kind, Noun};
use crate::diff::{self, Comparison, Findings, Options};
use crate::python::{last_part, parent_part};

/// An SDK with no more modules is compared in one piece, so types that its packages share are traced.
/// A larger one is compared a package at a time, which bounds memory.
const MAX_MODULES_AT_ONCE: usize = 1000;
const MAX_PROBED_FILES: usize = 24;

/// Whether the code is that of a generated SDK.
pub(super) fn recognises(library: &Library) -> bool {
    const MARKS: [&str; 4] = [
        "\n@pulumi.input_type\n",
        "\n@pulumi.output_type\n",
        "(pulumi.CustomResource):\n",
        "(pulumi.ProviderResource):\n",
    ];
    let modules = &library.versions.modules;
    let providers = modules
        .iter()
        .filter(|(name, _)| last_part(name) == "provider" && name.matches('.').count() == 1);
    let changed = modules.iter().filter(|(_, module)| module.changed && !module.is_package());
    let is_marked = |file: usize| {
        let mut texts =
            [Side::New, Side::Old].into_iter().filter_map(|side| library.text(file, side));
        texts.any(|text| {
            MARKS.iter().any(|mark| memmem::find(text.as_bytes(), mark.as_bytes()).is_some())
        })
    };
    let changed: Vec<usize> =
        changed.flat_map(|(_, module)| module.files()).take(MAX_PROBED_FILES).collect();
    providers.flat_map(|(_, module)| module.files()).any(is_marked)
        || changed.into_par_iter().any(is_marked)
}

/// Files that change with every release and say nothing of it.
pub(super) fn is_noise(path: &str) -> bool {
    path.ends_with("/pulumi-plugin.json") || path.ends_with("/pulumiplugin.json")
}

pub(super) fn compare(versions: &Versions, options: &Options) -> Result<Findings> {
    let compare_unit = |(index, modules): (usize, &Vec<usize>)| {
        let library = Library::new(versions, options.strategy);
        let comparison = Comparison::new(&library, Layer::Runtime, modules, options);
        let mut pairing = comparison.pairing();
        let found = objects::take(&comparison, modules, &mut pairing)
            .merged(diff::rules::imports::compare(&comparison));
        (index, diff::judge(&comparison, pairing, found))
    };
    let mut results: Vec<_> =
        units(versions).iter().enumerate().par_bridge().map(compare_unit).collect();
    results.sort_by_key(|(index, _)| *index);
    let mut found = results
        .into_iter()
        .try_fold(Findings::default(), |all, (_, unit)| unit.map(|unit| all.merged(unit)))?;
    // A resource's file warns on import, which the resource's own entry tells.
    found.facts.retain(|fact| {
        !(fact.noun == Noun::Module
            && matches!(fact.kind, Kind::ModuleDeprecated | Kind::DeprecationWithdrawn))
    });
    settings::link(&mut found.facts);
    found.facts.iter_mut().for_each(|fact| fact.is_of_schema = true);
    Ok(found)
}

/// The groups of modules to compare together, the largest first. Generated code is re-exported only
/// by its own package, so a package without a change is never read.
fn units(versions: &Versions) -> Vec<Vec<usize>> {
    let mut packages: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (id, (name, module)) in versions.modules.iter().enumerate() {
        packages
            .entry(if module.is_package() { name } else { parent_part(name) })
            .or_default()
            .push(id);
    }
    packages.retain(|_, modules| modules.iter().any(|id| versions.modules[*id].changed));
    let has_private_package = packages.keys().any(|name| !versions.is_public_module(name));
    if !packages.is_empty()
        && (versions.modules.len() <= MAX_MODULES_AT_ONCE || has_private_package)
    {
        return vec![(0..versions.modules.len()).collect()];
    }
    let mut units: Vec<_> = packages.into_values().collect();
    units.sort_by_key(|modules| std::cmp::Reverse(modules.len()));
    units
}
