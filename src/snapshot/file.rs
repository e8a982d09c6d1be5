//! One file of a snapshot: read on demand, and proved equal to another as cheaply as possible.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use xxhash_rust::xxh3::Xxh3;

use super::git::{Blob, Repository};
use super::{Limits, tarball, zipped};
use crate::python::is_word;

const OUT_OF_REACH: &str = "it is a link that leads nowhere or out of the input; repair it";

#[derive(Clone)]
pub struct File {
    /// In a snapshot, relative to the import root: `pkg/core.py`.
    pub path: String,
    /// Its place in its repository or folder, where that is not `path`.
    pub(super) location: Option<String>,
    pub(super) content: Content,
    /// Git ignores it.
    pub(super) is_ignored: bool,
}

#[derive(Clone)]
pub(super) enum Content {
    Zip(zipped::Entry),
    Tar(tarball::Entry),
    /// `blob` is the id that git's index gives an unmodified file.
    Disk {
        path: PathBuf,
        size: Option<u64>,
        blob: Option<String>,
    },
    Git(Blob),
    /// A symbolic link that has not been followed yet.
    Link(String),
    Unseen(Unseen),
    /// The folder could not be listed here, which matters only inside the package.
    Unreadable(String),
}

/// Something whose content is out of reach, with what tells one state of it from another.
#[derive(Clone, PartialEq, Eq)]
pub enum Unseen {
    /// With its commit.
    Submodule(String),
    /// One that leads nowhere, or out of the input, with its target.
    Link(String),
}

pub fn is_python(path: &str) -> bool {
    path.ends_with(".py") || path.ends_with(".pyi")
}

/// The path without its suffix, if Python can import the file: `pkg/core` or `pkg/__init__`.
pub(super) fn module_path(path: &str) -> Option<&str> {
    let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
    let (stem, suffix) = path[name_start..].split_once('.')?;
    let compiled = matches!(suffix.rsplit('.').next(), Some("so" | "pyd")) || suffix == "pyx";
    let path = &path[..name_start + stem.len()];
    // Migrations start with a digit and stub distributions end in `-stubs`; both are imported.
    let importable = |part: &str| {
        let part = part.strip_suffix("-stubs").unwrap_or(part);
        !part.is_empty() && part.chars().all(is_word)
    };
    ((compiled || suffix == "py" || suffix == "pyi") && path.split('/').all(importable))
        .then_some(path)
}

impl File {
    pub(super) fn new(path: String, content: Content) -> Self {
        Self { path, location: None, content, is_ignored: false }
    }

    pub fn in_git(repository: &Arc<Repository>, path: &str, id: &str) -> Self {
        Self::new(
            path.to_owned(),
            Content::Git(Blob { repository: repository.clone(), id: id.to_owned() }),
        )
    }

    /// Stands in for a module, or for a folder as its `__init__.py`, so that a build backend's
    /// rules tell whether it is part of the package.
    pub(super) fn unseen(location: &str, unseen: Unseen) -> Self {
        let path = if is_python(location) {
            location.to_owned()
        } else {
            format!("{location}/__init__.py")
        };
        Self { location: Some(location.to_owned()), ..Self::new(path, Content::Unseen(unseen)) }
    }

    /// The same file under another path.
    pub(super) fn at(&self, path: String) -> Self {
        let location = (self.location() != path).then(|| self.location().to_owned());
        Self { path, location, content: self.content.clone(), is_ignored: self.is_ignored }
    }

    /// A submodule's file, as the repository around it sees it.
    pub(super) fn moved_into(self, folder: &str) -> Self {
        let location = self.location.map(|location| format!("{folder}/{location}"));
        Self { path: format!("{folder}/{}", self.path), location, ..self }
    }

    /// Where the file is in its repository or folder.
    pub fn location(&self) -> &str {
        self.location.as_ref().unwrap_or(&self.path)
    }

    pub fn module_path(&self) -> Option<&str> {
        module_path(&self.path)
    }

    /// Looks up the size of a file on disk, which listing a whole repository leaves open.
    pub(super) fn measure(&mut self) {
        if let Content::Disk { path, size: size @ None, .. } = &mut self.content {
            *size = path.metadata().ok().map(|found| found.len());
        }
    }

    /// `None` for a git blob, whose size costs a read.
    pub fn size(&self) -> Option<u64> {
        match &self.content {
            Content::Zip(entry) => Some(entry.size),
            Content::Tar(entry) => Some(entry.size),
            Content::Disk { size, .. } => *size,
            _ => None,
        }
    }

    pub fn read(&self, limits: &Limits) -> Result<Vec<u8>> {
        let read = || {
            limits.check_file(self.size().unwrap_or(0))?;
            match &self.content {
                Content::Zip(entry) => entry.read(),
                Content::Tar(entry) => entry.read(),
                Content::Disk { path, size, .. } => {
                    const CURE: &str = "check the file and its permissions";
                    if size.is_none() {
                        limits.check_file(path.metadata().context(CURE)?.len())?;
                    }
                    std::fs::read(path).context(CURE)
                }
                Content::Git(blob) => blob.read(limits),
                Content::Unreadable(reason) => bail!("{reason}"),
                Content::Link(_) | Content::Unseen(_) => bail!(OUT_OF_REACH),
            }
        };
        read().with_context(|| format!("cannot read {}", self.location()))
    }

    /// Reads a file that is no Python, as UTF-8.
    pub fn read_text(&self, limits: &Limits) -> Result<String> {
        Ok(encoding_rs::UTF_8.decode(&self.read(limits)?).0.into_owned())
    }

    pub fn same_bytes(&self, other: &Self) -> Result<bool> {
        if let (Some(left), Some(right)) = (self.blob_id(), other.blob_id()) {
            return Ok(left == right);
        }
        if self.size().zip(other.size()).is_some_and(|(left, right)| left != right) {
            return Ok(false);
        }
        if let (Content::Zip(left), Content::Zip(right)) = (&self.content, &other.content) {
            // Different checksums prove a difference; only equal bytes prove there is none.
            if left.crc != right.crc {
                return Ok(false);
            }
            if left
                .same_compressed_bytes(right)
                .with_context(|| format!("cannot read {}", self.path))?
            {
                return Ok(true);
            }
        }
        Ok(self.digest()? == other.digest()?)
    }

    pub fn blob_id(&self) -> Option<&str> {
        match &self.content {
            Content::Disk { blob, .. } => blob.as_deref(),
            Content::Git(blob) => Some(&blob.id),
            _ => None,
        }
    }

    fn digest(&self) -> Result<u128> {
        let digest = || match &self.content {
            Content::Zip(entry) => entry.digest(),
            Content::Tar(entry) => Ok(entry.digest),
            Content::Disk { path, .. } => Ok(digest_of(std::fs::File::open(path)?)?),
            Content::Git(blob) => blob.stream(|_, content| Ok(digest_of(content)?)),
            Content::Unreadable(reason) => bail!("{reason}"),
            Content::Link(_) | Content::Unseen(_) => bail!(OUT_OF_REACH),
        };
        digest().with_context(|| format!("cannot read {}", self.location()))
    }
}

/// Hashes a stream, so that a file of any size takes no memory.
pub(super) fn digest_of(content: impl Read) -> std::io::Result<u128> {
    let mut hasher = Xxh3::new();
    std::io::copy(&mut std::io::BufReader::with_capacity(1 << 16, content), &mut hasher)?;
    Ok(hasher.digest128())
}
