//! Reports a module that came or went once, with its names and submodules under it.

use std::collections::{BTreeMap, BTreeSet};

use crate::diff::{Category, Change, Kind};
use crate::python::parent_part;

pub(super) fn fold(changes: Vec<Change>) -> Vec<Change> {
    let mut changes = fold_kind(fold_kind(changes, Kind::ModuleRemoved), Kind::ModuleAdded);
    let moved_to =
        changes.iter().filter(|change| matches!(change.kind, Kind::ModuleMoved | Kind::NameMoved));
    let moved_to: BTreeSet<String> =
        moved_to.filter_map(|change| change.details.new.clone()).collect();
    // A module that offers nothing new is only where some names went, or a place for private code.
    for change in &mut changes {
        let is_compiled = change.details.file.is_none() && change.includes.is_empty();
        let offers_nothing = change.includes.iter().all(|inner| inner.kind == Kind::ExportAdded);
        if change.kind == Kind::ModuleAdded
            && offers_nothing
            && (moved_to.contains(&change.path) || !is_compiled && change.includes.is_empty())
        {
            change.category = Category::Internal;
        }
    }
    changes
}

fn fold_kind(mut changes: Vec<Change>, kind: Kind) -> Vec<Change> {
    let modules = changes.extract_if(.., |change| change.kind == kind);
    let mut modules: BTreeMap<String, Change> =
        modules.map(|change| (change.path.clone(), change)).collect();
    if modules.is_empty() {
        return changes;
    }
    let follows =
        |change: &Change| change.category == kind.row().category && change.owner.is_none();
    // A file whose names users import from its package is one more spelling of those names.
    let homes: BTreeSet<String> = changes
        .iter()
        .filter(|change| follows(change))
        .map(|change| home(change).to_owned())
        .collect();
    for change in changes.iter_mut().filter(|change| follows(change)) {
        let files: Vec<String> =
            change.symbols.iter().map(|symbol| parent_part(symbol).to_owned()).collect();
        for file in files.into_iter().filter(|file| !homes.contains(file)) {
            let has_submodules = modules
                .range(format!("{file}.")..)
                .next()
                .is_some_and(|(name, _)| name.starts_with(&format!("{file}.")));
            if !has_submodules && modules.remove(&file).is_some() {
                change.symbols.push(file);
            }
        }
    }
    let outermost = |modules: &BTreeMap<String, Change>, path: &str| {
        let enclosing = std::iter::successors(Some(path), |path| {
            path.rsplit_once('.').map(|(parent, _)| parent)
        });
        enclosing.filter(|path| modules.contains_key(*path)).last().map(str::to_owned)
    };
    let inner: Vec<String> = modules
        .keys()
        .filter(|name| outermost(&modules, parent_part(name)).is_some())
        .cloned()
        .collect();
    let inner: Vec<Change> = inner.iter().filter_map(|name| modules.remove(name)).collect();
    let mut rest = Vec::new();
    for change in inner.into_iter().chain(changes) {
        let module = outermost(&modules, home(&change)).filter(|_| follows(&change));
        match module.and_then(|module| modules.get_mut(&module)) {
            Some(module) => module.includes.push(change),
            None => rest.push(change),
        }
    }
    rest.extend(modules.into_values().map(say_where_it_went));
    rest
}

/// The module that a name came to or went from.
fn home(change: &Change) -> &str {
    if change.kind == Kind::ExportAdded { &change.module } else { parent_part(&change.path) }
}

fn say_where_it_went(module: Change) -> Change {
    let names = || module.includes.iter().filter(|inner| inner.noun != "module");
    let places: BTreeSet<_> = names()
        .map(|inner| inner.details.new.clone().filter(|_| inner.kind == Kind::NameMoved))
        .collect();
    match Vec::from_iter(places).as_slice() {
        [Some(place)] => module.recast(Kind::ModuleMoved).now(place),
        _ => module,
    }
}
