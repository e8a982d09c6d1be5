//! Lines two snapshots up: which files differ, and which modules each version has.

use anyhow::{Context, Result};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::Pair;
use crate::python::{USUAL_PYTHON_FLOOR, last_part, parent_part};
use crate::snapshot::paths::is_within;
use crate::snapshot::{File, Limits, Snapshot};

/// What some wheels ship at their top level by accident.
const BESIDE_PACKAGE: &[&str] =
    &["benchmarks", "doc", "docs", "examples", "test", "tests", "tools"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Old,
    New,
}

/// The two versions of one path.
pub struct FilePair<'s> {
    pub path: &'s str,
    pub files: Pair<Option<&'s File>>,
    pub same: bool,
}

/// Where one version of a module is, as indexes into [`Versions::files`]. A bare folder has none.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ModuleFiles {
    pub source: Option<usize>,
    pub stub: Option<usize>,
    pub compiled: bool,
    pub is_package: bool,
}

pub struct ModuleEntry {
    pub sides: Pair<Option<ModuleFiles>>,
    pub changed: bool,
}

impl ModuleEntry {
    pub fn exists(&self, side: Side) -> bool {
        self.sides[side].is_some()
    }

    pub fn is_package(&self) -> bool {
        self.sides.present().any(|files| files.is_package)
    }

    /// The Python files of both versions, each once.
    pub fn files(&self) -> Vec<usize> {
        let mut files: Vec<_> =
            self.sides.present().flat_map(|side| [side.source, side.stub]).flatten().collect();
        files.sort_unstable();
        files.dedup();
        files
    }
}

pub struct Versions<'s> {
    pub snapshots: Pair<&'s Snapshot>,
    pub files: Vec<FilePair<'s>>,
    /// By dotted name, sorted.
    pub modules: IndexMap<String, ModuleEntry, FxBuildHasher>,
    pub limits: Limits,
    /// The new version's, which its users have. Both versions are read by it.
    pub python_floor: u64,
    /// Folders such as `docs` are beside the real package, if there is one.
    has_real_package: bool,
}

impl<'s> Versions<'s> {
    pub fn new(old: &'s Snapshot, new: &'s Snapshot, limits: Limits) -> Result<Self> {
        let mut by_path: IndexMap<&str, Pair<Option<&File>>, FxBuildHasher> = IndexMap::default();
        by_path.reserve(new.files.len());
        for (side, snapshot) in [(Side::Old, old), (Side::New, new)] {
            for file in &snapshot.files {
                by_path.entry(&file.path).or_default()[side] = Some(file);
            }
        }
        // A module that git ignores is compared only if the other version has it too.
        let mut ignored: IndexMap<&str, Pair<Option<&File>>, FxBuildHasher> = IndexMap::default();
        for (side, snapshot) in [(Side::Old, old), (Side::New, new)] {
            for file in &snapshot.ignored {
                let pairs = if by_path.contains_key(file.path.as_str()) {
                    &mut by_path
                } else {
                    &mut ignored
                };
                pairs.entry(&file.path).or_default()[side] = Some(file);
            }
        }
        by_path.extend(ignored.into_iter().filter(|(_, files)| files.transpose().is_some()));
        for unseen in old.unseen.keys().chain(new.unseen.keys()) {
            by_path.retain(|path, _| !is_within(path, unseen));
        }
        by_path.sort_keys();
        let compare = |(path, files): (&'s str, Pair<Option<&'s File>>)| {
            let same = if let Some(Pair { old, new }) = files.transpose() {
                old.same_bytes(new)?
            } else {
                false
            };
            Ok(FilePair { path, files, same })
        };
        let files: Vec<Result<_>> = Vec::from_iter(by_path).into_par_iter().map(compare).collect();
        let files = files.into_iter().collect::<Result<Vec<_>>>();
        let files =
            files.with_context(|| format!("cannot compare {} with {}", old.label, new.label))?;
        let modules = index_modules(&files);
        let python_floor =
            match new.metadata.python_floor().as_ref().map(pep440_rs::Version::release) {
                Some([3, minor, ..]) => *minor,
                Some(_) => 0,
                None => USUAL_PYTHON_FLOOR,
            };
        let has_real_package = modules
            .keys()
            .any(|name| !name.contains('.') && !BESIDE_PACKAGE.contains(&name.as_str()));
        Ok(Self {
            snapshots: Pair { old, new },
            modules,
            files,
            limits,
            python_floor,
            has_real_package,
        })
    }

    /// Whether `module` is the package's own, though it may not exist.
    pub fn owns(&self, module: &str) -> bool {
        self.modules.contains_key(module.split('.').next().unwrap_or_default())
    }

    /// How many parts the names of all modules share: 3 for `azure.mgmt.storage`, and at least 1.
    pub fn root_depth(&self) -> usize {
        let mut names = self
            .modules
            .iter()
            .filter(|(_, module)| !module.files().is_empty())
            .map(|(name, _)| name);
        // They are sorted, so the first and the last share what all do.
        let Some((first, last)) = names.next().zip(names.next_back()) else { return 1 };
        first
            .split('.')
            .zip(last.split('.'))
            .take_while(|(first, last)| first == last)
            .count()
            .max(1)
    }

    pub fn is_public_module(&self, name: &str) -> bool {
        let last = last_part(name);
        let is_test = last.starts_with("test_") || last.ends_with("_test") || last == "conftest";
        let is_hidden =
            |part: &str| part.starts_with(|first: char| first == '_' || first.is_ascii_digit());
        let (top, inner) = name.split_once('.').unwrap_or((name, ""));
        let is_beside = self.has_real_package && BESIDE_PACKAGE.contains(&top);
        let is_vendored = inner.split('.').any(|part| matches!(part, "vendor" | "vendored"));
        !is_test
            && !is_in_test_suite(name)
            && !is_beside
            && !is_vendored
            && !name.split('.').any(is_hidden)
    }
}

pub fn is_in_test_suite(module: &str) -> bool {
    module.split('.').any(|part| part == "tests")
}

fn index_modules(files: &[FilePair]) -> IndexMap<String, ModuleEntry, FxBuildHasher> {
    let mut modules: IndexMap<String, ModuleEntry, FxBuildHasher> = IndexMap::default();
    let blank = || ModuleEntry { sides: Pair::default(), changed: false };
    for (index, pair) in files.iter().enumerate() {
        let Some(path) = pair.files.present().next().and_then(|file| file.module_path()) else {
            continue;
        };
        let package = path.strip_suffix("/__init__");
        let name = package.unwrap_or(path).replace("-stubs", "").replace('/', ".");
        let sides =
            || [Side::Old, Side::New].into_iter().filter(|side| pair.files[*side].is_some());
        let mut folder = parent_part(&name);
        while !folder.is_empty()
            && modules
                .get(folder)
                .is_none_or(|known| sides().any(|side| known.sides[side].is_none()))
        {
            let entry = modules.entry(folder.to_owned()).or_insert_with(blank);
            sides().for_each(|side| entry.sides[side].get_or_insert_default().is_package = true);
            folder = parent_part(folder);
        }
        let entry = modules.entry(name).or_insert_with(blank);
        for side in sides() {
            let files = entry.sides[side].get_or_insert_default();
            files.is_package |= package.is_some();
            match pair.path.rsplit('.').next() {
                // A package hides a module of the same name, and sorts after it.
                Some("py") => files.source = Some(index),
                Some("pyi") => files.stub = Some(index),
                _ => files.compiled = true,
            }
        }
        entry.changed |= !pair.same && crate::snapshot::is_python(pair.path);
    }
    for entry in modules.values_mut() {
        entry.changed |= entry.sides.differs();
    }
    modules.sort_keys();
    modules
}
