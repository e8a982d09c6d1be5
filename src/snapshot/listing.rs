//! Lists the files of a commit, read without a checkout, or of a work tree. Lists are sorted by path.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::file::{Content, File, Unseen, is_python};
use super::git::Repository;
use super::paths::{self, file_name, is_within};
use super::{Limits, is_project_file};

pub const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

/// `folder` holds the files that are likely to be read.
pub fn of_commit(
    repository: &Arc<Repository>,
    commit: &str,
    folder: &str,
    limits: &Limits,
) -> Result<Vec<File>> {
    let listing = repository.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
    let entries: Vec<Entry> =
        records(&listing).map(|([mode, _, id], path)| Entry { mode, id, path }).collect();
    prefetch(repository, &entries, folder)?;
    let mut files =
        entries.iter().map(|entry| entry.stored(repository, limits)).collect::<Result<Vec<_>>>()?;
    paths::sort(&mut files);
    Ok(files)
}

/// Tracked files as they are on disk, and new ones that git does not ignore.
pub fn of_work_tree(repository: &Arc<Repository>, limits: &Limits) -> Result<Vec<File>> {
    let (index, edited) = rayon::join(
        || repository.run(&["ls-files", "-z", "--stage", "-v"]),
        || repository.run(&["ls-files", "-z", "--modified", "--others", "--exclude-standard"]),
    );
    let (index, edited) = (index?, edited?);
    let mut edited: FxHashSet<&str> = edited.split_terminator('\0').collect();
    let mut files = Vec::new();
    let mut last_path = "";
    for ([flag, mode, id], path) in records(&index) {
        // A file in conflict has several entries.
        if std::mem::replace(&mut last_path, path) == path {
            continue;
        }
        let (entry, is_edited) = (Entry { mode, id, path }, edited.remove(path));
        let on_disk = repository.root.join(path);
        // A sparse checkout leaves out files that the project still has.
        let is_left_out = flag.eq_ignore_ascii_case("s") && on_disk.symlink_metadata().is_err();
        // Where a system has no links, git writes the target into a plain file.
        let is_plain_link = mode == LINK_MODE && !is_edited && !on_disk.is_symlink();
        // Git does not look at the files that it was told to skip or to assume unchanged.
        let is_unchecked = flag != "H";
        if is_left_out || is_plain_link || mode == SUBMODULE_MODE {
            files.push(entry.stored(repository, limits)?);
        } else if is_edited || is_unchecked || mode == LINK_MODE {
            files.extend(as_on_disk(&repository.root, path));
        } else {
            let content = Content::Disk { path: on_disk, size: None, blob: Some(id.to_owned()) };
            files.push(File::new(path.to_owned(), content));
        }
    }

    files.extend(untracked(&repository.root, &edited));
    paths::sort(&mut files);
    Ok(files)
}

/// The Python files that git ignores in these places of a work tree.
pub(super) fn ignored(repository: &Repository, places: &[String]) -> Result<Vec<File>> {
    let mut arguments = vec!["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
    arguments.extend(places.iter().map(String::as_str));
    let listing = repository.run(&arguments)?;
    let paths = listing
        .split_terminator('\0')
        .filter(|path| is_python(path) || path.ends_with("/pyvenv.cfg"));
    let files = untracked(&repository.root, &paths.collect());
    let modules = files.into_iter().filter(|file| matches!(file.content, Content::Disk { .. }));
    Ok(modules.map(|file| File { is_ignored: true, ..file }).collect())
}

fn untracked(root: &Path, paths: &FxHashSet<&str>) -> Vec<File> {
    let environments: Vec<&str> =
        paths.iter().filter_map(|path| path.strip_suffix("/pyvenv.cfg")).collect();
    let own =
        paths.iter().filter(|path| !environments.iter().any(|folder| is_within(path, folder)));
    // People link their environments and other checkouts into the root.
    let is_root_link =
        |file: &File| matches!(file.content, Content::Link(_)) && !file.path.contains('/');
    own.filter_map(|path| as_on_disk(root, path)).filter(|file| !is_root_link(file)).collect()
}

/// `None` for a file that was deleted.
fn as_on_disk(root: &Path, name: &str) -> Option<File> {
    let path = root.join(name);
    let content = match path.symlink_metadata() {
        Ok(found) if found.is_file() => Content::Disk { path, size: Some(found.len()), blob: None },
        Ok(found) if found.is_symlink() => {
            let target = path.read_link().ok()?;
            let to_root = "../".repeat(name.matches('/').count());
            let target = target
                .strip_prefix(root)
                .map_or(target.clone(), |inside| Path::new(&to_root).join(inside));
            Content::Link(target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
        }
        Err(error)
            if !matches!(
                error.kind(),
                std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory
            ) =>
        {
            Content::Unreadable(format!("{error}; repair it, or remove it"))
        }
        _ => return None,
    };
    Some(File::new(name.to_owned(), content))
}

struct Entry<'l> {
    mode: &'l str,
    id: &'l str,
    path: &'l str,
}

impl Entry<'_> {
    /// The file as git has stored it.
    fn stored(&self, repository: &Arc<Repository>, limits: &Limits) -> Result<File> {
        if self.mode == SUBMODULE_MODE {
            return Ok(File::unseen(self.path, Unseen::Submodule(self.id.to_owned())));
        }
        let mut file = File::in_git(repository, self.path, self.id);
        if self.mode == LINK_MODE {
            file.content = Content::Link(file.read_text(limits)?);
        }
        Ok(file)
    }
}

fn prefetch(repository: &Repository, entries: &[Entry], folder: &str) -> Result<()> {
    let is_read = |entry: &&Entry| {
        entry.mode == LINK_MODE || is_within(entry.path, folder) && is_likely_read(entry.path)
    };
    repository.prefetch(entries.iter().filter(is_read).map(|entry| entry.id))
}

pub(super) fn is_likely_read(path: &str) -> bool {
    let name = file_name(path);
    is_python(path) || is_project_file(name) || matches!(name, ".gitignore" | "MANIFEST.in")
}

/// The first three facts and the path of each line that `ls-tree` or `ls-files --stage` prints.
fn records(listing: &str) -> impl Iterator<Item = ([&str; 3], &str)> {
    listing.split_terminator('\0').filter_map(|record| {
        let (facts, path) = record.split_once('\t')?;
        let mut facts = facts.split(' ');
        Some(([facts.next()?, facts.next()?, facts.next()?], path))
    })
}
