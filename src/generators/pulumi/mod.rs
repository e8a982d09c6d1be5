//! All that is known about Pulumi's generator.
//!
//! The general rules judge every field. This module tells them which classes are inputs and outputs
//! and which are generated twins, then places what they find under the resource that a user writes.

mod fields;
mod methods;
mod moves;
mod objects;
mod placing;
pub(crate) mod program;
mod reach;
mod reshaping;
mod roles;
mod schema;
mod settings;
mod stack;
mod subpackages;
mod types;
mod units;

use anyhow::Result;
use memchr::memmem;
use rayon::prelude::*;

use super::UsedPackages;
use crate::api::{Layer, Library, Side, Store};
use crate::change::{Kind, Noun};
use crate::diff::{self, Comparison, Findings, Options};
use crate::python::last_part;
use crate::text::words_of;
use moves::Moves;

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
            [Side::New, Side::Old].into_iter().filter_map(|side| library.store.text(file, side));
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

pub(super) fn compare(
    store: &Store,
    options: &Options,
    used: Option<&UsedPackages>,
) -> Result<Findings> {
    let versions = store.versions;
    let units = units::divide(versions, used);
    // Each resource has a file of its own, so none can move unless a file is gone.
    let has_lost_file = versions.modules.values().any(|module| !module.exists(Side::New));
    let compare_unit = |(index, modules): (usize, &Vec<usize>)| {
        let store = store.for_subpackage();
        let library = Library::new(&store);
        let comparison = Comparison::new(&library, Layer::Runtime, modules, options);
        let mut pairing = comparison.pairing();
        let moves = has_lost_file.then(|| Moves::read(comparison.apis.new, modules, &pairing));
        let mut found = objects::take(&comparison, modules, &mut pairing)
            .merged(diff::rules::imports::compare(&comparison));
        found.extend(subpackages::detached(comparison.apis, modules));
        (index, diff::judge(&comparison, pairing, found), moves.unwrap_or_default())
    };
    let mut results: Vec<_> =
        units.compared.iter().enumerate().par_bridge().map(compare_unit).collect();
    results.sort_by_key(|(index, ..)| *index);
    let (mut found, mut moves) = (Findings::default(), Moves::default());
    for (_, of_unit, more_moves) in results {
        found.append(of_unit?);
        moves.append(more_moves);
    }
    // Notes for one reader only tell where a resource went, so a look at the new files is enough.
    let is_new = |id: &usize| !versions.modules[*id].exists(Side::Old);
    let unread = units.skipped.iter().flatten().copied().filter(is_new).chain(units.unchanged);
    moves.seek_heirs(versions, &unread.collect::<Vec<_>>());
    found.skipped_packages = units.skipped.len();
    moves.apply(&mut found.facts);
    // A resource's file warns on import, which the resource's own entry tells.
    found.facts.retain(|fact| {
        !(fact.noun == Noun::Module
            && matches!(fact.kind, Kind::ModuleDeprecated | Kind::DeprecationWithdrawn))
    });
    settings::link(&mut found.facts);
    for fact in &mut found.facts {
        fact.is_of_schema = true;
        fact.advice = fact.advice.take().map(|advice| successor(&advice).unwrap_or(advice));
    }
    Ok(found)
}

/// Words for `a.m/old.Old has been deprecated in favor of a.m/new.New`, with the name that users write.
fn successor(advice: &str) -> Option<String> {
    let (old, new) = advice.split_once(" has been deprecated in favor of ")?;
    let (package, file) =
        new.split_once('/').filter(|_| !old.contains(' ') && !new.contains(' '))?;
    let (module, name) = (last_part(package), last_part(file));
    let is_function = name.starts_with(char::is_lowercase);
    let name = if is_function {
        words_of(name).collect::<Vec<_>>().join("_").to_lowercase()
    } else {
        name.to_owned()
    };
    Some(if module == "index" {
        format!("Use `{name}`.")
    } else {
        format!("Use `{module}.{name}`.")
    })
}
