//! Compares two snapshots, before the settings and the history have their say.

use anyhow::Result;
use rayon::prelude::*;

use super::Layout;
use crate::api::{Library, Store, Versions};
use crate::change::{ApiPath, Fact, Kind, Noun};
use crate::diff::Options;
use crate::generators::{self, Generator};
use crate::settings::Settings;
use crate::snapshot::Snapshot;
use crate::uses::{self, Client, Doubts, Sources};

pub(super) struct Compared {
    pub facts: Vec<Fact>,
    pub layout: Layout,
    /// How many changed files the settings exclude.
    pub excluded_files: usize,
    pub skipped_packages: usize,
    pub doubts: Doubts,
}

impl Compared {
    pub(super) fn first_release(package: &str) -> Self {
        let fact = Fact::new(Kind::PackageAdded, Noun::Package, ApiPath::label(package));
        Self {
            facts: vec![fact],
            layout: Layout::new(Generator::None, 1),
            excluded_files: 0,
            skipped_packages: 0,
            doubts: Doubts::default(),
        }
    }
}

pub(super) fn compare(
    [old, new]: [&Snapshot; 2],
    clients: &[Client],
    settings: &Settings,
    options: &Options,
) -> Result<Compared> {
    ensure_same_package(old, new)?;
    let versions = Versions::new(old, new, settings.limits)?;
    let store = generators::store(&versions, options);
    let compared = compare_in(&store, new.package(), clients, options);
    store.free_in_background();
    compared
}

fn compare_in(
    store: &Store,
    package: &str,
    clients: &[Client],
    options: &Options,
) -> Result<Compared> {
    let (versions, library) = (store.versions, Library::new(store));
    let excluded_files =
        versions.files.iter().filter(|pair| !pair.same && options.excludes(pair)).count();
    let sources = clients.par_iter().map(|client| Sources::read(client, versions));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let used = || {
        let each = sources.iter().flat_map(|client| client.used_packages(versions));
        (!sources.is_empty()).then(|| each.collect())
    };
    let (found, generator) = generators::compare(&library, options, used)?;
    let skipped_packages = found.skipped_packages;
    let (mut facts, layout) =
        (found.into_facts(package), Layout::new(generator, versions.root_depth()));
    let doubts = if sources.is_empty() {
        Doubts::default()
    } else {
        uses::mark(&library, options, layout.coverage(), &sources, &mut facts)?
    };
    Ok(Compared { facts, layout, excluded_files, skipped_packages, doubts })
}

pub fn ensure_same_package(old: &Snapshot, new: &Snapshot) -> Result<()> {
    let names =
        [old, new].map(|side| side.metadata.name.as_deref().map(crate::snapshot::normalize_name));
    let share_code = || old.top_levels().iter().any(|name| new.top_levels().contains(name));
    let same = match names {
        // A project may change its name, and its package's, within its own repository.
        _ if old.is_from_repository && new.is_from_repository => true,
        [Some(before), Some(after)] => before == after,
        _ => share_code(),
    };
    anyhow::ensure!(
        same,
        "{} is {} but {} is {}, a different package; pass two versions of one package",
        old.label,
        old.package(),
        new.label,
        new.package()
    );
    Ok(())
}
