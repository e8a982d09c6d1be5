//! Gzipped tar archives: sdists. One pass keeps the files that may be read and hashes the others.

use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use tar::EntryType;
use xxhash_rust::xxh3::xxh3_128;

use super::file::{Content, File, digest_of, is_python};
use super::{Limits, checked_entry_path};

const DAMAGED: &str =
    "the archive is damaged, truncated or not a tar file; download or build it again";
/// Other files are kept up to this size, for metadata and for text diffs.
const SMALL_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub(super) struct Entry {
    /// A gzip stream cannot be entered midway, so the bytes stay in memory, packed with LZ4.
    packed: Option<Arc<[u8]>>,
    pub size: u64,
    pub digest: u128,
}

impl Entry {
    pub(super) fn read(&self) -> Result<Vec<u8>> {
        let packed =
            self.packed.as_ref().context("it is too large to keep; compare the wheels instead")?;
        Ok(lz4_flex::block::decompress_size_prepended(packed)?)
    }
}

pub(super) fn list(path: &Path, limits: &Limits) -> Result<Vec<File>> {
    let compressed = BufReader::with_capacity(1 << 16, std::fs::File::open(path)?);
    let inflated =
        BufReader::with_capacity(1 << 18, flate2::bufread::MultiGzDecoder::new(compressed));
    // The cap also bounds the long names and extended headers that the tar reader buffers itself.
    let mut archive = tar::Archive::new(
        inflated.take(limits.total_bytes.saturating_mul(2).saturating_add(1 << 24)),
    );
    let (mut files, mut names) = (Vec::new(), FxHashSet::default());
    let (mut total, mut bytes) = (0_u64, Vec::new());
    for (index, entry) in archive.entries().context(DAMAGED)?.enumerate() {
        limits.check_entries(index + 1)?;
        let mut entry = entry.context(DAMAGED)?;
        let name = checked_entry_path(&String::from_utf8_lossy(&entry.path_bytes()))?;
        let (size, kind) = (entry.size(), entry.header().entry_type());
        // Every byte before the last entry has to be inflated, so here every file counts.
        total = total.saturating_add(size);
        limits.check_total(total)?;
        if let Some(target) = entry.link_name_bytes() {
            // A hard link names its target from the archive's root.
            let depth = if kind == EntryType::Symlink { 0 } else { name.matches('/').count() };
            let target = "../".repeat(depth) + &String::from_utf8_lossy(&target);
            files.push(File::new(name, Content::Link(target)));
        } else if kind.is_file() {
            anyhow::ensure!(
                names.insert(name.clone()),
                "it holds {name} twice; rebuild the archive"
            );
            let (packed, digest) =
                if size <= if is_python(&name) { limits.file_bytes } else { SMALL_FILE_BYTES } {
                    bytes.resize(usize::try_from(size)?, 0);
                    entry.read_exact(&mut bytes).context(DAMAGED)?;
                    (Some(lz4_flex::block::compress_prepend_size(&bytes).into()), xxh3_128(&bytes))
                } else {
                    (None, digest_of(&mut entry).context(DAMAGED)?)
                };
            files.push(File::new(name, Content::Tar(Entry { packed, size, digest })));
        }
    }
    // Gzip's checksum follows the last entry.
    std::io::copy(&mut archive.into_inner(), &mut std::io::sink()).context(DAMAGED)?;
    Ok(files)
}
