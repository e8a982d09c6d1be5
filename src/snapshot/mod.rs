//! Turns an input into a [`Snapshot`]: its metadata, and files that are read on demand.

mod directory;
mod file;
pub mod git;
mod layout;
mod limits;
mod metadata;
mod pyproject;
mod tarball;
mod tree;
mod zipped;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};

pub use directory::{open_directory, project_name};
pub use file::{File, is_python};
pub use layout::{choose_project, is_project_file, project_folders};
pub use limits::Limits;
pub use metadata::{Dependency, Metadata, normalize_name};
pub use tree::{open_revision, open_work_tree};

/// One version of a package.
pub struct Snapshot {
    /// What the user called it, for messages.
    pub label: String,
    pub metadata: Metadata,
    /// The files that an install would hold, sorted by path.
    pub files: Vec<File>,
}

impl Snapshot {
    /// Picks the package out of all the files of an input. `folder` names the input's own folder.
    fn assemble(label: String, files: Vec<File>, folder: &str, limits: &Limits) -> Result<Self> {
        let (mut metadata, mut files) = layout::select(files, folder, limits)?;
        // Build tools write `a_b` for the project that its users call `a-b`.
        metadata.name =
            metadata.name.filter(|name| !name.is_empty()).map(|name| name.replace('_', "-"));
        if !files.iter().any(|file| file.module_path().is_some()) {
            bail!(
                "it holds no Python module; pass a wheel, an sdist, a project folder or a package folder"
            );
        }
        files.sort_unstable_by(|left, right| left.path.cmp(&right.path));
        if let Some(pair) = files.windows(2).find(|pair| pair[0].path == pair[1].path) {
            bail!("it holds {} twice; rebuild it", pair[0].path);
        }
        limits.check_total(
            files.iter().filter(|file| is_python(&file.path)).filter_map(File::size).sum(),
        )?;
        Ok(Self { label, metadata, files })
    }

    /// The distribution's name, or its top-level package where no metadata gives one.
    pub fn package(&self) -> &str {
        self.metadata
            .name
            .as_deref()
            .or_else(|| self.top_levels().first().copied())
            .unwrap_or_default()
    }

    pub fn is_from_repository(&self) -> bool {
        self.files.iter().any(File::is_in_git)
    }

    /// Where the top-level packages and modules are in the repository.
    pub fn locations(&self) -> impl Iterator<Item = String> {
        self.files.iter().map(|file| {
            format!("{}{}", file.prefix, file.path.split('/').next().unwrap_or_default())
        })
    }

    /// Whether both have the same files and the same metadata.
    pub fn is_identical(&self, other: &Self) -> Result<bool> {
        let same_paths =
            self.files.iter().map(|file| &file.path).eq(other.files.iter().map(|file| &file.path));
        let mut pairs = self.files.iter().zip(&other.files);
        pairs.try_fold(same_paths && self.metadata == other.metadata, |same, (own, other)| {
            Ok(same && own.same_bytes(other)?)
        })
    }

    /// The names that `import` can start with.
    pub fn top_levels(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.files.iter().filter_map(|file| file.module_path()?.split('/').next()).collect();
        names.dedup();
        names.sort_by_key(|name| name.starts_with('_'));
        names
    }
}

/// Opens a wheel or an sdist. Its first bytes say which it is, so a renamed file works.
pub fn open_archive(path: &Path, limits: &Limits) -> Result<Snapshot> {
    let label = path.display().to_string();
    let open = || {
        let mut start = Vec::new();
        std::fs::File::open(path)?.take(4096).read_to_end(&mut start)?;
        let files = match start.as_slice() {
            [b'P', b'K', ..] => zipped::list(path, limits)?,
            [0x1f, 0x8b, ..] => tarball::list(path, limits)?,
            [] => bail!("the file is empty; download or build it again"),
            _ if is_text_diff(&String::from_utf8_lossy(&start)) => {
                bail!(
                    "this is a text diff; pass the two wheels instead: changelog gen OLD.whl NEW.whl"
                )
            }
            _ => bail!(
                "this is not a wheel or an sdist; pass a .whl, .tar.gz or .zip file, or a folder"
            ),
        };
        Snapshot::assemble(label.clone(), layout::without_wrapper(files), "", limits)
    };
    open().with_context(|| format!("cannot read {label}"))
}

fn is_text_diff(start: &str) -> bool {
    start.lines().any(|line| {
        ["@@ -", "diff -", "+++ ", "Only in "].iter().any(|mark| line.starts_with(mark))
    })
}

/// Refuses an archive entry that would land outside the folder it is unpacked in.
fn checked_entry_path(name: &str) -> Result<String> {
    let path = name.replace('\\', "/");
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    if path.starts_with('/') || has_drive || path.split('/').any(|part| part == "..") {
        bail!("the entry {name} points outside the archive; rebuild the archive");
    }
    Ok(path.trim_start_matches("./").to_owned())
}
