//! The metadata that a project's files declare, and the standard `[project]` table.

use super::table::Table;
use super::version::VersionSource;
use crate::snapshot::entry_points::{CONSOLE, EntryPoint, GUI};
use crate::snapshot::{Metadata, normalize_name};

/// Each extra with its requirements.
pub(super) type Extras = Vec<(String, Vec<String>)>;

/// `None` stands for what only running the build would tell.
#[derive(Default)]
pub(super) struct Declared {
    pub name: Option<String>,
    pub version: VersionSource,
    pub requires_python: Option<String>,
    pub dependencies: Option<Vec<String>>,
    pub extras: Option<Extras>,
    pub entry_points: Option<Vec<EntryPoint>>,
    /// The names of the scripts that are installed as they are.
    pub script_files: Option<Vec<String>>,
}

impl Declared {
    /// For a backend that has no settings of its own for metadata.
    pub(super) fn with(version: VersionSource, script_files: Vec<String>) -> Self {
        Self { version, script_files: Some(script_files), ..Self::default() }
    }

    /// `[project]`, with what it lists as `dynamic` from the `backend`. A backend that `fills_gaps`
    /// also supplies what the table leaves out.
    pub(super) fn of_project(project: Table, backend: Self, fills_gaps: bool) -> Self {
        if !project.exists() {
            return backend;
        }
        let dynamic = project.at("dynamic").texts();
        let is_fixed =
            |key: &str| project.at(key).exists() || !dynamic.contains(&key) && !fills_gaps;
        let text = |key: &str| project.at(key).text().map(str::to_owned);

        let mut entry_points = entry_points(project.at("entry-points"));
        entry_points.extend(group(CONSOLE, project.at("scripts")));
        entry_points.extend(group(GUI, project.at("gui-scripts")));
        let key_of = |point: &EntryPoint| match point.group.as_str() {
            CONSOLE => "scripts",
            GUI => "gui-scripts",
            _ => "entry-points",
        };
        let entry_points = if ["scripts", "gui-scripts", "entry-points"].into_iter().all(is_fixed) {
            Some(entry_points)
        } else {
            backend.entry_points.map(|more| {
                entry_points.extend(more.into_iter().filter(|point| !is_fixed(key_of(point))));
                entry_points
            })
        };
        Self {
            name: text("name").or(backend.name),
            version: text("version").map_or(backend.version, VersionSource::Given),
            requires_python: is_fixed("requires-python")
                .then(|| text("requires-python").unwrap_or_default())
                .or(backend.requires_python),
            dependencies: is_fixed("dependencies")
                .then(|| project.at("dependencies").owned_texts())
                .or(backend.dependencies),
            extras: is_fixed("optional-dependencies")
                .then(|| extras(project.at("optional-dependencies")))
                .or(backend.extras),
            entry_points,
            script_files: backend.script_files,
        }
    }

    /// The version is left open, because finding it may take the package's files.
    pub(super) fn into_metadata(self) -> Metadata {
        let names = |extras: &Extras| extras.iter().map(|(name, _)| normalize_name(name)).collect();
        let mut metadata = Metadata {
            name: self.name,
            requires_python: self.requires_python,
            extras: self.extras.as_ref().map(names),
            ..Metadata::default()
        };
        if let (Some(dependencies), Some(extras)) = (self.dependencies, self.extras) {
            let mut all: Vec<_> = dependencies.into_iter().map(|line| (line, None)).collect();
            for (extra, lines) in extras {
                all.extend(lines.into_iter().map(|line| (line, Some(extra.clone()))));
            }
            metadata.requirements = Some(all);
        }
        if let Some(entry_points) = self.entry_points {
            metadata.set_entry_points(entry_points, self.script_files);
        }
        metadata
    }
}

pub(super) fn extras(table: Table) -> Extras {
    table.entries().map(|(name, lines)| (name.to_owned(), lines.owned_texts())).collect()
}

/// The entry points of a table with a table for each group.
pub(super) fn entry_points(groups: Table) -> Vec<EntryPoint> {
    groups.entries().flat_map(|(name, points)| group(name, points)).collect()
}

pub(super) fn group(group: &str, points: Table) -> Vec<EntryPoint> {
    points.pairs().map(|(name, target)| EntryPoint::new(group, name, target)).collect()
}
