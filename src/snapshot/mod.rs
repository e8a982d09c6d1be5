//! Turns an input into a [`Snapshot`]: its metadata, and files that are read on demand.

mod build;
mod directory;
mod entry_points;
mod file;
pub mod git;
mod layout;
mod limits;
mod links;
pub mod listing;
mod metadata;
mod papers;
pub mod paths;
mod projects;
mod requirement;
mod tarball;
mod tree;
mod wheel;
mod zipped;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};

pub use directory::{list_python, open_directory};
pub use file::{File, Unseen, is_python};
pub use limits::Limits;
pub use metadata::{Metadata, normalize_name};
pub use papers::{CHANGELOG_NAMES, DOCS_FOLDERS, Paper, Papers, is_fragment_folder};
pub use projects::{choose_project, is_project_file, project_folders, project_name};
pub use requirement::Dependency;
pub use tree::{Checkout, NoProject};

use build::Built;
use file::Content;

/// One version of a package.
pub struct Snapshot {
    /// What the user called it, for messages.
    pub label: String,
    pub metadata: Metadata,
    /// The files that an install would hold, sorted by path.
    pub files: Vec<File>,
    /// The modules among them that git ignores, which no commit can be expected to have.
    pub ignored: Vec<File>,
    /// The modules and packages that are out of reach, by the paths that they would have.
    pub unseen: BTreeMap<String, (String, Unseen)>,
    /// Why a project file could not be read, which makes the rest a guess.
    pub fault: Option<String>,
    pub is_from_repository: bool,
    pub papers: Papers,
}

impl Snapshot {
    fn new(
        label: String,
        built: Built,
        papers: Papers,
        is_from_repository: bool,
        limits: &Limits,
    ) -> Result<Self> {
        let Built { mut metadata, mut files, fault } = built;
        // Build tools write `a_b` for the project that its users call `a-b`.
        metadata.name =
            metadata.name.filter(|name| !name.is_empty()).map(|name| name.replace('_', "-"));
        if let Some(pair) = files.windows(2).find(|pair| pair[0].path == pair[1].path) {
            bail!("it holds {} twice; rebuild it", pair[0].path);
        }
        let mut unseen = BTreeMap::new();
        for file in &files {
            match &file.content {
                Content::Unreadable(_) => _ = file.read(limits)?,
                Content::Unseen(what) => {
                    let path = file
                        .path
                        .strip_suffix("/__init__.py")
                        .filter(|_| !is_python(file.location()));
                    unseen.insert(
                        path.unwrap_or(&file.path).to_owned(),
                        (file.location().to_owned(), what.clone()),
                    );
                }
                _ => {}
            }
        }
        files.retain(|file| !matches!(file.content, Content::Unseen(_)));
        let ignored = files
            .extract_if(.., |file| file.is_ignored)
            .filter(|file| file.module_path().is_some())
            .collect();
        if !files.iter().any(|file| file.module_path().is_some()) {
            match (fault, unseen.values().next()) {
                (Some(fault), _) => bail!(fault),
                (_, Some((location, _))) => bail!(
                    "its package is {location}, which cannot be read; run `git submodule update --init`, or repair the link"
                ),
                _ => bail!(NoModule),
            }
        }
        limits.check_total(
            files.iter().filter(|file| is_python(&file.path)).filter_map(File::size).sum(),
        )?;
        Ok(Self { label, metadata, files, ignored, unseen, fault, is_from_repository, papers })
    }

    /// The distribution's name, or its top-level package where no metadata gives one.
    pub fn package(&self) -> &str {
        self.metadata
            .name
            .as_deref()
            .or_else(|| self.top_levels().first().copied())
            .unwrap_or_default()
    }

    pub fn locations(&self) -> Vec<String> {
        locations(&self.files)
    }

    /// Whether both have the same files and the same metadata.
    pub fn is_identical(&self, other: &Self) -> Result<bool> {
        let same_paths =
            self.files.iter().map(|file| &file.path).eq(other.files.iter().map(|file| &file.path));
        let mut pairs = self.files.iter().zip(&other.files);
        pairs.try_fold(
            same_paths && self.metadata == other.metadata && self.unseen == other.unseen,
            |same, (file, other)| Ok(same && file.same_bytes(other)?),
        )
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

/// An input has files, but building it would ship no Python.
#[derive(Debug)]
pub struct NoModule;

impl std::fmt::Display for NoModule {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("it holds no Python module; pass a wheel, an sdist, a project folder or a package folder")
    }
}

impl std::error::Error for NoModule {}

/// Where the top-level packages and modules of `files` are in their repository or folder.
fn locations(files: &[File]) -> Vec<String> {
    let top_level_of = |file: &'_ File| {
        let inside = file.path.find('/').map_or("", |slash| &file.path[slash..]);
        let location = file.location();
        location.strip_suffix(inside).map_or_else(|| paths::parent(location).len(), str::len)
    };
    let all: BTreeSet<&str> =
        files.iter().map(|file| &file.location()[..top_level_of(file)]).collect();
    let is_inner =
        |place: &&str| paths::ancestors(paths::parent(place)).any(|above| all.contains(above));
    let outer = all.iter().copied().filter(|place| !is_inner(place));
    outer.map(|place| if place.is_empty() { "." } else { place }.to_owned()).collect()
}

/// Opens a wheel or an sdist. Its first bytes say which it is, so a renamed file works.
pub fn open_archive(path: &Path, label: &str, limits: &Limits) -> Result<Snapshot> {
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
        let mut files = layout::without_wrapper(files);
        paths::sort(&mut files);
        if files.iter().any(|file| matches!(file.content, Content::Link(_))) {
            files = links::follow(&files, "", limits)?;
        }
        let built = layout::select(&files, layout::Place::default(), limits)?;
        Snapshot::new(
            label.to_owned(),
            built,
            Papers::among(&files, vec![String::new()]),
            false,
            limits,
        )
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
