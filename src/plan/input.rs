//! One version of the package, wherever it is, opened when it is first needed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::project::Project;
use super::tags::Tag;
use crate::snapshot::{self, Limits, Snapshot};
use crate::version::Version;

pub(super) enum Origin {
    Archive(PathBuf),
    Directory(PathBuf),
    Commit(Arc<Project>, String),
    WorkTree(Arc<Project>),
}

pub struct Input {
    pub(super) origin: Origin,
    pub label: String,
    /// The version under which it was released. Directories and branches have none.
    pub version: Option<Version>,
    pub(super) date: Option<String>,
    snapshot: Mutex<Option<Arc<Snapshot>>>,
}

impl Input {
    pub(super) fn new(origin: Origin, label: impl Into<String>) -> Self {
        Self { origin, label: label.into(), version: None, date: None, snapshot: Mutex::default() }
    }

    pub(super) fn tagged(project: &Arc<Project>, tag: &Tag) -> Self {
        let input = Self::new(Origin::Commit(project.clone(), tag.commit.clone()), &tag.name);
        Self { version: Some(tag.version.clone()), date: Some(tag.date.clone()), ..input }
    }

    pub(super) fn archive(path: &Path, limits: &Limits) -> Result<Self> {
        Self::labelled_archive(path, path, limits)
    }

    /// The temporary folder that it is in means nothing to the user.
    pub(super) fn downloaded(wheel: &Path, limits: &Limits) -> Result<Self> {
        Self::labelled_archive(wheel, wheel.file_name().map_or(wheel, Path::new), limits)
    }

    /// Reads the archive now, because its metadata, not its file name, tells its version.
    fn labelled_archive(path: &Path, label: &Path, limits: &Limits) -> Result<Self> {
        let mut input = Self::new(Origin::Archive(path.to_owned()), label.display().to_string());
        input.version.clone_from(&input.open(limits)?.metadata.version);
        Ok(input)
    }

    // The lock is not held while reading: reading uses the pool, whose other work may need this input.
    pub fn open(&self, limits: &Limits) -> Result<Arc<Snapshot>> {
        let kept = || self.snapshot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(snapshot) = kept().clone() {
            return Ok(snapshot);
        }
        let snapshot = Arc::new(match &self.origin {
            Origin::Archive(path) => snapshot::open_archive(path, &self.label, limits)?,
            Origin::Directory(path) => snapshot::open_directory(path, limits)?,
            Origin::Commit(project, commit) => {
                project.checkout.open_revision(commit, &self.label, limits)?
            }
            Origin::WorkTree(project) => project.checkout.open_work_tree(limits)?,
        });
        Ok(kept().insert(snapshot).clone())
    }

    /// A branch or a tag.
    pub(super) fn at_revision(project: &Arc<Project>, revision: &str) -> Result<Self> {
        Ok(match project.tag(revision) {
            Some(tag) => Self::tagged(project, tag),
            None => Self::new(Origin::Commit(project.clone(), project.commit(revision)?), revision),
        })
    }

    /// The version in its own files.
    pub(super) fn declared_version(&self, limits: &Limits) -> Result<Option<Version>> {
        match self.open(limits) {
            Err(error) if error.is::<snapshot::NoProject>() => Ok(None),
            opened => Ok(opened?.metadata.version.clone()),
        }
    }

    /// Frees the snapshot and its open file.
    pub(super) fn close(&self) {
        self.snapshot.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// The project and the revision, for an input from git.
    pub(super) fn revision(&self) -> Option<(&Project, &str)> {
        match &self.origin {
            Origin::Commit(project, commit) => Some((project, commit)),
            Origin::WorkTree(project) => Some((project, "HEAD")),
            _ => None,
        }
    }

    /// What a link to the remote's website calls it.
    pub(super) fn reference(&self) -> Option<&str> {
        Some(if self.version.is_some() { &self.label } else { self.revision()?.1 })
    }
}
