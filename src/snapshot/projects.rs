//! Finds the Python projects among the files of a folder or a repository.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::build::{self, NOT_SHIPPED, PROJECT_SCRIPTS, SourceTree};
use super::paths::{ancestors, file_name, parent};
use super::wheel::is_info_folder;
use super::{File, Limits, is_python};

pub fn is_project_file(name: &str) -> bool {
    matches!(name, "pyproject.toml" | "setup.py" | "setup.cfg" | "PKG-INFO")
}

/// The folders that hold a project file and Python of their own. The root is `""`.
pub fn project_folders(files: &[File]) -> Vec<String> {
    let is_ordinary = |folder: &str| {
        let is_beside = |part: &str| {
            NOT_SHIPPED.contains(&part) || part.starts_with('.') || is_info_folder(part)
        };
        !folder.split('/').any(is_beside)
    };
    let paths = || files.iter().map(|file| file.path.as_str());
    let packages: BTreeSet<&str> =
        paths().filter_map(|path| path.strip_suffix("/__init__.py")).collect();
    // A package may have a module that is called `setup`.
    let is_module = |path: &str| file_name(path) == "setup.py" && packages.contains(parent(path));
    let project_files = paths().filter(|path| is_project_file(file_name(path)) && !is_module(path));
    let folders: BTreeSet<&str> =
        project_files.map(parent).filter(|folder| is_ordinary(folder)).collect();

    let is_script = |path: &str| PROJECT_SCRIPTS.contains(&file_name(path).trim_end_matches(".py"));
    let code: BTreeSet<&str> =
        paths().filter(|path| is_python(path) && !is_script(path)).map(parent).collect();
    let owner = |folder| ancestors(folder).chain([""]).find(|above| folders.contains(above));
    let owners: BTreeSet<&str> =
        code.into_iter().filter(|folder| is_ordinary(folder)).filter_map(owner).collect();
    owners.into_iter().map(str::to_owned).collect()
}

/// The one project among `candidates`, where a project at the root wins.
pub fn choose_project(candidates: &[String], cure: &str) -> Result<Option<String>> {
    match candidates {
        [] => Ok(None),
        [first, rest @ ..] if first.is_empty() || rest.is_empty() => Ok(Some(first.clone())),
        _ => bail!(
            "it holds several Python projects: {}; choose one and {cure}",
            candidates.join(", ")
        ),
    }
}

/// The name that the project in `folder` declares.
pub fn project_name(files: &[File], folder: &str, limits: &Limits) -> Option<String> {
    build::project(&SourceTree::new(files, folder, limits), "").ok()?.metadata.name
}
