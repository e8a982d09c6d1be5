//! setuptools takes the arguments of `setup()`. `setup.cfg` and `pyproject.toml` spell the same
//! arguments in their own ways, so all three are read into one call.

mod data_files;
mod metadata;
mod packages;
mod pyproject;
mod setup_cfg;

use anyhow::Result;

use super::table::Table;
use super::{Build, SourceTree};
use crate::python::{Call, Constant};

/// The arguments of `setup()`, from all three files.
struct Setup(Call);

impl Setup {
    /// `None` if it is not given. An argument that code may supply is unknown.
    fn get(&self, name: &str) -> Option<&Constant> {
        let given = self.0.keyword(name).filter(|value| **value != Constant::None);
        given.or(self.0.is_open.then_some(&Constant::Unknown))
    }

    /// Only what is written down, for an argument that projects seldom compute.
    fn written(&self, name: &str) -> Option<&Constant> {
        self.0.keyword(name)
    }
}

pub(super) fn build(tree: &SourceTree, pyproject: Table) -> Result<Build> {
    let mut call = Call { keywords: setup_cfg::arguments(tree)?, ..Call::default() };
    if let Some(file) = tree.file("setup.py") {
        let constants = tree.constants(file, "");
        match constants.as_ref().map(|constants| constants.setup_calls.as_slice()) {
            Some([only]) => {
                // pbr computes most arguments.
                call.is_open = only.is_open || only.keyword("pbr").is_some();
                call.keywords.extend(only.keywords.iter().cloned());
            }
            _ => call.is_open = true,
        }
    }
    if pyproject.at("project").exists() && call.keyword("include_package_data").is_none() {
        call.keywords.push(("include_package_data".into(), Constant::Bool(true)));
    }
    call.keywords.extend(pyproject::arguments(tree, pyproject.at("tool.setuptools"))?);
    let setup = Setup(call);

    let required = setup.written("setup_requires").and_then(Constant::texts).unwrap_or_default();
    let mut tools = pyproject.at("build-system.requires").texts().into_iter().chain(required);
    let uses_git = tools.any(|tool| tool.replace('-', "_").starts_with("setuptools_scm"))
        || setup.written("use_scm_version").is_some();
    Ok(Build {
        declared: metadata::declared(&setup, uses_git),
        shipped: packages::shipped(tree, &setup, uses_git)?,
    })
}

fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> Constant {
    Constant::List(items.into_iter().map(|item| Constant::Text(item.as_ref().to_owned())).collect())
}

/// The text of the files that a `file` directive names.
fn text_of_files<'p>(
    tree: &SourceTree,
    paths: impl IntoIterator<Item = &'p str>,
) -> Result<Constant> {
    let texts = paths.into_iter().map(|path| tree.text(path.trim()));
    let texts: Option<Vec<String>> = texts.collect::<Result<_>>()?;
    Ok(texts.map_or(Constant::Unknown, |texts| Constant::Text(texts.join("\n"))))
}
