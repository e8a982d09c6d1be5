//! Opens what `--used-by` names, and narrows a plan to the one step that its readers take.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::input::Input;
use super::planner::Planner;
use super::project::Project;
use super::{Spec, Step};
use crate::snapshot::git::Repository;
use crate::snapshot::list_python;
use crate::uses::Client;

impl Planner<'_> {
    pub(super) fn client(&self, text: &str) -> Result<Client> {
        let limits = &self.settings.limits;
        let path = Path::new(text);
        if path.is_dir() || text.ends_with(".py") && path.is_file() {
            let files = list_python(path, limits).with_context(|| format!("cannot read {text}"))?;
            ensure!(
                !files.is_empty(),
                "{text} holds no Python file; pass --used-by the folder of the code that imports the package"
            );
            return Ok(Client {
                label: text.to_owned(),
                folder: folder_of(text, path.is_dir()),
                files,
            });
        }
        let input = match &Spec::parse(text)?[..] {
            [Spec::Archive(path)] => Input::archive(path, limits)?,
            [Spec::Requirement(name, versions)] => self.fetch_newest(name, versions)?,
            [Spec::Revision(revision)] => {
                let repository = Repository::discover(Path::new("."))?.filter(|repository| {
                    repository.commit(revision).is_ok_and(|found| found.is_some())
                });
                let repository = repository.with_context(|| format!("{text} is not a file, a folder or a revision; check the path, or write name==version for a published client"))?;
                Input::at_revision(
                    &Arc::new(Project::discover(&repository, Some(revision), self.settings)?),
                    revision,
                )?
            }
            _ => bail!(
                "--used-by takes one version of a client, and {text} is a range; name the one that you run"
            ),
        };
        let snapshot = input.open(limits)?;
        let label = if path.is_file() { snapshot.package() } else { text };
        Ok(Client { label: label.to_owned(), folder: String::new(), files: snapshot.files.clone() })
    }
}

/// What leads from the current folder to a client's files.
fn folder_of(text: &str, is_folder: bool) -> String {
    let text = text.replace(std::path::MAIN_SEPARATOR, "/");
    let folder = if is_folder {
        text.trim_end_matches('/')
    } else {
        text.rsplit_once('/').map_or(".", |(folder, _)| folder)
    };
    format!("{folder}/").trim_start_matches("./").to_owned()
}

/// A reader goes from the first version to the last, so what was undone between them is no change.
pub(super) fn net_step(mut steps: Vec<Step>) -> Result<Step> {
    let mut last = steps.pop().context("there is no release to compare")?;
    if let Some(first) = steps.into_iter().next() {
        (last.old, last.previous) = match first.old {
            Some(old) => (Some(old), first.previous),
            None => (Some(first.new), first.version),
        };
    }
    ensure!(
        last.old.is_some(),
        "--used-by needs two versions, and there is no release before {}; name both",
        last.new.label
    );
    Ok(last)
}
