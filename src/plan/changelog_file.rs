//! Finds the file in which a project keeps its changelog.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::document::{Markup, Mention, releases_in};
use crate::snapshot::{CHANGELOG_NAMES, DOCS_FOLDERS};
use crate::version::Version;

/// These also name pages on how to make a release.
const UNSURE_NAMES: &[&str] = &["releases", "release"];
const MARKDOWN: &[&str] = &["md", "markdown", "mdx"];
const OTHER_SUFFIXES: &[&str] = &["", "rst", "txt", "adoc"];
/// As deep as `docs/en/docs/release-notes.md`.
const DOCS_DEPTH: usize = 3;

pub struct ChangelogFile {
    /// A file, or a folder with a page for each release.
    pub path: PathBuf,
    pub releases: Vec<Mention>,
    /// `None` for a folder, or a markup that cannot be edited.
    pub markup: Option<Markup>,
}

impl ChangelogFile {
    /// The changelog of the first of `homes` that has one.
    pub fn find(homes: &[PathBuf]) -> Option<Self> {
        homes.iter().find_map(|home| Self::find_in(home))
    }

    /// Projects keep archives, and pages that only include the real file, so the newest release
    /// decides between several.
    fn find_in(home: &Path) -> Option<Self> {
        let beside = entries(home);
        let is_docs = |path: &&PathBuf| DOCS_FOLDERS.contains(&plain_name(path).as_str());
        let in_docs = beside.iter().filter(is_docs).flat_map(|docs| below(docs, DOCS_DEPTH));
        let in_docs: Vec<PathBuf> = in_docs.collect();
        let candidates = beside.iter().chain(&in_docs).filter_map(|path| {
            let name = plain_name(path);
            let rank = CHANGELOG_NAMES.iter().position(|known| *known == name)?;
            let file = Self::read(path)?;
            let is_beside = path.parent() == Some(home);
            let needed =
                if UNSURE_NAMES.contains(&name.as_str()) { 2 } else { usize::from(!is_beside) };
            (file.releases.len() >= needed).then_some((path.components().count(), rank, file))
        });
        let best = candidates.max_by_key(|(depth, rank, file)| {
            let newest = file.versions().max().cloned();
            (
                newest,
                !file.releases.is_empty(),
                Reverse(*depth),
                Reverse(*rank),
                file.markup == Some(Markup::Markdown),
            )
        });
        best.map(|(.., file)| file)
    }

    fn read(path: &Path) -> Option<Self> {
        if path.is_dir() {
            let pages = entries(path);
            let versions =
                pages.iter().filter_map(|page| Version::split_tag(page.file_stem()?.to_str()?));
            let releases: Vec<_> = versions.map(|(_, version)| Mention::Version(version)).collect();
            let folder = Self { path: path.to_owned(), releases, markup: None };
            return (folder.releases.len() > 1).then_some(folder);
        }
        let suffix = suffix(path);
        if !MARKDOWN.iter().chain(OTHER_SUFFIXES).any(|known| *known == suffix) {
            return None;
        }
        // Whoever writes to a file that cannot be read reports that.
        let bytes =
            if path.is_file() { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let markup = Self::markup_of(path, &text);
        let releases = releases_in(&text, markup.unwrap_or(Markup::Markdown));
        Some(Self { path: path.to_owned(), releases, markup })
    }

    /// By the suffix, or where that does not tell, by the headings.
    pub fn markup_of(path: &Path, text: &str) -> Option<Markup> {
        let has_hash_heading = || {
            text.lines()
                .any(|line| line.starts_with('#') && line.trim_start_matches('#').starts_with(' '))
        };
        let has_underline = || {
            text.lines()
                .any(|line| ["===", "---", "~~~"].iter().any(|start| line.starts_with(start)))
        };
        match suffix(path).as_str() {
            "rst" => Some(Markup::Rst),
            "" | "txt" if has_hash_heading() || text.trim().is_empty() => Some(Markup::Markdown),
            "" | "txt" => has_underline().then_some(Markup::Rst),
            suffix => MARKDOWN.contains(&suffix).then_some(Markup::Markdown),
        }
    }

    pub(super) fn versions(&self) -> impl Iterator<Item = &Version> {
        self.releases.iter().filter_map(|release| match release {
            Mention::Version(version) => Some(version),
            Mention::Date(_) => None,
        })
    }
}

fn plain_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.to_lowercase().replace(['-', '_', ' '], "")
}

fn suffix(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let found = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = found.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// What git does not ignore in `folder`, so that a built copy of the docs does not count.
fn below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.max_depth(Some(depth)).sort_by_file_name(Ord::cmp);
    walk.build().flatten().map(ignore::DirEntry::into_path).collect()
}
