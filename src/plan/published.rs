//! Plans the releases that come from a package index.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use pep440_rs::{Operator, VersionSpecifiers};
use rayon::prelude::*;

use super::Step;
use super::input::Input;
use super::planner::Planner;
use crate::version::{Version, baseline};

impl Planner<'_> {
    pub(super) fn published_release(
        &self,
        name: &str,
        versions: &VersionSpecifiers,
    ) -> Result<Vec<Step>> {
        let version = pinned(versions).context("the requirement names no single version")?;
        let (old, new) = std::thread::scope(|threads| {
            let new = threads.spawn(|| self.fetch(name, &version));
            (
                self.published_before(name, Some(&version)),
                new.join().unwrap_or_else(|_| bail!("the download stopped")),
            )
        });
        let new = new?.ok_or_else(|| no_wheel(name, &version))?;
        Ok(vec![Step::between(old?, Arc::new(new))])
    }

    pub(super) fn since_published(&self, new: Input) -> Result<Vec<Step>> {
        let metadata = new.open(&self.settings.limits)?.metadata.clone();
        let name = metadata.name.filter(|name| {
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        });
        let name = name.with_context(|| {
            format!("{} has no valid package name to look up; pass the old version too", new.label)
        })?;
        let old = self
            .published_before(&name, self.request.release.as_ref().or(metadata.version.as_ref()))?;
        Ok(vec![Step { version: metadata.version, ..Step::between(old, Arc::new(new)) }])
    }

    fn published_before(
        &self,
        name: &str,
        version: Option<&Version>,
    ) -> Result<Option<Arc<Input>>> {
        self.observer.progress(&format!("looking up {name}"));
        let published = self.pip.versions(name)?;
        // An index does not tell whether a pre-release above the last final one was abandoned.
        let last_final =
            published.iter().rfind(|known| version.is_none() && !known.is_prerelease());
        let Some(previous) = last_final.or_else(|| baseline(&published, |known| known, version))
        else {
            // An index that knows nothing of the name may simply be the wrong one.
            ensure!(
                !published.is_empty(),
                "the package index has no release of {name}; check the name and pip's settings, or pass the old version too"
            );
            self.observer
                .notice(&format!("no release of {name} precedes this one, so it is the first"));
            return Ok(None);
        };
        self.observer
            .notice(&format!("comparing with {name} {previous}, the published release before it"));
        Ok(Some(Arc::new(self.fetch(name, previous)?.ok_or_else(|| no_wheel(name, previous))?)))
    }

    fn fetch(&self, name: &str, version: &Version) -> Result<Option<Input>> {
        self.observer.progress(&format!("downloading {name} {version}"));
        self.pip
            .download(name, version)?
            .map(|wheel| Input::downloaded(&wheel, &self.settings.limits))
            .transpose()
    }

    /// The releases in a range, oldest first. There is at least one.
    fn matching(&self, name: &str, range: &VersionSpecifiers) -> Result<Vec<Version>> {
        // As for pip, a range takes pre-releases only if it names one.
        let takes_prereleases = range.iter().any(pep440_rs::VersionSpecifier::any_prerelease);
        let mut versions = self.pip.versions(name)?;
        versions.retain(|version| {
            range.contains(version.pep440()) && (takes_prereleases || !version.is_prerelease())
        });

        ensure!(
            !versions.is_empty(),
            "the package index has no release that matches {name}{range}; `pip index versions {name}` lists what it has"
        );
        Ok(versions)
    }

    pub(super) fn fetch_newest(&self, name: &str, range: &VersionSpecifiers) -> Result<Input> {
        let version = match pinned(range) {
            Some(version) => version,
            None => self.matching(name, range)?.into_iter().max().expect("a range has a release"),
        };
        self.fetch(name, &version)?.ok_or_else(|| no_wheel(name, &version))
    }

    pub(super) fn fetch_matching(
        &self,
        name: &str,
        range: &VersionSpecifiers,
    ) -> Result<Vec<Input>> {
        if let Some(version) = pinned(range) {
            return Ok(vec![self.fetch(name, &version)?.ok_or_else(|| no_wheel(name, &version))?]);
        }
        let versions = self.matching(name, range)?;
        let fetched: Vec<_> =
            versions.par_iter().with_max_len(1).map(|version| self.fetch(name, version)).collect();
        let mut inputs = Vec::new();
        for (version, input) in versions.iter().zip(fetched) {
            match input? {
                Some(input) => inputs.push(input),
                None => self.observer.notice(&format!(
                    "{name} {version} has no wheel, so the next release covers it"
                )),
            }
        }
        if inputs.is_empty() { Err(no_wheel(name, &versions[0])) } else { Ok(inputs) }
    }
}

fn no_wheel(name: &str, version: &Version) -> anyhow::Error {
    anyhow!(
        "{name} {version} has no wheel, and fetching its sdist would run its code; download the sdist yourself and pass the file"
    )
}

pub(super) fn pinned(versions: &VersionSpecifiers) -> Option<Version> {
    match &versions[..] {
        [only] if matches!(only.operator(), Operator::Equal | Operator::ExactEqual) => {
            Version::parse(&only.version().to_string())
        }
        _ => None,
    }
}
