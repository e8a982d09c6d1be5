//! Lists and downloads releases through the user's pip, which knows their index and credentials.

mod launcher;
mod log;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail, ensure};
use tempfile::TempDir;

use crate::cleanup::Temporary;
use crate::settings::Settings;
use crate::version::Version;
use launcher::Launcher;
use log::Log;

pub(super) struct Pip {
    launcher: Launcher,
    /// Holds the downloads, and goes when this does.
    folder: OnceLock<std::io::Result<Temporary<TempDir>>>,
}

impl Pip {
    pub(super) fn new(settings: &Settings) -> Self {
        Self { launcher: Launcher::new(settings), folder: OnceLock::new() }
    }

    /// Runs pip with an empty folder of its own, which is also where it downloads to.
    fn run(&self, arguments: &[&str], target: &str) -> Result<(Log, PathBuf)> {
        let root = self.folder.get_or_init(|| Temporary::new(TempDir::new)).as_ref();
        let root = root.map_err(|error| anyhow!("cannot make a temporary folder: {error}"))?;
        let folder = std::path::absolute(tempfile::tempdir_in(&root.0)?.keep())?;
        Ok((self.launcher.run(arguments, target, &folder)?, folder))
    }

    /// The published versions, whichever Python or platform they are for, without the yanked ones.
    /// Empty if the index does not know the name.
    pub(super) fn versions(&self, name: &str) -> Result<Vec<Version>> {
        let (log, _) = self.run(&["index", "versions", "--pre"], name)?;
        let of_files = log.files(name).into_iter().filter(|file| !file.is_yanked);
        let versions: BTreeSet<Version> =
            log.installable_versions().chain(of_files.map(|file| file.version)).collect();
        // One index of several may refuse every name that it does not have.
        log.ensure_index_answered(name, !versions.is_empty())?;
        ensure!(log.succeeded || log.found_no_match(), log.failure(name));
        Ok(Vec::from_iter(versions))
    }

    /// Downloads a wheel, never an sdist, so that none of the package's code runs. `None` if the
    /// release has no wheel.
    pub(super) fn download(&self, name: &str, version: &Version) -> Result<Option<PathBuf>> {
        let target = format!("{name}=={}", version.pep440());
        let flags = ["download", "--no-deps", "--only-binary=:all:", "--progress-bar=off"];
        let (mut log, mut folder) = self.run(&flags, &target)?;
        if !log.succeeded && log.found_no_match() {
            let mut files = log.files(name);
            files.retain(|file| file.version == *version);
            // A wheel for any other interpreter or platform holds the same Python.
            let Some(tags) = files.iter().rev().find_map(|file| flags_for_wheel(&file.name)) else {
                log.ensure_index_answered(&target, !files.is_empty())?;
                ensure!(
                    !files.is_empty(),
                    "the package index has no {name} {version}; `pip index versions {name}` lists what it has"
                );
                return Ok(None);
            };
            let tags = tags.each_ref().map(String::as_str);
            (log, folder) = self.run(&[&flags[..], &tags].concat(), &target)?;
        }
        let mut downloaded = std::fs::read_dir(&folder)?.flatten().map(|entry| entry.path());
        match downloaded.find(|path| path.extension().is_some_and(|suffix| suffix == "whl")) {
            Some(wheel) if log.succeeded => Ok(Some(wheel)),
            _ => {
                log.ensure_index_answered(&target, false)?;
                bail!(log.failure(&target))
            }
        }
    }
}

/// The flags that make pip accept this very wheel.
fn flags_for_wheel(file: &str) -> Option<[String; 4]> {
    let mut tags =
        file.strip_suffix(".whl")?.rsplit('-').map(|tag| tag.rsplit('.').next().unwrap_or(tag));
    let (platform, abi, python) = (tags.next()?, tags.next()?, tags.next()?);
    let (implementation, version) = python.split_at_checked(2)?;
    Some([
        format!("--platform={platform}"),
        format!("--abi={abi}"),
        format!("--implementation={implementation}"),
        format!("--python-version={version}"),
    ])
}
