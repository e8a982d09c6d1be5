//! The files that setuptools ships as a package's data. They may be Python too: many projects list
//! only their top package, and get the folders below it in this way.

use anyhow::Result;

use super::{Setup, SourceTree};
use crate::python::Constant;
use crate::snapshot::build::globs::Globs;
use crate::snapshot::{File, is_python};

pub(super) struct DataFiles<'s> {
    setup: &'s Setup,
    /// Whether the files of the sdist count.
    takes_sdist: bool,
    /// setuptools-scm puts all that git tracks into the sdist.
    uses_git: bool,
    /// The lines of `MANIFEST.in`: whether each adds or removes, and what.
    manifest: Vec<(bool, Globs)>,
}

impl<'s> DataFiles<'s> {
    pub(super) fn new(tree: &SourceTree, setup: &'s Setup, uses_git: bool) -> Result<Self> {
        let takes_sdist =
            setup.get("include_package_data").is_some_and(|flag| *flag != Constant::Bool(false));
        let text = if takes_sdist { tree.text("MANIFEST.in")? } else { None };
        let text = text.unwrap_or_default().replace("\\\r\n", " ").replace("\\\n", " ");
        Ok(Self { setup, takes_sdist, uses_git, manifest: text.lines().filter_map(rule).collect() })
    }

    /// A test of a file, given its path in the package and its path in the project.
    pub(super) fn of_package(&self, package: &str) -> impl Fn(&str, &str, &File) -> bool {
        let listed = self.patterns("package_data", package).map(Globs::of_paths);
        let excluded =
            Globs::of_names(self.patterns("exclude_package_data", package).unwrap_or_default());
        move |path, in_project, file| {
            // Of a list that code computes, assume that it has data and no modules.
            let is_listed = listed.as_ref().map_or(!is_python(path), |listed| listed.matches(path));
            (is_listed || path == "py.typed" || self.is_in_sdist(in_project, file))
                && !excluded.matches(path)
        }
    }

    fn patterns(&self, argument: &str, package: &str) -> Option<Vec<&'s str>> {
        let Some(table) = self.setup.get(argument) else { return Some(Vec::new()) };
        let own =
            table.entries()?.iter().filter(|(name, _)| ["", "*", package].contains(&name.as_str()));
        Some(own.map(|(_, patterns)| patterns.texts()).collect::<Option<Vec<_>>>()?.concat())
    }

    fn is_in_sdist(&self, path: &str, file: &File) -> bool {
        let last_rule = self.manifest.iter().rfind(|(_, files)| files.matches(path));
        self.takes_sdist && last_rule.map_or(self.uses_git && !file.is_ignored, |(adds, _)| *adds)
    }
}

fn rule(line: &str) -> Option<(bool, Globs)> {
    let words: Vec<&str> = line.split('#').next()?.split_whitespace().collect();
    let (command, rest) = words.split_first()?;
    let inside =
        |folder: &str, pattern: &str| format!("{}/**/{pattern}", folder.trim_end_matches('/'));
    let patterns: Vec<String> = match *command {
        "include" | "exclude" => rest.iter().map(ToString::to_string).collect(),
        "global-include" | "global-exclude" => {
            rest.iter().map(|pattern| inside(".", pattern)).collect()
        }
        "recursive-include" | "recursive-exclude" => {
            let (folder, patterns) = rest.split_first()?;
            patterns.iter().map(|pattern| inside(folder, pattern)).collect()
        }
        "graft" | "prune" => rest.iter().map(|folder| inside(folder, "*")).collect(),
        _ => return None,
    };
    Some((command.ends_with("include") || *command == "graft", Globs::of_paths(patterns)))
}
