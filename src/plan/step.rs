//! One comparison of a plan, and the release that it gives.

use std::sync::Arc;

use anyhow::Result;

use super::{Input, Request, website};
use crate::diff::Options;
use crate::history::Range;
use crate::release::{Heading, Release};
use crate::settings::Settings;
use crate::snapshot::{NoModule, NoProject};
use crate::uses::Client;
use crate::version::Version;

/// One release to describe.
pub struct Step {
    pub old: Option<Arc<Input>>,
    pub new: Arc<Input>,
    /// The last release that `old` is or builds on.
    pub(super) previous: Option<Version>,
    pub(super) version: Option<Version>,
    /// The versions that an unreleased `new` cannot take, because they have tags.
    pub(super) taken: Vec<Version>,
    /// It is a branch, since the point where it left another.
    pub(super) is_preview: bool,
}

impl Step {
    pub(super) fn between(old: Option<Arc<Input>>, new: Arc<Input>) -> Self {
        let previous = old.as_ref().and_then(|old| old.version.clone());
        Self {
            previous,
            version: new.version.clone(),
            taken: Vec::new(),
            is_preview: false,
            old,
            new,
        }
    }

    /// `None` for an old tag of a history that has nothing to describe. The user's version and date
    /// are for the newest step.
    pub(super) fn describe(
        &self,
        request: &Request,
        is_newest: bool,
        clients: &[Client],
        settings: &Settings,
        options: &Options,
    ) -> Result<Option<Release>> {
        let is_in_history = request.all && !is_newest;
        let lacks_package = |error: &anyhow::Error| {
            error.is::<NoProject>() || is_in_history && error.is::<NoModule>()
        };
        let new = match self.new.open(&settings.limits) {
            Err(error) if is_in_history && lacks_package(&error) => return Ok(None),
            opened => opened?,
        };
        let old = match self.old.as_ref().map(|old| old.open(&settings.limits)).transpose() {
            Err(error) if lacks_package(&error) => None,
            opened => opened?,
        };
        let mut heading = self.heading(Some(request).filter(|_| is_newest))?;
        if old.is_none() {
            (heading.previous, heading.since) = (None, None);
        }
        let wants_commits = settings.commits || request.counts_hidden;
        let revisions = self.old.as_ref().and_then(|old| old.revision()).zip(self.new.revision());
        let revisions = revisions.filter(|_| wants_commits && old.is_some());
        let website = revisions.and_then(|(_, (project, _))| project.website());
        let range = revisions.map(|((_, old), (project, new))| Range {
            repository: &project.checkout.repository,
            old,
            new,
            previous: self.previous.as_ref(),
            website,
        });
        heading.compare_url =
            website.and_then(|website| self.compare_url(website, heading.version.as_ref()));
        Release::describe(
            heading,
            (old.as_deref(), &new),
            range.as_ref(),
            clients,
            settings,
            options,
        )
        .map(Some)
    }

    /// `named` holds the version and the date that the user gave this release.
    fn heading(&self, named: Option<&Request>) -> Result<Heading> {
        let release = named.and_then(|request| request.release.clone());
        let branch =
            self.old.as_ref().filter(|old| old.version.is_none() && old.revision().is_some());
        let is_behind_head = match (named, self.new.revision(), &self.new.version) {
            (Some(_), Some((project, commit)), Some(_)) => {
                project.repository().commit("HEAD")?.as_deref() != Some(commit)
            }
            _ => false,
        };
        let version = release.clone().or_else(|| self.version.clone());
        Ok(Heading {
            prerelease: version.as_ref().is_some_and(Version::is_prerelease),
            version,
            previous: self.previous.clone(),
            since: branch
                .map(|old| old.label.clone())
                .or_else(|| self.previous.as_ref().map(ToString::to_string)),
            date: named.and_then(|request| request.date.clone()).or_else(|| self.new.date.clone()),
            compare_url: None,
            taken: self.taken.clone(),
            tags: self.dated_tags(),
            is_preview: self.is_preview,
            is_past: named.is_none() || is_behind_head,
            is_only_declared: self.new.version.is_none() && release.is_none(),
        })
    }

    /// The last tags up to the previous release, from which the pattern of calendar versions is read.
    fn dated_tags(&self) -> Vec<(Version, jiff::civil::Date)> {
        const MOST: usize = 12;
        let project = self.new.revision().map(|(project, _)| project);
        let named =
            project.zip(self.old.as_ref()).and_then(|(project, old)| project.tag(&old.label));
        let tags = project
            .zip(named)
            .and_then(|(project, named)| project.tags(Some(named)).ok())
            .unwrap_or_default();
        let end = tags.partition_point(|tag| Some(&tag.version) <= self.previous.as_ref());
        let last = tags[end.saturating_sub(MOST)..end].iter();
        last.filter_map(|tag| Some((tag.version.clone(), tag.date.parse().ok()?))).collect()
    }

    fn compare_url(&self, website: &str, version: Option<&Version>) -> Option<String> {
        let old = self.old.as_ref()?;
        let from = old.reference()?;
        // The tag that this release will get is spelled like the last one.
        let coming = version
            .filter(|version| self.new.version.is_none() && !version.pep440().is_dev())
            .zip(old.version.as_ref());
        let coming = coming.map(|(version, previous)| {
            format!("{}{version}", from.trim_end_matches(previous.as_str()))
        });
        let to = coming.as_deref().or(self.new.reference())?;
        Some(format!("{website}/compare/{}...{}", website::escaped(from), website::escaped(to)))
    }
}
