//! The project in a git repository: its folder, and which of the version tags are its own.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};

use super::folder;
use super::lineage::DEEPEN;
use super::tags::{self, Families, Tag};
use crate::settings::Settings;
use crate::snapshot::git::Repository;
use crate::snapshot::paths::{ancestors, file_name, is_within};
use crate::snapshot::{Checkout, Limits, listing, normalize_name, project_folders, project_name};
use crate::version::Version;

pub(super) struct Project {
    pub checkout: Checkout,
    families: Families,
    tag_prefix: Option<String>,
    limits: Limits,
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

    /// This project's version tags, lowest first. A tag that the user named settles their prefix.
    pub(super) fn tags(&self, named: Option<&Tag>) -> Result<&[Tag]> {
        let chosen = named.map(|tag| &tag.prefix).or(self.tag_prefix.as_ref());
        if let Some(family) = chosen.and_then(|prefix| self.families.get(prefix)) {
            return Ok(family);
        }
        let plain = self.families.get("");
        if chosen.is_none() && self.families.len() == usize::from(plain.is_some()) {
            return Ok(plain.map_or(&[], Vec::as_slice));
        }
        let others = self.labels_of_others();
        let unclaimed: Vec<&String> =
            self.families.keys().filter(|prefix| !others.contains(&label(prefix))).collect();
        let examples = || {
            let newest = unclaimed.iter().filter_map(|prefix| self.families[*prefix].last());
            newest.map(|tag| tag.name.as_str()).collect::<Vec<_>>().join(", ")
        };
        if let Some(prefix) = chosen {
            // A new project of a monorepo has no tag yet, but any other tags are then its neighbours'.
            let is_new =
                unclaimed.iter().all(|other| other.is_empty() && self.checkout.folders.len() > 1);
            ensure!(
                is_new,
                "no version tag starts with \"{prefix}\", but there are {}; correct --tag-prefix or the `tag_prefix` setting",
                examples()
            );
            return Ok(&[]);
        }
        let names = self.labels(&self.checkout.folder);
        let by_name = names
            .iter()
            .find_map(|name| self.families.keys().find(|prefix| label(prefix) == *name));
        let prefix = match (by_name, &unclaimed[..]) {
            (Some(prefix), _) => prefix,
            (None, []) => return Ok(&[]),
            (None, [first, rest @ ..]) if first.is_empty() || rest.is_empty() => first,
            (None, _) => bail!(
                "cannot tell which tags are this project's: {}; pass their prefix as --tag-prefix, or set `tag_prefix` in changelog.yaml",
                examples()
            ),
        };
        let family = &self.families[prefix];
        // Pulumi tags each release twice, and the plain tags go back further.
        let newest = |tags: &'_ [Tag]| tags.last().map(|tag| tag.version.clone());
        let plain = plain
            .filter(|plain| self.checkout.folders.len() == 1 && newest(plain) >= newest(family));
        Ok(plain.unwrap_or(family))
    }

    /// Whether tags with this prefix could be this project's.
    pub(super) fn may_own(&self, prefix: &str) -> bool {
        match &self.tag_prefix {
            Some(chosen) => chosen == prefix,
            None => !self.labels_of_others().contains(&label(prefix)),
        }
    }

    /// Refuses to call a version new that has a tag with another prefix, which may be this
    /// project's too.
    pub(super) fn ensure_untagged(&self, version: &Version) -> Result<()> {
        let mut tags = self.families.values().flatten();
        let is_alone = self.checkout.folders.len() <= 1;
        let found =
            tags.find(|tag| tag.version == *version && is_alone && self.may_own(&tag.prefix));
        if let Some(Tag { name, .. }) = found {
            bail!(
                "the project's files declare {version}, and {name} may be its tag, with another prefix \
                 than the earlier ones; say which are the project's with --tag-prefix or `tag_prefix`"
            );
        }
        Ok(())
    }

    fn labels_of_others(&self) -> Vec<String> {
        let others = self.checkout.folders.iter().filter(|folder| **folder != self.checkout.folder);
        others.flat_map(|folder| self.labels(folder)).collect()
    }

    /// What a tag prefix may call the project in `folder`, the most specific first.
    fn labels(&self, folder: &str) -> Vec<String> {
        let name = project_name(&self.checkout.files, folder, &self.limits)
            .map(|name| normalize_name(&name));
        // Beside `acme`, the tags of `acme-core` may be `core-v1.0`.
        let ending = name
            .as_deref()
            .filter(|_| !folder.is_empty())
            .and_then(|name| Some(name.split_once('-')?.1));
        let labels = name
            .as_deref()
            .into_iter()
            .chain([file_name(folder)])
            .chain(ancestors(folder))
            .chain(ending);
        labels.filter(|label| !label.is_empty()).map(normalize_name).collect()
    }

    pub(super) fn commit(&self, revision: &str) -> Result<String> {
        commit_of(self.repository(), revision)
    }

    pub(super) fn fork_point(&self, left: &str, right: &str) -> Result<String> {
        let found =
            self.repository().ask(&["merge-base", &self.commit(left)?, &self.commit(right)?])?;
        found.with_context(|| {
            format!("{left} and {right} share no commit here; in a shallow clone, {DEEPEN}")
        })
    }
}

fn label(prefix: &str) -> String {
    normalize_name(prefix.trim_end_matches(['/', '@']))
}

fn commit_of(repository: &Repository, revision: &str) -> Result<String> {
    match repository.commit(revision)? {
        Some(commit) => Ok(commit),
        None if repository.shallow => bail!("{revision} is not in this shallow clone; {DEEPEN}"),
        None => bail!(
            "{revision} is not a file, a folder or a git revision; check its spelling, or run `git fetch --tags`"
        ),
    }
}
