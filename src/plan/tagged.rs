//! Plans the releases of a git repository: a revision or the work tree, since the right tag.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use rayon::prelude::*;

use super::Step;
use super::input::{Input, Origin};
use super::planner::Planner;
use super::project::{Project, Tag};

impl Planner<'_> {
    fn project(&mut self, start: &Path, wanted: &str) -> Result<Arc<Project>> {
        if self.project.is_none() {
            let project = Project::discover(start, self.settings).map_err(|error| {
                match error.to_string() {
                    text if text.contains("not a git repository") => anyhow!("{wanted}"),
                    _ => error,
                }
            })?;
            self.project = Some(Arc::new(project));
        }
        self.project.clone().context("no repository")
    }

    pub(super) fn revision_input(&mut self, revision: &str) -> Result<(Arc<Project>, Input)> {
        let wanted = format!(
            "{revision} is not a file or a folder, and this is not a git repository; check the path, or write name==version for a published release"
        );
        let project = self.project(Path::new("."), &wanted)?;
        let input = match project.tag(revision) {
            Some(tag) => Input::tagged(&project, tag),
            None => {
                Input::new(Origin::Commit(project.clone(), project.commit(revision)?), revision)
            }
        };
        Ok((project, input))
    }

    /// The commit where two revisions parted.
    pub(super) fn fork_point(&mut self, revisions: &[String; 2]) -> Result<Input> {
        let (project, _) = self.revision_input(&revisions[0])?;
        let commit = project.fork_point(&revisions[0], &revisions[1])?;
        Ok(Input::new(Origin::Commit(project, commit), &revisions[0]))
    }

    pub(super) fn revision(&mut self, revision: &str) -> Result<Vec<Step>> {
        let (project, input) = self.revision_input(revision)?;
        let commit = input.revision().map(|(_, commit)| commit.to_owned()).unwrap_or_default();
        let named = project.tag(revision);
        let ancestors = project.ancestors(project.tags(named)?, &commit)?;
        let own = named.or_else(|| ancestors.iter().rfind(|tag| tag.commit == commit));
        let target = own.map_or(input, |tag| Input::tagged(&project, tag));
        self.since_last_tag(&project, target, &ancestors, &ancestors)
    }

    pub(super) fn work_tree(&mut self, start: &Path) -> Result<Vec<Step>> {
        let project = self.project(
            start,
            "this is not a git repository; run it in one, or pass two versions: changelog gen OLD.whl NEW.whl",
        )?;
        let (tree, limits) = (
            Input::new(Origin::WorkTree(project.clone()), "the working tree"),
            &self.settings.limits,
        );
        let tags = project.tags(None)?;
        let history = || {
            let Some(head) = project.repository.commit("HEAD") else {
                return Ok((Vec::new(), None));
            };
            let ancestors = project.ancestors(tags, &head)?;
            let at_head = ancestors
                .iter()
                .rfind(|tag| tag.commit == head)
                .map(|tag| Input::tagged(&project, tag));
            anyhow::Ok((ancestors, at_head))
        };
        let (snapshot, history) = rayon::join(|| tree.open(limits), history);
        let (snapshot, (ancestors, at_head)) = (snapshot?, history?);
        // Files outside the package, such as the changelog itself, leave the tree clean.
        let target = match at_head
            .filter(|tag| self.request.release.is_none() || self.request.release == tag.version)
        {
            Some(tag) if tag.open(limits)?.is_identical(&snapshot)? => tag,
            _ => tree,
        };
        if let (None, Some(release)) = (&target.version, &self.request.release) {
            let taken = tags.iter().find(|tag| tag.version == *release);
            if let Some(tag) = taken.or(ancestors.last().filter(|newest| newest.version > *release))
            {
                bail!(
                    "--release {release} is not new, because {0} exists; pick a higher version, or describe that release with `changelog gen {0}`",
                    tag.name
                );
            }
        }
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
            version = declared.filter(|declared| {
                ancestors.last().is_none_or(|newest| *declared > newest.version)
            });
        }
        let history = if self.request.all { history } else { &[] };
        let tagged: Vec<Arc<Input>> =
            history.iter().map(|tag| Arc::new(Input::tagged(project, tag))).collect();
        let input_of = |tag: Tag| {
            let known = history
                .binary_search_by(|own| own.version.cmp(&tag.version))
                .map(|index| tagged[index].clone());
            known.unwrap_or_else(|_| Arc::new(Input::tagged(project, &tag)))
        };
        let earlier = history.par_iter().zip(&tagged).map(|(tag, new)| {
            let old =
                project.baseline(&project.ancestors(history, &tag.commit)?, Some(&tag.version))?;
            Ok(Step {
                old: old.map(input_of),
                new: new.clone(),
                version: Some(tag.version.clone()),
            })
        });
        let mut steps = earlier.collect::<Result<Vec<_>>>()?;
        if !steps.iter().any(|step| step.new.label == target.label) {
            let old = project.baseline(ancestors, version.as_ref())?.map(input_of);
            self.observer.notice(&match &old {
                Some(old) => format!(
                    "comparing {} with {}, the last release before it",
                    target.label, old.label
                ),
                None => {
                    format!("no version tag precedes {}, so it is the first release", target.label)
                }
            });
            steps.push(Step { old, new: Arc::new(target), version });
        }
        Ok(steps)
    }
}
