//! Decides which versions to compare with which, from the inputs as they were typed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::input::{Input, Origin};
use super::pip::Pip;
use super::project::Project;
use super::published::pinned;
use super::{Observer, Plan, Request, Spec, Step};
use crate::settings::Settings;
use crate::snapshot::git::Repository;
use crate::snapshot::is_project_file;

/// Downloads wait on the network, not on the cores.
const PARALLEL_DOWNLOADS: usize = 6;

pub(super) struct Planner<'p> {
    pub request: &'p Request,
    pub settings: &'p Settings,
    pub observer: &'p dyn Observer,
    pub pip: Pip,
    pub project: Option<Arc<Project>>,
}

impl Planner<'_> {
    pub(super) fn plan(mut self) -> Result<Plan> {
        let parsed: Vec<Vec<Spec>> =
            self.request.inputs.iter().map(|text| Spec::parse(text)).collect::<Result<_>>()?;
        let is_range = parsed.iter().any(|specs| specs.len() > 1);
        ensure!(
            !is_range || parsed.len() == 1,
            "OLD..NEW must be the only input; list the versions instead"
        );
        let mut specs = Vec::new();
        for spec in parsed.concat() {
            let archives =
                if let Spec::Directory(folder) = &spec { archives_in(folder) } else { Vec::new() };
            if archives.is_empty() {
                specs.push(spec)
            } else {
                specs.extend(archives.into_iter().map(Spec::Archive))
            }
        }
        let is_listed = specs.len() > 2 || specs.len() > self.request.inputs.len() && !is_range;
        let steps = match &specs[..] {
            [] => self.work_tree(Path::new("."))?,
            [Spec::Revision(revision)] => self.revision(revision)?,
            [Spec::Directory(folder)] if Repository::discover(folder).is_err() => self
                .since_published(Input::new(
                    Origin::Directory(folder.clone()),
                    folder.display().to_string(),
                ))?,
            [Spec::Directory(folder)] => self.work_tree(folder)?,
            [Spec::Requirement(name, versions)] if pinned(versions).is_some() => {
                self.published_release(name, versions)?
            }
            _ => {
                let inputs = self.open_all(&specs)?;
                self.chain(inputs, is_range || self.request.keep_order, is_listed)?
            }
        };
        Ok(Plan { steps, _downloads: self.pip })
    }

    fn open_all(&mut self, specs: &[Spec]) -> Result<Vec<Input>> {
        let mut revisions = Vec::new();
        for spec in specs {
            revisions.push(match spec {
                Spec::Revision(revision) => Some(self.revision_input(revision)?.1),
                Spec::ForkPoint(pair) => Some(self.fork_point(pair)?),
                _ => None,
            });
        }
        let open = |(spec, revision): (&Spec, Option<Input>)| match spec {
            Spec::Archive(path) => Ok(vec![Input::archive(path, &self.settings.limits)?]),
            Spec::Directory(path) => {
                Ok(vec![Input::new(Origin::Directory(path.clone()), path.display().to_string())])
            }
            Spec::Requirement(name, versions) => self.fetch_matching(name, versions),
            Spec::Revision(_) | Spec::ForkPoint(_) => Ok(Vec::from_iter(revision)),
        };
        let open_each = || specs.par_iter().zip(revisions).map(open).collect::<Vec<_>>();
        let opened = if specs.iter().any(|spec| matches!(spec, Spec::Requirement(..))) {
            rayon::ThreadPoolBuilder::new()
                .num_threads(PARALLEL_DOWNLOADS)
                .build()?
                .install(open_each)
        } else {
            open_each()
        };
        Ok(opened.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Each input since the one before it. Released ones are sorted among the places that they take.
    fn chain(&self, inputs: Vec<Input>, keep_order: bool, is_listed: bool) -> Result<Vec<Step>> {
        let mut inputs: Vec<Arc<Input>> = inputs.into_iter().map(Arc::new).collect();
        if !keep_order {
            let places: Vec<usize> =
                (0..inputs.len()).filter(|place| inputs[*place].version.is_some()).collect();
            let mut released: Vec<_> = places.iter().map(|place| inputs[*place].clone()).collect();
            if !released.is_sorted_by_key(|input| &input.version)
                && released.len() <= self.request.inputs.len()
            {
                self.observer.notice("the inputs were swapped into version order; --keep-order describes a downgrade");
            }
            // A build folder has several files of one version; a wheel speaks for them.
            released.sort_by_key(|input| {
                (input.version.clone(), is_listed && !input.label.ends_with(".whl"))
            });
            places.into_iter().zip(released).for_each(|(place, input)| inputs[place] = input);
        }
        if is_listed {
            let packages: Vec<_> = inputs
                .iter()
                .filter(|input| matches!(input.origin, Origin::Archive(_)))
                .map(|input| input.open(&self.settings.limits))
                .collect::<Result<_>>()?;
            packages
                .windows(2)
                .try_for_each(|pair| crate::release::ensure_same_package(&pair[0], &pair[1]))?;
            inputs
                .dedup_by(|later, first| later.version.is_some() && later.version == first.version);
        }
        let step = |old: Option<&Arc<Input>>, new: &Arc<Input>| Step {
            old: old.cloned(),
            new: new.clone(),
            version: new.version.clone(),
        };
        let first = inputs.first().filter(|_| self.request.all).map(|first| step(None, first));
        if inputs.len() == 1 && first.is_none() {
            return self
                .since_published(inputs.pop().and_then(Arc::into_inner).context("no input")?);
        }
        Ok(first
            .into_iter()
            .chain(inputs.windows(2).map(|pair| step(Some(&pair[0]), &pair[1])))
            .collect())
    }
}

/// The wheels and sdists in a folder that is not itself a project or a package.
fn archives_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_source = |path: &PathBuf| {
        is_project_file(&name(path))
            || name(path) == "__init__.py"
            || path.join("__init__.py").exists()
    };
    if paths.iter().any(is_source) {
        return Vec::new();
    }
    paths.retain(|path| {
        [".whl", ".tar.gz", ".zip"].iter().any(|suffix| name(path).ends_with(suffix))
    });
    paths.sort();
    paths
}
