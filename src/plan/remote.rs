//! The remote that a clone came from.

use anyhow::Result;

use crate::snapshot::git::Repository;

pub(super) struct Remote {
    name: String,
    pub url: String,
    pub skips_tags: bool,
}

impl Remote {
    /// `origin`, or else the first.
    pub(super) fn of(repository: &Repository) -> Result<Option<Self>> {
        let found = repository.ask(&["config", "--get-regexp", r"^remote\..*\.(url|tagopt)$"])?;
        let found = found.unwrap_or_default();
        let remotes =
            found.lines().filter_map(|line| line.strip_prefix("remote.")?.split_once(".url "));
        let chosen = remotes.min_by_key(|(name, _)| *name != "origin");
        Ok(chosen.map(|(name, url)| Self {
            name: name.to_owned(),
            url: url.to_owned(),
            skips_tags: found.lines().any(|line| line == format!("remote.{name}.tagopt --no-tags")),
        }))
    }

    /// `None` if it cannot be reached, or was only added and never fetched from.
    pub(super) fn tags(&self, repository: &Repository) -> Option<Vec<String>> {
        let branches = repository.run(&["for-each-ref", "--count=1", "refs/remotes"]).ok()?;
        if branches.is_empty()
            && repository.has_work_tree
            && repository.commit("FETCH_HEAD").ok()?.is_none()
        {
            return None;
        }
        let listing = repository
            .run(&["ls-remote", "--tags", "--refs", "--end-of-options", &self.name])
            .ok()?;
        Some(
            listing
                .lines()
                .filter_map(|line| Some(line.split_once("refs/tags/")?.1.to_owned()))
                .collect(),
        )
    }
}
