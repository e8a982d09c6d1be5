//! The project in a git repository: its folder and its tags.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail};

use super::folder;
use super::lineage::DEEPEN;
use super::tags::{self, Families, Tag};
use crate::settings::Settings;
use crate::snapshot::git::Repository;
use crate::snapshot::paths::is_within;
use crate::snapshot::{Checkout, Limits, listing, project_folders};
use crate::version::Version;

pub(super) struct Project {
    pub checkout: Checkout,
    pub families: Families,
    pub tag_prefix: Option<String>,
    pub limits: Limits,
    website: OnceLock<Option<String>>,
}

impl Project {
    /// `revision` stands in for a work tree that is missing or does not have the project.
    pub(super) fn discover(
        repository: &Arc<Repository>,
        revision: Option<&str>,
        settings: &Settings,
    ) -> Result<Self> {
        let limits = settings.limits;
        let checkout = |files: Vec<_>| {
            let folders = project_folders(&files);
            let folder = match &settings.package {
                Some(text) => folder::named(repository, &files, &folders, text)?,
                None => folder::nearest(repository, &folders)?,
            };
            anyhow::Ok(Checkout { repository: repository.clone(), folder, folders, files })
        };
        let find = || {
            let on_disk = repository
                .has_work_tree
                .then(|| checkout(listing::of_work_tree(repository, &limits)?));
            match (on_disk, revision) {
                (Some(Ok(found)), _) if !found.folders.is_empty() => Ok(found),
                (Some(found), None) => found,
                (_, revision) => {
                    let commit = commit_of(repository, revision.unwrap_or("HEAD"))?;
                    checkout(listing::of_commit(repository, &commit, "", &limits)?)
                }
            }
        };
        let read_tags = || tags::read(repository, settings.tag_prefix.is_none());
        let (checkout, families) = rayon::join(find, read_tags);
        let families = families.context("cannot read the repository's tags; repair it")?;
        let tag_prefix = settings
            .tag_prefix
            .as_deref()
            .map(|prefix| prefix.strip_suffix('v').unwrap_or(prefix).to_owned());
        Ok(Self { checkout: checkout?, families, tag_prefix, limits, website: OnceLock::new() })
    }

    pub(super) fn website(&self) -> Option<&str> {
        self.website.get_or_init(|| super::website::of(self.repository())).as_deref()
    }

    pub(super) fn repository(&self) -> &Repository {
        &self.checkout.repository
    }

    /// The folders that may hold its changelog: its own, then the root unless other projects have
    /// their own versions.
    pub(super) fn homes(&self) -> Vec<PathBuf> {
        let Checkout { repository, folder, folders, .. } = &self.checkout;
        let has_shared_tags = || {
            self.tags(None).is_ok_and(|tags| tags.first().is_some_and(|tag| tag.prefix.is_empty()))
        };
        let shares_root = !folder.is_empty() && (folders.len() <= 1 || has_shared_tags());
        [repository.root.join(folder)]
            .into_iter()
            .chain(shares_root.then(|| repository.root.clone()))
            .collect()
    }

    /// Its folder, or the root if it is the only project and the user is not in its folder.
    pub(super) fn home_of_new_changelog(&self) -> PathBuf {
        let Checkout { repository, folder, folders, .. } = &self.checkout;
        let is_own = folders.len() > 1 || is_within(&repository.current_folder, folder);
        repository.root.join(if is_own { folder } else { "" })
    }

    /// A tag of any prefix, by its name.
    pub(super) fn tag(&self, name: &str) -> Option<&Tag> {
        let name = name.strip_prefix("refs/tags/").unwrap_or(name);
        self.families.values().flatten().find(|tag| tag.name == name)
    }

    pub(super) fn commit(&self, revision: &str) -> Result<String> {
        commit_of(self.repository(), revision).map_err(|error| {
            match self.tag_of_version(revision) {
                Some(tag) => anyhow!("{revision} is not a git revision; its tag is {}", tag.name),
                None => error,
            }
        })
    }

    fn tag_of_version(&self, text: &str) -> Option<&Tag> {
        let (_, version) = Version::split_tag(text)?;
        self.tags(None).ok()?.iter().find(|tag| tag.version == version)
    }

    pub(super) fn fork_point(&self, left: &str, right: &str) -> Result<String> {
        let found =
            self.repository().ask(&["merge-base", &self.commit(left)?, &self.commit(right)?])?;
        found.with_context(|| {
            format!("{left} and {right} share no commit here; in a shallow clone, {DEEPEN}")
        })
    }
}

fn commit_of(repository: &Repository, revision: &str) -> Result<String> {
    match repository.commit(revision)? {
        Some(commit) => Ok(commit),
        None if repository.shallow => bail!("{revision} is not in this shallow clone; {DEEPEN}"),
        None => bail!(
            "{revision} is not a file, a folder or a git revision; check its spelling, run `git fetch --tags`, or write a published release as name==1.2"
        ),
    }
}
