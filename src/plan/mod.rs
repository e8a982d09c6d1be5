//! From the inputs as typed to described releases: finds, fetches, orders and compares them.

mod changelog_file;
mod history;
mod input;
mod pip;
mod planner;
mod project;
mod published;
mod spec;
mod tagged;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

pub use changelog_file::ChangelogFile;
pub use input::Input;
pub use spec::Spec;

use crate::diff::Options;
use crate::release::{Heading, Release};
use crate::settings::Settings;
use crate::version::{Bump, Version};

#[derive(Default)]
pub struct Request {
    pub inputs: Vec<String>,
    /// The whole history.
    pub all: bool,
    pub keep_order: bool,
    /// The version and the date to give the newest release.
    pub release: Option<Version>,
    pub date: Option<String>,
}

/// Hears what is going on, so that only the command line prints.
pub trait Observer: Sync {
    /// A decision that the user should know of.
    fn notice(&self, text: &str);
    fn progress(&self, text: &str);
}

/// One release to describe.
pub struct Step {
    pub old: Option<Arc<Input>>,
    pub new: Arc<Input>,
    version: Option<Version>,
}

pub struct Plan {
    /// Oldest first.
    pub steps: Vec<Step>,
    _downloads: pip::Pip,
}

impl Plan {
    pub fn new(request: &Request, settings: &Settings, observer: &dyn Observer) -> Result<Self> {
        planner::Planner {
            request,
            settings,
            observer,
            pip: pip::Pip::new(settings),
            project: None,
        }
        .plan()
    }

    /// The folders that may hold the changelog of a project in a repository; a new one goes in the last.
    pub fn homes(&self) -> Vec<PathBuf> {
        let project = self.steps.last().and_then(|step| step.new.revision());
        project.map_or_else(|| vec![PathBuf::from(".")], |(project, _)| project.homes())
    }

    pub fn home_of_new_changelog(&self) -> PathBuf {
        self.homes().pop().unwrap_or_default()
    }

    /// The releases, newest first.
    pub fn describe(
        &self,
        request: &Request,
        settings: &Settings,
        observer: &dyn Observer,
    ) -> Result<Vec<Release>> {
        let options = settings.options()?;
        let mut releases = Vec::new();
        // Each comparison keeps the cores busy for most of its time; two at once fill the gaps, in bounded memory.
        for (index, batch) in self.steps.chunks(2).enumerate() {
            observer.progress(&format!(
                "comparing {} ({} of {})",
                batch[0].new.label,
                index * 2 + 1,
                self.steps.len()
            ));
            let needed: Vec<&Arc<Input>> =
                batch.iter().flat_map(|step| step.old.iter().chain([&step.new])).collect();
            let mut distinct = needed.clone();
            distinct.dedup_by(|left, right| Arc::ptr_eq(left, right));
            distinct
                .par_iter()
                .map(|input| input.open(&settings.limits))
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|opened| opened.map(drop))?;
            let is_newest =
                |step: &Step| self.steps.last().is_some_and(|last| std::ptr::eq(last, step));
            let describe = |step| {
                Step::describe(step, Some(request).filter(|_| is_newest(step)), settings, &options)
            };
            releases.extend(
                batch
                    .par_iter()
                    .map(describe)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .collect::<Result<Vec<_>>>()?,
            );
            let later = &self.steps[index * 2 + batch.len()..];
            let is_done = |input: &&Arc<Input>| {
                !later.iter().flat_map(|step| &step.old).any(|old| Arc::ptr_eq(old, input))
            };
            needed.into_iter().filter(is_done).for_each(|input| input.close());
        }
        releases.pop_if(|newest| {
            self.steps.len() > 1
                && newest.heading.version.is_none()
                && newest.bump == Bump::None
                && request.all
        });
        releases.reverse();
        Ok(releases)
    }
}

impl Step {
    /// `named` holds the version and the date that the user gave this release.
    fn describe(
        &self,
        named: Option<&Request>,
        settings: &Settings,
        options: &Options,
    ) -> Result<Release> {
        let new = self.new.open(&settings.limits)?;
        let old = self.old.as_ref().map(|old| old.open(&settings.limits)).transpose()?;
        let previous = self.old.as_ref().and_then(|input| {
            input.version.clone().or_else(|| old.as_ref()?.metadata.version.clone())
        });
        // A folder or a branch still has the last release's number until someone raises it.
        let declared = || {
            new.metadata
                .version
                .clone()
                .filter(|declared| previous.as_ref().is_none_or(|previous| declared > previous))
        };
        let was_planned =
            self.new.revision().is_some() && named.is_some_and(|request| request.inputs.is_empty());
        let version =
            named.and_then(|request| request.release.clone()).or_else(|| self.version.clone());
        let branch = self
            .old
            .as_ref()
            .filter(|old| old.version.is_none() && old.revision().is_some())
            .map(|old| old.label.clone());
        let mut heading = Heading {
            version: version.or_else(|| declared().filter(|_| !was_planned)),
            since: branch.or_else(|| previous.as_ref().map(ToString::to_string)),
            date: named.and_then(|request| request.date.clone()).or_else(|| self.new.date.clone()),
            previous,
            compare_url: None,
            is_past: named.is_none()
                || self.new.version.is_some()
                    && self.new.revision().is_some_and(|(project, commit)| {
                        project.repository.commit("HEAD").as_deref() != Some(commit)
                    }),
            is_only_declared: self.new.version.is_none()
                && named.is_none_or(|request| request.release.is_none()),
        };
        let mut commits = Vec::new();
        if let (true, Some(input), Some(old)) = (settings.commits, &self.old, &old)
            && let (Some((_, from)), Some((project, to))) = (input.revision(), self.new.revision())
        {
            let website = history::website(&project.repository);
            commits =
                history::commits(&project.repository, [from, to], [old, &new], website.as_deref())?;
            heading.compare_url = website.and_then(|website| {
                let from = input.reference()?;
                // The tag that this release will get is spelled like the last one.
                let coming = heading
                    .version
                    .as_ref()
                    .zip(input.version.as_ref())
                    .filter(|_| self.new.version.is_none());
                let coming = coming.map(|(version, previous)| {
                    format!("{}{version}", from.trim_end_matches(previous.as_str()))
                });
                let to = coming.as_deref().or(self.new.reference())?;
                Some(format!(
                    "{website}/compare/{}...{}",
                    history::escaped(from),
                    history::escaped(to)
                ))
            });
        }
        Release::describe(heading, (old.as_deref(), &new), &commits, settings, options)
    }
}
