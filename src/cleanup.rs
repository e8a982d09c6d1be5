//! Keeps track of temporary files and running helpers, so that an interrupt leaves none behind.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Registry {
    paths: Vec<PathBuf>,
    helpers: Vec<Child>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { paths: Vec::new(), helpers: Vec::new() });

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary file or folder that is known here for as long as this lives.
pub(crate) struct Temporary<T: AsRef<Path>>(pub T);

impl<T: AsRef<Path>> Temporary<T> {
    pub(crate) fn new(create: impl FnOnce() -> io::Result<T>) -> io::Result<Self> {
        let mut registry = registry();
        let created = create()?;
        registry.paths.push(created.as_ref().to_owned());
        Ok(Self(created))
    }
}

impl<T: AsRef<Path>> Drop for Temporary<T> {
    fn drop(&mut self) {
        let mut registry = registry();
        remove(self.0.as_ref());
        registry.paths.retain(|path| path != self.0.as_ref());
    }
}

/// A process that would fill a temporary folder again if it outlived this one.
pub(crate) struct Helper(u32);

impl Helper {
    pub(crate) fn start(command: &mut Command) -> io::Result<Self> {
        let mut registry = registry();
        let child = command.spawn()?;
        let helper = Self(child.id());
        registry.helpers.push(child);
        Ok(helper)
    }

    /// For a helper that has closed its output, and so is about to end.
    pub(crate) fn wait(self) -> io::Result<ExitStatus> {
        let child = registry().helpers.extract_if(.., |child| child.id() == self.0).next();
        child.ok_or(io::ErrorKind::Interrupted)?.wait()
    }
}

/// Stops the helpers and removes the files. Nothing new can start while `exit` runs.
pub(crate) fn abandon_all(exit: impl FnOnce()) {
    let mut registry = registry();
    for helper in &mut registry.helpers {
        let _ = helper.kill();
        let _ = helper.wait();
    }
    registry.paths.iter().for_each(|path| remove(path));
    exit();
}

fn remove(path: &Path) {
    let _ = if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
}
