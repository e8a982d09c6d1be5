//! One comparison of a plan, and the release that it gives.

use std::sync::Arc;

use anyhow::Result;

use super::{Input, Request, commits, website};
use crate::diff::Options;
use crate::release::{Heading, Release};
use crate::settings::Settings;
use crate::snapshot::{NoModule, NoProject};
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
}

impl Step {
    pub(super) fn between(old: Option<Arc<Input>>, new: Arc<Input>) -> Self {
        let previous = old.as_ref().and_then(|old| old.version.clone());
        Self { previous, version: new.version.clone(), taken: Vec::new(), old, new }
    }

    /// `None` for an old tag of a history that has nothing to describe. The user's version and date
    /// are for the newest step.
    pub(super) fn describe(
        &self,
        request: &Request,
        is_newest: bool,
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
        let mut commits = Vec::new();
        let wants_commits = settings.commits || request.counts_hidden;
        if let (true, Some(input), Some(old)) = (wants_commits, &self.old, &old)
            && let (Some((_, from)), Some((project, to))) = (input.revision(), self.new.revision())
        {
            let website = website::of(project.repository());
            commits = commits::between(
                project.repository(),
                [from, to],
                [old, &new],
                website.as_deref(),
            )?;
            heading.compare_url =
                website.and_then(|website| self.compare_url(&website, heading.version.as_ref()));
        }
        Release::describe(heading, (old.as_deref(), &new), &commits, settings, options).map(Some)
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
            is_past: named.is_none() || is_behind_head,
            is_only_declared: self.new.version.is_none() && release.is_none(),
        })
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
