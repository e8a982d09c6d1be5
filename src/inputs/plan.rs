//! Decides which versions to compare with which, from the inputs as they were typed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use pep440_rs::{Operator, VersionSpecifiers};
use rayon::prelude::*;

use super::input::{Input, Origin};
use super::pip::Pip;
use super::project::{Project, Tag};
use super::{Observer, Plan, Request, Spec, Step};
use crate::settings::Settings;
use crate::source::git::Repository;
use crate::source::is_project_file;
use crate::version::{Version, baseline};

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
        let parsed: Vec<Vec<Spec>> = self.request.inputs.iter().map(|text| Spec::parse(text)).collect::<Result<_>>()?;
        let is_range = parsed.iter().any(|specs| specs.len() > 1);
        ensure!(!is_range || parsed.len() == 1, "OLD..NEW must be the only input; list the versions instead");
        let mut specs = Vec::new();
        for spec in parsed.concat() {
            let archives = if let Spec::Directory(folder) = &spec { archives_in(folder) } else { Vec::new() };
            if archives.is_empty() { specs.push(spec) } else { specs.extend(archives.into_iter().map(Spec::Archive)) }
        }
        let is_listed = specs.len() > 2 || specs.len() > self.request.inputs.len() && !is_range;
        let steps = match &specs[..] {
            [] => self.work_tree(Path::new("."))?,
            [Spec::Revision(revision)] => self.revision(revision)?,
            [Spec::Directory(folder)] if Repository::discover(folder).is_err() => {
                self.since_published(Input::new(Origin::Directory(folder.clone()), folder.display().to_string()))?
            }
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

    fn project(&mut self, start: &Path, wanted: &str) -> Result<Arc<Project>> {
        if self.project.is_none() {
            let project = Project::discover(start, self.settings).map_err(|error| match error.to_string() {
                text if text.contains("not a git repository") => anyhow!("{wanted}"),
                _ => error,
            })?;
            self.project = Some(Arc::new(project));
        }
        self.project.clone().context("no repository")
    }

    fn revision_input(&mut self, revision: &str) -> Result<(Arc<Project>, Input)> {
        let wanted = format!(
            "{revision} is not a file or a folder, and this is not a git repository; check the path, or write name==version for a published release"
        );
        let project = self.project(Path::new("."), &wanted)?;
        let input = match project.tag(revision) {
            Some(tag) => Input::tagged(&project, tag),
            None => Input::new(Origin::Commit(project.clone(), project.commit(revision)?), revision),
        };
        Ok((project, input))
    }

    fn revision(&mut self, revision: &str) -> Result<Vec<Step>> {
        let (project, input) = self.revision_input(revision)?;
        let commit = input.revision().map(|(_, commit)| commit.to_owned()).unwrap_or_default();
        let named = project.tag(revision);
        let ancestors = project.ancestors(project.tags(named)?, &commit)?;
        let own = named.or_else(|| ancestors.iter().rfind(|tag| tag.commit == commit));
        let target = own.map_or(input, |tag| Input::tagged(&project, tag));
        self.since_last_tag(&project, target, &ancestors, &ancestors)
    }

    fn work_tree(&mut self, start: &Path) -> Result<Vec<Step>> {
        let project = self.project(
            start,
            "this is not a git repository; run it in one, or pass two versions: changelog gen OLD.whl NEW.whl",
        )?;
        let (tree, limits) = (Input::new(Origin::WorkTree(project.clone()), "the working tree"), &self.settings.limits);
        let tags = project.tags(None)?;
        let history = || {
            let Some(head) = project.repository.commit("HEAD") else { return Ok((Vec::new(), None)) };
            let ancestors = project.ancestors(tags, &head)?;
            let at_head = ancestors.iter().rfind(|tag| tag.commit == head).map(|tag| Input::tagged(&project, tag));
            anyhow::Ok((ancestors, at_head))
        };
        let (snapshot, history) = rayon::join(|| tree.open(limits), history);
        let (snapshot, (ancestors, at_head)) = (snapshot?, history?);
        // Files outside the package, such as the changelog itself, leave the tree clean.
        let target = match at_head.filter(|tag| self.request.release.is_none() || self.request.release == tag.version) {
            Some(tag) if tag.open(limits)?.is_identical(&snapshot)? => tag,
            _ => tree,
        };
        self.since_last_tag(&project, target, &ancestors, tags)
    }

    /// `target` since its baseline among `ancestors`; with `--all`, each of `history` too.
    fn since_last_tag(
        &self,
        project: &Arc<Project>,
        target: Input,
        ancestors: &[Tag],
        history: &[Tag],
    ) -> Result<Vec<Step>> {
        let mut version = self.request.release.clone().or_else(|| target.version.clone());
        if version.is_none() {
            let declared = target.open(&self.settings.limits)?.metadata.version.clone();
            version = declared.filter(|declared| ancestors.last().is_none_or(|newest| *declared > newest.version));
        }
        let history = if self.request.all { history } else { &[] };
        let tagged: Vec<Arc<Input>> = history.iter().map(|tag| Arc::new(Input::tagged(project, tag))).collect();
        let input_of = |tag: Tag| {
            let known =
                history.binary_search_by(|own| own.version.cmp(&tag.version)).map(|index| tagged[index].clone());
            known.unwrap_or_else(|_| Arc::new(Input::tagged(project, &tag)))
        };
        let earlier = history.par_iter().zip(&tagged).map(|(tag, new)| {
            let old = project.baseline(&project.ancestors(history, &tag.commit)?, Some(&tag.version))?;
            Ok(Step { old: old.map(input_of), new: new.clone(), version: Some(tag.version.clone()) })
        });
        let mut steps = earlier.collect::<Result<Vec<_>>>()?;
        if !steps.iter().any(|step| step.new.label == target.label) {
            let old = project.baseline(ancestors, version.as_ref())?.map(input_of);
            self.observer.notice(&match &old {
                Some(old) => format!("comparing {} with {}, the last release before it", target.label, old.label),
                None => format!("no version tag precedes {}, so it is the first release", target.label),
            });
            steps.push(Step { old, new: Arc::new(target), version });
        }
        Ok(steps)
    }

    fn published_release(&self, name: &str, versions: &VersionSpecifiers) -> Result<Vec<Step>> {
        let version = pinned(versions).context("the requirement names no single version")?;
        let (old, new) = std::thread::scope(|threads| {
            let new = threads.spawn(|| self.fetch(name, &version));
            (self.published_before(name, Some(&version)), new.join().unwrap_or_else(|_| bail!("the download stopped")))
        });
        let new = new?.ok_or_else(|| no_wheel(name, &version))?;
        Ok(vec![Step { old: old?, version: new.version.clone(), new: Arc::new(new) }])
    }

    fn since_published(&self, new: Input) -> Result<Vec<Step>> {
        let metadata = new.open(&self.settings.limits)?.metadata.clone();
        let name = metadata
            .name
            .filter(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)));
        let name = name
            .with_context(|| format!("{} has no valid package name to look up; pass the old version too", new.label))?;
        let old = self.published_before(&name, self.request.release.as_ref().or(metadata.version.as_ref()))?;
        Ok(vec![Step { old, version: metadata.version, new: Arc::new(new) }])
    }

    fn published_before(&self, name: &str, version: Option<&Version>) -> Result<Option<Arc<Input>>> {
        self.observer.progress(&format!("looking up {name}"));
        let published = self.pip.versions(name)?;
        let Some(previous) = baseline(&published, |version| version, version) else {
            // An index that knows nothing of the name may simply be the wrong one.
            ensure!(
                !published.is_empty(),
                "the package index has no release of {name}; check the name and pip's settings, or pass the old version too"
            );
            self.observer.notice(&format!("no release of {name} precedes this one, so it is the first"));
            return Ok(None);
        };
        self.observer.notice(&format!("comparing with {name} {previous}, the published release before it"));
        Ok(Some(Arc::new(self.fetch(name, previous)?.ok_or_else(|| no_wheel(name, previous))?)))
    }

    fn fetch(&self, name: &str, version: &Version) -> Result<Option<Input>> {
        self.observer.progress(&format!("downloading {name} {version}"));
        self.pip.download(name, version)?.map(|wheel| Input::archive(&wheel, &self.settings.limits)).transpose()
    }

    fn open_all(&mut self, specs: &[Spec]) -> Result<Vec<Input>> {
        let mut revisions = Vec::new();
        for spec in specs {
            revisions.push(if let Spec::Revision(revision) = spec {
                Some(self.revision_input(revision)?.1)
            } else {
                None
            });
        }
        let open = |(spec, revision): (&Spec, Option<Input>)| match spec {
            Spec::Archive(path) => Ok(vec![Input::archive(path, &self.settings.limits)?]),
            Spec::Directory(path) => Ok(vec![Input::new(Origin::Directory(path.clone()), path.display().to_string())]),
            Spec::Requirement(name, versions) => self.fetch_matching(name, versions),
            Spec::Revision(_) => Ok(Vec::from_iter(revision)),
        };
        let open_each = || specs.par_iter().zip(revisions).map(open).collect::<Vec<_>>();
        let opened = if specs.iter().any(|spec| matches!(spec, Spec::Requirement(..))) {
            rayon::ThreadPoolBuilder::new().num_threads(PARALLEL_DOWNLOADS).build()?.install(open_each)
        } else {
            open_each()
        };
        Ok(opened.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn fetch_matching(&self, name: &str, range: &VersionSpecifiers) -> Result<Vec<Input>> {
        if let Some(version) = pinned(range) {
            return Ok(vec![self.fetch(name, &version)?.ok_or_else(|| no_wheel(name, &version))?]);
        }
        // As for pip, a range takes pre-releases only if it names one.
        let takes_prereleases = range.iter().any(pep440_rs::VersionSpecifier::any_prerelease);
        let mut versions = self.pip.versions(name)?;
        versions.retain(|version| range.contains(version.pep440()) && (takes_prereleases || !version.is_prerelease()));
        versions.sort();
        ensure!(
            !versions.is_empty(),
            "the package index has no release that matches {name}{range}; `pip index versions {name}` lists what it has"
        );
        let fetched: Vec<_> = versions.par_iter().with_max_len(1).map(|version| self.fetch(name, version)).collect();
        let mut inputs = Vec::new();
        for (version, input) in versions.iter().zip(fetched) {
            match input? {
                Some(input) => inputs.push(input),
                None => self.observer.notice(&format!("{name} {version} has no wheel, so the next release covers it")),
            }
        }
        if inputs.is_empty() { Err(no_wheel(name, &versions[0])) } else { Ok(inputs) }
    }

    /// Each input since the one before it. Released ones are sorted among the places that they take.
    fn chain(&self, inputs: Vec<Input>, keep_order: bool, is_listed: bool) -> Result<Vec<Step>> {
        let mut inputs: Vec<Arc<Input>> = inputs.into_iter().map(Arc::new).collect();
        if !keep_order {
            let places: Vec<usize> = (0..inputs.len()).filter(|place| inputs[*place].version.is_some()).collect();
            let mut released: Vec<_> = places.iter().map(|place| inputs[*place].clone()).collect();
            if !released.is_sorted_by_key(|input| &input.version) && released.len() <= self.request.inputs.len() {
                self.observer.notice("the inputs were swapped into version order; --keep-order describes a downgrade");
            }
            // A build folder has several files of one version; a wheel speaks for them.
            released.sort_by_key(|input| (input.version.clone(), is_listed && !input.label.ends_with(".whl")));
            places.into_iter().zip(released).for_each(|(place, input)| inputs[place] = input);
        }
        if is_listed {
            let packages: Vec<_> = inputs
                .iter()
                .filter(|input| matches!(input.origin, Origin::Archive(_)))
                .map(|input| input.open(&self.settings.limits))
                .collect::<Result<_>>()?;
            packages.windows(2).try_for_each(|pair| crate::release::ensure_same_package(&pair[0], &pair[1]))?;
            inputs.dedup_by(|later, first| later.version.is_some() && later.version == first.version);
        }
        let step = |old: Option<&Arc<Input>>, new: &Arc<Input>| Step {
            old: old.cloned(),
            new: new.clone(),
            version: new.version.clone(),
        };
        let first = inputs.first().filter(|_| self.request.all).map(|first| step(None, first));
        if inputs.len() == 1 && first.is_none() {
            return self.since_published(inputs.pop().and_then(Arc::into_inner).context("no input")?);
        }
        Ok(first.into_iter().chain(inputs.windows(2).map(|pair| step(Some(&pair[0]), &pair[1]))).collect())
    }
}

fn no_wheel(name: &str, version: &Version) -> anyhow::Error {
    anyhow!(
        "{name} {version} has no wheel, and fetching its sdist would run its code; download the sdist yourself and pass the file"
    )
}

fn pinned(versions: &VersionSpecifiers) -> Option<Version> {
    match &versions[..] {
        [only] if matches!(only.operator(), Operator::Equal | Operator::ExactEqual) => {
            Version::parse(&only.version().to_string())
        }
        _ => None,
    }
}

/// The wheels and sdists in a folder that is not itself a project or a package.
fn archives_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_source = |path: &PathBuf| {
        is_project_file(&name(path)) || name(path) == "__init__.py" || path.join("__init__.py").exists()
    };
    if paths.iter().any(is_source) {
        return Vec::new();
    }
    paths.retain(|path| [".whl", ".tar.gz", ".zip"].iter().any(|suffix| name(path).ends_with(suffix)));
    paths.sort();
    paths
}
