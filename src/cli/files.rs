//! Replaces a file in one step, so that a failure or a kill leaves the old one whole.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const MAX_LINKS: usize = 40;

pub(super) fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let existing = std::fs::metadata(path).ok();
        // A device or a pipe, such as /dev/stdout, cannot be replaced and holds nothing to lose.
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return Ok(std::fs::write(path, text)?);
        }
        let target = link_target(path)?;
        let folder = target
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut draft = tempfile::Builder::new().prefix(".changelog-").make_in(folder, create)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(target).map_err(|failure| failure.error)?;
        anyhow::Ok(())
    };
    write().with_context(|| {
        format!(
            "cannot write {}, which is unchanged; check that its folder exists, is writable and has space",
            path.display()
        )
    })
}

/// The file that `path` leads to, which need not exist yet.
fn link_target(path: &Path) -> Result<PathBuf> {
    let follow = |path: &PathBuf| Some(path.parent()?.join(std::fs::read_link(path).ok()?));
    let mut chain: Vec<PathBuf> =
        std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).collect();
    ensure!(chain.len() < MAX_LINKS, "it is a symbolic link that leads back to itself");
    Ok(chain.pop().unwrap_or_default())
}
