//! Chooses which family of version tags is a project's own.

use super::project::Project;
use super::tags::Tag;
use crate::snapshot::paths::{ancestors, file_name};
use crate::snapshot::{normalize_name, project_name};
use crate::version::Version;
use anyhow::{Result, bail, ensure};

impl Project {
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
        // Some projects tag each release twice, and the plain tags go back further.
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
}

fn label(prefix: &str) -> String {
    normalize_name(prefix.trim_end_matches(['/', '@']))
}
