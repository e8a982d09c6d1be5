//! Zip archives: wheels and zipped sdists. Entries are inflated on demand, from any thread.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use sync_file::{RandomAccessFile, ReadAt};
use zip::CompressionMethod;

use super::file::{Content, File, digest_of};
use super::{Limits, checked_entry_path};

const DAMAGED: &str = "the archive is damaged or truncated; download or build it again";
const LOCAL_HEADER_BYTES: u64 = 30;
const BLOCK_BYTES: u64 = 1 << 18;

struct Archive {
    path: PathBuf,
    /// Opened on first use, so that a long history does not hold every wheel open.
    handle: OnceLock<std::io::Result<RandomAccessFile>>,
}

#[derive(Clone)]
pub(super) struct Entry {
    archive: Arc<Archive>,
    header_start: u64,
    compressed_size: u64,
    deflated: bool,
    pub size: u64,
    pub crc: u32,
}

pub(super) fn list(path: &Path, limits: &Limits) -> Result<Vec<File>> {
    let reader = std::fs::File::open(path)?;
    let length = reader.metadata()?.len();
    let zip = zip::ZipArchive::new(BufReader::new(reader)).context(DAMAGED)?;
    limits.check_entries(zip.len())?;
    ensure!(!zip.has_duplicate_names(), "two entries have the same name; rebuild the archive");
    let archive = Arc::new(Archive { path: path.to_owned(), handle: OnceLock::new() });
    let mut files = Vec::with_capacity(zip.len());
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).context(DAMAGED)?;
        let name = checked_entry_path(&entry.name().context(DAMAGED)?)?;
        if entry.is_dir() {
            continue;
        }
        ensure!(!entry.encrypted(), "{name} is encrypted; pass an archive without a password");
        ensure!(entry.header_start().saturating_add(entry.compressed_size()) <= length, DAMAGED);
        let deflated = match entry.compression() {
            CompressionMethod::Stored => false,
            CompressionMethod::Deflated => true,
            other => bail!("{name} is compressed with {other}; rebuild the archive with deflate"),
        };
        let entry = Entry {
            archive: archive.clone(),
            header_start: entry.header_start(),
            compressed_size: entry.compressed_size(),
            deflated,
            size: entry.size(),
            crc: entry.crc32(),
        };
        files.push(File::new(name, Content::Zip(entry)));
    }
    Ok(files)
}

impl Entry {
    /// The archive, and where this entry's compressed bytes start in it.
    fn locate(&self) -> Result<(&RandomAccessFile, u64)> {
        let Archive { path, handle } = &*self.archive;
        let handle = match handle.get_or_init(|| RandomAccessFile::open(path)) {
            Ok(handle) => handle,
            Err(error) => bail!("cannot open {}: {error}", path.display()),
        };
        let mut header = [0; 30];
        handle.read_exact_at(&mut header, self.header_start).context(DAMAGED)?;
        ensure!(header.starts_with(b"PK\x03\x04"), DAMAGED);
        let length_at = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
        Ok((handle, self.header_start + LOCAL_HEADER_BYTES + length_at(26) + length_at(28)))
    }

    pub(super) fn read(&self) -> Result<Vec<u8>> {
        // Deflate adds a few bytes a block at worst, so a larger entry has lied about its size.
        ensure!(self.compressed_size <= self.size * 2 + 1024, DAMAGED);
        let (handle, start) = self.locate()?;
        let mut bytes = vec![0; usize::try_from(self.compressed_size)?];
        handle.read_exact_at(&mut bytes, start).context(DAMAGED)?;
        if self.deflated {
            let mut inflated = vec![0; usize::try_from(self.size)?];
            let written = libdeflater::Decompressor::new()
                .deflate_decompress(&bytes, &mut inflated)
                .context(DAMAGED)?;
            inflated.truncate(written);
            bytes = inflated;
        }
        self.verify(bytes.len() as u64, libdeflater::crc32(&bytes))?;
        Ok(bytes)
    }

    fn verify(&self, size: u64, crc: u32) -> Result<()> {
        ensure!(size == self.size && crc == self.crc, "its checksum is wrong: {DAMAGED}");
        Ok(())
    }

    pub(super) fn same_compressed_bytes(&self, other: &Self) -> Result<bool> {
        if (self.compressed_size, self.deflated) != (other.compressed_size, other.deflated) {
            return Ok(false);
        }
        let places = [self.locate()?, other.locate()?];
        let mut blocks = [Vec::new(), Vec::new()];
        for offset in (0..self.compressed_size).step_by(usize::try_from(BLOCK_BYTES)?) {
            for (block, (handle, start)) in blocks.iter_mut().zip(places) {
                block.resize(usize::try_from(BLOCK_BYTES.min(self.compressed_size - offset))?, 0);
                handle.read_exact_at(block, start + offset).context(DAMAGED)?;
            }
            if blocks[0] != blocks[1] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn digest(&self) -> Result<u128> {
        let mut raw = std::fs::File::open(&self.archive.path)?;
        std::io::Seek::seek(&mut raw, std::io::SeekFrom::Start(self.locate()?.1))?;
        let raw = raw.take(self.compressed_size);
        let content: Box<dyn Read> = if self.deflated {
            Box::new(flate2::read::DeflateDecoder::new(raw))
        } else {
            Box::new(raw)
        };
        let mut checked = flate2::CrcReader::new(content.take(self.size.saturating_add(1)));
        let digest = digest_of(&mut checked).context(DAMAGED)?;
        self.verify(self.size.saturating_add(1) - checked.get_ref().limit(), checked.crc().sum())?;
        Ok(digest)
    }
}
