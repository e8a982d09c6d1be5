//! The files that each unit edited, listed by one run of git, and what each is to the project.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::Unit;
use crate::generators;
use crate::snapshot::git::{self, Repository};
use crate::snapshot::listing::LINK_MODE;
use crate::snapshot::paths::{file_name, is_within};
use crate::snapshot::{File, Paper, Snapshot, is_project_file, is_python};

const DIFF: &str =
    "diff-tree --stdin --always -r -z --raw --no-renames --no-abbrev --ignore-submodules --";
/// The sources of compiled modules, which may stand anywhere in a project.
const NATIVE: &[&str] = &["c", "cc", "cpp", "h", "hpp", "pxd", "pxi", "pyx", "rs"];
const BESIDE_THE_CODE: &[&str] =
    &["bench", "benches", "benchmarks", "doc", "docs", "examples", "fuzz", "test", "tests"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Module,
    /// A stub, which has names but no behaviour.
    Stub,
    /// Data of the package, or the source of a compiled module.
    Data,
    /// It lists dependencies, extras, commands or supported Pythons.
    Packaging,
    Changelog,
    Fragment,
}

pub(super) struct Edit {
    pub unit: usize,
    pub path: String,
    pub role: Role,
    /// The file before and after.
    pub files: [Option<File>; 2],
}

/// Tells the role of a path in either version of a project.
pub(super) struct Roles<'s> {
    snapshots: [&'s Snapshot; 2],
    locations: Vec<String>,
}

impl<'s> Roles<'s> {
    pub(super) fn new(snapshots: [&'s Snapshot; 2]) -> Self {
        Self { snapshots, locations: snapshots.into_iter().flat_map(Snapshot::locations).collect() }
    }

    fn role(&self, path: &str) -> Option<Role> {
        let name = file_name(path);
        let (stem, suffix) = name.rsplit_once('.').unwrap_or((name, ""));
        let mut homes = self.snapshots.iter().filter_map(|snapshot| snapshot.papers.homes.first());
        let inside = homes
            .find(|home| is_within(path, home))
            .map(|home| path[home.len()..].trim_start_matches('/'));
        let is_test = stem.starts_with("test_")
            || stem.ends_with("_test")
            || stem == "conftest"
            || inside.unwrap_or(path).split('/').any(|part| part == "tests");
        let is_in_package =
            !is_test && self.locations.iter().any(|location| is_within(path, location));
        let is_packaging = |inside: &str| {
            is_project_file(inside) || inside.starts_with("requirements") && suffix == "txt"
        };
        let is_native = |inside: &str| {
            NATIVE.contains(&suffix)
                && !inside.split('/').any(|part| BESIDE_THE_CODE.contains(&part))
        };
        match self.snapshots[1].papers.sort_of(path) {
            _ if inside.is_some_and(is_packaging) => Some(Role::Packaging),
            _ if is_in_package && is_python(path) => {
                Some(if suffix == "pyi" { Role::Stub } else { Role::Module })
            }
            Some(Paper::Changelog) => Some(Role::Changelog),
            Some(Paper::Fragment) if !is_in_package || path.contains("newsfragments/") => {
                Some(Role::Fragment)
            }
            _ if matches!(suffix, "md" | "rst" | "typed")
                || name.starts_with('.')
                || stem.starts_with("LICENSE")
                || generators::is_noise(path) =>
            {
                None
            }
            _ => (is_in_package || inside.is_some_and(is_native)).then_some(Role::Data),
        }
    }

    /// In a monorepo, the places to look at. None stands for everywhere.
    fn places(&self) -> Vec<&str> {
        let homes = self.snapshots.iter().flat_map(|snapshot| &snapshot.papers.homes);
        let places: Vec<&str> = homes.chain(&self.locations).map(String::as_str).collect();
        if places.contains(&"") { Vec::new() } else { places }
    }
}

/// The edits in the order of the units, and why some or all of them are unknown.
pub(super) fn list(
    repository: &Arc<Repository>,
    units: &[Unit],
    roles: &Roles,
) -> (Vec<Edit>, Option<String>) {
    let each = || (0..units.len()).map(|index| list_of(repository, units, index..index + 1, roles));
    // One missing tree stops git, and must not hide the units after it.
    let (edits, mut failure) = match list_of(repository, units, 0..units.len(), roles) {
        Ok(edits) => (edits, None),
        Err(error) => (each().flatten().flatten().collect(), Some(error)),
    };
    let read = edits.iter().filter(|edit| edit.role != Role::Data);
    let files: Vec<&File> = read.flat_map(|edit| edit.files.iter().flatten()).collect();
    failure = git::fetch_missing(&files).err().or(failure);
    (edits, failure.map(|error| format!("some changes stand without their commits: {error}")))
}

fn list_of(
    repository: &Arc<Repository>,
    units: &[Unit],
    wanted: Range<usize>,
    roles: &Roles,
) -> Result<Vec<Edit>> {
    let parts: Vec<(usize, &[String; 2])> =
        wanted.flat_map(|index| units[index].parts.iter().map(move |part| (index, part))).collect();
    let input: String =
        parts.iter().flat_map(|(_, [commit, parent])| [commit, " ", parent, "\n"]).collect();
    let arguments: Vec<&str> = DIFF.split(' ').chain(roles.places()).collect();
    let listing = repository.run_with_input(&arguments, &input)?;
    let (mut records, mut upcoming) = (listing.split_terminator('\0'), parts.iter());
    let (mut edits, mut unit) = (Vec::new(), 0);
    while let Some(record) = records.next() {
        let Some(facts) = record.strip_prefix(':') else {
            unit = upcoming
                .find(|(_, [commit, _])| commit == record)
                .map_or(unit, |(index, _)| *index);
            continue;
        };
        let path = records.next().unwrap_or_default();
        if let (Some(role), [_, mode, before, after, ..]) =
            (roles.role(path), &facts.split(' ').collect::<Vec<_>>()[..])
        {
            // A second name for a fragment is a link, which holds only the first name.
            if role == Role::Fragment && *mode == LINK_MODE {
                continue;
            }
            let file = |id: &str| {
                id.contains(|digit| digit != '0').then(|| File::in_git(repository, path, id))
            };
            edits.push(Edit {
                unit,
                path: path.to_owned(),
                role,
                files: [file(before), file(after)],
            });
        }
    }
    Ok(edits)
}
