//! One file of a snapshot: read on demand, and proved equal to another as cheaply as possible.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use super::git::Blob;
use super::{Limits, tarball, zipped};

#[derive(Clone)]
pub struct File {
    /// Relative to the import root: `pkg/core.py`.
    pub path: String,
    /// What precedes `path` in the repository or folder that holds the file: `src/`.
    pub(super) prefix: Arc<str>,
    pub(super) content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    Zip(zipped::Entry),
    Tar(tarball::Entry),
    /// `blob` is the id that git's index gives an unmodified file.
    Disk {
        path: PathBuf,
        size: u64,
        blob: Option<String>,
    },
    Git(Blob),
    /// The folder could not be listed here, which matters only inside the package.
    Unreadable(String),
}

pub fn is_python(path: &str) -> bool {
    path.ends_with(".py") || path.ends_with(".pyi")
}

impl File {
    pub(super) fn new(path: String, content: Content) -> Self {
        Self { path, prefix: Arc::default(), content }
    }

    /// Where the file is in its repository or folder.
    pub fn location(&self) -> String {
        format!("{}{}", self.prefix, self.path)
    }

    /// The path without its suffix, if Python can import the file: `pkg/core` or `pkg/__init__`.
    pub fn module_path(&self) -> Option<&str> {
        let name_start = self.path.rfind('/').map_or(0, |slash| slash + 1);
        let (stem, suffix) = self.path[name_start..].split_once('.')?;
        let compiled = matches!(suffix.rsplit('.').next(), Some("so" | "pyd")) || suffix == "pyx";
        let path = &self.path[..name_start + stem.len()];
        // Migrations start with a digit and stub distributions end in `-stubs`; both are imported.
        let importable = |part: &str| {
            let part = part.strip_suffix("-stubs").unwrap_or(part);
            !part.is_empty() && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        ((compiled || suffix == "py" || suffix == "pyi") && path.split('/').all(importable))
            .then_some(path)
    }

    /// `None` for a git blob, whose size costs a read.
    pub fn size(&self) -> Option<u64> {
        match &self.content {
            Content::Zip(entry) => Some(entry.size),
            Content::Tar(entry) => Some(entry.size),
            Content::Disk { size, .. } => Some(*size),
            Content::Git(_) | Content::Unreadable(_) => None,
        }
    }

    pub fn read(&self, limits: &Limits) -> Result<Vec<u8>> {
        let read = || {
            limits.check_file(self.size().unwrap_or(0))?;
            match &self.content {
                Content::Zip(entry) => entry.read(),
                Content::Tar(entry) => entry.read(),
                Content::Disk { path, .. } => {
                    std::fs::read(path).context("check the file and its permissions")
                }
                Content::Git(blob) => blob.read(limits),
                Content::Unreadable(reason) => anyhow::bail!("{reason}"),
            }
        };
        read().with_context(|| format!("cannot read {}", self.location()))
    }

    /// Reads a metadata file, which the packaging specifications put in UTF-8.
    pub(super) fn read_text(&self, limits: &Limits) -> Result<String> {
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

    pub(super) fn is_in_git(&self) -> bool {
        self.blob_id().is_some()
    }

    fn blob_id(&self) -> Option<&str> {
        match &self.content {
            Content::Disk { blob, .. } => blob.as_deref(),
            Content::Git(blob) => blob.id(),
            _ => None,
        }
    }

    fn digest(&self) -> Result<u128> {
        let digest = || match &self.content {
            Content::Zip(entry) => entry.digest(),
            Content::Tar(entry) => Ok(entry.digest),
            Content::Disk { path, .. } => Ok(digest_of(std::fs::File::open(path)?)?),
            Content::Git(blob) => blob.stream(|_, content| Ok(digest_of(content)?)),
            Content::Unreadable(reason) => anyhow::bail!("{reason}"),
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
