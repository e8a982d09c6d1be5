//! Snapshots of a project in a git repository: at a commit, or as it is in the work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::build::Built;
use super::file::{Content, File, Unseen, is_python};
use super::git::{self, Repository};
use super::layout::{self, Place};
use super::paths::{self, below, is_within};
use super::{
    Limits, Papers, Snapshot, links, listing, normalize_name, project_folders, project_name,
};

/// Submodules within submodules are read to this depth.
const MAX_SUBMODULE_DEPTH: usize = 8;

/// A project of a repository, as it is today.
pub struct Checkout {
    pub repository: Arc<Repository>,
    /// From the repository's root, which is `""`.
    pub folder: String,
    /// Every project of the repository.
    pub folders: Vec<String>,
    /// Those of the work tree, or of the newest revision where there is none.
    pub files: Vec<File>,
}

/// The project did not exist yet at a revision, or had no Python.
#[derive(Debug)]
pub struct NoProject;

impl fmt::Display for NoProject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(
            "the project has no Python there; name a later revision, or another --package",
        )
    }
}

impl std::error::Error for NoProject {}

impl Checkout {
    pub fn open_revision(&self, commit: &str, label: &str, limits: &Limits) -> Result<Snapshot> {
        let open = || {
            let mut files = listing::of_commit(&self.repository, commit, &self.folder, limits)?;
            let folder = self.folder_in(&files, limits)?;
            let built = self.select(&mut files, &folder, false, limits)?;
            Snapshot::new(label.to_owned(), built, self.papers(&files, &folder), true, limits)
        };
        open().with_context(|| format!("cannot read {label}"))
    }

    pub fn open_work_tree(&self, limits: &Limits) -> Result<Snapshot> {
        let label = "the working tree";
        let open = || {
            self.prefetch_sparse()?;
            let mut files = self.files.clone();
            let mut built = self.select(&mut files, &self.folder, true, limits)?;
            let places = super::locations(&built.files);
            let ignored = if places.is_empty() {
                Vec::new()
            } else {
                listing::ignored(&self.repository, &places)?
            };
            if !ignored.is_empty() {
                files.extend(ignored);
                paths::sort(&mut files);
                built = self.select(&mut files, &self.folder, true, limits)?;
            }
            built.files.iter_mut().for_each(File::measure);
            Snapshot::new(label.to_owned(), built, self.papers(&files, &self.folder), true, limits)
        };
        open().with_context(|| format!("cannot read {label}"))
    }

    /// The only project of a repository may keep its papers in the root.
    fn papers(&self, files: &[File], folder: &str) -> Papers {
        let root = (!folder.is_empty() && self.folders.len() <= 1).then(String::new);
        Papers::among(files, [folder.to_owned()].into_iter().chain(root).collect())
    }

    /// A sparse checkout of a blobless clone has not even fetched what it leaves out.
    fn prefetch_sparse(&self) -> Result<()> {
        let files =
            below(&self.files, &self.folder).filter(|(path, _)| listing::is_likely_read(path));
        git::fetch_missing(&files.map(|(_, file)| file).collect::<Vec<_>>())
    }

    /// Where an older revision keeps the project, which may have moved since.
    fn folder_in(&self, files: &[File], limits: &Limits) -> Result<String> {
        let has_python = |folder: &str| {
            below(files, folder)
                .any(|(path, file)| is_python(path) || matches!(file.content, Content::Link(_)))
        };
        if has_python(&self.folder) {
            return Ok(self.folder.clone());
        }
        let name_in =
            |files, folder| project_name(files, folder, limits).map(|name| normalize_name(&name));
        let (candidates, name) = (project_folders(files), name_in(&self.files, &self.folder));
        let named =
            candidates.iter().find(|folder| name.is_some() && name_in(files, folder) == name);
        let is_alone = self.folders.len() <= 1;
        match (named, &candidates[..]) {
            (Some(folder), _) => Ok(folder.clone()),
            (None, [only]) if is_alone || !self.folders.contains(only) => Ok(only.clone()),
            (None, []) if is_alone && has_python("") => Ok(String::new()),
            _ => bail!(NoProject),
        }
    }

    /// Picks the package's files, and adds those of the submodules among them to `files`.
    fn select(
        &self,
        files: &mut Vec<File>,
        folder: &str,
        on_disk: bool,
        limits: &Limits,
    ) -> Result<Built> {
        let root_name = self.repository.root.file_name().unwrap_or_default().to_string_lossy();
        let place = Place { folder, root_name: root_name.trim_end_matches(".git") };
        limits.check_entries(below(files, folder).count())?;
        let (mut tried, mut depth) = (BTreeSet::new(), 0);
        loop {
            let has_links = files.iter().any(|file| matches!(file.content, Content::Link(_)));
            let followed = has_links.then(|| links::follow(files, folder, limits)).transpose()?;
            let built = layout::select(followed.as_ref().unwrap_or(files), place, limits)?;
            let submodules = built.files.iter().filter_map(|file| match &file.content {
                Content::Unseen(Unseen::Submodule(commit)) => Some((file.location(), commit)),
                _ => None,
            });
            let mut submodules: BTreeMap<&str, &String> = submodules.collect();
            submodules.retain(|path, _| tried.insert((*path).to_owned()));
            depth += 1;
            if submodules.is_empty() || depth > MAX_SUBMODULE_DEPTH {
                return Ok(built);
            }
            for (path, commit) in submodules {
                let Some(inner) = self.list_submodule(path, commit, on_disk, limits) else {
                    continue;
                };
                files.retain(|file| !is_within(&file.path, path));
                files.extend(inner.into_iter().map(|file| file.moved_into(path)));
            }
            paths::sort(files);
        }
    }

    /// `None` if the submodule, or this commit of it, was never fetched.
    fn list_submodule(
        &self,
        path: &str,
        commit: &str,
        on_disk: bool,
        limits: &Limits,
    ) -> Option<Vec<File>> {
        let submodule = self.repository.submodule(path)?;
        if on_disk && submodule.has_work_tree {
            listing::of_work_tree(&submodule, limits).ok()
        } else {
            listing::of_commit(&submodule, commit, "", limits).ok()
        }
    }
}
