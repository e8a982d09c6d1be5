//! Folders on disk, as `.gitignore` leaves them.

use std::path::Path;

use anyhow::{Context, Result};
use ignore::{DirEntry, WalkBuilder};

use super::file::{Content, File, is_python};
use super::pyproject::Pyproject;
use super::{Limits, Snapshot};

/// Opens a project, a folder of packages or a package.
pub fn open_directory(root: &Path, limits: &Limits) -> Result<Snapshot> {
    let label = root.display().to_string();
    let open = || {
        let files = list(root, limits)?;
        let absolute = root.canonicalize()?;
        let folder = absolute.file_name().unwrap_or_default().to_string_lossy();
        Snapshot::assemble(label.clone(), files, &folder, limits)
    };
    open().with_context(|| format!("cannot read {label}"))
}

/// The name in a folder's `pyproject.toml`.
pub fn project_name(folder: &Path) -> Option<String> {
    Pyproject::parse(&std::fs::read_to_string(folder.join("pyproject.toml")).ok()?)
        .ok()?
        .metadata
        .name
}

fn list(root: &Path, limits: &Limits) -> Result<Vec<File>> {
    let files = walk(root, true, limits)?;
    // A folder that was asked for by name counts, even when a `.gitignore` above it hides all of it.
    if files.iter().any(|file| is_python(&file.path)) {
        Ok(files)
    } else {
        walk(root, false, limits)
    }
}

fn walk(root: &Path, parent_rules: bool, limits: &Limits) -> Result<Vec<File>> {
    let walker = WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(true)
        .parents(parent_rules)
        .require_git(false)
        .follow_links(true)
        .filter_entry(|entry| entry.depth() == 0 || !is_foreign(entry))
        .build();
    let relative = |path: &Path| {
        let path = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        path.replace(std::path::MAIN_SEPARATOR, "/")
    };
    let mut files = Vec::new();
    for entry in walker {
        limits.check_entries(files.len())?;
        match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Ok((metadata, entry)) if metadata.is_file() => {
                let content = Content::Disk {
                    path: entry.path().to_owned(),
                    size: metadata.len(),
                    blob: None,
                };
                files.push(File::new(relative(entry.path()), content));
            }
            Ok(_) => {}
            Err(error) => {
                let path = failed_path(&error).map(relative).filter(|path| !path.is_empty());
                let reason = format!("{error}; repair it, or list it in .gitignore");
                files.push(File::new(path.context(reason.clone())?, Content::Unreadable(reason)));
            }
        }
    }
    Ok(files)
}

fn failed_path(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } | ignore::Error::Loop { child: path, .. } => {
            Some(path)
        }
        ignore::Error::WithDepth { err, .. } => failed_path(err),
        _ => None,
    }
}

/// Virtual environments, caches and build output.
fn is_foreign(entry: &DirEntry) -> bool {
    if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
        return false;
    }
    let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
    name.starts_with('.')
        || matches!(&*name, "__pycache__" | "node_modules")
        || ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"].iter().any(|mark| path.join(mark).exists())
        || matches!(&*name, "build" | "dist")
            && !path.join("__init__.py").exists()
            && !path.with_file_name("__init__.py").exists()
}
