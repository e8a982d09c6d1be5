//! Finds the packages by convention, where no build settings can tell.

use std::collections::BTreeSet;

use super::{Shipped, SourceTree, module_name};
use crate::snapshot::file::module_path;
use crate::snapshot::is_python;

/// Folders beside a package that are not shipped with it.
pub(in crate::snapshot) const NOT_SHIPPED: &[&str] = &[
    "bench",
    "benchmark",
    "benchmarks",
    "bin",
    "build",
    "ci",
    "demo",
    "demos",
    "dev",
    "dist",
    "doc",
    "docs",
    "env",
    "example",
    "examples",
    "fixtures",
    "misc",
    "node_modules",
    "sample",
    "samples",
    "script",
    "scripts",
    "site-packages",
    "tasks",
    "test",
    "testdata",
    "testing",
    "tests",
    "third_party",
    "tools",
    "unit_tests",
    "utils",
    "vendor",
    "venv",
];
pub(in crate::snapshot) const PROJECT_SCRIPTS: &[&str] = &[
    "conftest",
    "dodo",
    "duties",
    "fabfile",
    "hatch_build",
    "manage",
    "noxfile",
    "pdm_build",
    "setup",
    "toxfile",
    "versioneer",
];
const SOURCE_FOLDERS: &[&str] = &["src", "lib", "python", "Lib"];

/// The packages and modules of a folder that is no project.
pub(in crate::snapshot) fn packages_in_folder(tree: &SourceTree) -> Shipped {
    everything_in(tree, if holds_packages(tree, "src") { "src" } else { "" })
}

/// `known` are the top-level names that an earlier build recorded.
pub(super) fn packages_of_project(tree: &SourceTree, name: &str, known: &[&str]) -> Shipped {
    let name = module_name(name);
    let top = TopLevels::of(tree, "");
    let is_flat = top.packages.iter().any(|package| package.eq_ignore_ascii_case(&name));
    if let Some(root) = SOURCE_FOLDERS.iter().find(|root| !is_flat && holds_packages(tree, root)) {
        return everything_in(tree, root);
    }
    let is_ordinary = |top_level: &str| {
        !NOT_SHIPPED.contains(&top_level) && !PROJECT_SCRIPTS.contains(&top_level)
    };
    let is_named = |top_level: &str| {
        top_level.eq_ignore_ascii_case(&name) || name.split('_').next() == Some(top_level)
    };
    let rules: [&dyn Fn(&str) -> bool; 3] = [
        &|top_level| known.contains(&top_level),
        &|top_level| {
            is_named(top_level) || top.packages.contains(top_level) && is_ordinary(top_level)
        },
        &is_ordinary,
    ];
    let rule = rules.into_iter().find(|rule| top.all.iter().any(|top_level| rule(top_level)));
    rule.map(|rule| top.ship(tree, "", rule)).unwrap_or_default()
}

fn holds_packages(tree: &SourceTree, folder: &str) -> bool {
    let mut paths = tree.below(folder).map(|(path, _)| path);
    !paths.clone().any(|path| matches!(path, "__init__.py" | "__init__.pyi"))
        && paths.any(is_python)
}

fn everything_in(tree: &SourceTree, root: &str) -> Shipped {
    let top = TopLevels::of(tree, root);
    let is_beside =
        |name: &str| NOT_SHIPPED.contains(&name) && name != "utils" && !top.packages.contains(name);
    top.ship(tree, root, &|name| !is_beside(name) && !PROJECT_SCRIPTS.contains(&name))
}

/// The names that can be imported from a folder.
struct TopLevels<'f> {
    all: BTreeSet<&'f str>,
    /// Those that have an `__init__`.
    packages: BTreeSet<&'f str>,
}

impl<'f> TopLevels<'f> {
    fn of(tree: &SourceTree<'f>, root: &str) -> Self {
        let mut top = Self { all: BTreeSet::new(), packages: BTreeSet::new() };
        for module in tree.below(root).filter_map(|(path, _)| module_path(path)) {
            let (name, rest) = module.split_once('/').unwrap_or((module, ""));
            top.all.insert(name);
            top.packages.extend((rest == "__init__").then_some(name));
        }
        top
    }

    fn ship(&self, tree: &SourceTree, root: &str, wanted: &dyn Fn(&str) -> bool) -> Shipped {
        let is_shipped = |path: &str| {
            let name = path.split_once('/').map(|(folder, _)| folder).or_else(|| module_path(path));
            name.is_some_and(|name| self.all.contains(name) && wanted(name))
        };
        let files = tree.below(root).filter(|(path, _)| is_shipped(path));
        files.map(|(path, file)| file.at(path.to_owned())).collect()
    }
}
