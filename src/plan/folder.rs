//! Chooses the project's folder in a repository.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::snapshot::git::Repository;
use crate::snapshot::paths::{is_within, join};
use crate::snapshot::{File, choose_project, is_python};

const CURE: &str = "pass it as --package, or set `package` in changelog.yaml";

/// The project that the user is in, the one at the root, or the only one.
pub(super) fn nearest(repository: &Repository, folders: &[String]) -> Result<String> {
    let here = repository.current_folder.as_str();
    if let Some(around) =
        folders.iter().rfind(|folder| !folder.is_empty() && is_within(here, folder))
    {
        return Ok(around.clone());
    }
    let below: Vec<String> =
        folders.iter().filter(|folder| is_within(folder, here)).cloned().collect();
    let chosen = choose_project(if below.is_empty() { folders } else { &below }, CURE);
    Ok(chosen
        .context("cannot tell which project of the repository to describe")?
        .unwrap_or_default())
}

/// The folder that the user named, however it is spelled.
pub(super) fn named(
    repository: &Repository,
    files: &[File],
    folders: &[String],
    text: &str,
) -> Result<String> {
    let plain = text.replace('\\', "/");
    let on_disk = |base: &str| {
        let root = repository.root.canonicalize().ok()?;
        let real = root.join(base).join(Path::new(&plain)).canonicalize().ok()?;
        Some(real.strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    };
    let spellings = ["", &repository.current_folder]
        .into_iter()
        .flat_map(|base| [on_disk(base), join(base, &plain)]);
    let has_python = |folder: &String| {
        files.iter().any(|file| {
            is_python(&file.path) && file.path != *folder && is_within(&file.path, folder)
        })
    };
    if let Some(folder) = spellings.flatten().find(has_python) {
        return Ok(folder);
    }
    let known: Vec<&str> =
        folders.iter().map(|folder| if folder.is_empty() { "." } else { folder }).collect();
    let known = if known.is_empty() {
        String::new()
    } else {
        format!(" (its projects: {})", known.join(", "))
    };
    bail!(
        "the repository has no folder {text} with Python in it{known}; correct --package or the `package` setting"
    )
}
