//! Flit ships one module or package, from the project's folder or from `src`.

use super::declared::{self, Declared};
use super::table::Table;
use super::version::VersionSource;
use super::{Build, SourceTree};
use crate::snapshot::entry_points::CONSOLE;

pub(super) fn build(tree: &SourceTree, pyproject: Table, name: Option<&str>) -> Build {
    let settings = pyproject.at("tool.flit");
    // Flit had this table before `[project]` was agreed on.
    let metadata = settings.at("metadata");
    let named = settings.at("module.name").or(metadata.at("module")).text();
    let by_project = name.map(|name| match name.strip_suffix("-stubs") {
        Some(stem) => format!("{}-stubs", stem.replace('-', "_")),
        None => name.replace('-', "_"),
    });
    let module = named.or(by_project.as_deref()).unwrap_or_default();

    let folder = module.replace('.', "/");
    let places = ["", "src/"]
        .into_iter()
        .flat_map(|root| [(root, folder.clone()), (root, format!("{folder}.py"))]);
    let mut found =
        places.map(|(root, path)| tree.ship(&format!("{root}{path}"), &path, |_, _| true));
    let shipped = found.find(|files| !module.is_empty() && !files.is_empty());

    let data = settings.at("external-data.directory").text();
    let scripts = data.map(|data| tree.names_in(&format!("{data}/bin"))).unwrap_or_default();
    let mut declared =
        Declared::with(VersionSource::Attribute(format!("{module}.__version__")), scripts);
    if metadata.exists() {
        let mut entry_points = declared::entry_points(settings.at("entrypoints"));
        entry_points.extend(declared::group(CONSOLE, settings.at("scripts")));
        declared.name = metadata.at("dist-name").text().or(named).map(str::to_owned);
        declared.requires_python = Some(metadata.at("requires-python").texts().concat());
        declared.dependencies = Some(metadata.at("requires").owned_texts());
        declared.extras = Some(declared::extras(metadata.at("requires-extra")));
        declared.entry_points = Some(entry_points);
    }
    Build { declared, shipped }
}
