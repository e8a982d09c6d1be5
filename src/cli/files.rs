//! Replaces a file in one step, so that a failure or a kill leaves the old one whole.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::boundary::{Boundary, resolve};
use crate::cleanup::Temporary;

pub(super) fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let existing = std::fs::metadata(path).ok();
        // A device or a pipe, such as /dev/stdout, cannot be replaced and holds nothing to lose.
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return std::fs::write(path, text);
        }
        let target = resolve(path)?;
        let folder = target.parent().ok_or(ErrorKind::IsADirectory)?;
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut draft = Temporary::new(|| {
            tempfile::Builder::new().prefix(".changelog-").make_in(folder, create)
        })?;
        if let Some(existing) = existing {
            draft.0.as_file().set_permissions(existing.permissions())?;
        }
        draft.0.write_all(text.as_bytes())?;
        draft.0.as_file().sync_all()?;
        std::fs::rename(draft.0.path(), target)
    };
    write().with_context(|| unwritable(path))
}

fn unwritable(path: &Path) -> String {
    format!(
        "cannot write {}, which is unchanged; check that its folder exists, is writable and has space",
        path.display()
    )
}

/// Waits for the other writers of `path`, and holds them off until the result is dropped.
///
/// The file itself gets replaced, so the lock is on its folder. Not every system can lock one.
pub(super) fn lock(path: &Path) -> Option<std::fs::File> {
    let folder = std::fs::File::open(resolve(path).ok()?.parent()?).ok()?;
    folder.lock().ok().map(|()| folder)
}

/// Refuses a file of the work tree that a link would make us write elsewhere.
pub(super) fn ensure_stays_inside(path: &Path) -> Result<()> {
    let Some(boundary) = Boundary::of_work_tree(Path::new(".")) else { return Ok(()) };
    if !boundary.contains(&Path::new(".").canonicalize()?.join(path)) {
        return Ok(());
    }
    resolve(path).with_context(|| unwritable(path))?;
    boundary.confine(path).with_context(|| {
        format!("refusing to write {}; remove the link, or name its real path", path.display())
    })
}

/// The path as the user would type it.
pub(super) fn from_here(path: &Path) -> PathBuf {
    let here = std::env::current_dir().and_then(std::fs::canonicalize).unwrap_or_default();
    path.strip_prefix(here).or_else(|_| path.strip_prefix(".")).unwrap_or(path).to_owned()
}
