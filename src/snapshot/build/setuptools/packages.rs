//! The packages and modules that setuptools is given, finds or discovers, and where each one is.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::data_files::DataFiles;
use super::{Setup, SourceTree};
use crate::python::{Call, Constant};
use crate::snapshot::build::globs::Globs;
use crate::snapshot::build::{Shipped, guess};
use crate::snapshot::file::module_path;
use crate::snapshot::paths::{ancestors, join, parent};

/// The names that discovery passes over beside the project file.
const RESERVED_PACKAGES: &[&str] = &[
    "benchmark",
    "benchmarks",
    "bin",
    "build",
    "changelog",
    "ci",
    "debian",
    "dist",
    "doc",
    "docs",
    "documentation",
    "env",
    "example",
    "examples",
    "exercise",
    "exercises",
    "fabfile",
    "htmlcov",
    "manpages",
    "news",
    "newsfragments",
    "python",
    "requirements",
    "scripts",
    "site_scons",
    "tasks",
    "test",
    "tests",
    "tools",
    "unit_test",
    "unit_tests",
    "util",
    "utils",
    "venv",
];
const RESERVED_MODULES: &[&str] = &[
    "benchmark",
    "benchmarks",
    "build",
    "conanfile",
    "conftest",
    "dodo",
    "example",
    "examples",
    "exercise",
    "exercises",
    "fabfile",
    "manage",
    "noxfile",
    "pavement",
    "setup",
    "tasks",
    "test",
    "tests",
    "toxfile",
];

/// `None` where an argument is computed, or discovery would refuse to choose.
pub(super) fn shipped(tree: &SourceTree, setup: &Setup, uses_git: bool) -> Result<Option<Shipped>> {
    let Some(layout) = Layout::of(tree, setup) else { return Ok(None) };
    let data = DataFiles::new(tree, setup, uses_git)?;
    let mut files = Vec::new();
    for module in &layout.modules {
        let target = module.replace('.', "/");
        let (package, name) = module.rsplit_once('.').unwrap_or(("", module));
        let source = format!("./{}/{name}.py", layout.folder_of(package));
        files.extend(tree.ship(&source, &format!("{target}.py"), |_, _| true));
    }
    for package in &layout.packages {
        let (folder, target) = (layout.folder_of(package), package.replace('.', "/"));
        let is_data = data.of_package(package);
        // A file belongs to the nearest package above it.
        let is_own = |path: &str| {
            let name = |inner: &str| format!("{package}.{}", inner.replace('/', "."));
            ancestors(parent(path)).all(|inner| !layout.packages.contains(&name(inner)))
        };
        for (path, file) in tree.below(&folder) {
            let is_module = !path.contains('/') && module_path(path).is_some();
            if is_module
                || is_own(path) && is_data(path, &join(&folder, path).unwrap_or_default(), file)
            {
                files.extend(join(&target, path).map(|path| file.at(path)));
            }
        }
    }
    if layout.is_guessed {
        let name = setup.written("name").and_then(Constant::text).unwrap_or_default();
        let mut packages = guess::packages_of_project(tree, name, &[]);
        packages.retain(|file| file.path.contains('/'));
        files.extend(packages);
    }
    Ok(Some(files))
}

struct Layout<'t> {
    tree: &'t SourceTree<'t>,
    /// The folder of each package that is not where its name says, with `""` for the root.
    folders: BTreeMap<String, String>,
    packages: BTreeSet<String>,
    modules: Vec<String>,
    /// The packages are computed, and must be found by convention.
    is_guessed: bool,
}

impl<'t> Layout<'t> {
    fn of(tree: &'t SourceTree<'t>, setup: &Setup) -> Option<Self> {
        let mut layout = Self {
            tree,
            folders: BTreeMap::new(),
            packages: BTreeSet::new(),
            modules: Vec::new(),
            is_guessed: false,
        };
        if let Some(folders) = setup.written("package_dir") {
            for (package, folder) in folders.entries()? {
                layout.folders.insert(package.clone(), folder.text()?.to_owned());
            }
        }
        if let Some(modules) = setup.written("py_modules") {
            layout.modules = modules.texts()?.into_iter().map(str::to_owned).collect();
        }
        match setup.get("packages") {
            Some(packages) if layout.add(packages).is_some() => {}
            Some(_) => return layout.with_computed_packages(),
            None if setup.written("py_modules").is_some() => {}
            None => layout.discover()?,
        }
        // Code that we cannot see must have said where the packages are.
        let is_found = |package: &String| tree.is_folder(&layout.folder_of(package));
        if setup.0.is_open && !layout.packages.iter().any(is_found) {
            return layout.with_computed_packages();
        }
        Some(layout)
    }

    /// Keeps what the other arguments say. `None` if they say nothing.
    fn with_computed_packages(mut self) -> Option<Self> {
        let modules = std::mem::take(&mut self.modules);
        self.packages.clear();
        self.is_guessed = self.folders.keys().all(String::is_empty);
        if !self.is_guessed {
            self.discover()?;
        }
        self.modules = modules;
        (!self.is_guessed || !self.modules.is_empty()).then_some(self)
    }

    fn folder_of(&self, package: &str) -> String {
        let path = package.replace('.', "/");
        let mut known = ancestors(&path).chain([""]).filter_map(|start| {
            Some(format!(
                "./{}/{}",
                self.folders.get(&start.replace('/', "."))?,
                &path[start.len()..]
            ))
        });
        let folder = known.next().unwrap_or_else(|| path.clone());
        join("", &folder).unwrap_or(folder)
    }

    fn add(&mut self, packages: &Constant) -> Option<()> {
        match packages {
            Constant::Text(package) => _ = self.packages.insert(package.replace('/', ".")),
            Constant::List(items) => items.iter().try_for_each(|item| self.add(item))?,
            Constant::Call(call) => self.find(call)?,
            _ => return None,
        }
        Some(())
    }

    /// `find_packages(where, exclude, include)`, or its twin for namespaces.
    fn find(&mut self, call: &Call) -> Option<()> {
        let wants_init = call.name == "find_packages";
        if call.is_open || !wants_init && call.name != "find_namespace_packages" {
            return None;
        }
        let argument = |index: usize, name: &str, default: &[&'static str]| match call
            .arguments
            .get(index)
            .or(call.keyword(name))
        {
            Some(Constant::Text(one)) => Some(vec![one.as_str()]),
            Some(several) => several.texts(),
            None => Some(default.to_vec()),
        };
        let roots = argument(0, "where", &["."])?;
        let excluded = Globs::of_names(argument(1, "exclude", &[])?);
        let included = Globs::of_names(argument(2, "include", &["*"])?);
        for root in &roots {
            let mut found = self.packages_in(root, wants_init);
            found.retain(|package| included.matches(package) && !excluded.matches(package));
            // In the settings files, `where` also says where the packages are.
            for top in found.iter().filter_map(|package| package.split('.').next()) {
                if !self.tree.is_folder(&self.folder_of(top)) {
                    self.folders.insert(top.to_owned(), format!("{root}/{top}"));
                }
            }
            self.packages.extend(found);
        }
        if let [root] = roots[..] {
            self.folders.entry(String::new()).or_insert_with(|| root.to_owned());
        }
        Some(())
    }

    /// The dotted names of the folders in `root`; with `wants_init`, only of regular packages.
    fn packages_in(&self, root: &str, wants_init: bool) -> Vec<String> {
        let parents: BTreeSet<&str> = self.tree.below(root).map(|(path, _)| parent(path)).collect();
        let folders: BTreeSet<&str> = parents.into_iter().flat_map(ancestors).collect();
        let is_package = |folder: &&str| {
            let has_init = |inner: &str| self.tree.is_package(&format!("{root}/{inner}"));
            !folder.contains('.') && (!wants_init || ancestors(folder).all(has_init))
        };
        folders.into_iter().filter(is_package).map(|folder| folder.replace('/', ".")).collect()
    }

    fn modules_in(&self, root: &str) -> Vec<String> {
        let files =
            self.tree.below(root).filter(|(path, _)| !path.contains('/') && path.ends_with(".py"));
        files.filter_map(|(path, _)| module_path(path)).map(str::to_owned).collect()
    }

    /// What setuptools does when it is given neither packages nor modules.
    fn discover(&mut self) -> Option<()> {
        let placed: Vec<_> =
            self.folders.iter().filter(|(package, _)| !package.is_empty()).collect();
        for (package, folder) in &placed {
            let inner = self
                .packages_in(folder, false)
                .into_iter()
                .map(|inner| format!("{package}.{inner}"));
            self.packages.extend(inner.chain([(*package).clone()]));
        }
        if !placed.is_empty() {
            return Some(());
        }
        let root = self.folders.get("").map_or("src", String::as_str).to_owned();
        if self.tree.below(&root).any(|(path, _)| module_path(path).is_some()) {
            self.packages.extend(self.packages_in(&root, false));
            self.modules = self.modules_in(&root);
            self.folders.insert(String::new(), root);
            return Some(());
        }
        let is_free =
            |name: &str, reserved: &[&str]| !reserved.contains(&name) && !name.starts_with('_');
        let modules = self.tree.below("").filter_map(|(path, _)| module_path(path));
        let tops = modules.filter_map(|module| Some(module.split_once('/')?.0));
        let tops: BTreeSet<&str> = tops.filter(|top| is_free(top, RESERVED_PACKAGES)).collect();
        if tops.is_empty() {
            self.modules = self.modules_in("");
            self.modules.retain(|module| is_free(module, RESERVED_MODULES));
            return (self.modules.len() == 1).then_some(());
        }
        let mut packages = self.packages_in("", false);
        packages.retain(|package| package.split('.').next().is_some_and(|top| tops.contains(top)));
        self.packages.extend(packages);
        (tops.iter().filter(|top| !top.ends_with("-stubs")).count() <= 1).then_some(())
    }
}
