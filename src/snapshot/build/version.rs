//! Finds a version that a project keeps in its code.

use super::{SourceTree, module_name};
use crate::python::{Constant, parent_part};
use crate::snapshot::File;
use crate::version::Version;

/// Where packages keep `__version__`, the likeliest first.
const USUAL_MODULES: &[&str] = &["", ".__version__", ".__about__", "._version", ".version"];
const MAX_IMPORTS: usize = 8;

#[derive(Clone, Default)]
pub(super) enum VersionSource {
    Given(String),
    /// A module's variable, by its dotted name.
    Attribute(String),
    /// The variable of this name in this file of the project.
    Variable {
        file: String,
        name: String,
    },
    /// The build asks git, so any version in the code is a placeholder.
    Tags,
    /// The build computes it, most likely from the package's `__version__`.
    #[default]
    Package,
}

impl VersionSource {
    pub(super) fn find(
        &self,
        tree: &SourceTree,
        shipped: &[File],
        project: Option<&str>,
    ) -> Option<Version> {
        let code = Code { tree, shipped };
        match self {
            Self::Given(text) => Version::parse(text),
            Self::Attribute(name) => code.attribute(name, 0),
            Self::Variable { file, name } => {
                let file = tree.file(file)?;
                let own = shipped.iter().find(|own| own.location() == file.location());
                code.variable(own.unwrap_or(file), name, 0)
            }
            Self::Tags => None,
            Self::Package => {
                let package = main_package(shipped, project)?;
                let version = |module| code.attribute(&format!("{package}{module}.__version__"), 0);
                USUAL_MODULES.iter().find_map(version)
            }
        }
    }
}

/// The top-level package that has the project's name, or else the only one.
fn main_package(shipped: &[File], project: Option<&str>) -> Option<String> {
    let modules = shipped.iter().filter_map(File::module_path);
    let modules = modules.map(|path| path.strip_suffix("/__init__").unwrap_or(path));
    let names: Vec<&str> =
        modules.filter(|name| !name.starts_with(['_', '.']) && !name.starts_with("test")).collect();
    let project = project.map(module_name);
    let named = names.iter().find(|name| Some(name.to_lowercase().replace('/', "_")) == project);
    let mut top_levels = names.iter().filter(|name| !name.contains('/'));
    let only = top_levels.next().filter(|_| top_levels.next().is_none());
    named.or(only).map(|name| name.replace('/', "."))
}

struct Code<'c> {
    tree: &'c SourceTree<'c>,
    shipped: &'c [File],
}

impl Code<'_> {
    fn attribute(&self, dotted: &str, imports: usize) -> Option<Version> {
        let (module, name) = dotted.rsplit_once('.').filter(|_| imports < MAX_IMPORTS)?;
        let module = module.replace('.', "/");
        let paths = [format!("{module}/__init__.py"), format!("{module}.py")];
        let shipped = self.shipped.iter().find(|file| paths.contains(&file.path));
        let file = shipped.or_else(|| paths.iter().find_map(|path| self.tree.file(path)))?;
        self.variable(file, name, imports)
    }

    fn variable(&self, file: &File, name: &str, imports: usize) -> Option<Version> {
        // What git ignores was written by an earlier build.
        let module = file.module_path().filter(|_| !file.is_ignored)?.replace('/', ".");
        match self.tree.constants(file, parent_part(&module))?.get(name)? {
            Constant::Text(text) => Version::parse(text),
            Constant::Imported(dotted) => self.attribute(dotted, imports + 1),
            parts => Version::parse(&parts.texts()?.join(".")),
        }
    }
}
