//! What a project writes about itself: its README, its docs, its changelog and its news fragments.

use anyhow::Result;

use super::file::Content;
use super::paths::{below, file_name, parent};
use super::{File, wheel};

/// In lower case and without `-` or `_`, the likeliest first.
pub const CHANGELOG_NAMES: &[&str] =
    &["changelog", "changes", "history", "news", "releasenotes", "whatsnew", "releases", "release"];
pub const DOCS_FOLDERS: &[&str] = &["docs", "doc", "documentation"];
const TEXT_SUFFIXES: &[&str] = &["md", "mdx", "markdown", "rst", "txt"];
/// Parts of the names that projects give their folder of fragments.
const FRAGMENT_FOLDERS: &[&str] =
    &["news", "change", "fragment", "unreleased", "releasenote", "release-note", "release_note"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paper {
    /// The README, or a page of the docs.
    Manual,
    Changelog,
    /// A file in a place, or with a name, that a fragment may have.
    Fragment,
}

impl Paper {
    /// `path` is from the project's folder.
    pub fn at(path: &str) -> Option<Self> {
        let (folder, name) =
            (parent(path).to_ascii_lowercase(), file_name(path).to_ascii_lowercase());
        let (stem, suffix) = name.rsplit_once('.').unwrap_or((&name, ""));
        let top = folder.split('/').next().unwrap_or_default();
        let (is_text, is_in_docs) = (TEXT_SUFFIXES.contains(&suffix), DOCS_FOLDERS.contains(&top));
        let is_changelog = || CHANGELOG_NAMES.contains(&stem.replace(['-', '_', ' '], "").as_str());
        let is_numbered = name.starts_with(|first: char| first.is_ascii_digit() || first == '+')
            && (is_text || !stem.contains('.'));
        if suffix == "py"
            || top.starts_with("test")
            || stem == "readme" && !folder.is_empty() && !is_in_docs
        {
            None
        } else if (is_text || suffix.is_empty())
            && (folder.is_empty() || is_in_docs)
            && is_changelog()
        {
            Some(Self::Changelog)
        } else if is_fragment_folder(&folder) || is_numbered && !is_in_docs && !folder.is_empty() {
            Some(Self::Fragment)
        } else {
            let is_readme =
                stem == "readme" || path == "PKG-INFO" || wheel::in_info_folder(path, "METADATA");
            (is_readme || is_text && is_in_docs).then_some(Self::Manual)
        }
    }
}

pub fn is_fragment_folder(folder: &str) -> bool {
    let mut nearest = folder.rsplit('/').take(2);
    nearest.any(|part| FRAGMENT_FOLDERS.iter().any(|word| part.to_ascii_lowercase().contains(word)))
}

/// The papers of one version, and where it keeps them.
#[derive(Default)]
pub struct Papers {
    /// The project's own folder, and then the root if that is no other project's.
    pub homes: Vec<String>,
    files: Vec<(Paper, File)>,
}

impl Papers {
    pub(super) fn among(files: &[File], homes: Vec<String>) -> Self {
        let mut papers = Self { homes, files: Vec::new() };
        let outermost = papers.homes.last().cloned().unwrap_or_default();
        let readable = below(files, &outermost)
            .filter(|(_, file)| !matches!(file.content, Content::Link(_) | Content::Unseen(_)));
        papers.files = readable
            .filter_map(|(_, file)| Some((papers.sort_of(&file.path)?, file.clone())))
            .collect();
        papers
    }

    /// `path` is from the root of the repository.
    pub fn sort_of(&self, path: &str) -> Option<Paper> {
        let from = |home: &String| {
            if home.is_empty() { Some(path) } else { path.strip_prefix(home)?.strip_prefix('/') }
        };
        self.homes.iter().find_map(from).and_then(Paper::at)
    }

    pub fn of_sort(&self, wanted: Paper) -> impl Iterator<Item = &File> {
        self.files.iter().filter(move |(sort, _)| *sort == wanted).map(|(_, file)| file)
    }

    /// The papers of one sort that are at hand, after one fetch for those that a blobless clone lacks.
    pub fn fetched(&self, wanted: Paper) -> Result<Vec<&File>> {
        let files: Vec<&File> = self.of_sort(wanted).collect();
        super::git::fetch_missing(&files)?;
        Ok(files)
    }
}
