//! Finds the modules that can no longer be imported, because they import what is gone.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::api::{Api, Pair, Presence, Scope};
use crate::change::{Fact, Kind, Payload, Place};
use crate::diff::{Comparison, Findings, Subject};
use crate::parallel::InSmallParts;
use crate::python::{Import, parent_part};

pub fn compare(comparison: &Comparison) -> Findings {
    let apis = comparison.apis;
    let scopes = comparison.modules().filter_map(|id| apis.new.source(id));
    let scopes: Vec<Scope> = scopes.collect();
    let broken = scopes.par_iter().in_small_parts().filter_map(|scope| {
        let mut imports = scope.module.needs.iter();
        imports.find_map(|(import, line)| Some((*scope, lost(apis, import)?, *line)))
    });
    let broken: Vec<_> = broken.collect();
    if broken.is_empty() {
        return Findings::default();
    }
    let importers = importers(apis.new, &scopes);
    let each = broken.into_iter().filter_map(|(scope, lost, line)| {
        let name = nearest_public(apis, scope.id, &importers)?;
        let subject = Subject::of_module(name);
        let place = Some(Place::in_file(scope.location(), line));
        Some(Fact { place, ..subject.fact(Kind::ImportBroken).with(Payload::Lost(lost)) })
    });
    each.collect()
}

/// The module or name that an import asks for, if the old version had it and the new surely lacks it.
fn lost(apis: Pair<Api>, import: &Import) -> Option<String> {
    // A build may generate what only its wheel has.
    let may_be_generated = apis.map(Api::is_built).is_lost();
    let is_gone = |module: &str| {
        let had = apis.old.module_id(module).is_some();
        had && !may_be_generated
            && (apis.new.module_id(module).is_none() || has_only_stub_left(apis, module))
    };
    let id = apis.old.module_id(&import.module)?;
    if is_gone(&import.module) {
        let is_registered = super::module::is_registered_by_hand(apis.new, &import.module);
        return (!is_registered).then(|| import.module.to_string());
    }
    let name = import.name.as_deref().filter(|name| *name != "*")?;
    let path = format!("{}.{name}", import.module);
    if !apis.new.versions().modules[id].changed && !is_gone(&path) {
        return None;
    }
    let Pair { old, new } = apis.try_map(|api| api.source(id))?;
    let was_file = apis.old.module_id(&path).is_some();
    let is_lost =
        new.presence(name, old) == Presence::Absent && old.presence(name, old) == Presence::Bound;
    (is_lost && !(was_file && may_be_generated)).then_some(path)
}

/// Whether a module lost its source and kept a stub, with nothing compiled behind it.
pub(super) fn has_only_stub_left(apis: Pair<Api>, module: &str) -> bool {
    let files = apis.try_map(|api| api.files(api.module_id(module)?));
    files.is_some_and(|Pair { old, new }| {
        let has_lost_source = old.source.is_some() && new.source.is_none() && new.stub.is_some();
        // In a folder, a new stub or a source for a compiler tells of an extension to come.
        let may_be_compiled = || {
            let stem = format!("{}.", module.replace('.', "/"));
            let mut files =
                apis.new.versions().files.iter().filter(|pair| pair.files.new.is_some());
            old.stub.is_none()
                || files.any(|pair| {
                    pair.path.starts_with(&stem) && !crate::snapshot::is_python(pair.path)
                })
        };
        has_lost_source
            && !new.compiled
            && !new.is_package
            && (apis.new.is_built() || !may_be_compiled())
    })
}

/// For each module, those that import it whenever they are imported.
fn importers(api: Api, scopes: &[Scope]) -> FxHashMap<usize, Vec<usize>> {
    let mut importers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for scope in scopes {
        let imported = scope.module.needs.iter().flat_map(|(import, _)| {
            let submodule = import.name.as_ref().map(|name| format!("{}.{name}", import.module));
            [api.module_id(&import.module), submodule.and_then(|name| api.module_id(&name))]
        });
        for id in imported.chain([api.module_id(parent_part(scope.name))]).flatten() {
            importers.entry(id).or_default().push(scope.id);
        }
    }
    importers
}

/// The broken module, or else the nearest one that it takes down, that users could import before.
fn nearest_public<'a>(
    apis: Pair<Api<'a>>,
    broken: usize,
    importers: &FxHashMap<usize, Vec<usize>>,
) -> Option<&'a str> {
    let (mut pending, mut seen) = (VecDeque::from([broken]), FxHashSet::from_iter([broken]));
    while let Some(id) = pending.pop_front() {
        let name = apis.new.module_name(id);
        if apis.new.versions().is_public_module(name) && apis.old.module_id(name).is_some() {
            return Some(name);
        }
        pending.extend(importers.get(&id).into_iter().flatten().filter(|id| seen.insert(**id)));
    }
    None
}
