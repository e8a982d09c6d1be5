//! Snapshots of a git repository: a commit, read without a checkout, or the work tree.

use std::sync::Arc;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::file::{Content, File, is_python};
use super::git::{Blob, Repository};
use super::{Limits, Snapshot, is_project_file, layout};

const LINK_MODE: &str = "120000";

/// Opens the project in `folder` as `commit` has it.
pub fn open_revision(
    repository: &Arc<Repository>,
    commit: &str,
    label: &str,
    folder: &str,
    limits: &Limits,
) -> Result<Snapshot> {
    let open = || {
        let listing = repository.run(&["ls-tree", "-r", "-z", commit])?;
        let mut files = Vec::new();
        let mut readable = FxHashSet::default();
        for (facts, path) in records(&listing) {
            let [mode, "blob", id] = facts else { continue };
            let object = match mode {
                LINK_MODE if is_python(path) && !path.contains('\n') => format!("{commit}:{path}"),
                LINK_MODE => continue,
                _ => id.to_owned(),
            };
            if path.starts_with(folder)
                && (is_python(path) || path.rsplit('/').next().is_some_and(is_project_file))
            {
                readable.insert(id);
            }
            files.push(File::new(
                path.to_owned(),
                Content::Git(Blob { repository: repository.clone(), object }),
            ));
        }
        repository.prefetch(commit, |id| readable.contains(id))?;
        assemble(repository, files, label, folder, limits)
    };
    open().with_context(|| format!("cannot read {label}"))
}

/// Opens the project in `folder` as it is on disk: tracked files, and new ones that git does not ignore.
pub fn open_work_tree(repository: &Repository, folder: &str, limits: &Limits) -> Result<Snapshot> {
    let label = "the working tree";
    let open = || {
        let scope = if folder.is_empty() { "." } else { folder };
        let list =
            |flags: &[&str]| repository.run(&[&["ls-files", "-z"], flags, &["--", scope]].concat());
        let (index, edited) = rayon::join(
            || list(&["--stage"]),
            || list(&["--modified", "--others", "--exclude-standard"]),
        );
        let (index, edited) = (index?, edited?);
        let edited: FxHashSet<&str> = edited.split_terminator('\0').collect();
        let environments: Vec<_> =
            edited.iter().filter_map(|path| path.strip_suffix("pyvenv.cfg")).collect();
        let clean = records(&index).filter(|(_, path)| !edited.contains(path));
        let mut paths: Vec<_> =
            clean.map(|([mode, id, _], path)| (path, (mode != LINK_MODE).then_some(id))).collect();
        let is_own =
            |path: &&&str| !environments.iter().any(|environment| path.starts_with(environment));
        paths.extend(edited.iter().filter(is_own).map(|path| (*path, None)));
        paths.sort_unstable();
        paths.dedup_by_key(|(path, _)| *path);
        let files = paths.into_iter().filter_map(|(name, blob)| {
            let path = repository.root.join(name);
            let content = match std::fs::metadata(&path) {
                Ok(found) if found.is_file() => {
                    Content::Disk { path, size: found.len(), blob: blob.map(str::to_owned) }
                }
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                    Content::Unreadable(format!("{error}; repair it, or remove it"))
                }
                _ => return None,
            };
            Some(File::new(name.to_owned(), content))
        });
        assemble(repository, files.collect(), label, folder, limits)
    };
    open().with_context(|| format!("cannot read {label}"))
}

/// The three facts and the path of each line that `ls-tree` or `ls-files --stage` prints.
fn records(listing: &str) -> impl Iterator<Item = ([&str; 3], &str)> {
    listing.split_terminator('\0').filter_map(|record| {
        let (facts, path) = record.split_once('\t')?;
        let mut facts = facts.split(' ');
        Some(([facts.next()?, facts.next()?, facts.next()?], path))
    })
}

fn assemble(
    repository: &Repository,
    files: Vec<File>,
    label: &str,
    folder: &str,
    limits: &Limits,
) -> Result<Snapshot> {
    // An older revision may keep the project elsewhere; the layout rules then look for it.
    let inside = format!("{folder}/");
    let exists = files.iter().any(|file| file.path.starts_with(&inside));
    let files = layout::descend(files, if exists { folder } else { "" });
    limits.check_entries(files.len())?;
    let project = repository.root.join(folder);
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    Snapshot::assemble(label.to_owned(), files, &name, limits)
}
