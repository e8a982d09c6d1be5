//! The project in a git repository: its folder, its version tags and their ancestry.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use crate::settings::Settings;
use crate::snapshot::git::Repository;
use crate::snapshot::{self, normalize_name};
use crate::version::Version;

const DEEPEN: &str = "run `git fetch --unshallow --tags`, or check out with `fetch-depth: 0` on GitHub Actions or `GIT_DEPTH: 0` on GitLab CI";

#[derive(Clone)]
pub(super) struct Tag {
    pub name: String,
    pub version: Version,
    pub commit: String,
    pub date: String,
}

pub(super) struct Project {
    pub repository: Arc<Repository>,
    /// From the repository's root, which is `""`.
    pub folder: String,
    /// Every project of the repository.
    folders: Vec<String>,
    /// The version tags under each prefix, with a closing `v` left off the prefix.
    families: BTreeMap<String, Vec<Tag>>,
    tag_prefix: Option<String>,
}

impl Project {
    pub(super) fn discover(start: &Path, settings: &Settings) -> Result<Self> {
        let repository = Repository::discover(start)?;
        let (files, families) = rayon::join(
            || repository.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]),
            || families(&repository),
        );
        let folders = snapshot::project_folders(&files?.split_terminator('\0').collect::<Vec<_>>());
        let here = format!("{}/", repository.current_folder);
        let below: Vec<String> = folders
            .iter()
            .filter(|folder| here == "/" || folder.starts_with(&here))
            .cloned()
            .collect();
        let around = folders
            .iter()
            .rfind(|folder| !folder.is_empty() && here.starts_with(&format!("{folder}/")));
        let folder = match (&settings.package, around) {
            (Some(folder), _) => {
                ensure!(
                    repository.root.join(folder).is_dir(),
                    "the repository has no folder {folder}; correct --package or the `package` setting"
                );
                Some(folder.trim_start_matches("./").trim_end_matches(['/', '.']).to_owned())
            }
            (None, Some(around)) => Some(around.clone()),
            (None, None) => {
                let candidates = if below.is_empty() { &folders } else { &below };
                snapshot::choose_project(
                    candidates,
                    "pass it as --package, or set `package` in changelog.yaml",
                )
                .map_err(|error| {
                    error.context("cannot tell which project of the repository to describe")
                })?
            }
        };
        let tag_prefix = settings
            .tag_prefix
            .as_deref()
            .map(|prefix| prefix.strip_suffix('v').unwrap_or(prefix).to_owned());
        Ok(Self {
            repository,
            folder: folder.unwrap_or_default(),
            folders,
            families: families?,
            tag_prefix,
        })
    }

    /// Its folder, then the root if no other project has a claim on the changelog there.
    pub(super) fn homes(&self) -> Vec<PathBuf> {
        let root = &self.repository.root;
        let mut homes = vec![root.join(&self.folder)];
        homes.extend(
            (self.folders.len() <= 1 && !self.repository.current_folder.starts_with(&self.folder))
                .then(|| root.clone()),
        );
        homes
    }

    /// A tag of any prefix, by its name.
    pub(super) fn tag(&self, name: &str) -> Option<&Tag> {
        self.families
            .values()
            .flatten()
            .find(|tag| tag.name == name.trim_start_matches("refs/tags/"))
    }

    /// This project's version tags, lowest first. A tag that the user named settles which prefix they have.
    pub(super) fn tags(&self, named: Option<&Tag>) -> Result<&[Tag]> {
        if let Some(family) = self.families.values().find(|family| {
            family.iter().any(|tag| Some(&tag.name) == named.map(|named| &named.name))
        }) {
            return Ok(family);
        }
        let examples = |prefixes: &[&String]| {
            prefixes
                .iter()
                .filter_map(|prefix| Some(self.families[*prefix].last()?.name.as_str()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let all: Vec<&String> = self.families.keys().collect();
        if let Some(prefix) = &self.tag_prefix {
            return Ok(self.families.get(prefix).map_or(&[], Vec::as_slice));
        }
        let own = self.labels(&self.folder);
        let others: BTreeSet<String> = self
            .folders
            .iter()
            .filter(|folder| **folder != self.folder)
            .flat_map(|folder| self.labels(folder))
            .collect();
        let label = |prefix: &str| normalize_name(prefix.trim_end_matches(['/', '@']));
        let by_name = own.iter().find_map(|own| all.iter().find(|prefix| label(prefix) == *own));
        let unclaimed: Vec<&String> =
            all.iter().copied().filter(|prefix| !others.contains(&label(prefix))).collect();
        let prefix = match (by_name, &unclaimed[..]) {
            (Some(prefix), _) => prefix,
            (None, []) => return Ok(&[]),
            (None, [first, rest @ ..]) if first.is_empty() || rest.is_empty() => first,
            (None, several) => bail!(
                "cannot tell which tags are this project's: {}; pass their prefix as --tag-prefix, or set `tag_prefix` in changelog.yaml",
                examples(several)
            ),
        };
        let mut family = &self.families[*prefix];
        // Pulumi tags each release twice, and the plain tags go back further.
        if let Some(plain) = self.families.get("").filter(|plain| {
            self.folders.len() == 1
                && plain.last().map(|tag| &tag.version) >= family.last().map(|tag| &tag.version)
        }) {
            family = plain;
        }
        Ok(family)
    }

    /// What a tag prefix may call the project in `folder`, the most specific first.
    fn labels(&self, folder: &str) -> Vec<String> {
        if self.families.keys().all(String::is_empty) {
            return Vec::new();
        }
        let name = snapshot::project_name(&self.repository.root.join(folder));
        let parents = std::iter::successors(Some(folder), |folder| {
            folder.rsplit_once('/').map(|(parent, _)| parent)
        });
        let labels = name.as_deref().into_iter().chain(folder.rsplit('/').next()).chain(parents);
        labels.filter(|label| !label.is_empty()).map(normalize_name).collect()
    }

    pub(super) fn commit(&self, revision: &str) -> Result<String> {
        match self.repository.commit(revision) {
            Some(commit) => Ok(commit),
            None if self.repository.shallow => {
                bail!("{revision} is not in this shallow clone; {DEEPEN}")
            }
            None => bail!(
                "{revision} is not a file, a folder or a git revision; check its spelling, or run `git fetch --tags`"
            ),
        }
    }

    pub(super) fn fork_point(&self, left: &str, right: &str) -> Result<String> {
        let found = self.repository.run(&["merge-base", &self.commit(left)?, &self.commit(right)?]);
        found.map(|commit| commit.trim().to_owned()).map_err(|_| {
            anyhow!("{left} and {right} share no commit here; in a shallow clone, {DEEPEN}")
        })
    }

    /// Those of `tags` that `commit` descends from, its own included.
    pub(super) fn ancestors(&self, tags: &[Tag], commit: &str) -> Result<Vec<Tag>> {
        let merged = self.repository.run(&[
            "for-each-ref",
            "--format=%(refname:strip=2)",
            "--merged",
            commit,
            "refs/tags",
        ])?;
        let merged: BTreeSet<&str> = merged.lines().collect();
        Ok(tags.iter().filter(|tag| merged.contains(tag.name.as_str())).cloned().collect())
    }

    /// The tag to compare with. A shallow clone cannot show that there is none.
    pub(super) fn baseline(
        &self,
        ancestors: &[Tag],
        target: Option<&Version>,
    ) -> Result<Option<Tag>> {
        let found = crate::version::baseline(ancestors, |tag| &tag.version, target);
        let is_makeshift = |tag: &Tag| {
            tag.version.is_prerelease() && target.is_some_and(|target| !target.is_prerelease())
        };
        if self.repository.shallow && found.is_none_or(is_makeshift) {
            bail!(
                "this shallow clone does not reach back to the previous release; {DEEPEN}; or name both revisions, as OLD..NEW"
            );
        }
        Ok(found.cloned())
    }
}

fn families(repository: &Repository) -> Result<BTreeMap<String, Vec<Tag>>> {
    let format = "--format=%(refname:strip=2) %(creatordate:short) %(objectname) %(*objectname)";
    let mut families: BTreeMap<String, Vec<Tag>> = BTreeMap::new();
    for line in repository.run(&["for-each-ref", format, "refs/tags"])?.lines() {
        // An annotated tag has an id of its own before its commit's.
        let [name, date, .., commit] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            continue;
        };
        if let Some((prefix, version)) = Version::split_tag(name) {
            let tag = Tag {
                name: name.to_owned(),
                version,
                commit: commit.to_owned(),
                date: date.to_owned(),
            };
            families.entry(prefix.to_owned()).or_default().push(tag);
        }
    }
    for tags in families.values_mut() {
        // Of `v1.2.0` and a floating `v1.2`, the longer one is the release.
        tags.sort_by(|left, right| {
            left.version.cmp(&right.version).then(right.name.len().cmp(&left.name.len()))
        });
        tags.dedup_by(|later, first| later.version == first.version);
    }
    Ok(families)
}
