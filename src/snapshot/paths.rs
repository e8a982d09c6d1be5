//! Paths inside an input, which are text with `/` between their parts, and lists sorted by them.

use super::File;

/// `path` as seen from `folder`, without `.` and `..`. `None` if it leaves the input.
pub fn join(folder: &str, path: &str) -> Option<String> {
    if path.starts_with('/') {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            ".." => _ = parts.pop()?,
            "" | "." => {}
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `a/b/c`, `a/b` and `a`.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path))).take_while(|path| !path.is_empty())
}

/// Whether `path` is `folder` or is inside it. The root, `""`, holds all.
pub fn is_within(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(super) fn sort(files: &mut [File]) {
    files.sort_by(|left, right| left.path.cmp(&right.path));
}

pub fn find<'f>(files: &'f [File], path: &str) -> Option<&'f File> {
    files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &files[index])
}

/// The files at any depth of `folder`, with their paths from there.
pub(super) fn below<'f>(
    files: &'f [File],
    folder: &str,
) -> impl Iterator<Item = (&'f str, &'f File)> + Clone + use<'f> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let rest = &files[files.partition_point(|file| file.path < prefix)..];
    let inside = &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))];
    let length = prefix.len();
    inside.iter().map(move |file| (&file.path[length..], file))
}
