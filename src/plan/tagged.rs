//! Plans the releases of a git repository: a revision or the work tree, since the right tag.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::Step;
use super::input::{Input, Origin};
use super::lineage::{Lineage, Target};
use super::planner::Planner;
use super::project::Project;
use super::tags::Tag;
use super::unfetched::ensure_fetched;
use crate::version::Version;

impl Planner<'_> {
    pub(super) fn revision(&self, project: &Arc<Project>, revision: &str) -> Result<Vec<Step>> {
        let (named, commit) = (project.tag(revision), project.commit(revision)?);
        let lineage = Lineage::new(project.repository(), project.tags(named)?, Some(&commit));
        let input = match named.or_else(|| lineage.tags.iter().rfind(|tag| tag.commit == commit)) {
            Some(tag) => Input::tagged(project, tag),
            None => Input::new(Origin::Commit(project.clone(), commit.clone()), revision),
        };
        self.since_last_tag(project, &lineage, input, &commit)
    }

    pub(super) fn work_tree(&self, project: &Arc<Project>) -> Result<Vec<Step>> {
        let (repository, limits) = (project.repository(), &self.settings.limits);
        if !repository.has_work_tree {
            return self.revision(project, "HEAD");
        }
        let tree = Input::new(Origin::WorkTree(project.clone()), "the working tree");
        let history = || {
            let head = repository.commit("HEAD")?;
            anyhow::Ok((Lineage::new(repository, project.tags(None)?, head.as_deref()), head))
        };
        let (snapshot, history) = rayon::join(|| tree.open(limits), history);
        let (snapshot, (lineage, head)) = (snapshot?, history?);
        // A repository without a commit has no past.
        let head = head.unwrap_or_default();
        let release = self.request.release.as_ref();
        let is_wanted = |tag: &&Tag| {
            tag.commit == head && release.is_none_or(|release| *release == tag.version)
        };
        // Files outside the package, such as the changelog itself, leave the tree clean.
        let input =
            match lineage.tags.iter().rfind(is_wanted).map(|tag| Input::tagged(project, tag)) {
                Some(tag)
                    if tag.open(limits).is_ok() && tag.open(limits)?.is_identical(&snapshot)? =>
                {
                    tag
                }
                _ => tree,
            };
        self.since_last_tag(project, &lineage, input, &head)
    }

    /// `input`, which is or builds on `commit`, since its baseline; with `--all`, each tag too.
    fn since_last_tag(
        &self,
        project: &Arc<Project>,
        lineage: &Lineage,
        input: Input,
        commit: &str,
    ) -> Result<Vec<Step>> {
        let own_tag = project.tag(&input.label).filter(|_| input.version.is_some());
        let declared =
            if own_tag.is_some() { None } else { input.declared_version(&self.settings.limits)? };
        let untagged = Target {
            commit,
            version: self.request.release.as_ref(),
            declared: declared.as_ref(),
            time: None,
        };
        let target = own_tag.map_or(untagged, Target::tagged);
        let before =
            if self.request.all { lineage.before(target)? } else { lineage.nearest(target)? };
        if let (None, Some(release)) = (own_tag, &self.request.release) {
            ensure_new(lineage, &lineage.nearest(Target { version: None, ..target })?, release)?;
        }
        let version = self.request.release.clone().or_else(|| input.version.clone());
        let declared_new = declared_if_unreleased(declared.clone(), lineage, &before);
        if let (None, Some(declared)) = (&version, &declared_new) {
            project.ensure_untagged(declared)?;
        }
        let version = version.or(declared_new);

        let history: Vec<&Tag> = match input.origin {
            _ if !self.request.all => Vec::new(),
            Origin::Commit(..) if !self.request.inputs.is_empty() => before.clone(),
            _ => lineage.tags.iter().collect(),
        };
        let mut steps = steps_of_tags(project, lineage, &history)?;
        if steps.iter().any(|step| step.new.label == input.label) {
            return Ok(steps);
        }
        let baseline = lineage.baseline(&before, commit, version.as_ref())?;
        ensure_fetched(project, lineage.tags, baseline, version.as_ref())?;
        if let Some(tag) = baseline {
            self.observer.notice(&format!(
                "comparing {} with {}, the last release before it",
                input.label, tag.name
            ));
        } else {
            lineage.ensure_first(commit, version.as_ref())?;
            self.observer.notice(&format!(
                "no version tag precedes {}, so it is the first release",
                input.label
            ));
        }
        let known = |tag: &Tag| {
            steps.iter().find(|step| step.new.label == tag.name).map(|step| step.new.clone())
        };
        let old =
            baseline.map(|tag| known(tag).unwrap_or_else(|| Arc::new(Input::tagged(project, tag))));
        let taken = if own_tag.is_some() { Vec::new() } else { versions(lineage) };
        steps.push(Step { version, taken, ..Step::between(old, Arc::new(input)) });
        Ok(steps)
    }

    /// Corrects the versions of two inputs by the tags, where one of them is a revision without one.
    ///
    /// A version that a branch only declares is no release, and one that has a tag is not new.
    pub(super) fn correct_by_tags(&self, project: &Project, step: &mut Step) -> Result<()> {
        let old = step.old.clone().context("a range has two ends")?;
        let named = [&old, &step.new].into_iter().find_map(|input| project.tag(&input.label));
        // A range needs no tags, so it goes on where it is unclear which are the project's.
        let Ok(tags) = project.tags(named) else { return Ok(()) };
        if step.new.version.is_none() {
            let at_commit = step
                .new
                .revision()
                .and_then(|(_, commit)| tags.iter().rfind(|tag| tag.commit == commit));
            let is_tagged = |version: &Version| tags.iter().any(|tag| tag.version == *version);
            let declared = step
                .new
                .declared_version(&self.settings.limits)?
                .filter(|declared| !is_tagged(declared));
            step.version = at_commit.map(|tag| tag.version.clone()).or(declared);
            step.taken = tags
                .iter()
                .filter(|_| at_commit.is_none())
                .map(|tag| tag.version.clone())
                .collect();
        }
        if let (None, Some((_, commit)), false) = (&old.version, old.revision(), tags.is_empty()) {
            let lineage = Lineage::new(project.repository(), tags, Some(commit));
            let before = lineage.nearest(Target {
                commit,
                declared: step.previous.as_ref(),
                ..Target::default()
            })?;
            let version = self.request.release.as_ref().or(step.version.as_ref());
            let version =
                version.filter(|version| before.last().is_none_or(|last| last.version < **version));
            let baseline = lineage.baseline(&before, commit, version).ok().flatten();
            // In doubt, the version that it declares makes the stricter gate.
            let is_sure = |tag: &&Tag| {
                ensure_fetched(project, tags, Some(tag), step.previous.as_ref()).is_ok()
            };
            if let Some(tag) = baseline.filter(is_sure) {
                step.previous = Some(tag.version.clone());
            }
        }
        Ok(())
    }
}

fn versions(lineage: &Lineage) -> Vec<Version> {
    lineage.tags.iter().map(|tag| tag.version.clone()).collect()
}

/// A project's files keep the last release's number until someone raises it.
fn declared_if_unreleased(
    declared: Option<Version>,
    lineage: &Lineage,
    before: &[&Tag],
) -> Option<Version> {
    declared.filter(|declared| {
        !lineage.is_tagged(declared) && before.last().is_none_or(|last| last.version < *declared)
    })
}

fn ensure_new(lineage: &Lineage, before: &[&Tag], release: &Version) -> Result<()> {
    let taken = lineage.tags.iter().find(|tag| tag.version == *release);
    if let Some(tag) = taken.or(before.last().copied().filter(|last| last.version > *release)) {
        bail!(
            "--release {release} is not new, because {0} exists; pick a higher version, or describe that release with `changelog gen {0}`",
            tag.name
        );
    }
    Ok(())
}

/// Each of `history` since its baseline. A tag is one input, however many steps it is in.
fn steps_of_tags(project: &Arc<Project>, lineage: &Lineage, history: &[&Tag]) -> Result<Vec<Step>> {
    let inputs: Vec<Arc<Input>> =
        history.iter().map(|tag| Arc::new(Input::tagged(project, tag))).collect();
    let input_of =
        |tag: &Tag| match history.binary_search_by(|other| other.version.cmp(&tag.version)) {
            Ok(index) => inputs[index].clone(),
            Err(_) => Arc::new(Input::tagged(project, tag)),
        };
    let steps = history.par_iter().map(|tag| {
        let before = lineage.before(Target::tagged(tag))?;
        let baseline = lineage.baseline(&before, &tag.commit, Some(&tag.version))?;
        Ok(Step::between(baseline.map(input_of), input_of(tag)))
    });
    steps.collect()
}
