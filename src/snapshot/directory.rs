//! Folders on disk, as `.gitignore` leaves them.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Context, Result};
use ignore::{DirEntry, WalkBuilder};

use super::file::{Content, File, is_python};
use super::layout::{self, Place};
use super::{Limits, Snapshot, links, paths};
use crate::boundary::{Boundary, enters_git};

/// Opens a project, a folder of packages or a package.
pub fn open_directory(root: &Path, limits: &Limits) -> Result<Snapshot> {
    let label = root.display().to_string();
    let open = || {
        let absolute = root.canonicalize()?;
        let root_name = absolute.file_name().unwrap_or_default().to_string_lossy();
        let place = Place { folder: "", root_name: &root_name };
        let walker = Walker { root, boundary: Boundary::of_work_tree(root), limits };
        let mut files = walker.list_named(root)?;
        let mut built = layout::select(&files, place, limits)?;
        let ignored = walker.ignored(&files, &super::locations(&built.files))?;
        if !ignored.is_empty() {
            files.extend(ignored);
            paths::sort(&mut files);
            built = layout::select(&files, place, limits)?;
        }
        Snapshot::new(
            label.clone(),
            built,
            super::Papers::among(&files, vec![String::new()]),
            false,
            limits,
        )
    };
    open().with_context(|| format!("cannot read {label}"))
}

/// Every Python file of a folder, tests and scripts too, or one file alone. Their paths are from the folder.
pub fn list_python(path: &Path, limits: &Limits) -> Result<Vec<File>> {
    let root = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let walker = Walker { root, boundary: Boundary::of_work_tree(path), limits };
    walker.list_named(path).map(|mut files| {
        files.retain(|file| is_python(&file.path) && !matches!(file.content, Content::Unseen(_)));
        files
    })
}

/// Which `.gitignore` files count.
#[derive(Clone, Copy, PartialEq)]
enum Ignoring {
    AllRules,
    OwnRules,
    Nothing,
}

struct Walker<'w> {
    root: &'w Path,
    /// In a work tree, links are followed only within it.
    boundary: Option<Boundary>,
    limits: &'w Limits,
}

impl Walker<'_> {
    /// The Python files in the package's `places` that `known` lacks.
    fn ignored(&self, known: &[File], places: &[String]) -> Result<Vec<File>> {
        let has_rules = known.iter().any(|file| paths::file_name(&file.path) == ".gitignore");
        if !has_rules && self.boundary.is_none() {
            return Ok(Vec::new());
        }
        let is_package = paths::find(known, "__init__.py").is_some();
        let folders: Vec<PathBuf> = if is_package {
            vec![self.root.to_owned()]
        } else {
            places.iter().map(|place| self.root.join(place)).collect()
        };
        let mut ignored = Vec::new();
        for folder in folders
            .iter()
            .filter(|folder| folder.is_dir() && may_follow(folder, self.boundary.as_ref()))
        {
            let mut files = self.list(folder, Ignoring::Nothing)?;
            files.retain(|file| is_python(&file.path) && paths::find(known, &file.path).is_none());
            files.retain(|file| matches!(file.content, Content::Disk { .. }));
            ignored.extend(files.into_iter().map(|file| File { is_ignored: true, ..file }));
        }
        Ok(ignored)
    }

    /// A folder that was asked for by name counts, even when a `.gitignore` above it hides all of it.
    fn list_named(&self, folder: &Path) -> Result<Vec<File>> {
        let files = self.list(folder, Ignoring::AllRules)?;
        if files.iter().any(|file| is_python(&file.path)) {
            Ok(files)
        } else {
            self.list(folder, Ignoring::OwnRules)
        }
    }

    /// The files of `folder`, sorted by their paths from the root.
    fn list(&self, folder: &Path, ignoring: Ignoring) -> Result<Vec<File>> {
        let (refuse, refused) = mpsc::channel();
        let boundary = self.boundary.clone();
        let is_entered = move |entry: &DirEntry| {
            let leaves = entry.path_is_symlink() && !may_follow(entry.path(), boundary.as_ref());
            if is_foreign(entry) {
                return false;
            }
            if leaves {
                let _ = refuse.send(entry.path().to_owned());
            }
            !leaves
        };
        let walk = WalkBuilder::new(folder)
            .standard_filters(false)
            .git_ignore(ignoring != Ignoring::Nothing)
            .parents(ignoring == Ignoring::AllRules)
            .require_git(false)
            .follow_links(true)
            .filter_entry(move |entry| entry.depth() == 0 || is_entered(entry))
            .build();
        let mut files = Vec::new();
        for entry in walk {
            self.limits.check_entries(files.len())?;
            files.extend(self.file(entry)?);
        }
        for link in refused.try_iter() {
            let target = link.read_link().unwrap_or_default();
            files.extend(links::unseen(&self.relative(&link), &target.to_string_lossy()));
        }
        paths::sort(&mut files);
        Ok(files)
    }

    fn file(&self, entry: Result<DirEntry, ignore::Error>) -> Result<Option<File>> {
        match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Ok((metadata, entry)) if metadata.is_file() => {
                let content = Content::Disk {
                    path: entry.path().to_owned(),
                    size: Some(metadata.len()),
                    blob: None,
                };
                Ok(Some(File::new(self.relative(entry.path()), content)))
            }
            Ok(_) => Ok(None),
            Err(error) => {
                let path = failed_path(&error)
                    .map(|path| self.relative(path))
                    .filter(|path| !path.is_empty());
                let reason = format!("{error}; repair it, or list it in .gitignore");
                Ok(Some(File::new(path.context(reason.clone())?, Content::Unreadable(reason))))
            }
        }
    }

    fn relative(&self, path: &Path) -> String {
        let path = path.strip_prefix(self.root).unwrap_or(path).to_string_lossy();
        path.replace(std::path::MAIN_SEPARATOR, "/")
    }
}

fn may_follow(link: &Path, boundary: Option<&Boundary>) -> bool {
    let Ok(target) = link.canonicalize() else { return true };
    boundary.map_or_else(|| !enters_git(&target), |boundary| boundary.contains(&target))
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
