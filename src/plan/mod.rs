//! From the inputs as typed to described releases: finds, fetches, orders and compares them.

mod ancestry;
mod changelog_file;
mod clients;
mod folder;
mod input;
mod lineage;
mod pip;
mod planner;
mod prefixes;
mod project;
mod published;
mod remote;
mod spec;
mod step;
mod tagged;
mod tags;
mod unfetched;
mod website;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;

pub use changelog_file::ChangelogFile;
pub use input::Input;
pub use spec::Spec;
pub use step::Step;

use crate::boundary::Boundary;
use crate::release::Release;
use crate::settings::Settings;
use crate::uses::Client;
use crate::version::{Bump, Version};
use project::Project;

#[derive(Default)]
pub struct Request {
    pub inputs: Vec<String>,
    /// The clients that the notes are for.
    pub used_by: Vec<String>,
    /// The whole history.
    pub all: bool,
    pub keep_order: bool,
    /// The version and the date to give the newest release.
    pub release: Option<Version>,
    pub date: Option<String>,
    /// Also read what the settings leave out, so that it can be counted.
    pub counts_hidden: bool,
}

/// Hears what is going on, so that only the command line prints.
pub trait Observer: Sync {
    /// A decision that the user should know of.
    fn notice(&self, text: &str);
    fn progress(&self, text: &str);
}

pub struct Plan {
    /// Oldest first.
    pub steps: Vec<Step>,
    clients: Vec<Client>,
    project: Option<Arc<Project>>,
    _downloads: pip::Pip,
}

impl Plan {
    pub fn new(request: &Request, settings: &Settings, observer: &dyn Observer) -> Result<Self> {
        planner::Planner { request, settings, observer, pip: pip::Pip::new(settings) }.plan()
    }

    /// The folders that may hold the project's changelog.
    pub fn homes(&self) -> Vec<PathBuf> {
        let here = Path::new(".");
        let root = || Boundary::of_work_tree(here).map(|tree| tree.root().to_owned());
        let around_here = || [here.to_owned()].into_iter().chain(root()).collect();
        self.project.as_ref().map_or_else(around_here, |project| project.homes())
    }

    /// The project's folder, where the repository has others.
    pub fn chosen_folder(&self) -> Option<&str> {
        let checkout = &self.project.as_ref()?.checkout;
        (checkout.folders.len() > 1).then_some(&checkout.folder)
    }

    pub fn home_of_new_changelog(&self) -> PathBuf {
        self.project.as_ref().map(|project| project.home_of_new_changelog()).unwrap_or_default()
    }

    /// The oldest revision of the plan, if a file of the work tree was not the same there.
    pub fn changed_since(&self, file: &Path) -> Option<&str> {
        let old = self.steps.first()?.old.as_ref()?;
        let (project, commit) = old.revision()?;
        let (root, file) =
            (project.repository().root.canonicalize().ok()?, file.canonicalize().ok()?);
        let path = file.strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        let before = project.repository().run(&["cat-file", "blob", &format!("{commit}:{path}")]);
        let now = std::fs::read(file).ok()?;
        let is_same =
            before.is_ok_and(|before| before.lines().eq(String::from_utf8_lossy(&now).lines()));
        (!is_same).then_some(&old.label)
    }

    /// The releases, newest first.
    pub fn describe(
        &self,
        request: &Request,
        settings: &Settings,
        observer: &dyn Observer,
    ) -> Result<Vec<Release>> {
        let mut options = settings.options()?;
        // A client has one of the subclasses, and looks for it by name.
        options.judges_each_heir |= !self.clients.is_empty();
        let mut releases = Vec::new();
        // Each comparison keeps the cores busy for most of its time; two at once fill the gaps, in
        // bounded memory.
        for (index, batch) in self.steps.chunks(2).enumerate() {
            let (first, count) = (index * 2, self.steps.len());
            observer.progress(&format!(
                "comparing {} ({} of {count})",
                batch[0].new.label,
                first + 1
            ));
            let mut needed: Vec<&Arc<Input>> =
                batch.iter().flat_map(|step| step.old.iter().chain([&step.new])).collect();
            needed.dedup_by(|left, right| Arc::ptr_eq(left, right));
            // Each step meets any error again, and knows what it means.
            needed.par_iter().for_each(|input| _ = input.open(&settings.limits));
            let described: Vec<_> = batch
                .par_iter()
                .enumerate()
                .map(|(offset, step)| {
                    step.describe(
                        request,
                        first + offset + 1 == count,
                        &self.clients,
                        settings,
                        &options,
                    )
                })
                .collect();
            for (step, release) in batch.iter().zip(described) {
                match release? {
                    Some(release) => releases.push(release),
                    None => {
                        observer.notice(&format!("{} has no package to describe", step.new.label));
                    }
                }
            }
            let later = &self.steps[first + batch.len()..];
            let is_done = |input: &&Arc<Input>| {
                !later.iter().flat_map(|step| &step.old).any(|old| Arc::ptr_eq(old, input))
            };
            needed.into_iter().filter(is_done).for_each(|input| input.close());
        }
        // A history goes on past what was wrong long ago.
        let current = if request.all { releases.len().saturating_sub(1) } else { 0 };
        if let Some(obstacle) =
            releases[current..].iter().flat_map(|release| &release.gaps.obstacles).next()
        {
            bail!("{obstacle}");
        }
        let is_empty =
            |newest: &mut Release| newest.heading.version.is_none() && newest.bump == Bump::None;
        releases.pop_if(|newest| request.all && self.steps.len() > 1 && is_empty(newest));
        releases.reverse();
        Ok(releases)
    }
}
