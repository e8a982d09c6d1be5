//! Hatchling selects files with patterns like git's, and rewrites the start of their paths.

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::RegexBuilder;

use super::declared::Declared;
use super::table::Table;
use super::version::VersionSource;
use super::{Build, Shipped, SourceTree, module_name};
use crate::snapshot::File;
use crate::snapshot::paths::{file_name, join, parent};

const VERSION_PATTERN: &str =
    r#"(?i)^(?:__version__|VERSION) *(?::[^=\n]*)?= *['"]v?(?P<version>.+?)['"]"#;
/// How many folders above the project a `.gitignore` is looked for.
const IGNORE_FILE_HEIGHT: usize = 8;

pub(super) fn build(tree: &SourceTree, pyproject: Table, name: Option<&str>) -> Result<Build> {
    let own_file = tree.toml("hatch.toml")?;
    let table =
        |key: &str| Table::of(own_file.as_ref()).at(key).or(pyproject.at("tool.hatch").at(key));
    let wheel = Wheel { tree, settings: table("build") };
    let scripts = wheel.setting("shared-scripts").pairs().flat_map(|(source, target)| {
        tree.ship(source, target, |_, _| true).into_iter().map(|file| file.path)
    });
    let declared = Declared::with(version(tree, table("version"))?, scripts.collect());
    Ok(Build { declared, shipped: wheel.files(name.unwrap_or_default())? })
}

fn version(tree: &SourceTree, settings: Table) -> Result<VersionSource> {
    let Some(file) = settings.at("path").text() else { return Ok(VersionSource::Tags) };
    if settings.at("source").text() == Some("code") {
        let name = settings.at("expression").text().unwrap_or("__version__").to_owned();
        return Ok(VersionSource::Variable { file: file.to_owned(), name });
    }
    let pattern = settings.at("pattern").text().unwrap_or(VERSION_PATTERN);
    let Ok(pattern) = RegexBuilder::new(pattern).multi_line(true).crlf(true).build() else {
        return Ok(VersionSource::Variable { file: file.to_owned(), name: "__version__".into() });
    };
    let text = tree.text(file)?.unwrap_or_default();
    let found = pattern.captures(&text).and_then(|found| found.name("version"));
    Ok(found.map_or(VersionSource::Tags, |found| VersionSource::Given(found.as_str().to_owned())))
}

struct Wheel<'w> {
    tree: &'w SourceTree<'w>,
    settings: Table<'w>,
}

impl<'w> Wheel<'w> {
    fn setting(&self, key: &str) -> Table<'w> {
        self.settings.at("targets.wheel").at(key).or(self.settings.at(key))
    }

    fn paths(&self, key: &str) -> Vec<String> {
        self.setting(key).texts().into_iter().map(plain).collect()
    }

    fn files(&self, project: &str) -> Result<Option<Shipped>> {
        let include = self.setting("include").texts();
        let (mut packages, mut only) = (self.paths("packages"), self.paths("only-include"));
        let forced: Vec<(&str, &str)> = self.setting("force-include").pairs().collect();
        if include.is_empty() && packages.is_empty() && only.is_empty() {
            packages.extend(self.default_package(project));
            if packages.is_empty()
                && forced.is_empty()
                && !self.setting("bypass-selection").is_true()
            {
                return Ok(None);
            }
        }
        let sources = self.sources(&packages);
        if only.is_empty() {
            only = packages;
        }
        let artifacts = patterns(self.setting("artifacts").texts());
        let ignore_file =
            if self.setting("ignore-vcs").is_true() { None } else { self.ignore_file()? };
        let ignored = ignore_file.iter().flat_map(|text| text.lines());
        let excluded = patterns(ignored.chain(self.setting("exclude").texts()));
        let only_packages = self.setting("only-packages").is_true();
        let is_allowed = |path: &str| {
            !matches(&excluded, path) && (!only_packages || self.tree.is_package(parent(path)))
        };

        let mut files = Vec::new();
        for path in &only {
            let is_file = self.tree.file(path).is_some();
            let keep =
                |path: &str, _: &File| is_file || is_allowed(path) || matches(&artifacts, path);
            files.extend(self.tree.ship(path, path, keep));
        }
        if only.is_empty() && !include.is_empty() {
            let included = patterns(include);
            let keep = |path: &str, _: &File| {
                matches(&included, path) && is_allowed(path) || matches(&artifacts, path)
            };
            files = self.tree.ship("", "", keep);
        }
        for (source, target) in forced {
            files.extend(self.tree.ship(source, target.trim_start_matches('/'), |_, _| true));
        }
        Ok(Some(files.into_iter().map(|file| rewritten(file, &sources)).collect()))
    }

    /// The package, the module or the namespace that has the project's name.
    fn default_package(&self, project: &str) -> Option<String> {
        [project.replace(['-', '.'], "_"), module_name(project)].into_iter().find_map(|name| {
            let package = [name.clone(), format!("src/{name}")]
                .into_iter()
                .find(|path| self.tree.is_package(path));
            let module =
                || Some(format!("{name}.py")).filter(|path| self.tree.file(path).is_some());
            let namespace = || {
                let wanted = format!("{name}/__init__.py");
                let mut parts = self.tree.below("").filter_map(|(path, _)| path.split_once('/'));
                parts.find(|(_, rest)| *rest == wanted).map(|(folder, _)| folder.to_owned())
            };
            package.or_else(module).or_else(namespace).filter(|_| !name.is_empty())
        })
    }

    /// Each folder with what replaces it at the start of a path, in the order that they are tried.
    fn sources(&self, packages: &[String]) -> Vec<(String, String)> {
        let dropped = self.paths("sources").into_iter().map(|source| (source, String::new()));
        let replaced =
            self.setting("sources").pairs().map(|(source, target)| (plain(source), plain(target)));
        let mut sources: Vec<_> = dropped.chain(replaced).collect();
        for package in packages.iter().filter(|package| file_name(package) != *package) {
            if !sources.iter().any(|(source, _)| source == package) {
                sources.push((parent(package).to_owned(), String::new()));
            }
        }
        sources.sort();
        sources
    }

    /// Hatchling reads the nearest one alone.
    fn ignore_file(&self) -> Result<Option<String>> {
        let mut paths = (0..IGNORE_FILE_HEIGHT).map(|height| "../".repeat(height) + ".gitignore");
        paths
            .find(|path| self.tree.file(path).is_some())
            .map_or(Ok(None), |path| self.tree.text(&path))
    }
}

fn rewritten(file: File, sources: &[(String, String)]) -> File {
    let path = sources.iter().find_map(|(source, target)| {
        let rest = if source.is_empty() {
            &file.path
        } else {
            file.path.strip_prefix(source)?.strip_prefix('/')?
        };
        join(target, rest)
    });
    match path {
        Some(path) => file.at(path),
        None => file,
    }
}

fn patterns<'p>(lines: impl IntoIterator<Item = &'p str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in lines {
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

fn matches(patterns: &Gitignore, path: &str) -> bool {
    !path.starts_with('/') && patterns.matched_path_or_any_parents(path, false).is_ignore()
}

/// A path from the project's folder, without `./` or a leading slash.
fn plain(path: &str) -> String {
    join("", path.trim_start_matches('/')).unwrap_or_else(|| path.to_owned())
}
