//! Follows the symbolic links in a list of files, as a checkout or an unpacked archive would.

use std::path::Path;

use anyhow::Result;

use super::file::{Content, Unseen};
use super::paths::{self, ancestors, below, file_name, find, is_within, join, parent};
use super::{File, Limits, is_python};
use crate::boundary::enters_git;

const MAX_LINKS: usize = 40;

/// `files` with each link in `folder` replaced by what it leads to. Both are sorted by path.
pub(super) fn follow(files: &[File], folder: &str, limits: &Limits) -> Result<Vec<File>> {
    let is_link = |file: &&File| matches!(file.content, Content::Link(_));
    let mut follower = Follower { files, limits, found: Vec::new(), steps: 0, open: Vec::new() };
    for link in files.iter().filter(is_link).filter(|link| is_within(&link.path, folder)) {
        follower.add(&link.path, link)?;
    }
    let mut all = follower.found;
    let has_more = !all.is_empty();
    all.extend(files.iter().filter(|file| !is_link(file)).cloned());
    if has_more {
        paths::sort(&mut all);
    }
    Ok(all)
}

/// Stands for a link that cannot be followed, if Python could be behind it.
pub(super) fn unseen(path: &str, target: &str) -> Option<File> {
    let could_be_python = is_python(path) || !file_name(path).contains('.');
    could_be_python.then(|| File::unseen(path, Unseen::Link(target.to_owned())))
}

struct Follower<'f> {
    files: &'f [File],
    limits: &'f Limits,
    found: Vec<File>,
    steps: usize,
    /// The links that are being followed.
    open: Vec<&'f str>,
}

impl<'f> Follower<'f> {
    /// Adds `file`, or what it leads to, as `path`.
    fn add(&mut self, path: &str, file: &'f File) -> Result<()> {
        self.steps += 1;
        self.limits.check_entries(self.steps)?;
        let Content::Link(text) = &file.content else {
            self.found.push(file.at(path.to_owned()));
            return Ok(());
        };
        let Some(target) = self.resolve(&file.path) else {
            self.found.extend(unseen(path, text));
            return Ok(());
        };
        if let Some(linked) = find(self.files, &target) {
            return self.add(path, linked);
        }
        // A folder that holds the link has been seen already.
        let mut links = self.open.iter().copied().chain([file.path.as_str()]);
        if self.open.len() > MAX_LINKS || links.any(|link| is_within(link, &target)) {
            return Ok(());
        }
        let mut inside = below(self.files, &target).peekable();
        if inside.peek().is_none() {
            let stand_in = unseen(path, text);
            let submodule = self.submodule_around(&target);
            self.found
                .extend(stand_in.map(|own| submodule.map_or(own.clone(), |it| it.at(own.path))));
        }
        self.open.push(&file.path);
        inside.try_for_each(|(rest, inner)| self.add(&format!("{path}/{rest}"), inner))?;
        self.open.pop();
        Ok(())
    }

    /// The path without links that `path` leads to. `None` if that is outside, or in `.git`.
    fn resolve(&self, path: &str) -> Option<String> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let link = ancestors(&path).find_map(|start| match &find(self.files, start)?.content {
                Content::Link(target) => Some((start, target)),
                _ => None,
            });
            let Some((link, target)) = link else {
                return (!enters_git(Path::new(&path))).then_some(path);
            };
            path = join(parent(link), &format!("{target}{}", &path[link.len()..]))?;
        }
        None
    }

    fn submodule_around(&self, path: &str) -> Option<&'f File> {
        let mut stand_ins =
            ancestors(path).filter_map(|folder| find(self.files, &format!("{folder}/__init__.py")));
        stand_ins.find(|file| matches!(file.content, Content::Unseen(Unseen::Submodule(_))))
    }
}
