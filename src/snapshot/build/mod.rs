//! What building a project would give: its metadata, and the files of its wheel. Nothing is run;
//! each build backend's rules are applied to the project's list of files.

mod declared;
mod flit;
mod globs;
mod guess;
mod hatch;
mod maturin;
mod pdm;
mod poetry;
mod poetry_constraint;
mod setuptools;
mod source_tree;
mod table;
mod uv;
mod version;

use anyhow::Result;

pub(super) use guess::{NOT_SHIPPED, PROJECT_SCRIPTS, packages_in_folder};
pub(super) use source_tree::SourceTree;

use super::wheel::in_info_folder;
use super::{File, Metadata};
use declared::Declared;
use table::Table;

/// The files of a wheel, under the paths that they have there.
type Shipped = Vec<File>;

/// What a backend makes of a project.
#[derive(Default)]
struct Build {
    /// What the backend's own settings say, for the fields that `[project]` leaves open.
    declared: Declared,
    /// `None` where the settings cannot be read without running them, or the build would fail.
    shipped: Option<Shipped>,
}

pub(super) struct Built {
    pub metadata: Metadata,
    pub files: Vec<File>,
    /// Why a project file could not be read, which leaves the rest a guess.
    pub fault: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Backend {
    Flit,
    Hatch,
    Maturin,
    Pdm,
    Poetry,
    Setuptools,
    Uv,
    Other,
}

impl Backend {
    /// Each with the start of its module's name, and the table of its settings.
    const KNOWN: [(Self, &str, &str); 7] = [
        (Self::Setuptools, "setuptools", "tool.setuptools"),
        (Self::Poetry, "poetry", "tool.poetry"),
        (Self::Hatch, "hatchling", "tool.hatch.build"),
        (Self::Flit, "flit", "tool.flit"),
        (Self::Pdm, "pdm", "tool.pdm.build"),
        (Self::Uv, "uv", "tool.uv.build-backend"),
        (Self::Maturin, "maturin", "tool.maturin"),
    ];

    /// A project that names none is built by setuptools, unless it has only another's settings.
    fn of(pyproject: Table, tree: &SourceTree) -> Self {
        let named = pyproject.at("build-system.build-backend").text();
        let by_name = |name: &str| Self::KNOWN.into_iter().find(|known| name.starts_with(known.1));
        let by_settings = || Self::KNOWN.into_iter().find(|known| pyproject.at(known.2).exists());
        let has_setup = ["setup.py", "setup.cfg"].iter().any(|name| tree.file(name).is_some());
        match named.map(by_name) {
            Some(Some((backend, ..))) => backend,
            // A backend of the project's own wraps the one that its settings are for.
            Some(None) if has_setup => by_settings().map_or(Self::Setuptools, |known| known.0),
            Some(None) => by_settings().map_or(Self::Other, |known| known.0),
            None => by_settings().map_or(Self::Setuptools, |known| known.0),
        }
    }
}

/// `folder_name` stands in for the project's name where no file gives one.
pub(super) fn project(tree: &SourceTree, folder_name: &str) -> Result<Built> {
    let document = tree.toml("pyproject.toml")?;
    let pyproject = Table::of(document.as_ref());
    let backend = Backend::of(pyproject, tree);
    let project = pyproject.at("project");
    let name = project.at("name").text();
    let build = match backend {
        Backend::Flit => flit::build(tree, pyproject, name),
        Backend::Hatch => hatch::build(tree, pyproject, name)?,
        Backend::Maturin => maturin::build(tree, pyproject, name)?,
        Backend::Pdm => pdm::build(tree, pyproject),
        Backend::Poetry => poetry::build(tree, pyproject, name),
        Backend::Setuptools => setuptools::build(tree, pyproject)?,
        Backend::Uv => uv::build(tree, pyproject, name),
        Backend::Other => Build::default(),
    };
    let declared = Declared::of_project(project, build.declared, backend == Backend::Poetry);
    let source = declared.version.clone();
    let mut metadata = declared.into_metadata();
    if let Some(headers) = tree.text("PKG-INFO")? {
        metadata = Metadata::from_headers(&headers, false)?.or(metadata);
    }
    let in_egg_info = |name: &str| {
        let mut files = tree.below("");
        let found = files.find(|(path, _)| in_info_folder(path.trim_start_matches("src/"), name));
        found
            .filter(|_| tree.file("PKG-INFO").is_some())
            .map_or(Ok(None), |(path, _)| tree.text(path))
    };
    if metadata.entry_points.is_none()
        && let Some(text) = in_egg_info("entry_points.txt")?
    {
        metadata.set_entry_points(super::entry_points::parse(&text), None);
    }
    let files = if let Some(files) = build.shipped {
        files
    } else {
        let top_levels = in_egg_info("top_level.txt")?.unwrap_or_default();
        let name = metadata.name.as_deref().unwrap_or(folder_name);
        guess::packages_of_project(tree, name, &top_levels.split_whitespace().collect::<Vec<_>>())
    };
    if metadata.version.is_none() {
        metadata.version = source.find(tree, &files, metadata.name.as_deref());
    }
    Ok(Built { metadata, files, fault: tree.take_fault() })
}

/// The folder that a project of this name keeps its package in.
fn module_name(project: &str) -> String {
    super::normalize_name(project).replace('-', "_")
}
