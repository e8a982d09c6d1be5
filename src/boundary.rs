//! Keeps the paths that a repository's own files choose inside its work tree and out of `.git`.
//!
//! Anyone who can open a pull request can write those files, and CI holds secrets beside them.

use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

const MAX_LINKS: usize = 40;

#[derive(Clone, Debug)]
pub(crate) struct Boundary {
    root: PathBuf,
}

impl Boundary {
    /// The work tree that holds `folder`.
    pub(crate) fn of_work_tree(folder: &Path) -> Option<Self> {
        let folder = folder.canonicalize().ok()?;
        let root = folder.ancestors().find(|above| above.join(".git").exists())?;
        Some(Self { root: root.to_owned() })
    }

    /// The work tree that holds `folder`, or else the folder itself.
    pub(crate) fn around(folder: &Path) -> Self {
        let root = || folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        Self::of_work_tree(folder).unwrap_or_else(|| Self { root: root() })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Judges an absolute path as it is written, without following links.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        without_dots(path).strip_prefix(&self.root).is_ok_and(|inside| !enters_git(inside))
    }

    /// Fails unless `path` leads to a place inside.
    pub(crate) fn confine(&self, path: &Path) -> Result<()> {
        let target = resolve(path).with_context(|| format!("cannot follow {}", path.display()))?;
        ensure!(
            self.contains(&target),
            "{} leads outside the work tree or into .git",
            path.display()
        );
        Ok(())
    }
}

pub(crate) fn enters_git(path: &Path) -> bool {
    path.components().any(|part| part.as_os_str().eq_ignore_ascii_case(".git"))
}

/// The real path that `path` leads to, whose last part need not exist yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.canonicalize();
        };
        let folder = folder.canonicalize()?;
        match std::fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("it is a symbolic link that leads back to itself"))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}
