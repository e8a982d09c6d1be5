//! Divides an SDK into the groups of modules that are compared together.

use indexmap::IndexMap;

use crate::api::{Side, Versions};
use crate::generators::UsedPackages;
use crate::python::parent_part;

/// An SDK with no more modules is compared in one piece, so types that its packages share are traced.
/// A larger one is compared a package at a time, which bounds memory.
const MAX_MODULES_AT_ONCE: usize = 1000;

#[derive(Default)]
pub(super) struct Units {
    /// The largest first.
    pub compared: Vec<Vec<usize>>,
    /// The packages that no client spells the name of.
    pub skipped: Vec<Vec<usize>>,
    /// The modules of the packages that are not compared because nothing in them changed.
    pub unchanged: Vec<usize>,
}

/// Generated code is re-exported only by its own package, so a package without a change is read
/// only if one that it may import is gone.
pub(super) fn divide(versions: &Versions, used: Option<&UsedPackages>) -> Units {
    let mut packages: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (id, (name, module)) in versions.modules.iter().enumerate() {
        packages
            .entry(if module.is_package() { name } else { parent_part(name) })
            .or_default()
            .push(id);
    }
    let has_lost_package =
        versions.modules.values().any(|module| module.is_package() && !module.exists(Side::New));
    let mut unchanged = Vec::new();
    packages.retain(|_, modules| {
        let is_read = has_lost_package || modules.iter().any(|id| versions.modules[*id].changed);
        if !is_read {
            unchanged.append(modules);
        }
        is_read
    });
    let mut units = Units::default();
    let has_private_package = packages.keys().any(|name| !versions.is_public_module(name));
    if !packages.is_empty()
        && (versions.modules.len() <= MAX_MODULES_AT_ONCE || has_private_package)
    {
        units.compared.push((0..versions.modules.len()).collect());
        return units;
    }
    units.unchanged = unchanged;
    for (name, modules) in packages {
        let mut parts = name.split('.').skip(1);
        if used.is_none_or(|used| parts.all(|part| used.contains(part))) {
            units.compared.push(modules);
        } else {
            units.skipped.push(modules);
        }
    }
    units.compared.sort_by_key(|modules| std::cmp::Reverse(modules.len()));
    units
}
