//! Decides which versions to compare with which, from the inputs as they were typed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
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
}

impl Planner<'_> {
    pub(super) fn plan(self) -> Result<Plan> {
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
                specs.push(spec);
            } else {
                specs.extend(archives.into_iter().map(Spec::Archive));
            }
        }
        let is_version_list =
            specs.len() > 2 || specs.len() > self.request.inputs.len() && !is_range;
        let project = self.project(&specs)?;
        let mut steps = match (&specs[..], &project) {
            ([] | [Spec::Directory(_)], Some(project)) => self.work_tree(project)?,
            ([Spec::Revision(revision)], Some(project)) => self.revision(project, revision)?,
            ([Spec::Requirement(name, versions)], _) if pinned(versions).is_some() => {
                self.published_release(name, versions)?
            }
            _ => {
                let inputs = self.open_all(&specs, project.as_ref())?;
                self.chain(
                    inputs,
                    is_range || self.request.keep_order,
                    is_version_list,
                    project.as_deref(),
                )?
            }
        };
        if let ([Spec::ForkPoint(_), _], [step]) = (&specs[..], &mut steps[..]) {
            step.is_preview = step
                .old
                .as_ref()
                .zip(project.as_ref())
                .is_some_and(|(old, project)| project.tag(&old.label).is_none());
        }
        let clients = self
            .request
            .used_by
            .iter()
            .map(|text| self.client(text))
            .collect::<Result<Vec<_>>>()?;
        if !clients.is_empty() {
            steps = vec![super::clients::net_step(steps)?];
        }
        Ok(Plan { steps, clients, project, _downloads: self.pip })
    }

    /// The project in git, if the inputs need one.
    fn project(&self, specs: &[Spec]) -> Result<Option<Arc<Project>>> {
        let revision = specs.iter().rev().find_map(|spec| match spec {
            Spec::Revision(revision) => Some(revision.as_str()),
            _ => None,
        });
        let start = match specs {
            [Spec::Directory(folder)] => folder,
            _ if specs.is_empty() || revision.is_some() => Path::new("."),
            _ => return Ok(None),
        };
        match (Repository::discover(start)?, revision) {
            (Some(repository), _) => {
                Ok(Some(Arc::new(Project::discover(&repository, revision, self.settings)?)))
            }
            (None, Some(revision)) => bail!(
                "{revision} is not a file or a folder, and this is not a git repository; check the path, or write name==version for a published release"
            ),
            (None, None) if specs.is_empty() => bail!(
                "this is not a git repository; run it in one, or pass two versions: changelog gen OLD.whl NEW.whl"
            ),
            (None, None) => Ok(None),
        }
    }

    fn open_all(&self, specs: &[Spec], project: Option<&Arc<Project>>) -> Result<Vec<Input>> {
        let limits = &self.settings.limits;
        let in_git = || project.context("this is not a git repository");
        let open = |spec: &Spec| {
            let input = match spec {
                Spec::Requirement(name, versions) => return self.fetch_matching(name, versions),
                Spec::Archive(path) => Input::archive(path, limits)?,
                Spec::Directory(path) => self.directory(path)?,
                Spec::Revision(revision) => Input::at_revision(in_git()?, revision)?,
                Spec::ForkPoint([left, right]) => {
                    let commit = in_git()?.fork_point(left, right)?;
                    Input::new(Origin::Commit(in_git()?.clone(), commit), left)
                }
            };
            // Its version is needed next, and this is the time to read several at once.
            if input.version.is_none() {
                input.declared_version(limits)?;
            }
            Ok(vec![input])
        };
        let open_each = || specs.par_iter().map(open).collect::<Vec<_>>();
        let opened = if specs.iter().any(|spec| matches!(spec, Spec::Requirement(..))) {
            let stack_size = self.settings.limits.stack_size();
            rayon::ThreadPoolBuilder::new()
                .num_threads(PARALLEL_DOWNLOADS)
                .stack_size(stack_size)
                .build()?
                .install(open_each)
        } else {
            open_each()
        };
        Ok(opened.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// A folder, or the project in it that the settings choose.
    fn directory(&self, path: &Path) -> Result<Input> {
        let mut path = path.to_owned();
        if let Some(package) = &self.settings.package {
            let inner = path.join(package.replace('\\', "/"));
            let is_it = path
                .canonicalize()
                .is_ok_and(|real| real.ends_with(package.trim_start_matches("./")));
            if inner.is_dir() && Path::new(package).is_relative() {
                path = inner;
            } else if self.settings.is_package_named && !is_it {
                bail!("{} has no folder {package}; correct --package", path.display());
            }
        }
        Ok(Input::new(Origin::Directory(path.clone()), path.display().to_string()))
    }

    /// Each input since the one before it. Released ones are sorted among the places that they take.
    fn chain(
        &self,
        inputs: Vec<Input>,
        keep_order: bool,
        is_version_list: bool,
        project: Option<&Project>,
    ) -> Result<Vec<Step>> {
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
                (input.version.clone(), is_version_list && !input.label.ends_with(".whl"))
            });
            places.into_iter().zip(released).for_each(|(place, input)| inputs[place] = input);
        }
        if is_version_list {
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
        if inputs.len() == 1 && !self.request.all {
            return self
                .since_published(inputs.pop().and_then(Arc::into_inner).context("no input")?);
        }
        let first =
            inputs.first().filter(|_| self.request.all).map(|first| self.step(None, first, None));
        let pairs = inputs.windows(2).map(|pair| self.step(Some(&pair[0]), &pair[1], project));
        first.into_iter().chain(pairs).collect()
    }

    fn step(
        &self,
        old: Option<&Arc<Input>>,
        new: &Arc<Input>,
        project: Option<&Project>,
    ) -> Result<Step> {
        let version_of = |input: &Arc<Input>| match &input.version {
            Some(version) => Ok(Some(version.clone())),
            None => input.declared_version(&self.settings.limits),
        };
        let mut step = Step::between(old.cloned(), new.clone());
        step.previous = old.map(version_of).transpose()?.flatten();
        step.version = version_of(new)?;
        if let Some(project) = project {
            self.correct_by_tags(project, &mut step)?;
        }
        // A folder or a branch still has the last release's number until someone raises it.
        if new.version.is_none() && step.version <= step.previous {
            step.version = None;
        }
        Ok(step)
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
        super::spec::ARCHIVE_SUFFIXES.iter().any(|suffix| name(path).ends_with(suffix))
    });
    paths.sort();
    paths
}
